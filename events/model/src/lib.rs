//! IDs, commands, events and the pure rules between them.
//!
//! Nothing here touches a clock, disk or network: time and IDs arrive as arguments.

pub mod chat;
pub mod edit;
pub mod route;
