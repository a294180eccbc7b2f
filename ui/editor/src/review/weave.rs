//! Weaves the old and new text of an edit into one Markdown text, which is then laid out like any note.

use std::ops::Range;

use daybook_buffer::{Prefix, alignments};
use daybook_markdown::diff::{self, Kind};
use daybook_model::edit::{Change, NoteEdit, Unit};

use super::{Mark, Shown, Side};

#[derive(Default)]
pub(super) struct Weave {
    pub text: String,
    pub marks: Vec<Mark>,
    pub changes: Vec<Shown>,
}

impl Weave {
    pub fn new(edit: &NoteEdit) -> Self {
        let before = edit.before.as_deref().unwrap_or_default();
        let mut weave = Self::default();
        let mut copied = 0;
        for change in &edit.changes {
            weave.text.push_str(&before[copied..change.start]);
            weave.change(&before[change.start..change.end], change);
            copied = change.end;
        }
        weave.text.push_str(&before[copied..]);
        weave
    }

    fn change(&mut self, old: &str, change: &Change) {
        let (start, new) = (self.text.len(), &change.text);
        let rows = (change.unit == Unit::Table).then(|| diff::tables(old, new)).flatten();
        match &rows {
            Some(rows) => self.table(rows, if new.trim().is_empty() { old } else { new }),
            // A fence woven into another line would stop being one, and turn the rest of the note into code.
            None if fences(old) != fences(new) => {
                self.push(Kind::Removed, old);
                if !old.is_empty() && !old.ends_with(['\r', '\n']) {
                    self.push(Kind::Context, "\n");
                }
                self.push(Kind::Added, new);
            }
            None => diff::words(old, new).iter().for_each(|span| self.push(span.kind, &span.text)),
        }
        let woven = start..self.text.len();
        let lines = without_blank_lines(&self.text[start..]);
        let visible = start + lines.start..start + lines.end;
        self.changes.push(Shown { woven, visible, is_grid: rows.is_some(), is_skipped: false });
    }

    /// `source` lends the table its alignments and the blank lines around it.
    fn table(&mut self, rows: &[diff::Row], source: &str) {
        let lines = without_blank_lines(source);
        self.push(Kind::Context, &source[..lines.start]);
        for (index, row) in rows.iter().enumerate() {
            self.push(Kind::Context, if index == 0 { "| " } else { "\n| " });
            for cell in &row.cells {
                // An empty cell of a row that comes or goes is marked by a space, so that it is tinted too.
                self.push(row.kind, if cell.is_empty() { " " } else { "" });
                cell.iter().for_each(|span| self.push(span.kind, &span.text));
                self.push(Kind::Context, " | ");
            }
            if index == 0 {
                let fits = |dashes: &&str| {
                    alignments(dashes).is_some_and(|columns| columns.len() == row.cells.len())
                };
                let plain = format!("|{}", "-|".repeat(row.cells.len()));
                self.push(Kind::Context, "\n");
                self.push(Kind::Context, source[lines.clone()].lines().nth(1).filter(fits).unwrap_or(&plain));
            }
        }
        self.push(Kind::Context, &source[lines.end..]);
    }

    fn push(&mut self, kind: Kind, text: &str) {
        let range = self.text.len()..self.text.len() + text.len();
        self.text.push_str(text);
        let side = match kind {
            Kind::Removed if !text.is_empty() => Side::Removed,
            Kind::Added if !text.is_empty() => Side::Added,
            _ => return,
        };
        self.marks.push(Mark { range, side, change: self.changes.len() });
    }
}

fn without_blank_lines(text: &str) -> Range<usize> {
    let start = text.find(|character| character != '\r' && character != '\n').unwrap_or(0);
    start..start + text.trim_matches(['\r', '\n']).len()
}

fn fences(text: &str) -> usize {
    let contents = text.lines().map(|line| &line[Prefix::parse(line).end..]);
    contents.filter(|content| content.starts_with("```") || content.starts_with("~~~")).count()
}
