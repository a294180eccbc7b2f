//! `daybook agent`, and getting an agent ready for `daybook ask`.

use anyhow::{Context, bail};
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use daybook_engine::{
    Adapter, AgentState, AgentStatus, Engine, SetupError, SetupProgress, Standing, VaultConfiguration,
};
use daybook_model::agent::{Agent, NOT_SANDBOXED};
use daybook_model::build::Purpose;
use daybook_model::route::Route;
use daybook_notes::Vault;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::VaultFolder;
use crate::console::Console;
use crate::render;

const PROGRESS_STEP_PERCENT: u8 = 20;

#[derive(Subcommand, Serialize, Deserialize)]
pub enum AgentCommand {
    /// List them, with their packages
    List,
    /// Approve one. It is downloaded when it is first used
    Add {
        #[arg(value_parser = agents())]
        agent: Agent,
        /// Approve its package
        #[arg(long)]
        yes: bool,
    },
    /// Withdraw the approval of one
    Remove {
        #[arg(value_parser = agents())]
        agent: Agent,
    },
    /// Download one afresh. Its sign-in and conversations are kept
    Repair {
        #[arg(value_parser = agents())]
        agent: Agent,
    },
    /// Let agents start in a vault that carries agent configuration, until that changes
    Allow {
        #[command(flatten)]
        vault: VaultFolder,
        /// Confirm it
        #[arg(long)]
        yes: bool,
    },
}

pub async fn run(engine: &Engine, command: AgentCommand, console: &Console) -> anyhow::Result<()> {
    let (agent, done) = match command {
        AgentCommand::List => {
            console.result(
                || Agent::ALL.map(|agent| to_json(engine, agent)).into_iter().collect(),
                || Agent::ALL.map(|agent| listed(engine, agent)).concat(),
            );
            return Ok(());
        }
        AgentCommand::Allow { vault, yes } => return allow(engine, vault, yes, console).await,
        AgentCommand::Add { agent, yes } => {
            let terms = terms(agent);
            if !yes {
                let name = agent.label();
                let advice = format!("{name} has not been added. Pass --yes to approve this:\n{terms}");
                console.require_consent(&format!("{terms}\nAdd {name}?"), &advice).await?;
            }
            engine.add_agent(agent).await?;
            (agent, format!("added. Use it with `daybook ask --with {}`", agent.id()))
        }
        AgentCommand::Remove { agent } => {
            engine.remove_agent(agent).await?;
            (agent, "removed".into())
        }
        AgentCommand::Repair { agent } => {
            let repair = async {
                engine.quarantine_agent(agent).await?;
                Ok(engine.install_agent(agent, reporter(agent, console)).await?)
            };
            unless_interrupted(repair, console).await?;
            (agent, "installed afresh".into())
        }
    };
    console.result(|| to_json(engine, agent), || format!("{} is {done}.\n", agent.label()));
    Ok(())
}

/// Asks and installs before a turn is recorded. Only a route that was `named` selects its agent.
pub async fn get_ready(
    engine: &Engine,
    purpose: Purpose,
    named: Option<&Route>,
    vault: &Vault,
    console: &Console,
) -> anyhow::Result<()> {
    let Route::Agent { agent, .. } =
        named.cloned().unwrap_or_else(|| engine.overview().settings.route_for(purpose))
    else {
        return Ok(());
    };
    if named.is_some() && purpose.admits(agent) {
        engine.select_agent(agent).await?;
    }
    loop {
        let preparing = async {
            Ok(match purpose {
                Purpose::Assistant => engine.prepare_agent(agent, vault, reporter(agent, console)).await,
                Purpose::Builder => engine.prepare_for_builder(agent, reporter(agent, console)).await,
            })
        };
        match unless_interrupted(preparing, console).await? {
            Ok(_) => return Ok(()),
            Err(SetupError::Unreviewed(configuration)) => {
                confirm(engine, vault, configuration, console).await?
            }
            Err(error @ SetupError::Damaged(_)) => {
                bail!("{error}\nRun `daybook agent repair {}`.", agent.id())
            }
            Err(error) => return Err(error.into()),
        }
    }
}

