//! How a run and its steps can end.

use serde::{Deserialize, Serialize};

use crate::chat::FailureKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Completed,
    /// A step failed.
    Failed,
    Stopped,
    /// A person declined a gated step.
    Rejected,
    /// Nobody was there to decide a gated step. Its proposal stays pending.
    LeftWaiting,
    TimedOut,
    Interrupted,
    /// It was queued, and then preflight did not let it begin.
    Blocked,
    /// It was queued for too long.
    NoCapacity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepOutcome {
    Done,
    Simulated,
    Failed(StepFailure),
    Rejected,
    LeftWaiting,
    /// The run ended first.
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepFailure {
    Model(FailureKind),
    Fetch,
    Note,
    Action,
    Command,
    Internal,
}

impl Outcome {
    pub fn id(self) -> &'static str {
        self.names().0
    }

    pub fn label(self) -> &'static str {
        self.names().1
    }

    /// Whether something went wrong that nobody asked for.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut | Self::Blocked | Self::NoCapacity)
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Completed => ("completed", "Completed"),
            Self::Failed => ("failed", "Failed"),
            Self::Stopped => ("stopped", "Stopped"),
            Self::Rejected => ("rejected", "Rejected"),
            Self::LeftWaiting => ("pending", "Left waiting for a decision"),
            Self::TimedOut => ("timed-out", "Timed out"),
            Self::Interrupted => ("interrupted", "Interrupted"),
            Self::Blocked => ("blocked", "Not ready to run"),
            Self::NoCapacity => ("no-capacity", "Queued for too long"),
        }
    }
}

impl StepOutcome {
    pub fn id(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Simulated => "simulated",
            Self::Failed(_) => "failed",
            Self::Rejected => "rejected",
            Self::LeftWaiting => "pending",
            Self::Cancelled => "cancelled",
        }
    }

    /// How it ends its run, or `None` if the run goes on.
    pub fn ends_run(self) -> Option<Outcome> {
        match self {
            Self::Done | Self::Simulated => None,
            Self::Failed(_) => Some(Outcome::Failed),
            Self::Rejected => Some(Outcome::Rejected),
            Self::LeftWaiting => Some(Outcome::LeftWaiting),
            Self::Cancelled => Some(Outcome::Stopped),
        }
    }
}
