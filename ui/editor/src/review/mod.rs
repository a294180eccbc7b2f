//! A proposed edit, shown in place.

mod weave;

use std::ops::Range;

use daybook_buffer::Buffer;
use daybook_model::edit::{self, NoteEdit};

use weave::Weave;

/// The note with the old and new words of each change woven into one text, and what the user has decided.
pub struct Review {
    edit: NoteEdit,
    woven: Buffer,
    /// In text order, never overlapping.
    marks: Vec<Mark>,
    /// The words that differ, where old and new lines are shown apart. In text order.
    emphases: Vec<Range<usize>>,
    changes: Vec<Shown>,
    current: usize,
    /// The accepted text, while its write is not yet confirmed.
    provisional: Option<Buffer>,
}

/// Woven text that only one of the two versions has.
pub struct Mark {
    pub range: Range<usize>,
    pub side: Side,
    pub change: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Removed,
    Added,
}

struct Shown {
    woven: Range<usize>,
    /// Without the blank lines around it.
    visible: Range<usize>,
    /// Whether it was woven cell by cell into one table.
    is_grid: bool,
    is_skipped: bool,
}

impl Review {
    pub fn new(edit: &NoteEdit) -> Self {
        let Weave { text, marks, emphases, mut changes } = Weave::new(edit);
        let woven = Buffer::new(&text);
        // A change that began before the byte-order mark, or inside a CRLF, would be in no row.
        for Shown { visible, .. } in &mut changes {
            *visible = woven.text().snap(visible.start)..woven.text().snap(visible.end);
        }
        Self { edit: edit.clone(), woven, marks, emphases, changes, current: 0, provisional: None }
    }

    pub fn buffer(&self) -> &Buffer {
        self.provisional.as_ref().unwrap_or(&self.woven)
    }

    pub fn buffer_mut(&mut self) -> &mut Buffer {
        self.provisional.as_mut().unwrap_or(&mut self.woven)
    }

    pub fn is_provisional(&self) -> bool {
        self.provisional.is_some()
    }

    pub fn set_provisional(&mut self, is_provisional: bool) {
        self.provisional = is_provisional.then(|| Buffer::new(&self.edit.after_skipping(&self.skipped())));
    }

    pub fn is_per_change(&self) -> bool {
        self.edit.review == edit::Review::PerChange && self.edit.before.is_some()
    }

    pub fn count(&self) -> usize {
        self.changes.len()
    }

    pub fn current(&self) -> usize {
        self.current
    }

    pub fn set_current(&mut self, change: usize) {
        self.current = change;
    }

    /// Where a change shows in the woven text.
    pub fn change(&self, index: usize) -> Range<usize> {
        self.changes[index].visible.clone()
    }

    pub fn is_skipped(&self, change: usize) -> bool {
        self.changes[change].is_skipped
    }

    pub fn skipped(&self) -> Vec<usize> {
        (0..self.count()).filter(|&change| self.is_skipped(change)).collect()
    }

    pub fn decide(&mut self, change: usize, skip: bool) {
        if self.is_per_change() && !self.is_provisional() && change < self.count() {
            self.changes[change].is_skipped = skip;
            self.current = change;
        }
    }

    /// Whether all of a line's markup must show, so that no part of the edit is hidden.
    pub fn shows_source(&self, line: &Range<usize>) -> bool {
        !self.is_per_change() || !self.changes_touching(line).is_empty()
    }

    /// Whether a table row may be drawn in a grid, which hides its pipes and padding.
    pub fn allows_grid(&self, line: &Range<usize>) -> bool {
        self.changes_touching(line).all(|index| self.changes[index].is_grid)
    }

    pub fn changes_touching(&self, line: &Range<usize>) -> Range<usize> {
        let first = self.changes.partition_point(|change| change.visible.end < line.start);
        first..self.changes.partition_point(|change| change.visible.start <= line.end)
    }

    pub fn marks(&self, range: &Range<usize>) -> impl Iterator<Item = &Mark> + use<'_> {
        let (first, end) = (self.marks.partition_point(|mark| mark.range.end <= range.start), range.end);
        self.marks[first..].iter().take_while(move |mark| mark.range.start < end)
    }

    pub fn emphases(&self, range: &Range<usize>) -> &[Range<usize>] {
        let first = self.emphases.partition_point(|words| words.end <= range.start);
        &self.emphases[first..self.emphases.partition_point(|words| words.start < range.end).max(first)]
    }

    /// The mark, of a change that is kept, that covers all of `range`.
    pub fn mark_over(&self, range: &Range<usize>) -> Option<&Mark> {
        let mark = self.marks(&(range.start..range.start + 1)).next()?;
        (range.end <= mark.range.end && !self.is_skipped(mark.change)).then_some(mark)
    }

    /// About where an offset into what is shown lies in the original note.
    pub fn to_original(&self, offset: usize) -> usize {
        follow(offset, self.places().map(|(original, shown)| (shown, original)))
    }

    /// About where an offset into the original note lies in what is shown.
    pub fn to_shown(&self, offset: usize) -> usize {
        follow(offset, self.places())
    }

    /// Each change's range in the original note and in what is shown.
    fn places(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (mut original_end, mut shown_end) = (0, 0);
        self.edit.changes.iter().zip(&self.changes).map(move |(change, shown)| {
            let original = change.start..change.end;
            let length = match (self.is_provisional(), shown.is_skipped) {
                (false, _) => shown.woven.len(),
                (true, true) => original.len(),
                (true, false) => change.text.len(),
            };
            let start = shown_end + original.start - original_end;
            (original_end, shown_end) = (original.end, start + length);
            (original, start..shown_end)
        })
    }
}

/// Carries `offset` across pairs of ranges that stand for each other.
fn follow(offset: usize, places: impl Iterator<Item = (Range<usize>, Range<usize>)>) -> usize {
    match places.take_while(|(from, _)| from.start < offset).last() {
        Some((from, to)) if offset >= from.end => to.end + offset - from.end,
        Some((from, to)) => to.end.min(to.start + offset - from.start),
        None => offset,
    }
}
