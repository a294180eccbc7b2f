//! One open note: its editor, kept in step with its file and with the edit proposed to it.

pub mod history;
mod review;
mod view;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use daybook_editor::Editor;
use daybook_look::{Icon, Tone};
use daybook_notes::open_note::{File, OpenNote, Outcome, Saving, Update};
use daybook_notes::{Link, NotePath, Vault};
use daybook_projections::ReviewView;
use iced::Task;

use crate::background::blocking;
use crate::command::InWorkspace;
use history::History;
use review::Review;
pub use view::HEADER_HEIGHT;

/// Someone who typed this recently is still writing, and is not interrupted.
const PAUSE_IN_TYPING: Duration = Duration::from_secs(10);

pub struct Tab {
    pub id: TabId,
    pub note: OpenNote,
    pub editor: Editor,
    /// The note has only been looked at.
    pub preview: bool,
    pub closing: bool,
    /// The editor has been given the file's text.
    loaded: bool,
    /// Where to go once it has.
    place: Option<Place>,
    typed_at: Option<Instant>,
    notice: Option<Notice>,
    review: Option<Review>,
    history: Option<History>,
    /// The highlighted item of the note's menu, while that is open.
    menu: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TabId(u64);

/// How a note comes to the front.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub focus: bool,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum Place {
    Bytes(Range<usize>),
    Anchor(Link),
}

/// Something that happened to the note, shown until it is dismissed.
enum Notice {
    Merged,
    Recreated,
    Diverted { original: NotePath },
    ReviewConflict,
}

#[derive(Clone, Debug)]
pub enum Message {
    Editor(daybook_editor::Message),
    Finished(Outcome),
    History(history::Message),
    Command(InWorkspace),
    /// From a button of the review bar, which is about to go. The note takes the keyboard.
    Reviewed(InWorkspace),
    Menu(Option<usize>),
    Open(NotePath),
    Restore,
    CopyText,
    Dismiss,
}

pub enum Action {
    None,
    Run(Task<Message>),
    Edited,
    Command(InWorkspace),
    Open(NotePath),
    Follow(daybook_editor::Link),
    Revert(daybook_model::ApprovalId),
    Timeline(daybook_model::ApprovalId),
    /// The typing went to a conflicted copy, which the user must get to read.
    Diverted,
}

impl Arrival {
    pub const FOCUSED: Self = Self { focus: true, place: None };
    pub const QUIET: Self = Self { focus: false, place: None };
}

