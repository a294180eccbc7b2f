//! One use of a custom or plugin action. It shares its ID with the approval that allowed it.

use serde::{Deserialize, Serialize};

use crate::attempt::{self, Attempt, Filed};
use crate::{ApprovalId, Stream};

pub type ActionEffect = Attempt<Ending>;
pub type Command = attempt::Command<Ending>;
pub type Fact = attempt::Fact<Ending>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Answered {
        status: u16,
    },
    Exited {
        code: i32,
    },
    /// A plugin's function ended well.
    Returned,
    /// A plugin threw or broke a rule, and proposed nothing.
    Faulted,
}

/// What is kept of a use. The text that it was given is a workflow artifact, which is never stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionUse {
    pub workflow: String,
    pub name: String,
    /// The request, the program with its arguments, or the plugin's function.
    pub invocation: String,
}

impl Filed for Ending {
    const STREAM: fn(ApprovalId) -> Stream = Stream::Action;
    const WRAP: fn(Fact) -> crate::Fact = crate::Fact::Action;

    fn unwrap(fact: crate::Fact) -> Option<Fact> {
        if let crate::Fact::Action(fact) = fact { Some(fact) } else { None }
    }
}

impl Ending {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Answered { status: 200..300 } | Self::Exited { code: 0 } | Self::Returned)
    }

    /// Completes the sentence "The action …".
    pub fn fate(self) -> String {
        match self {
            Self::Answered { status } => format!("was answered with status {status}"),
            Self::Exited { code } => format!("exited with code {code}"),
            Self::Returned => "ran to its end".into(),
            Self::Faulted => "failed".into(),
        }
    }
}
