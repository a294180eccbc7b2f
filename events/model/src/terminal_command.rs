//! The run of an accepted terminal command. It shares its ID with the approval that allowed it.

mod shell_command;

use serde::{Deserialize, Serialize};

pub use shell_command::{COMMAND_BYTES_MAX, InvalidCommand, Piece, ShellCommand, reveal, spell_out};

use crate::attempt::{self, Attempt, Filed};
use crate::{ApprovalId, Stream};

pub type TerminalCommand = Attempt<Ending>;
pub type Command = attempt::Command<Ending>;
pub type Fact = attempt::Fact<Ending>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exited {
        code: i32,
    },
    /// By a signal that Daybook did not send.
    Killed,
    Stopped(Stop),
}

/// Why Daybook ended a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Asked,
    Forced,
    TabClosed,
    AppClosed,
}

impl Filed for Ending {
    const STREAM: fn(ApprovalId) -> Stream = Stream::Terminal;
    const WRAP: fn(Fact) -> crate::Fact = crate::Fact::Terminal;

    fn unwrap(fact: crate::Fact) -> Option<Fact> {
        if let crate::Fact::Terminal(fact) = fact { Some(fact) } else { None }
    }
}

impl Ending {
    pub const SUCCESS: Self = Self::Exited { code: 0 };

    pub fn code(self) -> Option<i32> {
        match self {
            Self::Exited { code } => Some(code),
            Self::Killed | Self::Stopped(_) => None,
        }
    }

    /// Completes the sentence "The command …".
    pub fn fate(self) -> String {
        match self {
            Self::Exited { code } => format!("exited with code {code}"),
            Self::Killed => "was ended by a signal".into(),
            Self::Stopped(Stop::Asked) => "was stopped".into(),
            Self::Stopped(Stop::Forced) => "was force-stopped".into(),
            Self::Stopped(Stop::TabClosed) => "was stopped when its tab was closed".into(),
            Self::Stopped(Stop::AppClosed) => "was stopped when Daybook closed".into(),
        }
    }
}

#[cfg(test)]
mod tests;
