//! Two texts as hunks of numbered lines.

use std::ops::Range;

use super::Kind;
use super::align::{self, ChangedLines};
use crate::lines;

/// The unchanged lines shown on each side of a change.
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// Empty only when the texts are equal byte for byte.
    pub hunks: Vec<Hunk>,
    /// The number of added lines.
    pub added: usize,
    /// The number of removed lines.
    pub removed: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub kind: Kind,
    /// Its number in the old text, from 1, unless it was added.
    pub before: Option<usize>,
    /// Its number in the new text, from 1, unless it was removed.
    pub after: Option<usize>,
    /// Without its ending.
    pub text: String,
    /// The byte ranges of `text` that hold changed words, in order.
    pub changed: Vec<Range<usize>>,
    /// `LF`, `CRLF`, `CR` or `no newline`, when the ending is among the changes. Show it: `text` cannot.
    pub changed_ending: Option<&'static str>,
}

/// Compares two texts line by line, then word by word within the changed lines.
pub fn lines(before: &str, after: &str) -> Diff {
    let mut builder = Builder::default();
    let mut shown = 0;
    for run in align::changed_lines(before, after) {
        builder.unchanged(&before[shown..run.lines.old.start], CONTEXT_LINES);
        builder.changed(before, after, &run);
        shown = run.lines.old.end;
    }
    builder.unchanged(&before[shown..], 0);
    builder.diff
}

#[derive(Default)]
struct Builder {
    diff: Diff,
    open: Hunk,
    old_lines: usize,
    new_lines: usize,
}

impl Builder {
    /// `leading` is the context that the next change needs, and zero when none follows.
    fn unchanged(&mut self, text: &str, leading: usize) {
        let trailing = if self.open.lines.is_empty() { 0 } else { CONTEXT_LINES };
        let count = lines::split(text).count();
        for (index, line) in lines::split(text).enumerate() {
            if index < trailing || index + leading >= count {
                self.push(Kind::Context, line, Vec::new(), None);
            } else {
                self.close();
                self.old_lines += 1;
                self.new_lines += 1;
            }
        }
        if leading == 0 {
            self.close();
        }
    }

    fn changed(&mut self, before: &str, after: &str, run: &ChangedLines) {
        let (old, new) = (&run.lines.old, &run.lines.new);
        let name_endings = !old.is_empty()
            && !new.is_empty()
            && endings(&before[old.clone()]) != endings(&after[new.clone()]);
        self.side(Kind::Removed, before, old, run.words.iter().map(|word| word.old.clone()), name_endings);
        self.side(Kind::Added, after, new, run.words.iter().map(|word| word.new.clone()), name_endings);
    }

    fn side(
        &mut self,
        kind: Kind,
        text: &str,
        range: &Range<usize>,
        words: impl Iterator<Item = Range<usize>>,
        name_endings: bool,
    ) {
        let mut words = words.peekable();
        let mut start = range.start;
        for line in lines::split(&text[range.clone()]) {
            let (visible_end, end) = (start + lines::without_ending(line).len(), start + line.len());
            let mut changed = Vec::new();
            while let Some(word) = words.peek().filter(|word| word.start < end) {
                let visible = word.start.max(start) - start..word.end.clamp(start, visible_end) - start;
                changed.extend((!visible.is_empty()).then_some(visible));
                if word.end > end {
                    break;
                }
                words.next();
            }
            self.push(kind, line, changed, name_endings.then(|| ending_name(line)));
            start = end;
        }
    }

    fn push(&mut self, kind: Kind, line: &str, changed: Vec<Range<usize>>, ending: Option<&'static str>) {
        let (in_old, in_new) = (kind != Kind::Added, kind != Kind::Removed);
        self.old_lines += usize::from(in_old);
        self.new_lines += usize::from(in_new);
        self.diff.added += usize::from(!in_old);
        self.diff.removed += usize::from(!in_new);
        self.open.lines.push(Line {
            kind,
            before: in_old.then_some(self.old_lines),
            after: in_new.then_some(self.new_lines),
            text: lines::without_ending(line).to_owned(),
            changed,
            changed_ending: ending,
        });
    }

    fn close(&mut self) {
        if !self.open.lines.is_empty() {
            self.diff.hunks.push(std::mem::take(&mut self.open));
        }
    }
}

fn endings(text: &str) -> Vec<&'static str> {
    let mut names: Vec<_> = lines::split(text).map(ending_name).collect();
    // Only a stretch with one kind of ending can be summed up by that kind.
    if names.iter().all(|name| *name == names[0]) {
        names.truncate(1);
    }
    names
}

fn ending_name(line: &str) -> &'static str {
    match lines::split_ending(line).1 {
        "\n" => "LF",
        "\r\n" => "CRLF",
        "\r" => "CR",
        _ => "no newline",
    }
}
