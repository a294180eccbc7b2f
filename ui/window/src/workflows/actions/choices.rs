//! The rows of the action picker. Listing them reads neither the keychain nor the network.

use daybook_engine::{CustomAction, Invocation, PluginEntry};
use daybook_look::Icon;
use daybook_workflow::{GMAIL_DESCRIPTION, GMAIL_DRAFT, GMAIL_LABEL};

use super::Purpose;
use crate::picker::{self, Item};

const CUSTOM: &str = "Custom actions";

#[derive(Clone)]
pub enum Choice {
    Target(Chosen),
    Edit(CustomAction),
    New,
    Gmail,
}

/// What a step saves about its action.
#[derive(Clone, Debug)]
pub struct Chosen {
    pub target: String,
    pub label: String,
    pub description: String,
}

impl From<&CustomAction> for Chosen {
    fn from(action: &CustomAction) -> Self {
        Self {
            target: action.id.clone(),
            label: action.name.clone(),
            description: action.description.clone(),
        }
    }
}

impl From<&PluginEntry> for Chosen {
    fn from(action: &PluginEntry) -> Self {
        Self {
            target: action.pinned_target(),
            label: action.label(),
            description: action.entry.description.clone(),
        }
    }
}

pub fn prompt(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Choose => "Choose an action",
        Purpose::Manage => "Edit a custom action",
    }
}

pub fn matching(
    query: &str,
    purpose: Purpose,
    saved: &[CustomAction],
    of_plugins: &[Chosen],
) -> Vec<Item<Choice>> {
    let item = |group, choice, symbol, name: &str, detail: &str| Item {
        group: Some(group),
        detail: detail.into(),
        ..Item::new(choice, Some(symbol), name)
    };
    let target = |group, symbol, chosen: Chosen| {
        item(group, Choice::Target(chosen.clone()), symbol, &chosen.label, &chosen.description)
    };
    let mut items = Vec::new();
    if purpose == Purpose::Choose {
        let (label, description) = (GMAIL_LABEL.into(), GMAIL_DESCRIPTION.into());
        items.push(target("Apps", Icon::Mail, Chosen { target: GMAIL_DRAFT.into(), label, description }));
        items.extend(of_plugins.iter().map(|action| target("Plugins", Icon::Puzzle, action.clone())));
        let enabled = saved.iter().filter(|action| action.enabled);
        items.extend(enabled.map(|action| target(CUSTOM, symbol(action), action.into())));
    }
    items.push(item(CUSTOM, Choice::New, Icon::Plus, "New custom action…", "An HTTPS request or a program"));
    items.extend(saved.iter().map(|action| {
        let detail = if action.enabled { "" } else { "Disabled" };
        item(CUSTOM, Choice::Edit(action.clone()), Icon::Pencil, &format!("Edit “{}”…", action.name), detail)
    }));
    items.push(item("Connections", Choice::Gmail, Icon::Plug, "Check or connect Gmail…", ""));
    picker::matching(query, items.into_iter())
}

fn symbol(action: &CustomAction) -> Icon {
    match action.invocation {
        Invocation::Request { .. } => Icon::Globe,
        Invocation::Program { .. } => Icon::SquareTerminal,
    }
}
