//! From what an agent advertises to an [`Offer`].

use agent_client_protocol::v1::schema::{
    AuthMethod, SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory,
    SessionConfigSelectOption, SessionConfigSelectOptions, SessionModeState, SessionUpdate,
};
use daybook_model::agent::{Choice, Offer, Selector, SignInMethod, TerminalSignIn};
use serde::Deserialize;

use super::calls::clip;
use crate::catalog;

pub(super) const COLLABORATION_OPTION: &str = "collaboration_mode";
/// In any one menu.
const CHOICES_MAX: usize = 1_000;

/// What creating, resuming and loading a session all answer.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Advertised {
    pub session_id: Option<String>,
    modes: Option<SessionModeState>,
    /// As JSON, so that an option of an unknown type costs only itself.
    config_options: Option<Vec<serde_json::Value>>,
    models: Option<Models>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Models {
    current_model_id: Option<String>,
    available_models: Vec<Model>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    model_id: String,
    name: String,
    description: Option<String>,
}

impl Advertised {
    pub fn add_to(&self, offer: &mut Offer) {
        if let Some(Models { current_model_id, available_models }) = &self.models {
            let choices =
                available_models.iter().map(|model| choice(&model.model_id, &model.name, &model.description));
            offer.models = without_blocked(selector(choices, current_model_id.clone()));
        }
        take_options(offer, &self.options());
        if let Some(state) = &self.modes {
            let choices =
                state.available_modes.iter().map(|mode| choice(&mode.id.0, &mode.name, &mode.description));
            offer.modes = selector(choices, Some(state.current_mode_id.to_string()));
        }
    }

    pub fn model_option(&self) -> Option<String> {
        self.options().iter().find(|option| picks_model(option)).map(|option| option.id.to_string())
    }

    fn options(&self) -> Vec<SessionConfigOption> {
        self.config_options
            .iter()
            .flatten()
            .filter_map(|option| SessionConfigOption::deserialize(option).ok())
            .collect()
    }
}

/// Returns whether the update was about the offer.
pub(super) fn take_update(offer: &mut Offer, update: &SessionUpdate) -> bool {
    match update {
        SessionUpdate::AvailableCommandsUpdate(update) => {
            let commands = update.available_commands.iter();
            let choices = commands
                .map(|command| choice(&command.name, &command.name, &Some(command.description.clone())));
            offer.commands = selector(choices, None).choices;
        }
        SessionUpdate::CurrentModeUpdate(update) => {
            offer.modes.current = Some(update.current_mode_id.to_string())
        }
        SessionUpdate::ConfigOptionUpdate(update) => take_options(offer, &update.config_options),
        _ => return false,
    }
    true
}

pub(super) fn take_options(offer: &mut Offer, options: &[SessionConfigOption]) {
    for option in options {
        let SessionConfigKind::Select(select) = &option.kind else { continue };
        let values: Vec<&SessionConfigSelectOption> = match &select.options {
            SessionConfigSelectOptions::Ungrouped(values) => values.iter().collect(),
            SessionConfigSelectOptions::Grouped(groups) => {
                groups.iter().flat_map(|group| &group.options).collect()
            }
            _ => continue,
        };
        let choices = values.into_iter().map(|value| choice(&value.value.0, &value.name, &value.description));
        let found = selector(choices, Some(select.current_value.to_string()));
        if &*option.id.0 == COLLABORATION_OPTION {
            offer.collaboration = found;
        } else if picks_model(option) {
            offer.models = without_blocked(found);
        } else if option.category == Some(SessionConfigOptionCategory::Mode) {
            offer.modes.current = found.current;
        }
    }
}

pub(super) fn sign_in_method(method: &AuthMethod) -> Option<SignInMethod> {
    Some(match method {
        AuthMethod::Agent(own) => {
            SignInMethod { choice: choice(&own.id.0, &own.name, &own.description), terminal: None }
        }
        AuthMethod::Terminal(command) => SignInMethod {
            choice: choice(&command.id.0, &command.name, &command.description),
            terminal: Some(TerminalSignIn {
                arguments: command.args.clone(),
                variables: command.env.clone().into_iter().collect(),
            }),
        },
        _ => return None,
    })
}

fn picks_model(option: &SessionConfigOption) -> bool {
    option.category == Some(SessionConfigOptionCategory::Model)
}

fn without_blocked(mut models: Selector) -> Selector {
    models.choices.retain(|model| !catalog::is_blocked(&model.id));
    models
}

fn selector(choices: impl Iterator<Item = Choice>, current: Option<String>) -> Selector {
    Selector { choices: choices.take(CHOICES_MAX).collect(), current }
}

fn choice(id: &str, name: &str, description: &Option<String>) -> Choice {
    Choice {
        id: id.to_owned(),
        name: clip(name),
        description: clip(description.as_deref().unwrap_or_default().trim()),
    }
}
