//! IDs, commands, events and the pure rules between them.
//!
//! Nothing here touches a clock, disk or network: time and IDs arrive as arguments.
//!
//! Facts and content are stored by position, so variants may only be appended and fields never added.

pub mod action;
pub mod agent;
mod aggregate;
pub mod approval;
pub mod attempt;
pub mod automation;
pub mod build;
pub mod chat;
mod content;
pub mod conversation;
pub mod edit;
mod event;
pub mod gmail;
mod id;
pub mod image_lease;
pub mod internet;
pub mod note;
pub mod plugin;
pub mod preset;
pub mod profile;
pub mod route;
pub mod run;
pub mod terminal_command;
#[cfg(test)]
mod testing;
pub mod turn;
pub mod voice;
pub mod words;
pub mod workflow;

pub use aggregate::*;
pub use content::*;
pub use event::*;
pub use id::*;
