//! What the Run with picker and the permissions menu offer.

use daybook_backends::catalog;
use daybook_model::preset::{Authority, Behaviour, Preset};
use daybook_model::profile::Policy;
use daybook_model::route::{Provider, Route};

use super::{Destination, Message, Request};
use crate::setup::{Change, RouteOption, Standing, pinned_model, route_options};

pub const ROW_HEIGHT: f32 = 29.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    RunWith,
    Permissions,
    Advanced,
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
            Self::Permissions => "Assistant permissions",
            Self::Advanced => "Daybook approvals, for this conversation",
        }
    }

    pub fn choices(self, destination: &Destination) -> Vec<Choice> {
        match self {
            Self::RunWith => routes(destination),
            Self::Permissions => presets(destination),
            Self::Advanced => policies(destination),
        }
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
            (Route::Agent { agent, .. }, _) => agent.label().into(),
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
        Preset::matching(&Authority::new(self.policy, Behaviour::Asking), None)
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
    for choice in choices.iter_mut().filter(|_| destination.lock.is_some()) {
        choice.on_pick = None;
    }
    choices
}

fn presets(destination: &Destination) -> Vec<Choice> {
    let current = destination.preset();
    let choice = |preset: Preset| match preset.available(None) {
        Ok(_) => Choice::new(
            preset.label(),
            preset.describe(),
            current == Some(preset),
            Request::ChoosePreset(preset),
        ),
        Err(reason) => Choice::unavailable(preset.label(), reason),
    };
    let detail = match current {
        Some(_) => "Set approvals and agent behaviour apart.".to_owned(),
        None => format!("Custom: approvals are on {}.", destination.policy.label()),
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
            policy == destination.policy,
            Request::SetPolicy(policy),
        ),
        Err(_) => Choice::unavailable(policy.label(), &above),
    };
    let behaviour = Choice::unavailable("Agent behaviour", "Built-in chat has no modes of its own.");
    let back = Choice::submenu("Back", "To the presets.", false, Menu::Permissions);
    Policy::ALL.into_iter().map(choice).chain([behaviour, back]).collect()
}
