//! What assistants have written to a note, latest first, with a way to take each write back.

use daybook_inspect::zoned;
use daybook_look::keys::{Press, When, keys};
use daybook_look::{Icon, Tone, button, elided, font, icon, label, list, size, space, surface};
use daybook_model::{ApprovalId, HISTORY_DAYS, Position, Timestamp};
use daybook_projections::{HistoryEntry, NoteHistory};
use iced::keyboard::key::Named;
use iced::widget::{Column, Id, center_x, column, container, operation, row};
use iced::{Center, Element, Fill, Task, Theme};
use jiff::tz::TimeZone;

use crate::background::blocking;
use crate::diff::Diff;

const WIDTH: f32 = 780.0;
const DIFF_LINES_MAX: usize = 400;
const PROMPT_CHARACTERS_MAX: usize = 600;
/// The height of a closed entry, with the gap after it.
const ENTRY_HEIGHT: f32 = 62.0;
const ENTRIES: Id = Id::new("history");
const SCROLL: Id = Id::new("history-scroll");

#[derive(Default)]
pub struct History {
    /// The latest write in the vault when the history was last asked for.
    as_of: Option<Position>,
    entries: Option<Result<Vec<Entry>, String>>,
    /// The entry that shows its diff. Only that one's is computed.
    open: usize,
    diff: Option<(ApprovalId, Diff)>,
    reverting: bool,
    problem: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    written: HistoryEntry,
    when: String,
}

#[derive(Clone, Debug)]
pub enum Message {
    Loaded(Result<Vec<Entry>, String>),
    Compared(ApprovalId, Diff),
    Opened(usize),
    Revert(ApprovalId),
    Timeline(ApprovalId),
    Reverted(Result<(), String>),
    Retry,
    Close,
}

pub enum Action {
    Run(Task<Message>),
    Revert(ApprovalId),
    Timeline(ApprovalId),
    Close,
}

/// Reads the system's time zone, so it blocks.
pub fn entries(history: NoteHistory) -> Vec<Entry> {
    let zone = TimeZone::system();
    let local = |time: Timestamp| zoned(time, &zone).strftime("%a %-d %b %Y, %H:%M").to_string();
    history.entries.into_iter().map(|written| Entry { when: local(written.time), written }).collect()
}

impl History {
    /// Returns whether the history must be read, now that `latest` is the vault's latest write.
    pub fn catch_up(&mut self, latest: Position) -> bool {
        self.as_of.replace(latest) != Some(latest)
    }

    pub fn focus<Any>(&self) -> Task<Any> {
        operation::focus(ENTRIES)
    }

    pub fn update(&mut self, message: Message) -> Action {
        match message {
            Message::Loaded(entries) => {
                self.entries = Some(entries);
                return Action::Run(self.open(0));
            }
            Message::Opened(index) => return Action::Run(self.open(index)),
            Message::Compared(write, diff)
                if self.opened().is_some_and(|open| open.write.approval == write) =>
            {
                self.diff = Some((write, diff));
            }
            Message::Compared(..) => {}
            Message::Revert(write) => {
                (self.reverting, self.problem) = (true, None);
                return Action::Revert(write);
            }
            Message::Reverted(outcome) => {
                (self.reverting, self.problem) = (false, outcome.err());
                return Action::Run(self.focus());
            }
            Message::Retry => (self.as_of, self.entries) = (None, None),
            Message::Timeline(write) => return Action::Timeline(write),
            Message::Close => return Action::Close,
        }
        Action::Run(Task::none())
    }

    fn listed(&self) -> &[Entry] {
        self.entries.as_ref().and_then(|entries| entries.as_deref().ok()).unwrap_or_default()
    }

    fn opened(&self) -> Option<&HistoryEntry> {
        self.listed().get(self.open).map(|entry| &entry.written)
    }

    fn open(&mut self, index: usize) -> Task<Message> {
        (self.open, self.problem) = (index, None);
        let Some(entry) = self.opened().cloned() else { return Task::none() };
        let compare = move || Message::Compared(entry.write.approval, Diff::of(&entry.written, &[]));
        let y = index.saturating_sub(1) as f32 * ENTRY_HEIGHT;
        Task::batch([
            Task::future(blocking(compare)),
            operation::scroll_to(SCROLL, operation::AbsoluteOffset { x: 0.0, y }),
        ])
    }

