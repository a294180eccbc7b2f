use std::ops::Range;

use crate::{Buffer, Direction, Text};

/// Every place where a query occurs in a text, whatever its letter case.
#[derive(Debug, Default)]
pub struct Matches {
    starts: Vec<usize>,
    length: usize,
}

impl Matches {
    pub fn new(text: &Text, query: &str) -> Self {
        if query.is_empty() {
            return Self::default();
        }
        let haystack = fold_case(text.chunks(), text.end());
        let needle = fold_case([query].into_iter(), query.len());
        let starts = memchr::memmem::find_iter(haystack.as_bytes(), &needle);
        Self { starts: starts.filter(|&start| start >= text.start()).collect(), length: query.len() }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// Which match, from zero, is exactly `range`.
    pub fn position(&self, range: &Range<usize>) -> Option<usize> {
        self.starts.binary_search(&range.start).ok().filter(|_| range.len() == self.length)
    }

    /// The first match that starts at or after `offset`, or the last one before it, wrapping around.
    pub fn nearest(&self, offset: usize, direction: Direction) -> Option<Range<usize>> {
        let (before, after) = self.starts.split_at(self.starts.partition_point(|&start| start < offset));
        let start = match direction {
            Direction::Forward => after.first().or(before.first()),
            Direction::Backward => before.last().or(after.last()),
        };
        start.map(|&start| start..start + self.length)
    }

    pub fn overlapping(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.starts.partition_point(|start| start + self.length <= range.start);
        self.starts[first..]
            .iter()
            .take_while(move |&&start| start < range.end)
            .map(|&start| start..start + self.length)
    }
}

impl Buffer {
    /// Replaces every occurrence of `query` as one undo step.
    pub fn replace_all(&mut self, query: &str, replacement: &str) {
        let source = self.text().to_string();
        let mut replaced = String::with_capacity(source.len());
        let mut copied = 0;
        for range in Matches::new(self.text(), query).overlapping(0..source.len()) {
            replaced.extend([&source[copied..range.start], replacement]);
            copied = range.end;
        }
        replaced.push_str(&source[copied..]);
        self.rewrite(&replaced, 0);
    }
}

/// Lowers each letter whose lower case takes as many bytes, so that offsets stay true.
fn fold_case<'a>(chunks: impl Iterator<Item = &'a str>, capacity: usize) -> String {
    let lower =
        |letter: char| letter.to_lowercase().next().filter(|lower| lower.len_utf8() == letter.len_utf8());
    let mut folded = String::with_capacity(capacity);
    for chunk in chunks {
        if chunk.is_ascii() {
            folded.push_str(chunk);
        } else {
            folded.extend(chunk.chars().map(|letter| lower(letter).unwrap_or(letter)));
        }
    }
    folded.make_ascii_lowercase();
    folded
}
