//! What can be typed.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use daybook_engine::{PROMPT_BYTES_MAX, read_text};
use daybook_model::profile::Policy;
use daybook_model::route::Route;
use serde::{Deserialize, Serialize};

use crate::commands::action::ActionCommand;
use crate::commands::agent::AgentCommand;
use crate::commands::automation::AutomationCommand;
use crate::commands::dictate::Dictate;
use crate::commands::gmail::GmailCommand;
use crate::commands::key::KeyCommand;
use crate::commands::log::LogCommand;
use crate::commands::mcp::Mcp;
use crate::commands::note::NoteCommand;
use crate::commands::plugin::PluginCommand;
use crate::commands::scenario::Scenarios;
use crate::commands::settings::SettingsCommand;
use crate::commands::simulate::Simulate;
use crate::commands::storage::StorageCommand;
use crate::commands::thread::ThreadCommand;
use crate::commands::workflow::WorkflowCommand;

const SECRET_BYTES_MAX: usize = 16 << 10;
const EXIT_STATUS: &str = "Exit status: 0 done, 1 failed, 2 wrong usage, 3 waiting for a decision.";

/// Markdown notes with an assistant whose edits you review.
#[derive(Parser)]
#[command(name = "daybook", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    /// Open the window on this folder of notes
    pub vault: Option<PathBuf>,
    /// Open a window with nothing but the Timeline of this bundle, or of this profile's folder
    #[arg(long, value_name = "PATH", conflicts_with = "vault", value_parser = absolute())]
    pub timeline: Option<PathBuf>,
    /// The profile: where conversations, history and settings are kept
    #[arg(long, global = true, env = "DAYBOOK_DATA", value_name = "DIR", value_parser = absolute())]
    pub data: Option<PathBuf>,
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Owned(Owned),
    /// Search notes, and see or revert what was written to one
    #[command(subcommand)]
    Note(NoteCommand),
    /// Workflows that run on a schedule
    #[command(subcommand)]
    Automation(AutomationCommand),
    /// Serve the note tools to an MCP client over standard input and output
    Mcp(Mcp),
    /// Read, explain, verify and export the log, or a support bundle
    #[command(subcommand)]
    Log(LogCommand),
    /// Play scenario files on the real engine, in a scratch profile; --data is ignored
    Scenario(Scenarios),
    /// What the profile takes up; compact, back up, restore or salvage it
    Storage {
        #[command(subcommand)]
        command: Option<StorageCommand>,
    },
    /// Check the log, the window, the keychain, each route, Gmail, Node.js, each agent and dictation
    Doctor,
    /// Use and crash a scratch engine at random, and check its promises
    Simulate(Simulate),
    /// Print the script with which a shell completes these commands
    Completions { shell: clap_complete::Shell },
    /// Write a manual page for each command into a folder
    ManPages { folder: PathBuf },
}

/// The commands that the profile's owner runs.
#[derive(Subcommand, Serialize, Deserialize)]
pub enum Owned {
    /// Ask the assistant, and review what it proposes
    Ask(Ask),
    /// List what needs a person
    Pending,
    /// Accept a proposal and carry it out
    Approve {
        /// The proposal's ID, or its first characters
        id: String,
    },
    /// Reject a proposal
    Reject {
        /// The proposal's ID, or its first characters
        id: String,
    },
    /// Mark an unknown outcome as reviewed
    Resolve {
        /// The proposal's ID, or its first characters
        id: String,
    },
    /// Show or set the approval ceiling
    Policy {
        /// ask, auto or full-auto
        ceiling: Option<Policy>,
        /// Confirm raising it
        #[arg(long)]
        yes: bool,
    },
    /// Show or change the route, the proxy, the CA file and the servers' addresses
    Settings {
        #[command(subcommand)]
        command: Option<SettingsCommand>,
    },
    /// Show which API keys are in the keychain, or save or remove one
    Key {
        #[command(subcommand)]
        command: Option<KeyCommand>,
    },
    /// Saved conversations
    #[command(subcommand)]
    Thread(ThreadCommand),
    /// The coding agents that can answer in place of a model
    #[command(subcommand)]
    Agent(AgentCommand),
    /// The custom actions that workflows can use
    #[command(subcommand)]
    Action(ActionCommand),
    /// Install, manage and run plugins
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// The connection through which workflows create Gmail drafts
    #[command(subcommand)]
    Gmail(GmailCommand),
    /// Import, check and run workflows
    #[command(subcommand)]
    Workflow(WorkflowCommand),
    /// Print what is said, into the microphone or in a WAV file
    Dictate(Dictate),
}

#[derive(Args, Serialize, Deserialize)]
pub struct Ask {
    #[command(flatten)]
    pub vault: VaultFolder,
    /// auto, openai, anthropic, local, gateway, claude-code, codex or gemini, with an optional :MODEL [default: the saved choice]
    #[arg(long = "with", value_name = "ROUTE")]
    pub route: Option<Route>,
    /// ask, auto or full-auto, up to the saved ceiling [default: the ceiling]
    #[arg(long)]
    pub policy: Option<Policy>,
    /// Attach a note; may be repeated
    #[arg(long = "note", value_name = "PATH")]
    pub notes: Vec<String>,
    /// Attach a PNG, JPEG or WebP image; may be repeated
    #[arg(long = "image", value_name = "FILE", value_parser = absolute())]
    pub images: Vec<PathBuf>,
    /// Continue this conversation
    #[arg(long, value_name = "ID")]
    pub thread: Option<String>,
    /// What to ask; - reads it from standard input. With an image it may be left out
    #[arg(required_unless_present = "images", default_value = "", hide_default_value = true)]
    pub prompt: String,
}

#[derive(Args, Serialize, Deserialize)]
pub struct VaultFolder {
    /// The folder of notes
    #[arg(long = "vault", value_name = "DIR", value_parser = absolute())]
    pub folder: PathBuf,
}

impl Ask {
    pub fn read_prompt(&mut self) -> anyhow::Result<()> {
        if self.prompt == "-" {
            let text = read_text(std::io::stdin(), PROMPT_BYTES_MAX).context("Cannot read the prompt")?;
            self.prompt = text.replace("\r\n", "\n").trim_end().to_owned();
        }
        Ok(())
    }
}

/// Never from an argument, which other users and the shell's history would see.
pub fn read_secret() -> anyhow::Result<String> {
    let input = std::io::stdin();
    anyhow::ensure!(!input.is_terminal(), "Pipe the secret in, so that it does not show on the screen.");
    read_text(input, SECRET_BYTES_MAX).context("Cannot read the secret")
}

/// The owner that runs the command may be in another folder.
pub fn absolute() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(std::path::absolute)
}
