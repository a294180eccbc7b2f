//! Weaves the old and new text of an edit into one Markdown text, which is then laid out like any note.

use std::mem;
use std::ops::Range;

use daybook_buffer::{Prefix, alignments};
use daybook_markdown::diff::{self, Kind, Span};
use daybook_model::edit::{Change, NoteEdit, Unit};

use super::{Mark, Shown, Side};

/// A thin space between old and new words, so that 12 and 15 do not read as 1215.
const GAP: char = '\u{2009}';
/// Lines that keep less than this part of their text are rewritten, and read better whole.
const KEPT_SHARE_MIN: f32 = 0.3;

#[derive(Default)]
pub(super) struct Weave {
    pub text: String,
    pub marks: Vec<Mark>,
    pub emphases: Vec<Range<usize>>,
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
            None if fences(old) != fences(new) => self.apart(&diff::words(old, new)),
            None => {
                for run in line_runs(&diff::words(old, new)) {
                    if reads_inline(&run) {
                        run.iter().for_each(|span| self.push(span.kind, &span.text));
                    } else {
                        self.apart(&run);
                    }
                }
            }
        }
        let woven = start..self.text.len();
        let lines = without_blank_lines(&self.text[start..]);
        let visible = start + lines.start..start + lines.end;
        self.changes.push(Shown { woven, visible, is_grid: rows.is_some(), is_skipped: false });
    }

    /// Shows the old lines and then the new ones, with the words that differ emphasised.
    fn apart(&mut self, spans: &[Span]) {
        let shares_words =
            spans.iter().any(|span| span.kind == Kind::Context && !span.text.trim().is_empty());
        let start = self.text.len();
        for kind in [Kind::Removed, Kind::Added] {
            if self.text.len() > start && !self.text.ends_with(['\r', '\n']) {
                self.push(Kind::Context, "\n");
            }
            let mut end = self.text.len();
            for span in side(spans, kind) {
                end += span.text.len();
                if shares_words && span.kind == kind {
                    self.emphases.push(end - span.text.len()..end);
                }
            }
            self.push(kind, &side_text(spans, kind));
        }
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
        let follows_removal = self
            .marks
            .last()
            .is_some_and(|last| last.side == Side::Removed && last.range.end == self.text.len());
        if kind == Kind::Added && follows_removal && !text.is_empty() && !self.text.ends_with(['\r', '\n']) {
            self.text.push(GAP);
        }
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

/// Splits `spans` wherever the old and the new text are both at the start of a line.
fn line_runs(spans: &[Span]) -> Vec<Vec<Span>> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    let (mut is_old_open, mut is_new_open) = (false, false);
    for Span { kind, text } in spans {
        for line in text.split_inclusive('\n') {
            run.push(Span { kind: *kind, text: line.to_owned() });
            let is_open = !line.ends_with('\n');
            is_old_open = if *kind == Kind::Added { is_old_open } else { is_open };
            is_new_open = if *kind == Kind::Removed { is_new_open } else { is_open };
            if !is_old_open && !is_new_open {
                runs.push(mem::take(&mut run));
            }
        }
    }
    runs.push(run);
    runs
}

/// Whether old and new words can share their lines. Two markers at the start of one, as in `##-`, cannot.
fn reads_inline(run: &[Span]) -> bool {
    let [old, new] = [Kind::Removed, Kind::Added].map(|kind| side_text(run, kind));
    let kept = side_text(run, Kind::Context).len();
    markers(&old) == markers(&new) && kept as f32 >= old.len().min(new.len()) as f32 * KEPT_SHARE_MIN
}

/// The quote, list and heading signs that start `text`.
fn markers(text: &str) -> &str {
    let content = text[Prefix::parse(text).end..].trim_start_matches('#');
    &text[..text.len() - content.len()]
}

/// The spans of one version: those of `kind`, and those that both have.
fn side(spans: &[Span], kind: Kind) -> impl Iterator<Item = &Span> {
    spans.iter().filter(move |span| span.kind == kind || span.kind == Kind::Context)
}

fn side_text(spans: &[Span], kind: Kind) -> String {
    side(spans, kind).map(|span| span.text.as_str()).collect()
}

fn without_blank_lines(text: &str) -> Range<usize> {
    let start = text.find(|character| character != '\r' && character != '\n').unwrap_or(0);
    start..start + text.trim_matches(['\r', '\n']).len()
}

fn fences(text: &str) -> usize {
    let contents = text.lines().map(|line| &line[Prefix::parse(line).end..]);
    contents.filter(|content| content.starts_with("```") || content.starts_with("~~~")).count()
}
