//! Notes and selections as they go into a prompt.

use super::{Access, ToolError};
use crate::{NotePath, Vault};

pub const CONTEXT_CHARS_MAX: usize = 6000;
/// As many as one `convert` operation takes.
const SELECTION_BLOCKS_MAX: usize = 100;

/// The first [`CONTEXT_CHARS_MAX`] characters of a note or a selection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub path: NotePath,
    pub text: String,
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelectionContext {
    pub excerpt: Excerpt,
    /// The blocks that the selection touches, ready for `edit_blocks`.
    pub block_ids: Vec<String>,
}

impl Vault {
    pub fn note_context(&self, path: &NotePath, access: &Access) -> Result<Excerpt, ToolError> {
        let note = self.read_with_access(path.as_str(), access)?;
        Ok(Excerpt::new(note.path, &note.text))
    }

    /// The selection in `access`, checked against its note.
    pub fn selection_context(&self, access: &Access) -> Result<SelectionContext, ToolError> {
        let selection = access.selected()?;
        let note = self.read_selected(selection, access)?;
        // A note with too many lines has no blocks, but its selection can still be replaced.
        let mut block_ids = self
            .snapshots()
            .ids_touching(note.path.as_str(), &note.text, selection.range.clone())
            .unwrap_or_default();
        block_ids.truncate(SELECTION_BLOCKS_MAX);
        Ok(SelectionContext { excerpt: Excerpt::new(note.path, &selection.text), block_ids })
    }
}

impl Excerpt {
    fn new(path: NotePath, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let cut = text.char_indices().nth(CONTEXT_CHARS_MAX).map(|(at, _)| at);
        Self { path, text: text[..cut.unwrap_or(text.len())].into(), is_cut: cut.is_some() }
    }
}
