//! From what a model asks for to byte splices.
//!
//! `operation` checks the request, `plan` ties it to blocks, `write` and `frame` give each block's new
//! source, `gap` the lines between blocks, and `draft` puts them together and checks the result.

mod caution;
mod draft;
mod final_ending;
mod frame;
mod gap;
mod operation;
mod plan;
mod rewrite;
mod schema;
mod selection;
mod write;

use daybook_model::edit::{Change, NoteEdit, Review, Unit};

pub(crate) use draft::Draft;
pub(crate) use final_ending::with_final_ending;
pub(crate) use operation::parse;
pub(crate) use plan::Plan;
pub use rewrite::rewrite;
pub use schema::operations_schema;
pub use selection::replace_selection;

use crate::Refusal;
use crate::limits::NOTE_BYTES_MAX;

/// A new note that holds `content` exactly as given.
pub fn create(path: &str, content: &str) -> Result<NoteEdit, Refusal> {
    check_content(content)?;
    let changes = vec![Change { start: 0, end: 0, text: content.to_owned(), unit: Unit::Block }];
    Ok(NoteEdit { path: path.to_owned(), before: None, changes, review: Review::Whole, caution: None })
}

fn check_content(content: &str) -> Result<(), Refusal> {
    if content.len() > NOTE_BYTES_MAX {
        return Err(Refusal::NoteTooLarge);
    }
    if content.contains('\0') { Err(Refusal::Nul) } else { Ok(()) }
}