/// What takes the place of the window's card after a turn has failed.
pub fn advice(AgentState { agent, status, .. }: &AgentState) -> Option<String> {
    let repair = format!("`daybook agent repair {}`", agent.id());
    Some(match status {
        AgentStatus::NeedsSignIn(_) => match &Adapter::of(*agent).sign_in_command {
            Some(command) => format!("Sign in with `{command}`, then ask again."),
            None => "Pick it under Run with in the window and sign in there, then ask again.".into(),
        },
        AgentStatus::NotLaunched(SetupError::Damaged(_)) => format!("Run {repair}."),
        AgentStatus::Disconnected(_) | AgentStatus::NotLaunched(SetupError::Stopped(_)) => {
            format!("Asking again reconnects it. If it keeps stopping, run {repair}.")
        }
        _ => return None,
    })
}

async fn allow(engine: &Engine, vault: VaultFolder, yes: bool, console: &Console) -> anyhow::Result<()> {
    let vault = engine.open_vault(vault.folder).await?;
    let found = engine.unreviewed_configuration(&vault).await?;
    let text = match found.clone() {
        None => "This vault has no agent configuration that waits to be allowed.\n".into(),
        Some(configuration) => {
            let text = format!("Allowed {}.\n", render::line(&configuration.to_string()));
            match yes {
                true => engine.allow_configuration(&vault, configuration).await?,
                false => confirm(engine, &vault, configuration, console).await?,
            }
            text
        }
    };
    console.result(|| json!({ "allowed": found.map(|found| found.files).unwrap_or_default() }), || text);
    Ok(())
}

async fn confirm(
    engine: &Engine,
    vault: &Vault,
    found: VaultConfiguration,
    console: &Console,
) -> anyhow::Result<()> {
    let warning = render::line(&SetupError::Unreviewed(found.clone()).to_string());
    let advice = format!("{warning} `daybook agent allow --yes` with the same --vault does that.");
    console.require_consent(&format!("{warning}\nLet agents start here?"), &advice).await?;
    Ok(engine.allow_configuration(vault, found).await?)
}

async fn unless_interrupted<T>(
    work: impl Future<Output = anyhow::Result<T>>,
    console: &Console,
) -> anyhow::Result<T> {
    console.unless_interrupted(work).await.context("Cancelled.")?
}

/// Prints a line now and then, and none for an agent that is installed already.
fn reporter(agent: Agent, console: &Console) -> impl Fn(SetupProgress) {
    let shown = Mutex::new(SetupProgress::CheckingNode);
    move |mut progress| {
        if let SetupProgress::Installing { percent } = &mut progress {
            *percent -= *percent % PROGRESS_STEP_PERCENT;
        }
        if std::mem::replace(&mut *shown.lock(), progress) != progress {
            console.progress(console.paint.dim(&format!("· {} · {progress}", agent.label())) + "\n");
        }
    }
}

fn terms(agent: Agent) -> String {
    let adapter = Adapter::of(agent);
    let (package, version, command) = (&adapter.package, &adapter.version, adapter.command());
    format!("Package: {package}\nVersion: {version}\nCommand: {command}\n{NOT_SANDBOXED}")
}

fn listed(engine: &Engine, agent: Agent) -> String {
    let standing = match engine.overview().settings.standing(agent) {
        Standing::NotAdded => "not added",
        Standing::Added | Standing::Selected => "added",
    };
    format!("{:<12} {standing:<10} {}\n", agent.id(), Adapter::of(agent).pin())
}

fn to_json(engine: &Engine, agent: Agent) -> Value {
    let adapter = Adapter::of(agent);
    json!({
        "id": agent.id(), "name": agent.label(), "package": adapter.package, "version": adapter.version,
        "arguments": adapter.arguments, "standing": engine.overview().settings.standing(agent),
    })
}

fn agents() -> impl TypedValueParser<Value = Agent> {
    let find = |id: String| Agent::ALL.into_iter().find(|agent| agent.id() == id).ok_or("no such agent");
    PossibleValuesParser::new(Agent::ALL.map(Agent::id)).try_map(find)
}
