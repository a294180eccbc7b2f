//! `daybook doctor`.

use std::io::Write;
use std::path::Path;

use daybook_engine::{Adapter, Engine, Error, Readiness, SetupError, Standing};
use daybook_log::Reader;
use daybook_model::Channel;
use daybook_model::agent::Agent;
use daybook_model::route::{Provider, Route};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::client::Session;
use crate::console::Console;
use crate::protocol::{Exit, Job, Task};
use crate::render;

#[derive(Serialize, Deserialize)]
struct Check {
    name: String,
    status: Status,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Something optional is not there. Daybook works without it.
    Unavailable,
    Failed,
}

pub async fn run(profile: &Path, json: bool) -> anyhow::Result<Exit> {
    let mut checks =
        vec![check_log(profile).unwrap_or_else(|error| Check::new("log", Status::Failed, error))];
    match ask_owner(profile).await {
        Ok(more) => checks.extend(more),
        Err(error) => checks.push(Check::new("profile", Status::Failed, error)),
    }
    let text = if json { render::json(&json!(checks)) } else { checks.iter().map(Check::line).collect() };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(if checks.iter().any(|check| check.status == Status::Failed) { Exit::Failed } else { Exit::Done })
}

/// Sends nothing off this machine.
pub async fn check_routes(engine: &Engine, console: &Console) {
    let mut checks = vec![match engine.key_status(Provider::OpenAi).await {
        Ok(_) => Check::new("keychain", Status::Ok, "It can be read."),
        Err(error) => Check::new("keychain", Status::Unavailable, error),
    }];
    let pinned = Provider::ALL.map(|provider| Route::Pinned { provider, model: None });
    for route in [Route::Auto].into_iter().chain(pinned) {
        let (status, detail) = match engine.resolve_route(&route, &console.variables).await {
            Ok(resolved) => {
                (Status::Ok, format!("{} would answer with {}.", resolved.provider.label(), resolved.model))
            }
            Err(error) => (Status::Unavailable, error.to_string()),
        };
        checks.push(Check::new(&format!("route {route}"), status, detail));
    }
    checks.push(match engine.check_gmail().await {
        Ok(readiness @ Readiness::Connected) => Check::new("gmail", Status::Ok, readiness.describe()),
        Ok(readiness) => Check::new("gmail", Status::Unavailable, readiness.describe()),
        Err(error) => Check::new("gmail", Status::Unavailable, error),
    });
    checks.extend(check_agents(engine).await);
    console.output(json!(checks).to_string());
}

async fn check_agents(engine: &Engine) -> Vec<Check> {
    let easiest = Agent::ALL.into_iter().min_by_key(|agent| Adapter::of(*agent).node_min);
    let node = engine.find_node(easiest.expect("there are agents")).await;
    let mut checks = vec![match &node {
        Ok(node) => Check::new("node", Status::Ok, format!("{} is {}.", node.path, node.version)),
        Err(error) => Check::new("node", Status::Unavailable, error),
    }];
    for agent in Agent::ALL {
        let (status, detail) = match check_agent(engine, agent).await {
            Ok(detail) => (Status::Ok, detail),
            Err(error @ Error::Setup(SetupError::Damaged(_))) => {
                (Status::Failed, format!("{error} Run `daybook agent repair {}`.", agent.id()))
            }
            Err(error) => (Status::Unavailable, error.to_string()),
        };
        checks.push(Check::new(&format!("agent {}", agent.id()), status, detail));
    }
    checks
}

async fn check_agent(engine: &Engine, agent: Agent) -> daybook_engine::Result<String> {
    if engine.overview().settings.standing(agent) == Standing::NotAdded {
        return Err(SetupError::NotAdded(agent).into());
    }
    let state = if engine.is_agent_installed(agent).await? { "is installed" } else { "will be downloaded" };
    let node = engine.find_node(agent).await?;
    Ok(format!("{} {state}, and runs on Node.js {}.", Adapter::of(agent).pin(), node.version))
}

fn check_log(profile: &Path) -> anyhow::Result<Check> {
    let verdict = daybook_inspect::verify(&Reader::open(profile)?)?;
    let status = if verdict.damage.is_empty() { Status::Ok } else { Status::Failed };
    Ok(Check::new("log", status, super::log::summary(&verdict)))
}

async fn ask_owner(profile: &Path) -> anyhow::Result<Vec<Check>> {
    let mut session = Session::open(profile, Channel::CommandLine).await?;
    let output = session.fetch(&Job::new(Task::CheckRoutes)).await;
    session.close().await;
    Ok(serde_json::from_str(&output?)?)
}

impl Check {
    fn new(name: &str, status: Status, detail: impl ToString) -> Self {
        Self { name: name.to_owned(), status, detail: detail.to_string() }
    }

    fn line(&self) -> String {
        let status = match self.status {
            Status::Ok => "ok",
            Status::Unavailable => "unavailable",
            Status::Failed => "FAILED",
        };
        format!("{:<18} {status:<12} {}\n", self.name, render::plain(&self.detail))
    }
}
