//! Where the caret may stand, and where each movement takes it.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use crate::{Prefix, Text};

/// How far either way a grapheme or word is followed, so that an enormous line costs no more than a short one.
const CONTEXT_BYTES_MAX: usize = 1024;

/// A movement that needs no knowledge of how lines wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion(pub Direction, pub Unit);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Grapheme,
    Word,
    Line,
    Document,
}

impl Text {
    /// The nearest place at or before `offset` where the caret may stand.
    pub fn snap(&self, offset: usize) -> usize {
        let line = self.line_at(offset);
        let offset = self.floor_char(offset.clamp(line.start, line.end));
        let (base, context) = self.context(&line, offset);
        let mut cursor = GraphemeCursor::new(offset - base, context.len(), true);
        if cursor.is_boundary(&context, 0) == Ok(true) {
            return offset;
        }
        base + cursor.prev_boundary(&context, 0).ok().flatten().unwrap_or(0)
    }

    /// Where `motion` takes a caret that stands at `offset`.
    pub fn moved(&self, offset: usize, Motion(direction, unit): Motion) -> usize {
        use Direction::{Backward, Forward};
        let line = self.line_at(offset);
        let (base, context) = self.context(&line, offset);
        let (before, after) = context.split_at(offset - base);
        let mut cursor = GraphemeCursor::new(before.len(), context.len(), true);
        match (direction, unit) {
            (Backward, Unit::Document) => self.start(),
            (Forward, Unit::Document) => self.end(),
            (Forward, Unit::Line) => line.end,
            (Backward, Unit::Line) => {
                let content = line.start + Prefix::parse(&self.head(&line)).end;
                if offset == content { line.start } else { content }
            }
            (Backward, _) if before.is_empty() => self.line_before(&line).map_or(offset, |line| line.end),
            (Forward, _) if after.is_empty() => self.line_after(&line).map_or(offset, |line| line.start),
            (Backward, Unit::Grapheme) => {
                base + cursor.prev_boundary(&context, 0).ok().flatten().unwrap_or(0)
            }
            (Forward, Unit::Grapheme) => {
                base + cursor.next_boundary(&context, 0).ok().flatten().unwrap_or(context.len())
            }
            (Backward, Unit::Word) => offset - word_length(before.graphemes(true).rev()),
            (Forward, Unit::Word) => offset + word_length(after.graphemes(true)),
        }
    }

    /// The `unit` around `offset`, as a double or triple click selects it.
    pub fn unit_at(&self, offset: usize, unit: Unit) -> Range<usize> {
        let line = self.line_at(offset);
        match unit {
            Unit::Grapheme => offset..offset,
            Unit::Line => line.start..self.line_after(&line).map_or(line.end, |next| next.start),
            Unit::Document => self.start()..self.end(),
            Unit::Word => {
                let (base, context) = self.context(&line, offset);
                context
                    .split_word_bound_indices()
                    .map(|(start, word)| (base + start..base + start + word.len(), Class::of(word)))
                    .filter(|(range, _)| range.start <= offset && offset <= range.end)
                    .max_by_key(|(_, class)| *class == Class::Word)
                    .map_or(offset..offset, |(range, _)| range)
            }
        }
    }

    /// The part of `line` around `offset`, and where it starts.
    fn context(&self, line: &Range<usize>, offset: usize) -> (usize, Cow<'_, str>) {
        let start = self.floor_char(offset.saturating_sub(CONTEXT_BYTES_MAX).max(line.start));
        let end = self.floor_char((offset + CONTEXT_BYTES_MAX).min(line.end));
        (start, self.slice(start..end))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Word,
    Punctuation,
}

impl Class {
    fn of(text: &str) -> Self {
        match text.chars().next() {
            Some(first) if first.is_alphanumeric() || first == '_' => Self::Word,
            Some(first) if first.is_whitespace() => Self::Space,
            _ => Self::Punctuation,
        }
    }
}

/// The bytes in any leading spaces and the run of letters, or of punctuation, that follows them.
fn word_length<'a>(graphemes: impl Iterator<Item = &'a str>) -> usize {
    let mut run = Class::Space;
    let continues = |grapheme: &&str| {
        if run == Class::Space {
            run = Class::of(grapheme);
        }
        run == Class::of(grapheme)
    };
    graphemes.take_while(continues).map(str::len).sum()
}
