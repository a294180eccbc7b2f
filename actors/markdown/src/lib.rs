//! Blocks, byte-exact edits, diffs and merges of Markdown text.
//!
//! Text comes in and text goes out: this crate never knows a disk, a clock, an actor or the log.

pub mod diff;
mod lines;
mod revert;
mod table;

pub use revert::{Conflict, revert};
