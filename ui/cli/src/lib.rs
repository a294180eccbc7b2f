//! The command line.
//!
//! A command that needs the engine is sent to whichever process owns the profile, even when that is
//! this one, so it behaves the same alone and beside a window. No rule lives here, and no iced.

mod arguments;
mod client;
mod commands;
mod console;
mod protocol;
mod render;
mod server;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use arguments::{Arguments, Command, Owned};
use commands::action::ActionCommand;
use commands::automation::AutomationCommand;
use commands::key::KeyCommand;
use commands::note::NoteCommand;
use commands::storage::{StorageCommand, Upkeep};
use protocol::Exit;
pub use server::serve;

/// The window that was asked for.
pub struct Window {
    pub profile: PathBuf,
    pub vault: Option<PathBuf>,
    /// A bundle or a profile's folder, to be shown in a Timeline alone.
    pub timeline: Option<PathBuf>,
}

/// Runs the command in this process's arguments, or else calls `window`.
pub fn main(window: impl FnOnce(Window) -> anyhow::Result<()>) -> ExitCode {
    let arguments = Arguments::parse();
    trace();
    let outcome = profile(arguments.data).and_then(|profile| match (arguments.command, arguments.vault) {
        (Some(_), Some(vault)) => usage(format!("`{}` is not a command", vault.display())),
        (Some(_), None) if arguments.timeline.is_some() => {
            usage("`--timeline` opens a window, so it takes no command".into())
        }
        (None, Some(vault)) if !vault.is_dir() => {
            usage(format!("`{}` is neither a command nor a folder", vault.display()))
        }
        (None, vault) => window(Window { profile, vault, timeline: arguments.timeline }).map(|()| Exit::Done),
        (Some(command), None) => run(command, &profile, arguments.json, window),
    });
    match outcome {
        Ok(exit) => ExitCode::from(exit as u8),
        // Whoever was reading, such as `head`, has seen enough.
        Err(error) if console::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprint!("{}", render::error(&error));
            ExitCode::from(Exit::Failed as u8)
        }
    }
}

fn run(
    command: Command,
    profile: &std::path::Path,
    json: bool,
    window: impl FnOnce(Window) -> anyhow::Result<()>,
) -> anyhow::Result<Exit> {
    let runtime = || tokio::runtime::Runtime::new().context("Could not start");
    match command {
        Command::Log(command) => commands::log::run(command, profile, json),
        Command::Scenario(scenarios) => commands::scenario::run(&scenarios, json, window),
        Command::Note(NoteCommand::Search(search)) => commands::note::search(&search, json),
        Command::Simulate(simulate) => commands::simulate::run(&simulate, json),
        Command::Doctor => runtime()?.block_on(commands::doctor::run(profile, json)),
        Command::Completions { shell } => commands::help::completions(shell),
        Command::ManPages { folder } => commands::help::man_pages(&folder),
        Command::Mcp(mcp) => {
            let runtime = runtime()?;
            let outcome = runtime.block_on(commands::mcp::run(mcp, profile));
            // Its thread may still be reading standard input.
            runtime.shutdown_background();
            outcome
        }
        Command::Note(NoteCommand::Owned(command)) => {
            runtime()?.block_on(client::run(profile, protocol::Task::Note(command), json))
        }
        Command::Automation(AutomationCommand::Next(next)) => commands::automation::next::run(&next, json),
        Command::Automation(AutomationCommand::Owned(command)) => {
            runtime()?.block_on(client::run(profile, protocol::Task::Automation(command), json))
        }
        Command::Storage { command } => match command.unwrap_or(StorageCommand::Owned(Upkeep::Show)) {
            StorageCommand::Restore { file, yes } => commands::storage::restore(profile, &file, yes, json),
            StorageCommand::Salvage { yes } => commands::storage::salvage(profile, yes, json),
            StorageCommand::Owned(command) => {
                runtime()?.block_on(client::run(profile, protocol::Task::Storage(command), json))
            }
        },
        Command::Owned(mut command) => {
            match &mut command {
                Owned::Ask(ask) => ask.read_prompt()?,
                Owned::Action(ActionCommand::Secret(secret)) => secret.value = arguments::read_secret()?,
                Owned::Key { command: Some(KeyCommand::Set { key, .. }) } => *key = arguments::read_secret()?,
                _ => {}
            }
            runtime()?.block_on(client::run(profile, protocol::Task::Command(command), json))
        }
    }
}

fn usage(problem: String) -> ! {
    Arguments::command().error(ErrorKind::InvalidSubcommand, problem).exit()
}

fn profile(given: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    let usual = || Some(directories::ProjectDirs::from("", "", "Daybook")?.data_local_dir().to_owned());
    given.or_else(usual).context("This user has no home folder. Pass --data DIR.")
}

/// Only Daybook's own events are traced: its libraries' would name addresses and files.
fn trace() {
    let level = std::env::var("DAYBOOK_LOG").ok().and_then(|level| level.trim().parse().ok());
    let ours = Targets::new().with_target("daybook", level.unwrap_or(LevelFilter::ERROR));
    let output = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(output).with(ours));
    // A panic's message may quote a note.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(tracing::field::display), "internal fault");
    }));
}
