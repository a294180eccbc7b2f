//! Scripted stand-ins for the world outside the engine. They share no code with the clients they test.

mod agent;
mod provider;

pub use agent::{Manner, McpCall, McpClient, Process, Prompt, ScriptedAgent};
pub use provider::{Ending, Gate, Reply, Request, ScriptedProvider, Wire};
