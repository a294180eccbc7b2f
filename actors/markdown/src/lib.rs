//! Blocks, byte-exact edits, diffs and merges of Markdown text.
//!
//! Text comes in and text goes out: this crate never knows a disk, a clock, an actor or the log.

pub mod diff;
mod edit;
mod limits;
mod lines;
mod note;
mod page;
mod refusal;
mod region;
mod revert;
mod snapshots;
mod table;

pub use edit::{create, operations_schema, replace_selection, rewrite};
pub use limits::{NOTE_BYTES_MAX, NOTE_LINES_MAX};
pub use note::frontmatter::range as frontmatter_range;
pub use page::{ListedBlock, Page};
pub use refusal::Refusal;
pub use region::{BadRegion, fill_region};
pub use revert::{Conflict, revert};
pub use snapshots::Snapshots;
pub use table::TableJson;

// The checks that the tests share with the `corpus` example name this crate as the example must.
#[cfg(test)]
extern crate self as daybook_markdown;
#[cfg(test)]
mod tests;
