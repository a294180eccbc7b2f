//! Reads and verifies a log without running it.
//!
//! It must never know the actors: nothing here can start an effect or write to a profile.

mod describe;
mod encoding;
mod replay;
mod verify;

pub use describe::*;
pub use encoding::*;
pub use replay::*;
pub use verify::*;
