//! The vault: a folder of Markdown notes that other programs may change at any time, its search, and
//! the tools through which a model reads it and proposes edits.
//!
//! Every call blocks. Nothing here knows of actors, the log or an async runtime.

mod catalog;
mod error;
mod headings;
mod link;
pub mod open_note;
mod path;
mod quick_open;
mod relink;
pub mod sample;
mod search;
#[cfg(test)]
mod tests;
pub mod tools;
mod tree;
mod vault;
mod watch;

pub use daybook_markdown::NOTE_BYTES_MAX;
pub use error::{Conflict, VaultError};
pub use link::{Link, LinkTarget};
pub use path::{FolderPath, NotePath};
pub use quick_open::NameMatch;
pub use relink::Relinking;
pub use search::{Hit, QUERY_BYTES_MAX};
pub use tree::{Folder, Tree};
pub use vault::{Note, ReadOnly, Vault};
pub use watch::{Changes, Watch};
