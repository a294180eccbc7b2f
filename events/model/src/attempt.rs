//! One try at something that leaves no trace to check: a command, an action or a Gmail request.
//!
//! A note can be read to learn whether it was written, but these cannot. So the outcome is recorded as
//! unknown before the work starts, and only its own ending replaces that.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Aggregate, ApprovalId, Decision, Event, Refusal, Stream, Timestamp, approval};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attempt<Ending> {
    #[default]
    NotStarted,
    OutcomeUnknown,
    Ended(Ending),
}

#[derive(Clone, Copy, Debug)]
pub enum Command<Ending> {
    Start,
    /// It is certain that nothing happened.
    ReportNotStarted,
    End(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact<Ending> {
    OutcomeUnknown,
    NotStarted,
    Ended { ending: Ending },
}

impl<Ending: Copy> Attempt<Ending> {
    /// How to settle its approval when the process that was to run it has gone.
    pub fn settle(self) -> approval::Command {
        match self {
            Self::NotStarted => approval::Command::Reopen("Daybook closed before it started.".into()),
            Self::OutcomeUnknown => approval::Command::Doubt,
            Self::Ended(_) => approval::Command::Confirm,
        }
    }

    pub fn ending(self) -> Option<Ending> {
        match self {
            Self::Ended(ending) => Some(ending),
            Self::NotStarted | Self::OutcomeUnknown => None,
        }
    }

    pub(crate) fn next(self, command: Command<Ending>) -> Result<Fact<Ending>, Refusal> {
        match (self, command) {
            (Self::NotStarted, Command::Start) => Ok(Fact::OutcomeUnknown),
            (_, Command::Start) => Err(Refusal::AlreadyRun),
            (Self::OutcomeUnknown, Command::ReportNotStarted) => Ok(Fact::NotStarted),
            (Self::OutcomeUnknown, Command::End(ending)) => Ok(Fact::Ended { ending }),
            (_, Command::ReportNotStarted | Command::End(_)) => Err(Refusal::NotUnderWay),
        }
    }

    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::NotStarted => "not-started",
            Self::OutcomeUnknown => "outcome-unknown",
            Self::Ended(_) => "ended",
        }
    }
}

/// The ending of an attempt that has a stream to itself, under the ID of the approval that allowed it.
pub trait Filed: Copy + Serialize + DeserializeOwned + Send + Sync + 'static {
    const STREAM: fn(ApprovalId) -> Stream;
    const WRAP: fn(Fact<Self>) -> crate::Fact;

    fn unwrap(fact: crate::Fact) -> Option<Fact<Self>>;
}

impl<Ending: Filed> Aggregate for Attempt<Ending> {
    type Id = ApprovalId;
    type Command = Command<Ending>;
    type Fact = Fact<Ending>;

    fn stream(id: ApprovalId) -> Stream {
        Ending::STREAM(id)
    }

    fn wrap(fact: Self::Fact) -> crate::Fact {
        Ending::WRAP(fact)
    }

    fn unwrap(fact: crate::Fact) -> Option<Self::Fact> {
        Ending::unwrap(fact)
    }

    fn decide(&self, _id: ApprovalId, command: Self::Command, _now: Timestamp) -> Decision<Self::Fact> {
        Ok(vec![Event::bare(self.next(command)?)])
    }

    fn apply(&mut self, fact: Self::Fact) {
        *self = match fact {
            Fact::OutcomeUnknown => Self::OutcomeUnknown,
            Fact::NotStarted => Self::NotStarted,
            Fact::Ended { ending } => Self::Ended(ending),
        };
    }

    fn admits(&self, fact: Self::Fact) -> bool {
        let command = match fact {
            Fact::OutcomeUnknown => Command::Start,
            Fact::NotStarted => Command::ReportNotStarted,
            Fact::Ended { ending } => Command::End(ending),
        };
        self.next(command).is_ok()
    }

    fn lifecycle(&self) -> &'static str {
        self.id()
    }
}
