//! A conversation as it is read: prompts, replies, tool cards and proposed edits.

mod cards;
mod edit_card;
mod line;
mod markdown;
mod own_work;
mod passage;
mod past;
mod permission_card;
mod prose;
mod rows;
mod scroll;
mod selection;
mod viewport;

use std::collections::HashMap;
use std::sync::Arc;

use daybook_editor::Link;
use daybook_look::keys::{Code, Press, When, keys};
use daybook_look::{Icon, button, elided, size, space, surface};
use daybook_model::build::Purpose;
use daybook_model::{ApprovalId, TurnId};
use daybook_projections::{History, Leases, ReviewView, Transcript};
use iced::advanced::mouse::click;
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;
use iced::widget::{Id, bottom, bottom_right, container, stack};
use iced::{Element, Task, Theme, clipboard};

use crate::background::blocking;
use crate::diff::Diff;
use crate::panes::slot;
use crate::timeline::Anchor;
pub use markdown::links;
use own_work::Changes;
pub use own_work::notice;
pub use permission_card::ALLOW;
use rows::{Entry, Row};
use scroll::{Place, Scroll};
use selection::{Selection, Spot};
use viewport::Viewport;

const PAST: Id = Id::new("past transcript");
const ARROW_STEP: f32 = 42.0;

/// The screen that shows one conversation.
#[derive(Default)]
pub struct Reader {
    /// Tells which of its images are still in memory.
    pub leases: Leases,
    transcript: Transcript,
    entries: Vec<Entry>,
    /// The commands whose terminals can be shown.
    pub terminals: Vec<ApprovalId>,
    /// The oldest turn that the model is still reminded of, once earlier ones no longer fit.
    remembered_from: Option<usize>,
    scroll: Scroll,
    selection: Selection,
    is_selecting: bool,
    /// It is the Timeline's.
    is_past: bool,
    previews: HashMap<ApprovalId, Preview>,
    hovered_link: Option<Link>,
    /// The row whose Copy button was used last.
    copied: Option<Place>,
}

/// How much of a proposed edit its card shows.
#[derive(Default)]
struct Preview {
    /// `None` until it has been computed.
    diff: Option<Arc<Diff>>,
    /// The same for what an external agent asks to change by itself.
    changes: Option<Arc<Changes>>,
    /// The changes that the diff leaves out.
    skipped: Vec<usize>,
    /// `None` until the user chooses.
    extent: Option<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Folded,
    Beginning,
    Whole,
}

#[derive(Clone, Debug)]
pub enum Message {
    Scrolled,
    ScrolledBy(f32),
    ToStart,
    ToEnd,
    Pressed(Spot, click::Kind),
    Dragged(Spot),
    Released,
    Deselected,
    SelectedAll,
    CopySelection,
    Copy(Place),
    LinkEntered(Link),
    LinkLeft(Link),
    LinkClicked(Link),
    Toggled { turn: usize, part: usize },
    Unfolded(ApprovalId, Extent),
    Compared(ApprovalId, Arc<Diff>),
    ComparedFiles(ApprovalId, Arc<Changes>),
    Asked(Request),
}

pub enum Action {
    Run(Task<Message>),
    Ask(Request),
}

/// What the reader cannot do itself.
#[derive(Clone, Debug)]
pub enum Request {
    Open(Link),
    Accept(ApprovalId),
    Reject(ApprovalId),
    Resolve(ApprovalId),
    Review(ApprovalId),
    Card(super::terminal_card::Request),
    Retry(TurnId),
    Fork(TurnId),
    Timeline(Anchor),
}

impl Reader {
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Takes the latest state of the conversation.
    pub fn show(&mut self, transcript: Transcript) -> Task<Message> {
        let known = self.entries.iter().zip(&transcript.turns);
        let kept = known.take_while(|(entry, turn)| entry.turn.id == turn.id).count();
        let mut has_settled = kept < self.entries.len();
        self.entries.truncate(kept);
        for (index, turn) in transcript.turns.iter().enumerate() {
            match self.entries.get_mut(index) {
                Some(entry) if Arc::ptr_eq(&entry.turn, turn) => continue,
                Some(entry) => entry.advance(turn.clone()),
                None => self.entries.push(Entry::new(turn.clone(), transcript.root.clone())),
            }
            has_settled |= turn.has_ended();
        }
        if has_settled {
            self.remembered_from = History::of(&transcript).starts_at;
        }
        let is_first = self.transcript.turns.is_empty();
        let watched = transcript.turns.iter().rev().take(if is_first { usize::MAX } else { 1 });
        let proposed = watched.enumerate().flat_map(|(age, turn)| turn.tools().map(move |card| (age, card)));
        let reviews = proposed.filter_map(|(age, card)| Some((age, transcript.review(card.approval?)?)));
        let current: Vec<_> =
            reviews.filter(|(age, review)| *age == 0 || !review.status().is_settled()).collect();
        let comparing = Task::batch(current.into_iter().map(|(_, review)| self.compare(review)));
        self.transcript = transcript;
        comparing
    }

    pub fn follow(&self) {
        self.scroll.to_end();
    }

