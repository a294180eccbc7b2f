//! What the assistant may know of the open note.

use std::ops::Range;
use std::sync::Arc;

use daybook_editor::Link;
use daybook_engine::selection::Selected;
use daybook_model::Selection;
use daybook_notes::open_note::Saving;
use daybook_notes::{FolderPath, NotePath, Tree};
use iced::{Rectangle, Vector};

use super::tab::{HEADER_HEIGHT, Tab};
use super::{Action, Workspace};

impl Workspace {
    pub fn tree(&self) -> Option<&Arc<Tree>> {
        self.files.tree()
    }

    /// The open note, unless it is only proposed, is gone, or is not text.
    pub fn readable_note(&self) -> Option<&NotePath> {
        self.readable_tab().map(Tab::path)
    }

    /// Whether the page shows the open note's own text, rather than its history or a review.
    pub fn is_editing(&self) -> bool {
        self.readable_tab().is_some_and(Tab::shows_text)
    }

    pub fn selected_range(&self) -> Option<Range<usize>> {
        self.readable_tab().filter(|tab| tab.shows_text())?.editor.selected_range()
    }

    /// The selection, unless it is only a search's match.
    pub fn chosen_range(&self) -> Option<Range<usize>> {
        self.selected_range().filter(|_| !self.is_selection_a_match())
    }

    pub fn selection(&self) -> Option<Selection> {
        let tab = self.readable_tab()?;
        let selected = tab.editor.selection()?;
        Some(Selection { path: tab.path().to_string(), start: selected.range.start, text: selected.text })
    }

    /// The selection, while the file holds what the editor does. It copies no text.
    pub fn saved_selection(&self) -> Option<Selected> {
        let (range, tab) = (self.chosen_range()?, self.readable_tab()?);
        let text = tab.note.file().text().filter(|_| tab.note.saving() == Saving::Done)?.clone();
        Some(Selected { vault: self.vault.clone(), path: tab.path().clone(), text, range })
    }

    /// The lines on screen of a finished selection, as wide as the text, from the top left corner of the page.
    pub fn selection_bounds(&self) -> Option<Rectangle> {
        Some(self.readable_tab()?.editor.selection_bounds()? + Vector::new(0.0, HEADER_HEIGHT))
    }

    pub fn can_assist_inline(&self) -> bool {
        let is_sound = |tab: &Tab| tab.note.read_only().is_none() && tab.note.saving() != Saving::Failed;
        self.selected_range().is_some() && self.readable_tab().is_some_and(is_sound)
    }

    /// A search selects its match only to point at it.
    pub fn is_selection_a_match(&self) -> bool {
        self.readable_tab().is_some_and(|tab| tab.editor.is_selection_pointed_out())
    }

    /// A reply is in no folder, so its links count from the vault's root.
    pub fn follow_from_reply(&mut self, link: Link) -> Action {
        FolderPath::default().note("Reply").map_or(Action::None, |from| self.follow(&from, link))
    }

    fn readable_tab(&self) -> Option<&Tab> {
        self.active_note().and(self.tabs.get(self.active)).filter(|tab| tab.note.file().text().is_some())
    }
}
