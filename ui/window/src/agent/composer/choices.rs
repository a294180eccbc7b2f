//! What the Run with picker and the permissions menu offer.

use daybook_backends::catalog;
use daybook_model::agent::{Agent, Offer};
use daybook_model::build::Purpose;
use daybook_model::preset::{Authority, Preset};
use daybook_model::profile::Policy;
use daybook_model::route::{Provider, Route};
use iced::Task;

use super::{Composer, Destination, Message, Request};
use crate::agent::external;
use crate::settings::Section;
use crate::setup::{Change, RouteOption, Standing, pinned_model, route_options};

pub const ROW_HEIGHT: f32 = 29.0;
const NOT_CONNECTED: &str = "Available once the agent is connected.";

#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    RunWith,
    AgentModels,
    Permissions,
    Advanced,
    AgentModes,
}

pub struct Choice {
    pub name: String,
    pub detail: String,
    pub is_current: bool,
    /// `None` while it is unavailable.
    pub on_pick: Option<Message>,
}

impl Menu {
    pub fn title(self) -> &'static str {
        match self {
            Self::RunWith => "Run with",
            Self::AgentModels => "The agent's model",
            Self::AgentModes => "Agent behaviour, for this conversation",
            Self::Permissions => "Assistant permissions",
            Self::Advanced => "Daybook approvals, for this conversation",
        }
    }

    pub fn choices(self, destination: &Destination) -> Vec<Choice> {
        match self {
            Self::RunWith => routes(destination),
            Self::Permissions => presets(destination),
            Self::Advanced => policies(destination),
            Self::AgentModels => agent_models(destination),
            Self::AgentModes => agent_modes(destination),
        }
    }

    pub fn picks_route(self) -> bool {
        matches!(self, Self::RunWith | Self::AgentModels)
    }
}

impl Composer {
    pub fn highlighted_choice(&self, destination: &Destination) -> Option<String> {
        Some(self.menu?.choices(destination).into_iter().nth(self.highlighted)?.name)
    }

    /// Or the current choice, if that one is gone.
    pub fn highlight<Any: Send + 'static>(&mut self, name: &str, destination: &Destination) -> Task<Any> {
        let choices = self.menu.map(|menu| menu.choices(destination)).unwrap_or_default();
        let named = choices.iter().position(|choice| choice.name == name);
        self.highlighted = named.or(choices.iter().position(|choice| choice.is_current)).unwrap_or_default();
        self.list.reveal(self.highlighted)
    }
}

impl Choice {
    fn new(name: &str, detail: &str, is_current: bool, request: Request) -> Self {
        Self { name: name.into(), detail: detail.into(), is_current, on_pick: Some(Message::Asked(request)) }
    }

    fn unavailable(name: &str, reason: impl ToString) -> Self {
        Self { name: name.into(), detail: reason.to_string(), is_current: false, on_pick: None }
    }

    fn submenu(name: &str, detail: &str, is_current: bool, menu: Menu) -> Self {
        Self {
            name: name.into(),
            detail: detail.into(),
            is_current,
            on_pick: Some(Message::MenuOpened(menu)),
        }
    }
}

impl Destination {
    /// What the Run with button says.
    pub fn name(&self) -> String {
        match (&self.route, &self.resolved) {
            (Route::Agent { agent, .. }, _) => match self.agent_model() {
                Some(model) => format!("{} · {model}", agent.label()),
                None => agent.label().into(),
            },
            (Route::Auto, None) => "Auto".into(),
            (Route::Auto, Some((provider, model))) => format!("Auto · {}", catalog::label(*provider, model)),
            (Route::Pinned { provider, .. }, _) => {
                match (provider, pinned_model(&self.route, self.resolved_model())) {
                    (Provider::OpenAi | Provider::Anthropic, Some(model)) => {
                        catalog::label(*provider, model).into()
                    }
                    (_, Some(model)) => {
                        format!("{} · {}", provider.label(), catalog::label(*provider, model))
                    }
                    (_, None) => provider.label().into(),
                }
            }
        }
    }

    pub fn permissions(&self) -> &'static str {
        self.preset().map_or("Custom", Preset::label)
    }

    fn preset(&self) -> Option<Preset> {
        match (&self.connection, self.offer()) {
            // What was chosen is what the agent will be set to once it connects.
            (Some(_), None) => Preset::ALL
                .into_iter()
                .find(|preset| Authority::new(preset.policy(), preset.behaviour()) == self.authority),
            (_, offer) => Preset::matching(&self.authority, offer),
        }
    }

    /// The name of the model that was picked for the agent, if one was.
    fn agent_model(&self) -> Option<&str> {
        let Route::Agent { model: Some(id), .. } = &self.route else { return None };
        let offered =
            self.offer().and_then(|offer| offer.models.choices.iter().find(|model| model.id == *id));
        Some(offered.map_or(id, |model| &model.name))
    }

    fn resolved_model(&self) -> Option<&str> {
        self.resolved.as_ref().map(|(_, model)| model.as_str())
    }
}

fn routes(destination: &Destination) -> Vec<Choice> {
    let Destination { route, local_servers, .. } = destination;
    let auto = Request::Setup(Change::Route(Route::Auto));
    let mut choices = vec![Choice::new("Auto", "Latest connected key", *route == Route::Auto, auto)];
    choices.extend(route_options(route, destination.resolved_model(), local_servers).into_iter().map(
        |option| {
            let RouteOption { provider, name, is_current, standing } = option;
            match standing {
                Standing::Offered(change) => {
                    Choice::new(&name, provider.label(), is_current, Request::Setup(change))
                }
                Standing::NoneFound(change) => {
                    Choice::new(&name, "None found", is_current, Request::Setup(change))
                }
                Standing::Saved(why) => Choice { is_current, ..Choice::unavailable(&name, why) },
            }
        },
    ));
    // Ahead of the local models, whose number can change while the menu is open.
    let local = choices
        .iter()
        .rposition(|choice| choice.detail == Provider::Gateway.label())
        .map_or(0, |last| last + 1);
    choices.splice(local..local, agents(destination));
    unless_locked(choices, destination)
}