    pub fn update(&mut self, message: Message) -> Action {
        match message {
            Message::Scrolled => self.hovered_link = None,
            Message::ScrolledBy(distance) => self.scroll.by(distance),
            Message::ToStart => self.scroll.to(Place::default(), 0.0),
            Message::ToEnd => self.follow(),
            Message::Pressed(spot, kind) => {
                self.selection = Selection::by_click(spot, kind, &self.entries);
                self.is_selecting = kind == click::Kind::Single;
            }
            Message::Dragged(spot) => self.selection.head = spot,
            Message::Released => self.is_selecting = false,
            Message::Deselected => (self.selection, self.copied) = Default::default(),
            Message::SelectedAll => {
                self.selection =
                    Selection::rows(Place::default(), Place::last(&self.entries).unwrap_or_default());
            }
            Message::CopySelection => return copy(self.selection.text(&self.entries)),
            Message::Copy(place) => {
                self.copied = Some(place);
                return copy(self.text_for(place).unwrap_or_default());
            }
            Message::LinkEntered(link) => self.hovered_link = Some(link),
            Message::LinkLeft(link) => drop(self.hovered_link.take_if(|hovered| *hovered == link)),
            Message::LinkClicked(link) => return Action::Ask(Request::Open(link)),
            Message::Toggled { turn, part } => {
                self.entries.get_mut(turn).into_iter().for_each(|entry| entry.toggle(part));
                (self.selection, self.copied) = Default::default();
                // What was clicked stays where it is, even at the end.
                self.scroll.by(0.0);
            }
            Message::Unfolded(id, extent) => {
                let comparing = self.transcript.review(id).cloned().map(|review| self.compare(&review));
                self.previews.entry(id).or_default().extent = Some(extent);
                self.scroll.by(0.0);
                return Action::Run(comparing.unwrap_or_else(Task::none));
            }
            Message::Compared(id, diff) => self.previews.entry(id).or_default().diff = Some(diff),
            Message::ComparedFiles(id, changes) => {
                self.previews.entry(id).or_default().changes = Some(changes)
            }
            Message::Asked(request) => return Action::Ask(request),
        }
        Action::Run(Task::none())
    }

    pub fn view<'a>(&'a self, theme: &Theme) -> Element<'a, Message> {
        let theme = theme.clone();
        let rows = Viewport::new(&self.entries, &self.scroll, self.is_selecting, move |place| {
            self.row(place, &theme)
        });
        let to_end = self.scroll.is_away.get().then(|| {
            let to_end = button::secondary("Latest").icon(Icon::ArrowDown).on_press(Message::ToEnd);
            bottom_right(container(to_end).style(surface::floating)).padding(space::MEDIUM)
        });
        // A model chooses a link's words, so where it really leads is shown before it is clicked.
        let destination = self.hovered_link.as_ref().map(
            |(Link::Note(target) | Link::Path(target) | Link::Url(target))| {
                let words = container(elided(target).size(size::CAPTION).shrink())
                    .padding([space::HAIR, space::SMALL]);
                bottom(words.style(surface::floating)).padding(space::TIGHT)
            },
        );
        let layers = stack![Element::new(rows), slot(to_end), slot(destination)];
        keys(layers, When::Focused, |press| self.key(press))
            .focusable(if self.is_past { PAST } else { id(self.transcript.purpose) }, |is_focused| {
                (!is_focused).then_some(Message::Deselected)
            })
            .outlined()
            .into()
    }

    fn key(&self, press: Press) -> Option<Message> {
        let page = self.scroll.page_height.get() - ARROW_STEP;
        Some(match (press.code, press.plain()) {
            (Code::Character('c'), _) if press.modifiers == Modifiers::COMMAND => Message::CopySelection,
            (Code::Character('a'), _) if press.modifiers == Modifiers::COMMAND => Message::SelectedAll,
            (_, Some(Named::ArrowUp)) => Message::ScrolledBy(-ARROW_STEP),
            (_, Some(Named::ArrowDown)) => Message::ScrolledBy(ARROW_STEP),
            (_, Some(Named::PageUp)) => Message::ScrolledBy(-page),
            (_, Some(Named::PageDown)) => Message::ScrolledBy(page),
            (_, Some(Named::Home)) => Message::ToStart,
            (_, Some(Named::End)) => Message::ToEnd,
            _ => return None,
        })
    }

    /// What the Copy button of a row copies: its prompt, its code block, or its turn's reply as Markdown.
    fn text_for(&self, place: Place) -> Option<String> {
        let entry = self.entries.get(place.turn)?;
        let (row, below) = entry.rows().get(place.row..)?.split_first()?;
        Some(match row {
            Row::Footer => entry.turn.reply(),
            _ if place.row == 0 => entry.turn.prompt.draft.text.clone(),
            _ => {
                let last = place.row + below.iter().take_while(|row| row.is_code()).count();
                Selection::rows(Place { row: place.row + 1, ..place }, Place { row: last, ..place })
                    .text(&self.entries)
            }
        })
    }

    /// Computes a review's diff away from the interface's thread, unless it is there or on its way.
    fn compare(&mut self, review: &ReviewView) -> Task<Message> {
        let is_known = self.previews.get(&review.id).is_some_and(|preview| preview.skipped == review.skipped);
        if let Some(permission) = review.permission.clone().filter(|_| !is_known) {
            let id = review.id;
            self.previews.entry(id).or_default();
            let comparing = blocking(move || Arc::new(Changes::of(&permission.call, Some(&permission.root))));
            return Task::perform(comparing, move |changes| Message::ComparedFiles(id, changes));
        }
        let Some(proposal) = review.proposal.clone().filter(|_| !is_known) else { return Task::none() };
        let (id, skipped) = (review.id, review.skipped.clone());
        self.previews.entry(id).or_default().skipped.clone_from(&skipped);
        Task::perform(blocking(move || Diff::of(&proposal, &skipped)), move |diff| {
            Message::Compared(id, Arc::new(diff))
        })
    }
}

/// The Assistant's and Builder's can be on screen together.
pub fn id(purpose: Purpose) -> Id {
    Id::new(match purpose {
        Purpose::Assistant => "transcript",
        Purpose::Builder => "build transcript",
    })
}

fn copy(text: String) -> Action {
    Action::Run(if text.is_empty() { Task::none() } else { clipboard::write(text) })
}
