//! Starting an external agent's process.

use daybook_model::agent::Agent;
use daybook_notes::Vault;
use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::Engine;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetupProgress {
    Starting,
}

/// Why an agent cannot run. Each has its status card.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("{} has not been added. Add it in Settings, under Agents.", .0.label())]
    NotAdded(Agent),
}

impl Engine {
    /// Dropping the future abandons the launch.
    pub(crate) async fn launch_agent(
        &self,
        agent: Agent,
        vault: &Vault,
        progress: impl Fn(SetupProgress) + Send + Sync + 'static,
    ) -> Result<Launched, SetupError> {
        progress(SetupProgress::Starting);
        match &self.core.world.agents {
            Some(scripted) => scripted(agent, vault).await,
            None => Err(SetupError::NotAdded(agent)),
        }
    }
}
