//! What is selected in the window's editor, for an MCP client's `replace_selection`. Held in memory only.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use daybook_backends::ToolCall;
use daybook_notes::tools::{REPLACE_SELECTION, Selection};
use daybook_notes::{NotePath, Vault};

use crate::tools::{self, Answer, Request};
use crate::{Engine, Error, Result};

pub const NO_SELECTION: &str = "replace_selection acts on the text that is selected in the Daybook window, and \
    none is selected in this vault. Ask the user to select some, or use read_note_blocks and edit_blocks.";

#[derive(Clone)]
pub struct Selected {
    pub vault: Vault,
    pub path: NotePath,
    /// The note as it is saved.
    pub text: Arc<str>,
    pub range: Range<usize>,
}

impl Engine {
    pub fn select(&self, selected: Option<Selected>) {
        *self.core.selected.lock() = selected;
    }

    /// Runs `replace_selection` as far as it goes without a review.
    pub async fn run_on_selection(
        &self,
        vault: &Vault,
        arguments: String,
    ) -> Result<ControlFlow<Answer, Request>> {
        let selected =
            self.core.selected.lock().clone().filter(|selected| selected.vault.root() == vault.root());
        let Selected { vault, path, text, range } = selected.ok_or_else(|| Error::input(NO_SELECTION))?;
        let mut access = self.overview().settings.access();
        self.blocking(move |_| {
            // The usual refusal would tell the caller the name of a hidden note.
            let is_in_reach = vault.locate_with_access(path.as_str(), &access).is_ok();
            let text =
                text.get(range.clone()).filter(|_| is_in_reach).ok_or_else(|| Error::input(NO_SELECTION))?;
            // The caller was shown none of it, so no policy accepts the loss of any.
            access.selection = Some(Selection { path, range, text: text.into(), characters_shown: 0 });
            Ok(tools::run(&vault, &access, &ToolCall { name: REPLACE_SELECTION.into(), arguments }))
        })
        .await
    }
}