fn agents(destination: &Destination) -> Vec<Choice> {
    let mut choices = Vec::new();
    for agent in Agent::ALL {
        let is_current = destination.connection.as_ref().is_some_and(|connection| connection.agent == agent);
        choices.push(if !destination.purpose.admits(agent) {
            Choice { is_current, ..Choice::unavailable(agent.label(), "Assistant only") }
        } else if destination.settings.standing(agent) == daybook_engine::Standing::NotAdded {
            let set_up = Request::External(external::Request::Settings(Section::Agents));
            Choice::new(&format!("{} · Set up…", agent.label()), "Agent", is_current, set_up)
        } else {
            let route =
                if is_current { destination.route.clone() } else { Route::Agent { agent, model: None } };
            Choice::new(agent.label(), "Agent", is_current, Request::Setup(Change::Route(route)))
        });
        if is_current && destination.offer().is_some_and(|offer| !offer.models.choices.is_empty()) {
            let model = destination.agent_model().unwrap_or("Its own choice");
            choices.push(Choice::submenu(
                &format!("{} model…", agent.label()),
                model,
                false,
                Menu::AgentModels,
            ));
        }
    }
    choices
}

fn agent_models(destination: &Destination) -> Vec<Choice> {
    let mut choices = Vec::new();
    if let Some(offer) = destination.offer() {
        let models = offer.models.choices.iter().map(|model| (model.name.as_str(), Some(model.id.clone())));
        for (name, model) in [("Its own choice", None)].into_iter().chain(models) {
            let route = Route::Agent { agent: offer.agent, model };
            choices.push(Choice::new(
                name,
                "",
                route == destination.route,
                Request::Setup(Change::Route(route)),
            ));
        }
    }
    let mut choices = unless_locked(choices, destination);
    choices.push(Choice::submenu("Back", "", false, Menu::RunWith));
    choices
}

fn unless_locked(mut choices: Vec<Choice>, destination: &Destination) -> Vec<Choice> {
    for choice in choices.iter_mut().filter(|_| destination.lock.is_some()) {
        choice.on_pick = None;
    }
    choices
}

fn presets(destination: &Destination) -> Vec<Choice> {
    let current = destination.preset();
    let choice = |preset: Preset| match preset.available(destination.offer()) {
        Ok(_) => Choice::new(
            preset.label(),
            preset.describe(),
            current == Some(preset),
            Request::ChoosePreset(preset),
        ),
        Err(_) if destination.connection.is_some() && destination.offer().is_none() => {
            Choice::unavailable(preset.label(), NOT_CONNECTED)
        }
        Err(reason) => Choice::unavailable(preset.label(), reason),
    };
    let detail = match current {
        Some(_) => "Set approvals and agent behaviour apart.".to_owned(),
        None => format!("Custom: approvals are on {}.", destination.authority.policy.label()),
    };
    let advanced = Choice::submenu("Advanced…", &detail, current.is_none(), Menu::Advanced);
    Preset::ALL.into_iter().map(choice).chain([advanced]).collect()
}

fn policies(destination: &Destination) -> Vec<Choice> {
    let above = format!("Above the ceiling in Settings, which is {}.", destination.ceiling.label());
    let choice = |policy: Policy| match policy.within(destination.ceiling) {
        Ok(_) => Choice::new(
            policy.label(),
            policy.describe(),
            policy == destination.authority.policy,
            Request::SetPolicy(policy),
        ),
        Err(_) => Choice::unavailable(policy.label(), &above),
    };
    let behaviour = match (&destination.connection, destination.offer()) {
        (Some(_), _) if destination.purpose == Purpose::Builder => {
            Choice::unavailable("Agent behaviour", "In Builder an agent has no tools of its own.")
        }
        (_, Some(offer)) => {
            let mode = offer.modes.choices.iter().find(|mode| is_in_force(&mode.id, offer, destination));
            Choice::submenu(
                "Agent behaviour…",
                mode.map_or("Its own modes.", |mode| &mode.name),
                false,
                Menu::AgentModes,
            )
        }
        (Some(_), None) => Choice::unavailable("Agent behaviour", NOT_CONNECTED),
        (None, None) => Choice::unavailable("Agent behaviour", "Built-in chat has no modes of its own."),
    };
    let back = Choice::submenu("Back", "To the presets.", false, Menu::Permissions);
    Policy::ALL.into_iter().map(choice).chain([behaviour, back]).collect()
}

fn agent_modes(destination: &Destination) -> Vec<Choice> {
    let modes = destination.offer().into_iter().flat_map(|offer| {
        offer.modes.choices.iter().map(|mode| {
            let is_current = is_in_force(&mode.id, offer, destination);
            Choice::new(&mode.name, &mode.description, is_current, Request::SetMode(mode.id.clone()))
        })
    });
    modes.chain([Choice::submenu("Back", "To Daybook's approvals.", false, Menu::Advanced)]).collect()
}

/// Whether the next prompt would be sent in this mode.
fn is_in_force(mode: &str, offer: &Offer, destination: &Destination) -> bool {
    destination.authority.behaviour.modes(offer).is_ok_and(|modes| modes.mode == mode)
}
