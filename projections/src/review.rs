//! Proposals, as a reviewer sees them.

use std::sync::Arc;

use daybook_model::approval::{self, Approval, Status, Subject};
use daybook_model::{
    Aggregate, ApprovalId, Content, Fact, Origin, Position, Proposal, Recorded, Stream, Timestamp, Who,
};

/// Settled reviews are kept this long in the inbox, so that a screen that looks late still learns how
/// one ended.
const SETTLED_KEPT: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct ReviewView {
    pub id: ApprovalId,
    pub subject: Subject,
    pub proposed_at: Timestamp,
    /// `None` once its key is gone.
    pub proposal: Option<Arc<Proposal>>,
    /// Who accepted or rejected it.
    pub decided: Option<Origin>,
    pub skipped: Vec<usize>,
    /// Why the last Accept did not write the note.
    pub problem: Option<String>,
    /// The position of its latest event.
    pub position: Position,
    state: Approval,
}

/// Every unsettled review, oldest first, with the last few that settled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inbox {
    reviews: Vec<Arc<ReviewView>>,
}

impl ReviewView {
    /// The review that `event` opens, if it opens one.
    pub fn opened_by(event: &Recorded) -> Option<Self> {
        let (Stream::Approval(id), Fact::Approval(fact @ approval::Fact::Proposed { subject })) =
            (event.stream, event.fact)
        else {
            return None;
        };
        let mut state = Approval::default();
        state.apply(fact);
        let proposal = match event.content() {
            Some(Content::Proposal(proposal)) => Some(proposal.clone()),
            _ => None,
        };
        Some(Self {
            id,
            subject,
            proposed_at: event.time,
            proposal,
            decided: None,
            skipped: Vec::new(),
            problem: None,
            position: event.position,
            state,
        })
    }

    pub fn from_stream(events: &[Recorded]) -> Option<Self> {
        let mut review = Self::opened_by(events.first()?)?;
        events.iter().for_each(|event| review.apply(event));
        Some(review)
    }

    pub fn apply(&mut self, event: &Recorded) {
        let Fact::Approval(fact) = event.fact else { return };
        if event.position <= self.position {
            return;
        }
        self.position = event.position;
        self.state.apply(fact);
        match fact {
            approval::Fact::Accepted { .. } | approval::Fact::Rejected => {
                self.decided = Some(event.origin);
                self.problem = None;
                self.skipped = match event.content() {
                    Some(Content::Skipped(skipped)) => skipped.clone(),
                    _ => Vec::new(),
                };
            }
            approval::Fact::Reopened => {
                self.decided = None;
                self.problem = Some(event.text().to_owned());
            }
            _ => {}
        }
    }

    pub fn status(&self) -> Status {
        self.state.status()
    }

    pub fn needs_person(&self) -> bool {
        matches!(self.status(), Status::Pending | Status::OutcomeUnknown) && !self.awaits_policy()
    }

    pub fn awaits_policy(&self) -> bool {
        self.state.awaits_policy()
    }

    /// How it stands, as a sentence.
    pub fn account(&self) -> String {
        match (self.status(), self.decided.map(|origin| origin.by), self.skipped.len()) {
            (Status::Applied, Some(Who::Policy), _) => "Auto-approved and applied".into(),
            (Status::Applied, _, skipped @ 1..) => format!("The edit was applied, with {skipped} skipped"),
            (status, ..) => format!("The edit {}", status.fate()),
        }
    }

    /// The note's path in its vault, or a marker once that is forgotten.
    pub fn path(&self) -> &str {
        self.proposal.as_ref().map_or("[forgotten note]", |proposal| &proposal.edit.path)
    }

    /// The note as it was accepted; `None` if the file is removed or the proposal is forgotten.
    pub fn result(&self) -> Option<String> {
        self.proposal.as_ref()?.result(&self.skipped)
    }
}

impl Inbox {
    /// Returns whether anything changed.
    pub fn apply(&mut self, event: &Recorded) -> bool {
        if let Some(scope) = event.fact.erases(event.stream) {
            let erased = |review: &ReviewView| {
                review.subject.caller.conversation().map(daybook_model::Scope::Conversation) == Some(scope)
            };
            self.reviews.retain(|review| !erased(review));
            return true;
        }
        let Stream::Approval(id) = event.stream else { return false };
        let Some(index) = self.reviews.iter().position(|review| review.id == id) else {
            self.reviews.extend(ReviewView::opened_by(event).map(Arc::new));
            return true;
        };
        Arc::make_mut(&mut self.reviews[index]).apply(event);
        if self.reviews[index].status().is_settled() {
            self.reviews[index..].rotate_left(1);
            let mut settled = self.reviews.iter().filter(|review| review.status().is_settled());
            if let Some(oldest) = settled.nth_back(SETTLED_KEPT).map(|review| review.id) {
                self.reviews.retain(|review| review.id != oldest);
            }
        }
        true
    }

    pub fn all(&self) -> &[Arc<ReviewView>] {
        &self.reviews
    }

    pub fn get(&self, id: ApprovalId) -> Option<&Arc<ReviewView>> {
        self.reviews.iter().find(|review| review.id == id)
    }

    /// What waits to be accepted or rejected.
    pub fn pending(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        self.reviews.iter().filter(|review| review.status() == Status::Pending)
    }

    /// What is pending, being written, or of unknown outcome.
    pub fn unsettled(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        self.reviews.iter().filter(|review| !review.status().is_settled())
    }
}
