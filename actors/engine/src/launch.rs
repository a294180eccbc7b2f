//! Starting an external agent's process.

use std::future::ready;
use std::time::Duration;

use daybook_connectors::agent::{self, Adapter, Launcher, Node, Prepared, Running};
use daybook_connectors::terminal::Session;
use daybook_model::agent::{Agent, TerminalSignIn};
use daybook_notes::Vault;
use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;

use crate::{Engine, Result, SetupError, SetupProgress, Standing};

const EXIT_WAIT: Duration = Duration::from_millis(200);

/// A running agent that has not been spoken to yet.
pub struct Launched {
    /// Its standard input.
    pub input: Box<dyn AsyncWrite + Send + Unpin>,
    /// Its standard output.
    pub output: Box<dyn AsyncRead + Send + Unpin>,
    /// Of the installed package, as it was verified.
    pub version: String,
    pub process: Box<dyn AgentProcess>,
}

/// Dropping it also ends the whole process tree.
pub trait AgentProcess: Send {
    /// Ends the whole process tree and waits for that. Returns why it had stopped by itself, if that is known.
    fn end(self: Box<Self>) -> BoxFuture<'static, Option<SetupError>>;
}

impl Launched {
    pub(crate) fn start(agent: Agent, prepared: Prepared) -> Result<Self, SetupError> {
        let agent::Launched { input, output, running } = prepared.launch()?;
        let version = Adapter::of(agent).version.clone();
        Ok(Self { input: Box::new(input), output: Box::new(output), version, process: Box::new(running) })
    }
}

impl Engine {
    /// Dropping the future abandons the launch.
    pub(crate) async fn launch_agent(
        &self,
        agent: Agent,
        vault: &Vault,
        progress: impl Fn(SetupProgress) + Send + Sync + 'static,
    ) -> Result<Launched, SetupError> {
        if let Some(scripted) = &self.core.world.agents {
            return scripted(agent, vault).await;
        }
        Launched::start(agent, self.prepare_agent(agent, vault, progress).await?)
    }

    /// Does all that a launch would, short of starting the agent.
    pub async fn prepare_agent(
        &self,
        agent: Agent,
        vault: &Vault,
        progress: impl Fn(SetupProgress),
    ) -> Result<Prepared, SetupError> {
        self.check_consent(agent, vault).await?;
        let prepared = self.install_agent(agent, progress).await?;
        // An install takes long enough for the agent to be removed, or the vault to change.
        self.check_consent(agent, vault).await?;
        Ok(prepared)
    }

    /// Downloads an added agent unless that has been done, and verifies it.
    pub async fn install_agent(
        &self,
        agent: Agent,
        progress: impl Fn(SetupProgress),
    ) -> Result<Prepared, SetupError> {
        self.launcher_of(agent)?.prepare(Adapter::of(agent), &self.transport(), progress).await
    }

    /// The first half of Repair. The next launch installs the agent afresh.
    pub async fn quarantine_agent(&self, agent: Agent) -> Result<()> {
        Ok(self.launcher_of(agent)?.quarantine(Adapter::of(agent)).await?)
    }

    /// Neither installs nor starts anything but Node's own version check.
    pub async fn find_node(&self, agent: Agent) -> Result<Node, SetupError> {
        self.launcher()?.node(Adapter::of(agent)).await
    }

    /// Fails if it is installed but damaged.
    pub async fn is_agent_installed(&self, agent: Agent) -> Result<bool> {
        self.blocking(move |engine| Ok(engine.launcher()?.is_installed(Adapter::of(agent))?)).await
    }

    /// Runs the agent's own command with what it advertised for signing in. What that prints is only ever in
    /// the terminal that is returned.
    pub async fn start_sign_in(
        &self,
        agent: Agent,
        vault: &Vault,
        method: TerminalSignIn,
    ) -> Result<Session> {
        self.sign_in(self.prepare_agent(agent, vault, drop).await?, method).await
    }

    pub(crate) async fn sign_in(&self, mut prepared: Prepared, method: TerminalSignIn) -> Result<Session> {
        prepared.program.arguments.extend(method.arguments);
        prepared.program.environment.extend(method.variables);
        self.blocking(move |engine| {
            let session =
                Session::start(&prepared.program, engine.terminal_size()).map_err(SetupError::from)?;
            let (process, closing) = (session.process().clone(), engine.core.closing.clone());
            engine.spawn(async move {
                let _leased = prepared;
                closing.run_until_cancelled(process.exited()).await;
                process.end(ready(())).await;
                Ok(())
            });
            Ok(session)
        })
        .await
    }

    fn launcher_of(&self, agent: Agent) -> Result<&Launcher, SetupError> {
        match self.overview().settings.standing(agent) {
            Standing::NotAdded => Err(SetupError::NotAdded(agent)),
            Standing::Added | Standing::Selected => self.launcher(),
        }
    }

    pub(crate) fn launcher(&self) -> Result<&Launcher, SetupError> {
        self.core
            .world
            .launcher
            .as_deref()
            .ok_or_else(|| SetupError::System("this profile has no folder".into()))
    }
}

impl AgentProcess for Running {
    fn end(self: Box<Self>) -> BoxFuture<'static, Option<SetupError>> {
        Box::pin(async move {
            // One that is dying closes its pipes a moment before its exit is known.
            if timeout(EXIT_WAIT, self.process().exited()).await.is_ok() {
                return Some(self.fault().await);
            }
            Running::end(&self).await;
            None
        })
    }
}
