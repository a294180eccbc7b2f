//! Whatever answers a turn. Backends know nothing of actors or the log.

mod backend;

pub use backend::*;
