//! What the Run with picker and the permissions menu offer.

use daybook_backends::catalog::{self, Standing};
use daybook_model::preset::Preset;
use daybook_model::profile::Policy;
use daybook_model::route::{Provider, Route};

use super::{Destination, Message, Request};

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
            (Route::Auto, None) => "Auto".into(),
            (Route::Auto, Some((provider, model))) => format!("Auto · {}", catalog::label(*provider, model)),
            (Route::Pinned { provider, .. }, _) => match (provider, self.model()) {
                (Provider::OpenAi | Provider::Anthropic, Some(model)) => {
                    catalog::label(*provider, model).into()
                }
                (_, Some(model)) => format!("{} · {}", provider.label(), catalog::label(*provider, model)),
                (_, None) => provider.label().into(),
            },
        }
    }

    pub fn permissions(&self) -> &'static str {
        Preset::matching(self.policy).map_or("Custom", Preset::label)
    }

    /// The ID of the pinned model or tier.
    fn model(&self) -> Option<&str> {
        let Route::Pinned { provider, model } = &self.route else { return None };
        let default = catalog::default_model(*provider).map(|model| &model.id);
        model.as_ref().or(default).or(self.resolved.as_ref().map(|(_, model)| model)).map(String::as_str)
    }

    fn is_pinned_to(&self, provider: Provider) -> bool {
        matches!(self.route, Route::Pinned { provider: pinned, .. } if pinned == provider)
    }
}

fn routes(destination: &Destination) -> Vec<Choice> {
    let is_current = |provider, id: &str| {
        destination.is_pinned_to(provider)
            && destination.model().is_some_and(|model| model.eq_ignore_ascii_case(id))
    };
    let pin = |provider, model: Option<&str>| {
        Request::ChooseRoute(Route::Pinned { provider, model: model.map(str::to_owned) })
    };
    let is_auto = destination.route == Route::Auto;
    let mut choices =
        vec![Choice::new("Auto", "Latest connected key", is_auto, Request::ChooseRoute(Route::Auto))];
    // Local comes last, so that servers which answer late move nothing under the pointer.
    for provider in [Provider::OpenAi, Provider::Anthropic, Provider::Gateway] {
        choices.extend(catalog::models(provider).iter().map(|model| {
            Choice::new(
                &model.label,
                provider.label(),
                is_current(provider, &model.id),
                pin(provider, Some(&model.id)),
            )
        }));
    }
    for server in &destination.local_servers {
        choices.extend(server.models.iter().map(|model| {
            let request = Request::ChooseLocal { url: server.url.clone(), model: model.clone() };
            Choice::new(model, Provider::Local.label(), is_current(Provider::Local, model), request)
        }));
    }
    if destination.local_servers.is_empty() {
        let is_local = destination.is_pinned_to(Provider::Local);
        choices.push(Choice::new("A local server", "None found", is_local, pin(Provider::Local, None)));
    }
    if let Route::Pinned { provider, model: Some(model) } = &destination.route
        && !choices.iter().any(|choice| choice.is_current)
    {
        let standing = match catalog::standing(*provider, model) {
            Standing::Blocked => "Saved model, blocked",
            _ if destination.resolved.is_none() && *provider == Provider::Local => "Saved model, not found",
            _ => "Saved model, unreviewed",
        };
        choices.insert(0, Choice { is_current: true, ..Choice::unavailable(model, standing) });
    }
    for choice in choices.iter_mut().filter(|_| destination.lock.is_some()) {
        choice.on_pick = None;
    }
    choices
}

fn presets(destination: &Destination) -> Vec<Choice> {
    let current = Preset::matching(destination.policy);
    let choice = |preset: Preset| match preset.policy() {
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
