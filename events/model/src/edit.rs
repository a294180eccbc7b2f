//! A proposed change to one note, as byte splices against the text it was made for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoteEdit {
    /// Relative to the vault, with `/` between folders.
    pub path: String,
    /// The whole file, byte-order mark and line endings included. `None` creates the note.
    pub before: Option<String>,
    /// In file order, never overlapping. Each stands alone when `review` is `PerChange`.
    pub changes: Vec<Change>,
    pub review: Review,
    /// Why only a person may accept this edit.
    pub caution: Option<Caution>,
}

/// Replaces the bytes `start..end` of the original with `text`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub start: usize,
    pub end: usize,
    pub text: String,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    Block,
    /// The change spans a whole table, which is kept or skipped as one.
    Table,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Review {
    /// Each change has its own Keep and Skip.
    PerChange,
    /// Accepted or rejected together.
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caution {
    /// More than half of a note of over 1,000 characters would go.
    RemovesMost,
    /// Text that the model was never shown would go.
    RemovesUnseen,
}

impl NoteEdit {
    /// The note with every change made.
    pub fn after(&self) -> String {
        self.after_skipping(&[])
    }

    /// The note with every change made but those at the `skipped` indexes.
    pub fn after_skipping(&self, skipped: &[usize]) -> String {
        let before = self.before.as_deref().unwrap_or_default();
        let added: usize = self.changes.iter().map(|change| change.text.len()).sum();
        let mut after = String::with_capacity(before.len() + added);
        let mut copied = 0;
        for (index, change) in self.changes.iter().enumerate() {
            if !skipped.contains(&index) {
                after.push_str(&before[copied..change.start]);
                after.push_str(&change.text);
                copied = change.end;
            }
        }
        after.push_str(&before[copied..]);
        after
    }

    /// The same edit without the changes at the `skipped` indexes.
    pub fn without(&self, skipped: &[usize]) -> Self {
        let kept = self.changes.iter().enumerate().filter(|(index, _)| !skipped.contains(index));
        Self {
            path: self.path.clone(),
            before: self.before.clone(),
            changes: kept.map(|(_, change)| change.clone()).collect(),
            ..*self
        }
    }
}

impl Caution {
    pub fn describe(self) -> &'static str {
        match self {
            Self::RemovesMost => "This edit removes more than half of the note.",
            Self::RemovesUnseen => "This edit removes text that the assistant was not shown.",
        }
    }
}
