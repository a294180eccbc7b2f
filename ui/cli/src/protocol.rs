//! What a command and the profile's owner say to each other.

use std::path::PathBuf;

use daybook_backends::routes::ProviderVariables;
use daybook_engine::tools::Request;
use daybook_model::profile::Policy;
use serde::{Deserialize, Serialize};

use crate::arguments::Owned;
use crate::commands::automation::Manage;
use crate::commands::note::HistoryCommand;
use crate::commands::storage::Upkeep;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A task with what it needs of the process that asked for it. The owner holds it in memory only.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub json: bool,
    pub folder: PathBuf,
    pub variables: ProviderVariables,
    /// A person is at the terminal and can answer questions.
    pub interactive: bool,
    pub colour: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Command(Owned),
    Note(HistoryCommand),
    Automation(Manage),
    Storage(Upkeep),
    /// The part of `doctor` that needs the engine.
    CheckSetup,
    VerifyLog,
    /// An MCP client's edit or command.
    Submit {
        vault: PathBuf,
        request: Submission,
        policy: Policy,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Submission {
    Proposed(Request),
    /// A call of `replace_selection`, since only the owner knows what is selected.
    OnSelection {
        arguments: String,
    },
}

#[derive(Serialize, Deserialize)]
pub enum FromOwner {
    /// Sent first. Until it arrives the owner has promised nothing, and the job may go to another.
    Ready {
        version: String,
    },
    Output(String),
    Progress(String),
    Question(String),
    Exit(Exit),
}

#[derive(Serialize, Deserialize)]
pub enum ToOwner {
    /// `None` if standard input has ended.
    Answer(Option<String>),
    Interrupt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Waiting = 3,
}
