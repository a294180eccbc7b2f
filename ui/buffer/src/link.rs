//! Making links.

use std::ops::Range;

use crate::history::Cause;
use crate::{Buffer, Selection};

/// How far before the caret an unclosed `[[` is looked for.
const TARGET_BYTES_MAX: usize = 200;

impl Buffer {
    /// What has been typed of a wikilink's target, if the caret is at its end.
    pub fn open_wikilink(&self) -> Option<Range<usize>> {
        let (text, caret) = (self.text(), self.selection().head);
        let line = text.line_at(caret);
        let before =
            text.slice(text.floor_char(caret.saturating_sub(TARGET_BYTES_MAX).max(line.start))..caret);
        let after = text.slice(caret..text.floor_char(line.end.min(caret + TARGET_BYTES_MAX)));
        let (_, typed) = before.rsplit_once("[[")?;
        let is_inside =
            after.split_once("]]").is_some_and(|(rest, _)| !rest.is_empty() && !rest.contains("[["));
        let is_prose = self.selection().is_empty() && self.outline().code_at(line.start).is_none();
        (is_prose && !is_inside && !typed.contains([']', '|', '#'])).then(|| caret - typed.len()..caret)
    }

    /// Finishes the open wikilink with `target`, and leaves the caret after it.
    pub fn complete_wikilink(&mut self, target: &str) {
        let Some(typed) = self.open_wikilink() else { return };
        let closing = self.text().slice(typed.end..self.text().floor_char(typed.end + "]]".len()));
        let end = typed.end + if closing == "]]" { closing.len() } else { 0 };
        self.replace(typed.start..end, &format!("{target}]]"), Cause::Command);
    }

    /// Makes the selection the label of a link, and leaves the caret where the address goes.
    pub fn insert_link(&mut self) {
        let range = self.selection().range();
        let caret = if range.is_empty() { range.start + "[".len() } else { range.end + "[](".len() };
        let splices = vec![
            self.splice(range.end..range.end, "]()".to_owned()),
            self.splice(range.start..range.start, "[".to_owned()),
        ];
        self.commit(splices, Selection::caret(caret), Cause::Command);
    }
}
