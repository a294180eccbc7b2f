//! A proposal of any kind, from its preview to the confirmed effect.

mod subject;

use serde::{Deserialize, Serialize};

pub use subject::{Caller, Kind, NoteTarget, Subject, Target};

use crate::{
    Aggregate, ApprovalId, Content, Decision, Digest, Event, Refusal, Stream, Timestamp, filed_under,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    subject: Option<Subject>,
    status: Status,
    /// Its caller has gone or its policy was paused, so only a person may answer.
    detached: bool,
    /// A person has been told that it lapsed.
    lapse_seen: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Pending,
    /// Being carried out: all of it, or only a part.
    Accepted {
        part: Option<Part>,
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
    /// It can no longer be accepted, though nobody rejected it.
    Lapsed(Lapse),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lapse {
    /// What it needed was only in the memory of a process that has gone.
    Closed,
    Expired,
    /// Too many newer ones are waiting.
    Superseded,
    /// The agent that asked is no longer waiting for the answer.
    Abandoned,
    /// Nobody was there to decide, and the process that held what it needed was about to go.
    Unattended,
}

/// What is left of a note edit when some of its changes are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub skipped: usize,
    pub after: Option<Digest>,
}

#[derive(Clone, Debug)]
pub enum Command {
    /// `content` is what the reviewer is shown.
    Propose {
        subject: Subject,
        content: Box<Content>,
    },
    Detach,
    Accept,
    /// `after` is the note without the `skipped` changes.
    AcceptPart {
        skipped: Vec<usize>,
        after: Option<Digest>,
    },
    AcceptByPolicy,
    /// Starting a run allows its note writes, and nothing else that it proposes.
    AcceptForRun,
    /// An agent has made the edit with a tool of its own, so it is only recorded.
    Witness,
    Reject,
    Withdraw,
    Confirm,
    ReportConflict,
    /// It did not happen, for this reason.
    Reopen(String),
    /// Nobody saw how it ended, or part of its history may be missing.
    Doubt,
    /// Its end was seen, and does not tell whether it happened.
    ReportUnknown(String),
    Resolve,
    Lapse(Lapse),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Proposed {
        subject: Subject,
    },
    Detached,
    Accepted {
        part: Option<Part>,
    },
    Rejected,
    Withdrawn,
    Applied,
    Conflicted,
    Reopened,
    Doubted,
    Resolved,
    /// Accepted whole. The run that proposed it carries it out.
    AcceptedForRun,
    Lapsed {
        why: Lapse,
    },
    /// Found in the note, where the agent's own tool had put it. Nobody accepted it.
    Witnessed,
}

impl Aggregate for Approval {
    type Id = ApprovalId;
    filed_under!(Approval);

    fn stream(id: ApprovalId) -> Stream {
        Stream::Approval(id)
    }

    fn decide(&self, id: ApprovalId, command: Command, now: Timestamp) -> Decision<Fact> {
        let subject = match (&command, self.subject) {
            (Command::Propose { .. }, Some(_)) => return Err(Refusal::AlreadyExists),
            (Command::Propose { subject, .. }, None) => *subject,
            (_, known) => known.ok_or(Refusal::NoApproval)?,
        };
        let sealed = |fact, content| Event::sealed(fact, subject.scope(id, now), content);
        let pending = self.status == Status::Pending;
        let under_way = matches!(self.status, Status::Accepted { .. });
        let fate = self.status.fate(subject.kind());
        let is_late = subject.expires().is_some_and(|expires| expires <= now);
        let event = match command {
            Command::Propose { content, .. } => sealed(Fact::Proposed { subject }, *content),
            Command::Accept | Command::Detach if pending && is_late => {
                Event::bare(Fact::Lapsed { why: Lapse::Expired })
            }
            Command::Reopen(_) if under_way && is_late => Event::bare(Fact::Lapsed { why: Lapse::Expired }),
            // An allowance that never reached its agent allowed nothing.
            Command::Lapse(why) if under_way && subject.kind() == Kind::Permission => {
                Event::bare(Fact::Lapsed { why })
            }
            Command::Lapse(why) if pending => Event::bare(Fact::Lapsed { why }),
            Command::ReportUnknown(cause) if under_way => sealed(Fact::Doubted, Content::Text(cause)),
            Command::Detach if pending && !self.detached => Event::bare(Fact::Detached),
            Command::Withdraw if pending => Event::bare(Fact::Withdrawn),
            Command::Doubt if pending || under_way => Event::bare(Fact::Doubted),
            Command::Detach | Command::Withdraw | Command::Doubt | Command::Lapse(_) => return Ok(vec![]),
            Command::Resolve if self.admits(Fact::Resolved) => Event::bare(Fact::Resolved),
            // The window and a command may both have shown it.
            Command::Resolve if self.lapse_seen => return Ok(vec![]),
            Command::Resolve => return Err(Refusal::OutcomeKnown(fate)),
            Command::Confirm if under_way => Event::bare(Fact::Applied),
            Command::ReportConflict if under_way => Event::bare(Fact::Conflicted),
            Command::Reopen(cause) if under_way => sealed(Fact::Reopened, Content::Text(cause)),
            Command::Confirm | Command::ReportConflict | Command::Reopen(_) | Command::ReportUnknown(_) => {
                return Err(Refusal::NotUnderWay);
            }
            _ if !pending => return Err(Refusal::NotPending(fate)),
            Command::Reject => Event::bare(Fact::Rejected),
            // Skipping everything is a rejection by another name.
            Command::AcceptPart { after, .. } if subject.note().is_some_and(|note| note.before == after) => {
                Event::bare(Fact::Rejected)
            }
            Command::AcceptPart { skipped, after } => {
                let part = Some(Part { skipped: skipped.len(), after });
                sealed(Fact::Accepted { part }, Content::Skipped(skipped))
            }
            Command::AcceptForRun => match (subject.caller, subject.kind()) {
                (Caller::Run { .. }, Kind::NoteEdit) => Event::bare(Fact::AcceptedForRun),
                _ => return Err(Refusal::NeedsPerson),
            },
            Command::Witness if self.admits(Fact::Witnessed) => Event::bare(Fact::Witnessed),
            Command::Witness => return Err(Refusal::NeedsPerson),
            Command::AcceptByPolicy if !self.awaits_policy() => return Err(Refusal::NeedsPerson),
            Command::Accept | Command::AcceptByPolicy => Event::bare(Fact::Accepted { part: None }),
        };
        Ok(vec![event])
    }

    fn apply(&mut self, fact: Fact) {
        match fact {
            Fact::Proposed { subject } => self.subject = Some(subject),
            Fact::Detached => self.detached = true,
            Fact::Accepted { part } => self.status = Status::Accepted { part },
            Fact::AcceptedForRun => self.status = Status::Accepted { part: None },
            Fact::Rejected => self.status = Status::Rejected,
            Fact::Withdrawn => self.status = Status::Withdrawn,
            Fact::Applied | Fact::Witnessed => self.status = Status::Applied,
            Fact::Conflicted => self.status = Status::Conflict,
            Fact::Doubted => self.status = Status::OutcomeUnknown,
            Fact::Resolved if self.has_lapsed_unseen() => self.lapse_seen = true,
            Fact::Resolved => self.status = Status::Reviewed,
            Fact::Lapsed { why } => self.status = Status::Lapsed(why),
            Fact::Reopened => (self.status, self.detached) = (Status::Pending, true),
        }
    }

    fn admits(&self, fact: Fact) -> bool {
        let Some(subject) = self.subject else { return matches!(fact, Fact::Proposed { .. }) };
        let pending = self.status == Status::Pending;
        let under_way = matches!(self.status, Status::Accepted { .. });
        let is_edit = subject.kind() == Kind::NoteEdit;
        match fact {
            Fact::Proposed { .. } => false,
            Fact::Detached => pending && !self.detached,
            Fact::Accepted { part } => pending && (part.is_none() || is_edit),
            Fact::AcceptedForRun => pending && is_edit && matches!(subject.caller, Caller::Run { .. }),
            Fact::Witnessed => pending && is_edit && subject.caller.turn().is_some(),
            Fact::Rejected | Fact::Withdrawn => pending,
            Fact::Applied | Fact::Conflicted | Fact::Reopened => under_way,
            Fact::Doubted => pending || under_way,
            Fact::Resolved => self.status == Status::OutcomeUnknown || self.has_lapsed_unseen(),
            Fact::Lapsed { why } => {
                let is_overdue = why == Lapse::Expired && subject.expires().is_some();
                pending || (under_way && (is_overdue || subject.kind() == Kind::Permission))
            }
        }
    }

    fn lifecycle(&self) -> &'static str {
        self.subject.map_or(crate::ABSENT, |_| self.status.id())
    }

    fn is_unfinished(&self) -> bool {
        self.subject.is_some() && (!self.status.is_settled() || self.has_lapsed_unseen())
    }
}

