//! The run of an accepted terminal command. It shares its ID with the approval that allowed it.
//!
//! A note can be read to learn whether it was written, but a command leaves no such trace. So its
//! outcome is recorded as unknown before it starts, and only its own ending replaces that.

mod shell_command;

use serde::{Deserialize, Serialize};

pub use shell_command::{COMMAND_BYTES_MAX, InvalidCommand, Piece, ShellCommand, reveal, spell_out};

use crate::{Aggregate, ApprovalId, Decision, Event, Refusal, Stream, Timestamp, approval, filed_under};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TerminalCommand {
    #[default]
    NotStarted,
    OutcomeUnknown,
    Ended(Ending),
}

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

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Start,
    /// No process could be made, so nothing has run.
    ReportNotStarted,
    End(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    OutcomeUnknown,
    NotStarted,
    Ended { ending: Ending },
}

impl Aggregate for TerminalCommand {
    type Id = ApprovalId;
    filed_under!(Terminal);

    fn stream(id: ApprovalId) -> Stream {
        Stream::Terminal(id)
    }

    fn decide(&self, _id: ApprovalId, command: Command, _now: Timestamp) -> Decision<Fact> {
        Ok(vec![Event::bare(match (self, command) {
            (Self::NotStarted, Command::Start) => Fact::OutcomeUnknown,
            (_, Command::Start) => return Err(Refusal::AlreadyRun),
            (Self::OutcomeUnknown, Command::ReportNotStarted) => Fact::NotStarted,
            (Self::OutcomeUnknown, Command::End(ending)) => Fact::Ended { ending },
            (_, Command::ReportNotStarted | Command::End(_)) => return Err(Refusal::NotUnderWay),
        })])
    }

    fn apply(&mut self, fact: Fact) {
        *self = match fact {
            Fact::OutcomeUnknown => Self::OutcomeUnknown,
            Fact::NotStarted => Self::NotStarted,
            Fact::Ended { ending } => Self::Ended(ending),
        };
    }
}

impl TerminalCommand {
    /// How to settle its approval when the process that was to run it has gone.
    pub fn settle(self) -> approval::Command {
        match self {
            Self::NotStarted => {
                approval::Command::Reopen("Daybook closed before the command started.".into())
            }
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
