//! Whatever answers a turn. Backends know nothing of actors, the log or the keychain.

mod address;
mod backend;
mod builtin;
pub mod catalog;
pub mod mcp;
mod network;
pub mod routes;
#[cfg(test)]
mod tests;
mod wire;

pub use backend::*;
