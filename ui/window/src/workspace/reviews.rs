//! Brings the engine's proposals to the notes they are about.

use std::sync::Arc;

use daybook_model::ApprovalId;
use daybook_model::approval::{Caller, Kind, Status};
use daybook_notes::NotePath;
use daybook_projections::{Inbox, ReviewView};
use iced::Task;

use super::tab::{Arrival, Tab};
use super::{Action, Message, Workspace};

impl Workspace {
    /// Gives each new proposal a tab. That tab comes to the front unless the user is busy, and the keyboard
    /// stays where it is.
    pub fn show_reviews(&mut self, inbox: &Inbox) -> Action {
        let edits = inbox.all().iter().filter(|review| review.kind() == Kind::NoteEdit);
        self.reviews = edits.filter(|review| review.subject.vault == self.vault_id).cloned().collect();
        let pending: Vec<_> = self.pending_reviews().cloned().collect();
        let announced =
            std::mem::replace(&mut self.announced, pending.iter().map(|review| review.id).collect());
        let mut busy = self.dialog.is_some()
            || self.active_page.is_some()
            || self.active_tab().is_some_and(Tab::is_in_use);
        let mut task = Task::none();
        // A revert is the user's own act, and is accepted as soon as it is proposed.
        let is_news = |review: &&Arc<ReviewView>| {
            !announced.contains(&review.id) && !matches!(review.subject.caller, Caller::Revert { .. })
        };
        for path in pending.iter().filter(is_news).filter_map(|review| path_of(review)) {
            let index = self.tab_for(path);
            if !std::mem::replace(&mut busy, true) {
                task = self.activate(index, Arrival::QUIET);
            }
        }
        Action::Run(task)
    }

    /// Brings one proposal's note to the front, in review.
    pub fn open_review(&mut self, id: ApprovalId) -> Task<Message> {
        let Some(review) = self.reviews.iter().find(|review| review.id == id).cloned() else {
            return Task::none();
        };
        let Some(path) = path_of(&review) else { return Task::none() };
        let index = self.tab_for(path);
        self.tabs[index].present(review);
        self.activate(index, Arrival::FOCUSED)
    }

    /// The changes of this proposal that the user has skipped in its note.
    pub fn skipped(&self, id: ApprovalId) -> Vec<usize> {
        self.tabs.iter().find(|tab| tab.review_id() == Some(id)).map(Tab::skipped).unwrap_or_default()
    }

    pub(super) fn pending_reviews(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        self.reviews.iter().filter(|review| awaits_review(review))
    }

    /// The proposal of the open note if it is not in view yet, or else the one after it.
    pub(super) fn next_review(&mut self) -> Task<Message> {
        let pending: Vec<_> = self.pending_reviews().map(|review| review.id).collect();
        let tab = self.active_tab();
        let current = pending.iter().position(|id| tab.and_then(Tab::review_id) == Some(*id));
        let next = current.map_or(0, |index| index + usize::from(!tab.is_some_and(Tab::is_review_hidden)));
        pending.get(next).or(pending.first()).map_or_else(Task::none, |id| self.open_review(*id))
    }

    pub(super) fn decided(&mut self, id: ApprovalId, outcome: Result<(), String>) -> Action {
        self.tabs.iter_mut().filter(|tab| tab.review_id() == Some(id)).for_each(Tab::answered);
        outcome.map_or_else(Action::Problem, |()| Action::None)
    }
}

pub fn path_of(review: &ReviewView) -> Option<NotePath> {
    NotePath::new(&review.proposal.as_ref()?.edit.path).ok()
}

pub fn awaits_review(review: &ReviewView) -> bool {
    review.status() == Status::Pending && review.needs_person() && review.proposal.is_some()
}