impl Approval {
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether an Action step's approval has lapsed, and nobody has been told. An unattended one lapses under
    /// the eyes of the command that started it.
    pub fn has_lapsed_unseen(&self) -> bool {
        let is_step =
            self.subject.is_some_and(|subject| matches!(subject.kind(), Kind::Action | Kind::Gmail));
        is_step && matches!(self.status, Status::Lapsed(why) if why != Lapse::Unattended) && !self.lapse_seen
    }

    /// Whether it is about to be accepted without asking, unless the ceiling is lowered first.
    pub fn awaits_policy(&self) -> bool {
        let suffices = |subject: Subject| subject.least_policy().is_some_and(|least| subject.policy >= least);
        self.subject.is_some_and(suffices) && self.status == Status::Pending && !self.detached
    }
}

impl Status {
    pub fn is_settled(self) -> bool {
        !matches!(self, Self::Pending | Self::Accepted { .. } | Self::OutcomeUnknown)
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Accepted { .. } => "accepted",
            Self::Applied => "applied",
            Self::Rejected => "rejected",
            Self::Withdrawn => "withdrawn",
            Self::Conflict => "conflict",
            Self::OutcomeUnknown => "outcome-unknown",
            Self::Reviewed => "reviewed",
            Self::Lapsed(_) => "lapsed",
        }
    }

    /// Completes the sentence "The edit …" or "The command …".
    pub fn fate(self, kind: Kind) -> &'static str {
        match self {
            Self::Pending => "awaits review",
            Self::Accepted { .. } if kind == Kind::NoteEdit => "is being written",
            Self::Accepted { .. } | Self::Applied if kind == Kind::Permission => "was allowed once",
            Self::Accepted { .. } => "is running",
            Self::Applied if kind == Kind::NoteEdit => "was applied",
            Self::Applied => "has run",
            Self::Rejected => "was rejected",
            Self::Withdrawn => "was withdrawn",
            Self::Conflict => "was not applied, because the note had changed",
            Self::OutcomeUnknown => "may or may not have happened; check, then mark it as reviewed",
            Self::Reviewed => "had an unknown outcome, and was reviewed",
            Self::Lapsed(Lapse::Closed) => "lapsed when Daybook closed",
            Self::Lapsed(Lapse::Abandoned) => "lapsed, because the agent stopped waiting",
            Self::Lapsed(Lapse::Unattended) => {
                "lapsed without running, because its text is never stored and nobody approved it at once. \
                 Run this again at a terminal, or while Daybook's window is open"
            }
            Self::Lapsed(Lapse::Expired) => "lapsed, because it was not approved in time",
            Self::Lapsed(Lapse::Superseded) => "lapsed, because too many newer ones are waiting",
        }
    }
}

#[cfg(test)]
mod tests;
