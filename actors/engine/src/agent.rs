//! External agents.

mod state;

pub use state::{AgentState, AgentStatus};
