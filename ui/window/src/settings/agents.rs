//! Agents: which have been added, and how much is decided without asking.

use daybook_look::{Icon, Tone, button, choice, label, space, surface};
use daybook_model::profile::Policy;
use iced::Element;
use iced::widget::{Column, column};

use super::parts::{bullets, group};
use super::{Context, Message, Place, Request, Settings};
use crate::command::Command;
use crate::dialog;

impl Settings {
    pub(super) fn agents<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let choices = Policy::ALL.map(|policy| {
            let is_chosen = policy == context.overview.ceiling;
            choice::card(policy.label(), policy.describe(), is_chosen, Some(set(policy, false)))
        });
        let about =
            "New conversations start with this policy. A conversation can have a lower one, never a higher.";
        let always = [
            "An edit that removes more than half of a long note, or text that the model was not shown",
            "A new note from a turn that may read only what you attached",
            "A proposal that outlived its turn, as after a crash",
            "A workflow's Gmail draft or Action step",
        ];
        column![
            self.add_agent(context),
            group("Permission approvals", about).push(
                self.with_problem(Place::Ceiling, Column::with_children(choices).spacing(space::SMALL))
            ),
            group("What no policy decides", "These wait for you even under Full Auto.").push(bullets(always)),
        ]
    }
}

pub fn full_auto_warning<'a>() -> Element<'a, Message> {
    let pause =
        button::secondary("Pause").icon(Icon::Pause).on_press(Message::Command(Command::PauseFullAuto));
    surface::banner(
        Tone::Warning,
        format!("Full Auto is on. {}", Policy::FullAuto.describe()),
        [pause.into()],
    )
    .into()
}

pub fn raise_dialog<'a>(policy: Policy) -> Element<'a, Message> {
    let (risk, confirm) = match policy {
        Policy::FullAuto => (
            "A command runs with all your rights and cannot be undone, and text in a note can steer the model.",
            button::danger("Turn on"),
        ),
        Policy::Ask | Policy::Auto => {
            ("You can revert any edit from its note's history.", button::primary("Turn on"))
        }
    };
    let cancel = button::secondary("Cancel").on_press(Message::Dismissed).id(dialog::FIRST);
    dialog::view(
        format!("Turn on {}?", policy.label()),
        label::muted(format!("{} {risk}", policy.describe())),
        [cancel.into(), confirm.on_press(set(policy, true)).into()],
        Message::Dismissed,
    )
}

fn set(policy: Policy, confirmed: bool) -> Message {
    Message::Asked(Request::Ceiling { policy, confirmed })
}
