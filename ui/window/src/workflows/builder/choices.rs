//! The builder's menus, and the searchable lists that serve where there may be many choices.

use daybook_backends::catalog;
use daybook_backends::routes::LocalServer;
use daybook_look::keys::{When, keys};
use daybook_look::{Icon, list, menu};
use daybook_model::route::{Provider, Route};
use daybook_workflow::{EditRefusal, Step, StepKind, Workflow};
use iced::keyboard::key::Named;
use iced::{Element, Point};

use super::Message;
use crate::picker::Item;
use crate::workflows::canvas::{self, Joint, Selection};
use crate::workflows::{InWorkflows, inspector, kinds};

const MENU_WIDTH: f32 = 310.0;

pub struct Menu {
    /// In the canvas's view, or `None` for the menu in the header.
    pub at: Option<Point>,
    pub choices: Vec<Item<Message>>,
    pub highlighted: usize,
}

/// What a searchable list is open for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    GoTo,
    Connect,
    Model,
}

impl Menu {
    pub fn view(&self) -> Element<'_, Message> {
        let items = self.choices.iter().enumerate().map(|(index, choice)| {
            let detail = choice.shortcut.clone().unwrap_or(choice.detail.clone());
            let on_press = Some(choice.value.clone());
            menu::item(choice.icon, &choice.name, Some(detail), index == self.highlighted, on_press)
        });
        keys(menu::menu(items, MENU_WIDTH), When::First, |press| {
            let moved = |key| list::step(key, self.highlighted, self.choices.len());
            Some(match press.plain() {
                Some(Named::Enter) => self.choices.get(self.highlighted)?.value.clone(),
                // Any other key would reach the canvas behind the menu.
                key => Message::Highlighted(key.and_then(moved).unwrap_or(self.highlighted)),
            })
        })
        .into()
    }
}

impl Question {
    pub fn prompt(self) -> &'static str {
        match self {
            Self::GoTo => "Go to a step",
            Self::Connect => "Send this step's output to…",
            Self::Model => "Choose a model",
        }
    }
}

pub fn command(symbol: Icon, command: InWorkflows) -> Item<Message> {
    Item {
        shortcut: command.shortcut(),
        ..Item::new(Message::Command(command), Some(symbol), command.name())
    }
}

/// The kinds that the workflow would take.
pub fn new_steps(workflow: &Workflow, joint: &Joint, dropped: Option<Point>) -> Vec<Item<Message>> {
    let is_taken =
        |kind| matches!(workflow.clone().add(kind, Default::default()), Err(EditRefusal::OnlyOne(_)));
    let choice = |kind: StepKind| Item {
        detail: kinds::purpose(kind).into(),
        ..Item::new(Message::Add(kind, joint.clone(), dropped), Some(kinds::symbol(kind)), kind.label())
    };
    StepKind::ALL.into_iter().filter(|kind| !is_taken(*kind)).map(choice).collect()
}

pub fn steps(workflow: &Workflow) -> Vec<Item<Message>> {
    let choice = |step: &Step| step_choice(step, Message::Show(step.id.clone(), None), kinds::summary(step));
    workflow.steps.iter().map(choice).collect()
}

/// The steps that `from` leads to, and those that it could.
pub fn connections(workflow: &Workflow, from: &Step) -> Vec<Item<Message>> {
    let choice = |to: &Step| {
        let (first, second) = (from.id.clone(), to.id.clone());
        if to.after.contains(&from.id) {
            let message = Message::Delete(Selection::Connection(first, second));
            return Some(step_choice(to, message, "Connected. Choose it to disconnect."));
        }
        workflow.can_connect(&first, &second).ok()?;
        Some(step_choice(to, Message::Canvas(canvas::Message::Linked(first, second)), kinds::summary(to)))
    };
    workflow.steps.iter().filter_map(choice).collect()
}

/// The saved route comes first, whether or not it is still on offer.
pub fn models(saved: &Route, is_available: bool, servers: &[LocalServer]) -> Vec<Item<Message>> {
    let pin = |provider, model: Option<&String>| Route::Pinned { provider, model: model.cloned() };
    let mut routes = vec![Route::Auto];
    for provider in [Provider::OpenAi, Provider::Anthropic, Provider::Gateway] {
        routes.extend(catalog::models(provider).iter().map(|model| pin(provider, Some(&model.id))));
    }
    routes.push(pin(Provider::Local, None));
    routes.extend(
        servers.iter().flat_map(|server| &server.models).map(|model| pin(Provider::Local, Some(model))),
    );
    routes.retain(|route| route != saved);
    let choice = |route: Route| {
        let detail = match &route {
            route if route == saved && !is_available => "Saved, but unavailable",
            Route::Auto => "Latest connected key",
            Route::Agent { .. } => "External agent",
            Route::Pinned { model: None, .. } => "Its default model",
            Route::Pinned { provider, .. } => provider.label(),
        };
        let symbol = if route == *saved { Icon::Check } else { Icon::Dot };
        let name = kinds::model_name(&route).to_owned();
        let message = Message::Inspector(inspector::Message::Route(route));
        Item { detail: detail.into(), ..Item::new(message, Some(symbol), name) }
    };
    [saved.clone()].into_iter().chain(routes).map(choice).collect()
}

fn step_choice(step: &Step, message: Message, detail: &str) -> Item<Message> {
    Item { detail: detail.into(), ..Item::new(message, Some(kinds::symbol(step.kind())), step.title()) }
}