    pub fn view(&self, theme: &Theme) -> Element<'_, Message> {
        let back = || button::secondary("Back to the note").shortcut("Esc").on_press(Message::Close).into();
        let content = match &self.entries {
            None => iced::widget::center(label::muted("Reading the history…")).into(),
            Some(Err(cause)) => {
                let retry = button::primary("Retry").on_press(Message::Retry).into();
                surface::empty_state(Icon::CircleAlert, "The history could not be read", cause, [retry])
            }
            Some(Ok(entries)) if entries.is_empty() => {
                let advice = format!(
                    "Each accepted edit is listed here for {HISTORY_DAYS} days, and can be reverted."
                );
                surface::empty_state(Icon::History, "No assistant has changed this note", advice, [back()])
            }
            Some(Ok(entries)) => {
                let kept = label::caption(format!("Edits by assistants, kept for {HISTORY_DAYS} days"));
                let heading =
                    row![column![label::title("History"), kept].width(Fill), back()].align_y(Center);
                let cards = entries.iter().enumerate().map(|(index, entry)| self.card(index, entry, theme));
                let content = column![heading, Column::with_children(cards).spacing(space::SMALL)];
                let content =
                    content.spacing(space::LARGE).padding([space::SMALL, space::SECTION]).max_width(WIDTH);
                surface::scroll(center_x(content)).id(SCROLL).height(Fill).into()
            }
        };
        let handler = |press: Press| match press.plain()? {
            Named::Escape => Some(Message::Close),
            // These scroll, or a long diff could not be read.
            Named::PageUp | Named::PageDown => None,
            key => list::step(key, self.open, self.listed().len()).map(Message::Opened),
        };
        keys(content, When::Focused, handler).focusable(ENTRIES, |_| None).into()
    }

    fn card<'a>(&'a self, index: usize, entry: &'a Entry, theme: &Theme) -> Element<'a, Message> {
        let (written, is_open) = (&entry.written, index == self.open);
        let write = written.write.approval;
        let diff = self.diff.as_ref().filter(|(of, _)| is_open && *of == write).map(|(_, diff)| diff);
        let heading = row![
            icon(if is_open { Icon::ChevronDown } else { Icon::ChevronRight }),
            column![
                elided(&entry.when).font(font::SEMIBOLD).tone(Tone::Plain),
                if is_open {
                    Element::from(label::body(written.account()).size(size::CAPTION))
                } else {
                    elided(written.account()).size(size::CAPTION).into()
                },
            ]
            .width(Fill)
            .spacing(space::HAIR),
            diff.map(Diff::counts),
            written.reverted.then(|| label::chip(Tone::Muted, None, "Reverted")),
        ];
        let heading = button::list_row(heading.spacing(space::SMALL).align_y(Center), false);
        let revert = (is_open && !written.reverted).then(|| {
            button::secondary("Revert")
                .icon(Icon::Undo2)
                .on_press_maybe((!self.reverting).then_some(Message::Revert(write)))
        });
        let top =
            row![heading.on_press(Message::Opened(index)), crate::timeline::link(Message::Timeline(write))]
                .spacing(space::SMALL)
                .align_y(Center);
        let details = is_open.then(|| {
            let prompt = written.prompt.as_ref().map(|prompt| {
                let shown: String = prompt.chars().take(PROMPT_CHARACTERS_MAX).collect();
                let cut = if shown.len() < prompt.len() { "…" } else { "" };
                label::muted(format!("You asked: “{shown}{cut}”"))
            });
            let prompt = (prompt.is_some() || revert.is_some()).then(|| {
                row![container(prompt).width(Fill), revert]
                    .spacing(space::MEDIUM)
                    .padding(iced::padding::all(space::MEDIUM).top(0))
            });
            let problem = self.problem.as_deref().map(|cause| surface::banner(Tone::Danger, cause, []));
            let diff =
                diff.map(|diff| container(diff.view(theme, DIFF_LINES_MAX)).padding([space::SMALL, 1.0]));
            column![prompt, problem, surface::divider(), diff]
        });
        let top = top.padding(iced::padding::all(space::TIGHT - 1.0).right(space::MEDIUM));
        surface::card(column![top, details]).padding(0).into()
    }
}
