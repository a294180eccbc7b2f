//! A proposed note edit, from its preview to the confirmed write.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::profile::Policy;
use crate::{Aggregate, ApprovalId, Content, ConversationId, Decision, Digest, Event, NoteId, Proposal};
use crate::{Refusal, Scope, Stream, Timestamp, TurnId, VaultId, filed_under};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    subject: Option<Subject>,
    status: Status,
    /// Its caller has gone or its policy was paused, so only a person may answer.
    detached: bool,
}

/// What is being asked, and by whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub caller: Caller,
    pub vault: VaultId,
    pub note: NoteId,
    /// The file that the edit was made for; `None` if there was none.
    pub before: Option<Digest>,
    /// The file with every change made; `None` if it is removed.
    pub after: Option<Digest>,
    /// The policy in force when it was proposed.
    pub policy: Policy,
    /// It removes so much that no policy may accept it.
    pub drastic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caller {
    Turn {
        conversation: ConversationId,
        turn: TurnId,
    },
    Mcp,
    /// The user is taking back an earlier write.
    Revert {
        of: ApprovalId,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Pending,
    /// Accepted, and not yet confirmed on disk.
    Writing {
        after: Option<Digest>,
    },
    Applied,
    Rejected,
    Withdrawn,
    /// The note had changed, and was left as it was.
    Conflict,
    /// It may or may not have happened, and a person has to look.
    OutcomeUnknown,
    /// A person has looked.
    Reviewed,
}

#[derive(Clone, Debug)]
pub enum Command {
    Propose {
        subject: Subject,
        proposal: Arc<Proposal>,
    },
    Detach,
    /// `after` is the file without the `skipped` changes.
    Accept {
        skipped: Vec<usize>,
        after: Option<Digest>,
    },
    AcceptByPolicy,
    Reject,
    Withdraw,
    ConfirmWrite,
    ReportConflict,
    /// The write did not happen, for this reason.
    Reopen(String),
    /// Part of its history may be missing.
    Doubt,
    Resolve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Proposed { subject: Subject },
    Detached,
    Accepted { after: Option<Digest>, skipped: usize },
    Rejected,
    Withdrawn,
    Applied,
    Conflicted,
    Reopened,
    Doubted,
    Resolved,
}

impl Aggregate for Approval {
    type Id = ApprovalId;
    filed_under!(Approval);

    fn stream(id: ApprovalId) -> Stream {
        Stream::Approval(id)
    }

    fn decide(&self, _id: ApprovalId, command: Command, now: Timestamp) -> Decision<Fact> {
        let subject = match (&command, self.subject) {
            (Command::Propose { .. }, Some(_)) => return Err(Refusal::AlreadyExists),
            (Command::Propose { subject, .. }, None) => *subject,
            (_, known) => known.ok_or(Refusal::NoApproval)?,
        };
        let sealed = |fact, content| Event::sealed(fact, subject.caller.scope(now), content);
        let pending = self.status == Status::Pending;
        let writing = matches!(self.status, Status::Writing { .. });
        let event = match command {
            Command::Propose { proposal, .. } => {
                sealed(Fact::Proposed { subject }, Content::Proposal(proposal))
            }
            Command::Detach if pending && !self.detached => Event::bare(Fact::Detached),
            Command::Withdraw if pending => Event::bare(Fact::Withdrawn),
            Command::Doubt if pending || writing => Event::bare(Fact::Doubted),
            Command::Detach | Command::Withdraw | Command::Doubt => return Ok(vec![]),
            Command::Resolve if self.status == Status::OutcomeUnknown => Event::bare(Fact::Resolved),
            Command::Resolve => return Err(Refusal::OutcomeKnown(self.status.fate())),
            Command::ConfirmWrite if writing => Event::bare(Fact::Applied),
            Command::ReportConflict if writing => Event::bare(Fact::Conflicted),
            Command::Reopen(cause) if writing => sealed(Fact::Reopened, Content::Text(cause)),
            Command::ConfirmWrite | Command::ReportConflict | Command::Reopen(_) => {
                return Err(Refusal::NotWriting);
            }
            _ if !pending => return Err(Refusal::NotPending(self.status.fate())),
            Command::Reject => Event::bare(Fact::Rejected),
            Command::Accept { skipped, after } if skipped.is_empty() => {
                Event::bare(Fact::Accepted { after, skipped: 0 })
            }
            // Skipping everything is a rejection by another name.
            Command::Accept { after, .. } if after == subject.before => Event::bare(Fact::Rejected),
            Command::Accept { skipped, after } => {
                sealed(Fact::Accepted { after, skipped: skipped.len() }, Content::Skipped(skipped))
            }
            Command::AcceptByPolicy if !self.awaits_policy() => return Err(Refusal::NeedsPerson),
            Command::AcceptByPolicy => Event::bare(Fact::Accepted { after: subject.after, skipped: 0 }),
        };
        Ok(vec![event])
    }

    fn apply(&mut self, fact: Fact) {
        match fact {
            Fact::Proposed { subject } => self.subject = Some(subject),
            Fact::Detached => self.detached = true,
            Fact::Accepted { after, .. } => self.status = Status::Writing { after },
            Fact::Rejected => self.status = Status::Rejected,
            Fact::Withdrawn => self.status = Status::Withdrawn,
            Fact::Applied => self.status = Status::Applied,
            Fact::Conflicted => self.status = Status::Conflict,
            Fact::Doubted => self.status = Status::OutcomeUnknown,
            Fact::Resolved => self.status = Status::Reviewed,
            Fact::Reopened => (self.status, self.detached) = (Status::Pending, true),
        }
    }

    fn is_unfinished(&self) -> bool {
        self.subject.is_some() && !self.status.is_settled()
    }
}

impl Approval {
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it is about to be accepted without asking, unless the ceiling is lowered first.
    pub fn awaits_policy(&self) -> bool {
        let eligible = self.subject.is_some_and(|subject| subject.policy >= Policy::Auto && !subject.drastic);
        eligible && self.status == Status::Pending && !self.detached
    }
}

impl Subject {
    /// Whether this asks for the very thing that `earlier` did, from the same place.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let same_caller = match (self.caller.conversation(), earlier.caller.conversation()) {
            (Some(own), Some(other)) => own == other,
            _ => self.caller == earlier.caller,
        };
        same_caller && (self.note, self.before, self.after) == (earlier.note, earlier.before, earlier.after)
    }

    /// How to settle a write that a crash left unconfirmed, given the file as it was `found`.
    pub fn settle(&self, intended: Option<Digest>, found: Option<Digest>) -> Command {
        if found == intended {
            Command::ConfirmWrite
        } else if found == self.before {
            Command::Reopen("Daybook closed before the note was written.".into())
        } else {
            Command::ReportConflict
        }
    }
}

