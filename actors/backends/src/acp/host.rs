//! What an external agent may ask of the engine, beyond what any backend may.

use std::path::Path;
use std::sync::Arc;

use daybook_model::agent::{OwnCall, PlanEntry};
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::{ToolCall, ToolResult};

/// Calls may overlap. Each `gave_up` is cancelled once the agent no longer waits for that answer.
pub trait AgentHost: Send + Sync {
    /// Gives one of the agent's own calls a card, and returns its number in the turn.
    fn begin_call(&self, description: Arc<OwnCall>) -> BoxFuture<'_, Option<usize>>;

    fn record(&self, update: AgentUpdate);

    /// One of the agent's own calls may be about to change the files that it names.
    fn expect_change(&self, call: usize, description: Arc<OwnCall>) -> BoxFuture<'_, ()>;

    /// That call has completed.
    fn record_change(&self, call: usize, description: Arc<OwnCall>) -> BoxFuture<'_, ()>;

    fn permit(
        &self,
        call: usize,
        description: Arc<OwnCall>,
        gave_up: CancellationToken,
    ) -> BoxFuture<'_, Verdict>;

    fn call_note_tool(&self, call: ToolCall, gave_up: CancellationToken) -> BoxFuture<'_, ToolResult>;

    /// Gives `count` lines after the first `skip`. An error is a sentence for the agent.
    fn read_file(&self, path: String, skip: usize, count: usize) -> BoxFuture<'_, Result<String, String>>;

    /// Whether the agent would send a write of this file to `write_file`, where it is reviewed.
    fn reviews_write(&self, path: &Path) -> bool;

    /// Succeeds only once the file is as the agent wants it. The write takes over the card of `call`, and
    /// ends it; without one it gets its own.
    fn write_file(
        &self,
        call: Option<usize>,
        path: String,
        text: String,
        gave_up: CancellationToken,
    ) -> BoxFuture<'_, Result<(), String>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AgentUpdate {
    Plan(Vec<PlanEntry>),
    CallDescribed { call: usize, description: Arc<OwnCall> },
    CallEnded { call: usize, failed: bool, summary: String, output: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    AllowedOnce,
    /// With the reason, for the call's card.
    Refused(String),
}
