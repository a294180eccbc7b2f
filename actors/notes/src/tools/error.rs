//! Refusals, worded so that a model can correct its call.

use crate::{NotePath, VaultError};

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("There is no tool named {name:?}. The note tools are: {known}.")]
    UnknownTool { name: String, known: String },
    #[error("{problem} Call {usage} again, with its arguments as one JSON object.")]
    Arguments { problem: String, usage: String },
    #[error("The cursor is not valid, or the note has changed since. Start again without a cursor.")]
    Cursor,
    #[error("{0} is in a folder that the user hides from the assistant.")]
    HiddenFolder(String),
    #[error("This request may use only the notes that the user attached{}. Ask the user to attach any other.", listed(": ", .0, ""))]
    OutOfScope(Vec<NotePath>),
    #[error("This request may not create notes. Change an attached note with edit_blocks.")]
    MayNotCreate,
    #[error("{path} does not exist.{} Find a note with search_notes, or create one with write_note.", listed(" Did you mean ", .similar, "?"))]
    NoSuchNote { path: NotePath, similar: Vec<NotePath> },
    #[error("There is no folder {0}. Call list_notes without a folder to see every note.")]
    NoSuchFolder(String),
    #[error(
        "{0} already exists, and write_note only creates. Change it with read_note_blocks and edit_blocks, or choose another path."
    )]
    Exists(NotePath),
    #[error("{0} is not UTF-8 text, so it cannot be read. The user can save it as UTF-8 in another editor.")]
    NotUtf8(NotePath),
    #[error("The user has selected no text. Use read_note_blocks and edit_blocks.")]
    NoSelection,
    #[error("The note has changed since the text was selected. Use read_note_blocks and edit_blocks.")]
    StaleSelection,
    #[error(transparent)]
    Blocks(#[from] daybook_markdown::Refusal),
    #[error(transparent)]
    Vault(#[from] VaultError),
}

fn listed(before: &str, paths: &[NotePath], after: &str) -> String {
    let paths: Vec<_> = paths.iter().map(NotePath::as_str).collect();
    if paths.is_empty() { String::new() } else { [before, &paths.join(", "), after].concat() }
}