impl Caller {
    pub fn conversation(self) -> Option<ConversationId> {
        match self {
            Self::Turn { conversation, .. } => Some(conversation),
            Self::Mcp | Self::Revert { .. } => None,
        }
    }

    pub fn turn(self) -> Option<TurnId> {
        match self {
            Self::Turn { turn, .. } => Some(turn),
            Self::Mcp | Self::Revert { .. } => None,
        }
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Turn { .. } => "assistant",
            Self::Mcp => "mcp",
            Self::Revert { .. } => "revert",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Turn { .. } => "Assistant",
            Self::Mcp => "MCP client",
            Self::Revert { .. } => "Revert",
        }
    }

    /// A proposal is forgotten with its conversation, or else with that day's note history.
    fn scope(self, now: Timestamp) -> Scope {
        self.conversation().map_or(Scope::day_of(now), Scope::Conversation)
    }
}

impl Status {
    pub fn is_settled(self) -> bool {
        !matches!(self, Self::Pending | Self::Writing { .. } | Self::OutcomeUnknown)
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Writing { .. } => "writing",
            Self::Applied => "applied",
            Self::Rejected => "rejected",
            Self::Withdrawn => "withdrawn",
            Self::Conflict => "conflict",
            Self::OutcomeUnknown => "outcome-unknown",
            Self::Reviewed => "reviewed",
        }
    }

    /// Completes the sentence "The edit …".
    pub fn fate(self) -> &'static str {
        match self {
            Self::Pending => "awaits review",
            Self::Writing { .. } => "is being written",
            Self::Applied => "was applied",
            Self::Rejected => "was rejected",
            Self::Withdrawn => "was withdrawn",
            Self::Conflict => "was not applied, because the note had changed",
            Self::OutcomeUnknown => "may or may not have happened; check, then mark it as reviewed",
            Self::Reviewed => "had an unknown outcome, and was reviewed",
        }
    }
}

#[cfg(test)]
mod tests;
