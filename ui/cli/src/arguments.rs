//! What can be typed.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use daybook_engine::PROMPT_BYTES_MAX;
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
use crate::commands::plugin::PluginCommand;
use crate::commands::scenario::Scenarios;
use crate::commands::settings::SettingsCommand;
use crate::commands::simulate::Simulate;
use crate::commands::storage::StorageCommand;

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
    /// Check the log, the keychain, each route, Gmail, Node.js and each agent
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

#[derive(Subcommand, Serialize, Deserialize)]
pub enum ThreadCommand {
    /// List them, latest first
    List,
    /// Print one
    Show { id: String },
    /// List those that hold all of these words
    Search {
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Write one as Markdown
    Export {
        id: String,
        /// A new file [default: standard output]
        #[arg(value_parser = absolute())]
        file: Option<PathBuf>,
    },
    /// Give one another title
    Rename { id: String, title: String },
    /// Copy one, and print the copy's ID
    Fork { id: String },
    /// Delete one for good, by destroying its key
    Delete { id: String },
}

#[derive(Subcommand, Serialize, Deserialize)]
pub enum WorkflowCommand {
    /// List the saved workflows
    List {
        #[command(flatten)]
        vault: AnyVault,
    },
    /// Save a workflow file
    Import {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_parser = absolute())]
        file: PathBuf,
        /// Replace the draft of a saved workflow with the same name
        #[arg(long)]
        replace: bool,
    },
    /// Write one as a workflow file
    Export {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_name = "NAME")]
        workflow: String,
        /// A new file [default: standard output]
        #[arg(value_parser = absolute())]
        file: Option<PathBuf>,
    },
    /// Delete one for good, with its automation
    Delete {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_name = "NAME")]
        workflow: String,
    },
    /// Say how one can be started, and what stands in the way; exits 1 on any problem
    Check {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_name = "NAME_OR_FILE")]
        workflow: String,
    },
    /// Run one from end to end, if none of its steps needs a person
    Run(WorkflowInVault),
    /// Go through one with AI and Fetch simulated, writing no note
    DryRun(WorkflowInVault),
    /// Go through one for real, asking before each action and command
    Step(WorkflowInVault),
}

#[derive(Args, Serialize, Deserialize)]
pub struct WorkflowInVault {
    #[command(flatten)]
    pub vault: VaultFolder,
    #[arg(value_name = "NAME_OR_FILE")]
    pub workflow: String,
}

/// Lets a script pass the same options to every workflow command.
#[derive(Args, Serialize, Deserialize)]
pub struct AnyVault {
    /// Makes no difference here: saved workflows belong to the profile
    #[arg(long = "vault", value_name = "DIR")]
    folder: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum NoteCommand {
    /// Search the vault, best matches first
    Search(Search),
    #[command(flatten)]
    Owned(HistoryCommand),
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub vault: VaultFolder,
    /// The most results to print
    #[arg(long, default_value_t = 20)]
    pub limit: usize,
    /// Words that must all occur; put a phrase in double quotes
    #[arg(required = true)]
    pub query: Vec<String>,
}

#[derive(Subcommand, Serialize, Deserialize)]
pub enum HistoryCommand {
    /// What the assistant wrote to a note, latest first
    History {
        #[command(flatten)]
        vault: VaultFolder,
        path: String,
    },
    /// Take one write back, keeping later edits
    Revert {
        #[command(flatten)]
        vault: VaultFolder,
        /// The note, or just the ID of the write
        #[arg(value_name = "PATH")]
        target: String,
        /// The write, from `note history` [default: the assistant's latest that still stands]
        id: Option<String>,
    },
}

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    pub vault: VaultFolder,
    /// ask, auto or full-auto, up to the saved ceiling
    #[arg(long, default_value = "ask")]
    pub policy: Policy,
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
            let mut bytes = Vec::new();
            std::io::stdin().take(PROMPT_BYTES_MAX as u64 + 1).read_to_end(&mut bytes)?;
            anyhow::ensure!(bytes.len() <= PROMPT_BYTES_MAX, "The prompt is over the limit of 1 MiB.");
            let text = String::from_utf8(bytes).ok().context("The prompt is not UTF-8 text.")?;
            self.prompt = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end().to_owned();
        }
        Ok(())
    }
}

/// Never from an argument, which other users and the shell's history would see.
pub fn read_secret() -> anyhow::Result<String> {
    let input = std::io::stdin();
    anyhow::ensure!(!input.is_terminal(), "Pipe the secret in, so that it does not show on the screen.");
    let mut text = String::new();
    input.take(SECRET_BYTES_MAX as u64 + 1).read_to_string(&mut text).context("The secret cannot be read")?;
    anyhow::ensure!(
        text.len() <= SECRET_BYTES_MAX,
        "The secret is over the limit of {} KiB.",
        SECRET_BYTES_MAX >> 10
    );
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The owner that runs the command may be in another folder.
pub fn absolute() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(std::path::absolute)
}
