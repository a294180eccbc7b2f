//! Scripted stand-ins for the world outside the engine. They share no code with the clients they test.

mod provider;

pub use provider::{Ending, Gate, Reply, Request, ScriptedProvider, Wire};