impl Tab {
    pub fn new(path: NotePath) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: TabId(NEXT.fetch_add(1, Ordering::Relaxed)),
            note: OpenNote::new(path),
            editor: Editor::new("").read_only(true),
            preview: false,
            closing: false,
            loaded: false,
            place: None,
            typed_at: None,
            notice: None,
            review: None,
            history: None,
            menu: None,
        }
    }

    pub fn path(&self) -> &NotePath {
        self.note.path()
    }

    pub fn is_replaceable(&self) -> bool {
        self.preview && self.review.is_none()
    }

    /// There is no such note, and none is proposed.
    pub fn is_vacant(&self) -> bool {
        !self.loaded && *self.note.file() == File::Absent && self.note.is_in_step() && self.review.is_none()
    }

    /// The user is typing here, or has a review of this note in front of them.
    pub fn is_in_use(&self) -> bool {
        self.is_being_typed_in() || self.can_accept()
    }

    pub fn shows_text(&self) -> bool {
        self.loaded && self.history.is_none() && self.review.is_none()
    }

    pub fn mark(&self) -> Option<(Icon, Tone)> {
        match self.note.saving() {
            Saving::Failed => Some((Icon::CircleAlert, Tone::Danger)),
            _ if self.review.is_some() => Some((Icon::Sparkles, Tone::Accent)),
            _ => self.notice.as_ref().map(|_| (Icon::Info, Tone::Warning)),
        }
    }

    pub fn arrive(&mut self, Arrival { focus, place }: Arrival) -> Task<Message> {
        if place.is_some() {
            (self.place, self.history) = (place, None);
            self.go_to_place();
        }
        match &self.history {
            _ if !focus => Task::none(),
            Some(history) => history.focus(),
            None => self.editor.focus(),
        }
    }

    pub fn start_job(&mut self, vault: &Vault) -> Option<Task<Message>> {
        let (job, vault) = (self.note.start(|| self.editor.snapshot())?, vault.clone());
        Some(Task::perform(blocking(move || job.run(&vault)), Message::Finished))
    }

    pub fn toggle_history(&mut self) -> Task<Message> {
        self.note.flush();
        self.history = self.history.take().xor(Some(History::default()));
        self.arrive(Arrival::FOCUSED)
    }

    /// Whether the history is open and should be read, for the first time or after a write.
    pub fn wants_history(&mut self, reviews: &[Arc<ReviewView>]) -> bool {
        let latest = review::applied(reviews).map(|review| review.position).max().unwrap_or_default();
        self.history.as_mut().is_some_and(|history| history.catch_up(latest))
    }

    pub fn can_run(&self, command: daybook_editor::Command) -> bool {
        self.history.is_none() && self.editor.can_run(command)
    }

    pub fn run(&mut self, command: daybook_editor::Command) -> Action {
        let action = self.editor.run(command);
        self.heed(action)
    }

    pub fn update(&mut self, message: Message, reviews: &[Arc<ReviewView>]) -> Action {
        match message {
            Message::Editor(message) => {
                let action = self.editor.update(message);
                return self.heed(action);
            }
            Message::Finished(outcome) => return self.finish(outcome, reviews),
            Message::History(message) => {
                return match self.history.as_mut().map(|history| history.update(message)) {
                    Some(history::Action::Run(task)) => Action::Run(task.map(Message::History)),
                    Some(history::Action::Revert(write)) => Action::Revert(write),
                    Some(history::Action::Timeline(write)) => Action::Timeline(write),
                    Some(history::Action::Close) => Action::Command(InWorkspace::History),
                    None => Action::None,
                };
            }
            Message::Command(command) => {
                self.menu = None;
                return Action::Command(command);
            }
            Message::Reviewed(command) => {
                return Action::Run(self.editor.focus().chain(Task::done(Message::Command(command))));
            }
            Message::Open(path) => return Action::Open(path),
            Message::CopyText => {
                return Action::Run(iced::clipboard::write(self.editor.snapshot().to_string()));
            }
            Message::Restore => {
                self.note.edited();
                self.note.flush();
            }
            Message::Menu(highlighted) => self.menu = highlighted,
            Message::Dismiss => self.notice = None,
        }
        Action::None
    }

    pub fn heed(&mut self, action: daybook_editor::Action) -> Action {
        match action {
            daybook_editor::Action::None => Action::None,
            daybook_editor::Action::Run(task) => Action::Run(task.map(Message::Editor)),
            daybook_editor::Action::OpenLink(link) => Action::Follow(link),
            daybook_editor::Action::Edited => {
                (self.preview, self.typed_at) = (false, Some(Instant::now()));
                self.note.edited();
                Action::Edited
            }
        }
    }

    fn finish(&mut self, outcome: Outcome, reviews: &[Arc<ReviewView>]) -> Action {
        match self.note.finish(outcome) {
            Update::None => {}
            Update::Reload { previous, text } => self.reload(&previous, &text, reviews),
            Update::Recreated => self.notice = Some(Notice::Recreated),
            Update::Merge(text) => {
                self.editor.apply_accepted(&text);
                self.notice = Some(Notice::Merged);
            }
            Update::Diverted { original } => {
                (self.notice, self.review) = (Some(Notice::Diverted { original }), None);
                return Action::Diverted;
            }
        }
        let read_only = !self.loaded || self.note.read_only().is_some();
        self.editor = std::mem::replace(&mut self.editor, Editor::new("")).read_only(read_only);
        Action::None
    }

    /// Each accepted edit that leads from the old text to the new becomes one undo step, whoever accepted
    /// it. Any other change starts the undo history afresh.
    fn reload(&mut self, previous: &File, text: &str, reviews: &[Arc<ReviewView>]) {
        self.hide_review();
        if *previous == File::Unread {
            self.editor = Editor::new(text);
        } else {
            let mut shown = previous.text().map(ToString::to_string);
            for review in review::accepted(reviews, self.path()).collect::<Vec<_>>() {
                let follows = review.proposal.as_ref().is_some_and(|proposal| proposal.edit.before == shown);
                if follows
                    && shown.as_deref() != Some(text)
                    && let Some(result) = review.result()
                {
                    self.editor.apply_accepted(&result);
                    shown = Some(result);
                }
            }
            if shown.as_deref() != Some(text) {
                self.editor.reload(text);
            }
        }
        self.loaded = true;
        self.go_to_place();
    }

    fn go_to_place(&mut self) {
        let Some(text) = self.note.file().text() else { return };
        let range = match self.place.take() {
            Some(Place::Bytes(range)) => Some(range),
            Some(Place::Anchor(link)) => link.offset_in(text).map(|offset| offset..offset),
            None => None,
        };
        range.into_iter().for_each(|range| self.editor.reveal(range));
    }

    fn is_being_typed_in(&self) -> bool {
        self.typed_at.is_some_and(|typed_at| typed_at.elapsed() < PAUSE_IN_TYPING)
    }
}
