//! Proposals, as a reviewer sees them.

use std::sync::Arc;

use daybook_model::action::{ActionEffect, ActionUse};
use daybook_model::agent::Permission;
use daybook_model::approval::{self, Approval, Kind, Status, Subject, Target};
use daybook_model::gmail::{GmailEffect, Receipt};
use daybook_model::terminal_command::{Ending, ShellCommand, TerminalCommand};
use daybook_model::{
    Aggregate, ApprovalId, Body, Content, Fact, Origin, Position, Proposal, Recorded, Stream, Timestamp, Who,
};

/// Settled reviews are kept this long in the inbox, so that a screen that looks late still learns how
/// one ended.
const SETTLED_KEPT: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct ReviewView {
    pub id: ApprovalId,
    pub subject: Subject,
    pub proposed_at: Timestamp,
    /// The note edit. `None` for any other kind, and once its key is gone.
    pub proposal: Option<Arc<Proposal>>,
    /// The terminal command, likewise.
    pub command: Option<Arc<ShellCommand>>,
    /// The custom action, likewise.
    pub action: Option<Arc<ActionUse>>,
    /// What an external agent asks leave for, likewise.
    pub permission: Option<Arc<Permission>>,
    pub action_effect: ActionEffect,
    pub gmail_effect: GmailEffect,
    /// For each Gmail draft that was created, until they expire.
    pub receipts: Vec<Receipt>,
    /// Who accepted or rejected it.
    pub decided: Option<Origin>,
    pub skipped: Vec<usize>,
    /// Why the last Accept did nothing, or left the outcome unknown.
    pub problem: Option<String>,
    /// The position of its latest event.
    pub position: Position,
    /// How far its command has got.
    pub run: TerminalCommand,
    /// The position of its first event.
    opened: Position,
    state: Approval,
    is_readable: bool,
    /// What was proposed exists, but was left out of the bundle that this was read from.
    is_withheld: bool,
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
        let (proposal, command) = match event.content() {
            Some(Content::Proposal(proposal)) => (Some(proposal.clone()), None),
            Some(Content::ShellCommand(command)) => (None, Some(command.clone())),
            _ => (None, None),
        };
        Some(Self {
            id,
            subject,
            proposed_at: event.time,
            proposal,
            command,
            action: match event.content() {
                Some(Content::Action(action)) => Some(action.clone()),
                _ => None,
            },
            permission: match event.content() {
                Some(Content::Permission(permission)) => Some(permission.clone()),
                _ => None,
            },
            action_effect: ActionEffect::default(),
            gmail_effect: GmailEffect::default(),
            receipts: Vec::new(),
            is_readable: event.content().is_some(),
            is_withheld: event.body == Body::Withheld,
            decided: None,
            skipped: Vec::new(),
            problem: None,
            position: event.position,
            opened: event.position,
            state,
            run: TerminalCommand::default(),
        })
    }

    /// The events of a review in order, asking `read` for each of its streams.
    pub fn events<E>(
        id: ApprovalId,
        mut read: impl FnMut(Stream) -> Result<Vec<Recorded>, E>,
    ) -> Result<Vec<Recorded>, E> {
        let mut events = Vec::new();
        for stream in Stream::of_review(id) {
            events.extend(read(stream)?);
        }
        events.sort_by_key(|event| event.position);
        Ok(events)
    }

    pub fn from_events(events: &[Recorded]) -> Option<Self> {
        let mut review = Self::opened_by(events.first()?)?;
        events.iter().for_each(|event| review.apply(event));
        Some(review)
    }

    pub fn apply(&mut self, event: &Recorded) {
        if event.position <= self.position {
            return;
        }
        self.position = event.position;
        match event.fact {
            Fact::Approval(fact) => self.apply_own(fact, event),
            Fact::Terminal(fact) => self.run.apply(fact),
            Fact::Action(fact) => self.action_effect.apply(fact),
            Fact::Gmail(fact) => {
                self.gmail_effect.apply(fact);
                if let Some(Content::Receipt(receipt)) = event.content() {
                    self.receipts.push(receipt.clone());
                }
            }
            _ => {}
        }
    }

    fn apply_own(&mut self, fact: approval::Fact, event: &Recorded) {
        self.state.apply(fact);
        match fact {
            approval::Fact::Accepted { .. } | approval::Fact::AcceptedForRun | approval::Fact::Rejected => {
                self.decided = Some(event.origin);
                self.problem = None;
                self.skipped = match event.content() {
                    Some(Content::Skipped(skipped)) => skipped.clone(),
                    _ => Vec::new(),
                };
            }
            approval::Fact::Doubted if event.content().is_some() => {
                self.problem = Some(event.text().to_owned())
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

    pub fn kind(&self) -> Kind {
        self.subject.kind()
    }

    /// Whether what was proposed can still be read.
    pub fn is_readable(&self) -> bool {
        self.is_readable
    }

    /// Whether the key to what was proposed has expired, though it is still here in memory.
    pub fn has_outlived_key(&self, now: Timestamp) -> bool {
        let expires = self.subject.scope(self.id, self.proposed_at).expires();
        self.is_readable && expires.is_some_and(|expires| expires <= now)
    }

    /// The same review as the log would give it `now`.
    pub fn as_of(self: &Arc<Self>, now: Timestamp) -> Arc<Self> {
        if !self.has_outlived_key(now) {
            return self.clone();
        }
        Arc::new(Self {
            proposal: None,
            command: None,
            action: None,
            is_readable: false,
            ..Self::clone(self)
        })
    }

    /// Says why what was proposed is not shown.
    pub fn absence(&self) -> String {
        let why = if self.is_withheld { "is not in the bundle" } else { "can no longer be read" };
        format!("This {} {why}.", self.kind().noun())
    }

    /// How its command ended, once it has.
    pub fn ending(&self) -> Option<Ending> {
        self.run.ending()
    }

    /// Whether it was carried out, and a command or an action also reported success.
    pub fn has_succeeded(&self) -> bool {
        self.status() == Status::Applied
            && self.ending().is_none_or(|ending| ending == Ending::SUCCESS)
            && self.action_effect.ending().is_none_or(|ending| ending.is_success())
    }

    pub fn needs_person(&self) -> bool {
        matches!(self.status(), Status::Pending | Status::OutcomeUnknown) && !self.awaits_policy()
    }

    pub fn awaits_policy(&self) -> bool {
        self.state.awaits_policy()
    }

    /// How it stands, as a sentence.
    pub fn account(&self) -> String {
        let by_policy = self.decided.is_some_and(|origin| origin.by == Who::Policy);
        match (self.status(), self.ending()) {
            (_, Some(ending)) if by_policy => format!("Auto-approved, and {}", ending.fate()),
            (Status::Applied, _) if by_policy && self.kind() == Kind::Permission => "Auto-approved".into(),
            (Status::Applied, _) if by_policy => "Auto-approved and applied".into(),
            _ => format!("The {} {}", self.kind().noun(), self.fate()),
        }
    }

    /// Completes the sentence "The edit …" or "The command …".
    pub fn fate(&self) -> String {
        if let Some(ending) = self.action_effect.ending() {
            return ending.fate();
        }
        if let (Target::Gmail { drafts, .. }, created @ 1..) =
            (self.subject.target, self.gmail_effect.created())
        {
            return match self.status() {
                Status::Applied if drafts == 1 => "created its draft".into(),
                Status::Applied => format!("created its {drafts} drafts"),
                status => {
                    format!("created {created} of {drafts} drafts, and the rest {}", status.fate(Kind::Gmail))
                }
            };
        }
        match (self.status(), self.ending(), self.skipped.len()) {
            (_, Some(ending), _) => ending.fate(),
            (Status::Applied, _, skipped @ 1..) => format!("was applied, with {skipped} skipped"),
            (status, ..) => status.fate(self.kind()).into(),
        }
    }

    /// The folder of its vault, unless that is forgotten.
    pub fn root(&self) -> Option<&str> {
        let of_edit = self.proposal.as_ref().map(|proposal| proposal.root.as_str());
        of_edit
            .or_else(|| Some(&self.command.as_ref()?.root))
            .or_else(|| Some(&self.permission.as_ref()?.root))
    }

    /// The note's path in its vault, or a marker once that is forgotten.
    pub fn path(&self) -> &str {
        let marker = if self.is_withheld { "[note not in bundle]" } else { "[forgotten note]" };
        self.proposal.as_ref().map_or(marker, |proposal| &proposal.edit.path)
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
        let Some(id) = event.stream.review() else { return false };
        let Some(index) = self.reviews.iter().position(|review| review.id == id) else {
            self.reviews.extend(ReviewView::opened_by(event).map(Arc::new));
            self.sort();
            return true;
        };
        Arc::make_mut(&mut self.reviews[index]).apply(event);
        if self.reviews[index].status().is_settled() {
            self.sort();
            let mut settled = self.reviews.iter().filter(|review| !review.state.is_unfinished());
            if let Some(oldest) = settled.nth_back(SETTLED_KEPT).map(|review| review.id) {
                self.reviews.retain(|review| review.id != oldest);
            }
        }
        true
    }

    /// Lets go of the content that has expired, and returns whether there was any.
    pub fn forget_expired(&mut self, now: Timestamp) -> bool {
        let expired = self.reviews.iter_mut().filter(|review| review.has_outlived_key(now));
        expired.map(|review| *review = review.as_of(now)).count() > 0
    }

    /// By the log's order, since commits to different streams may be published in another.
    fn sort(&mut self) {
        self.reviews
            .sort_by_key(|review| if review.status().is_settled() { review.position } else { review.opened });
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

    pub fn running_commands(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        let accepted =
            self.reviews.iter().filter(|review| matches!(review.status(), Status::Accepted { .. }));
        accepted.filter(|review| review.kind() == Kind::Terminal)
    }

    /// The Action steps whose approval has lapsed, as at a restart, until a person has been told.
    pub fn lapsed_steps(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        self.reviews.iter().filter(|review| review.state.has_lapsed_unseen())
    }

    /// What is pending, being carried out, or of unknown outcome.
    pub fn unsettled(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        self.reviews.iter().filter(|review| !review.status().is_settled())
    }
}
