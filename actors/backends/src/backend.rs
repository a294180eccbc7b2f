//! The one doorway between the engine and every backend.

use std::time::Duration;

use daybook_model::chat::{Exchange, Failure, FailureKind, Phase, Usage};
use daybook_model::image_lease::Picture;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::acp::AgentHost;

pub trait Backend: Send + Sync {
    /// Runs one turn to its end, tool calls included.
    ///
    /// Once `stop` is cancelled no further request or tool call starts.
    fn run<'a>(
        &'a self,
        request: TurnRequest,
        host: &'a dyn Host,
        stop: &'a CancellationToken,
    ) -> BoxFuture<'a, Result<Finish, Failure>>;
}

/// What a backend may ask of the engine during a turn.
pub trait Host: Send + Sync {
    fn report(&self, update: Update);

    /// May wait for as long as a person takes to review, and returns promptly on Stop.
    fn call_tool(&self, call: ToolCall) -> BoxFuture<'_, ToolResult>;

    /// Only a conversation's turn can host an external agent.
    fn for_agent(&self) -> Option<&dyn AgentHost> {
        None
    }
}

#[derive(Clone, Debug)]
pub struct TurnRequest {
    pub instructions: String,
    /// Oldest first, already within the history limits.
    pub history: Vec<Exchange>,
    pub prompt: String,
    pub pictures: Vec<Picture>,
    pub tools: Vec<ToolDefinition>,
}

#[derive(Clone, Debug)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: serde_json::Value,
    /// Some MCP clients skip their own permission prompt for a tool that changes nothing.
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    Text {
        text: String,
        phase: Option<Phase>,
    },
    Thought(String),
    Retrying {
        cause: FailureKind,
        wait: Duration,
    },
    /// The cost of one request; a turn's requests add up.
    Usage(Usage),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    pub name: String,
    /// As the model wrote them, so possibly not JSON.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Completed,
    /// The reply reached the model's output limit.
    CutShort,
    Stopped,
}
