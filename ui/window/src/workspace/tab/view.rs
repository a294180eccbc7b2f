//! A tab's page: where the note is, the editor or the history, and what has happened to the file.

use daybook_engine::Plugins;
use daybook_look::{Icon, Side, Tone, button, elided, popover, size, space, surface};
use daybook_notes::open_note::{File, Saving};
use iced::widget::{Column, Container, column, container, row};
use iced::{Center, Element, Fill, Theme};

use super::{Message, Notice, Tab};
use crate::command::{Command, InWorkspace};
use crate::command_menu;
use crate::panes::slot;
use crate::workspace::files::MENU;

pub const HEADER_HEIGHT: f32 = size::CONTROL + 2.0 * space::TIGHT;

impl Tab {
    pub fn view(&self, theme: &Theme, plugins: Option<&Plugins>) -> Element<'_, Message> {
        let body = match (&self.history, self.note.failure()) {
            (Some(history), _) => history.view(theme).map(Message::History),
            (None, Some(failure)) if !self.loaded => surface::empty_state(
                Icon::CircleAlert,
                "This note could not be opened",
                failure.to_string(),
                [retry()],
            ),
            (None, _) => self.editor.view().map(Message::Editor),
        };
        // Everything that comes and goes is below the text, which therefore never jumps under the caret.
        let banners = Column::with_children([self.file_banner(), self.notice_banner()].map(slot));
        column![self.header(), container(body).height(Fill), banners, slot(self.review_bar(plugins))].into()
    }

    fn header(&self) -> Element<'_, Message> {
        let folder = self.path().folder();
        let place = match folder.as_str() {
            "" => self.path().title().to_owned(),
            folder => format!("{}  /  {}", folder.replace('/', "  /  "), self.path().title()),
        };
        let history =
            Command::from(InWorkspace::History).icon_button(Icon::History).selected(self.history.is_some());
        let more = button::icon(Icon::Ellipsis, "More").on_press(Message::Menu(Some(0)));
        // Creating things belongs to the tree's menu, not to a note's.
        let menu = self.menu.map(|row| {
            command_menu::view(MENU[2..].to_vec(), None, row, Message::Command, |row| {
                Message::Menu(Some(row))
            })
        });
        row![
            elided(place).size(size::CAPTION).tone(Tone::Faint),
            history.on_press(Message::Command(InWorkspace::History)),
            popover(more, menu, Side::Below, Message::Menu(None)),
        ]
        .align_y(Center)
        .padding(iced::padding::all(space::TIGHT).left(space::LARGE).right(space::TIGHT + space::HAIR))
        .into()
    }

    fn file_banner(&self) -> Option<Container<'_, Message>> {
        if !self.loaded {
            return None;
        }
        if let Some(failure) = self.note.failure() {
            return Some(if self.note.saving() == Saving::Done {
                surface::banner(Tone::Warning, format!("This may be out of date. {failure}"), [retry()])
            } else {
                let copy = button::secondary("Copy the text").on_press(Message::CopyText);
                surface::banner(Tone::Danger, format!("Not saved. {failure}"), [copy.into(), retry()])
            });
        }
        if *self.note.file() == File::Absent && self.review.is_none() {
            let restore = button::secondary("Restore it").on_press(Message::Restore);
            let close = button::ghost("Close").on_press(Message::Command(InWorkspace::CloseTab));
            let words = "This note has been moved or deleted. Typing here brings it back.";
            return Some(surface::banner(Tone::Warning, words, [restore.into(), close.into()]));
        }
        self.note.read_only().map(|reason| surface::banner(Tone::Muted, reason.to_string(), []))
    }

    fn notice_banner(&self) -> Option<Container<'_, Message>> {
        let mut actions = Vec::new();
        let (tone, words) = match self.notice.as_ref()? {
            Notice::Merged => {
                (Tone::Accent, "Other lines of this note changed while you typed. It now holds both.".into())
            }
            Notice::Recreated => (
                Tone::Warning,
                "This note was moved or deleted while you typed, so it was saved here again.".into(),
            ),
            Notice::ReviewConflict => (
                Tone::Warning,
                "The note had changed, so the edit was not made. This is the newer version.".into(),
            ),
            Notice::Diverted { original } => {
                actions.push(
                    button::secondary("Open the other").on_press(Message::Open(original.clone())).into(),
                );
                let (original, copy) = (original.name(), self.path().name());
                let words = format!(
                    "{original} changed while you typed, and keeps that text. Yours is here, in {copy}."
                );
                (Tone::Warning, words)
            }
        };
        actions.push(button::icon(Icon::X, "Dismiss").on_press(Message::Dismiss).into());
        Some(surface::banner(tone, words, actions))
    }
}

fn retry<'a>() -> Element<'a, Message> {
    let save = InWorkspace::Save;
    Command::from(save).hint(button::primary("Retry")).on_press(Message::Command(save)).into()
}
