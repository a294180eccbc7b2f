//! Asking for a backup's file, and before a log is replaced or removed.

use daybook_engine::storage::{BACKUP_WARNING, DISCARD_WARNING, RESTORE_WARNING, SALVAGE_WARNING};
use daybook_look::{Icon, Tone, button, field, label, space, surface};
use daybook_model::words::size;
use iced::widget::{column, row};
use iced::{Center, Element};

use super::{Dialog, Message, Purpose, Storage};
use crate::dialog::{self, FIRST};

const REOPENS: &str = "Daybook saves your typing and closes its terminals first, and then opens again.";

impl Storage {
    pub fn dialog(&self) -> Option<Element<'_, Message>> {
        let cancel = button::secondary("Cancel").on_press(Message::Dismissed);
        let (title, body, buttons) = match self.dialog.as_ref()? {
            Dialog::File { purpose, path, problem } => {
                let (title, about, verb) = match purpose {
                    Purpose::BackUp => ("Back up Daybook", BACKUP_WARNING, "Back up"),
                    Purpose::Restore => {
                        ("Restore a backup", "Nothing changes until you confirm.", "Continue")
                    }
                };
                let input = field::input("The full path of a .zip file", path).id(FIRST);
                let input = input.on_input(Message::Typed).on_submit(Message::Confirmed);
                let browse = button::secondary("Browse…").on_press(Message::Browse);
                let body = column![
                    label::muted(about),
                    row![input, browse].spacing(space::SMALL).align_y(Center),
                    problem.as_deref().map(|problem| label::body(problem).style(label::toned(Tone::Danger))),
                    self.working.map(label::body),
                ];
                let confirm = button::primary(verb)
                    .on_press_maybe(self.working.is_none().then_some(Message::Confirmed));
                (title, body, [cancel, confirm])
            }
            Dialog::Restore(backup) => {
                let made = daybook_inspect::wall_time(backup.made, &crate::zone::local());
                let body = column![
                    label::body(format!("It was made on {made}, and holds {}.", size(backup.bytes))),
                    label::muted(RESTORE_WARNING),
                    label::muted(REOPENS),
                ];
                let confirm = button::danger("Restore").on_press(Message::Confirmed);
                ("Restore this backup?", body, [cancel.id(FIRST), confirm])
            }
            Dialog::Salvage => {
                let body = column![label::muted(SALVAGE_WARNING), label::muted(REOPENS)];
                let confirm = button::primary("Salvage").on_press(Message::Confirmed);
                ("Salvage the log?", body, [cancel.id(FIRST), confirm])
            }
            Dialog::Discard => {
                let confirm = button::danger("Discard").on_press(Message::Confirmed);
                (
                    "Discard what is set aside?",
                    column![label::muted(DISCARD_WARNING)],
                    [cancel.id(FIRST), confirm],
                )
            }
        };
        Some(dialog::wide(title, body.spacing(space::MEDIUM), buttons.map(Into::into), Message::Dismissed))
    }

    pub fn notice(&self) -> Option<Element<'_, Message>> {
        let (tone, words) = match self.notice.as_ref()? {
            Ok(report) => (Tone::Success, report.clone()),
            Err(error) => (Tone::Danger, error.to_string()),
        };
        let dismiss = button::icon(Icon::X, "Dismiss").on_press(Message::NoticeDismissed);
        Some(surface::banner(tone, words, [dismiss.into()]).into())
    }
}
