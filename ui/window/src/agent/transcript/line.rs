//! The lines that messages are broken into, so that only those in view need be laid out.

use std::ops::Range;

use daybook_editor::Link;

/// Shaping a line costs in proportion to its length, and the last one is shaped again for every token.
/// A longer line is continued on another.
const LINE_BYTES_MAX: usize = 1_500;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub kind: Kind,
    /// One, except in a table.
    pub cells: Vec<Styled>,
    /// The bullet, number or checkbox of the list item that it begins.
    pub marker: Option<Marker>,
    /// How many lists it is inside.
    pub indent: usize,
    pub quotes: usize,
    pub start: Start,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Heading(usize),
    Rule,
    /// The top of a code block, with its language or another name.
    Fence(String),
    Code,
    /// Each column's share of the width.
    Table {
        shares: Vec<u16>,
        is_head: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Bullet,
    Number(u64),
    Task { done: bool },
}

/// What divides a line from the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Start {
    Block,
    #[default]
    Line,
    /// Nothing: it is the rest of a line that was too long.
    Continued,
}

/// Text without line breaks, in runs of one style each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Styled {
    pub text: String,
    pub runs: Vec<(Range<usize>, Style)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    pub link: Option<Link>,
}

impl Line {
    /// Text exactly as it is, with nothing read as markup.
    pub fn verbatim(text: &str, kind: Kind) -> Vec<Self> {
        let mut lines = Vec::new();
        for text in text.lines() {
            lines.push(Self { kind: kind.clone(), ..Self::default() });
            push_text(&mut lines, text, &Style::default());
        }
        lines
    }

    pub fn code_block(name: &str, text: &str) -> Vec<Self> {
        let fence = Self { kind: Kind::Fence(name.to_owned()), start: Start::Block, ..Self::default() };
        std::iter::once(fence).chain(Self::verbatim(text, Kind::Code)).collect()
    }
}

impl Styled {
    pub fn push(&mut self, text: &str, style: &Style) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.runs.last_mut() {
            Some((range, last)) if last == style => range.end = self.text.len(),
            _ => self.runs.push((start..self.text.len(), style.clone())),
        }
    }
}

/// Adds to the last line, and to further ones once that is full.
pub fn push_text(lines: &mut Vec<Line>, mut text: &str, style: &Style) {
    while let Some(line) = lines.last_mut() {
        line.cells.resize_with(1, Styled::default);
        let room = LINE_BYTES_MAX - line.cells[0].text.len();
        if text.len() <= room {
            return line.cells[0].push(text, style);
        }
        let fitting = &text[..text.floor_char_boundary(room)];
        let after = |gap: &str| fitting.rfind(gap).map(|at| at + gap.len());
        let (head, rest) = text.split_at(after(". ").or_else(|| after(" ")).unwrap_or(fitting.len()));
        line.cells[0].push(head, style);
        let (kind, indent, quotes) = (line.kind.clone(), line.indent, line.quotes);
        lines.push(Line { kind, indent, quotes, start: Start::Continued, ..Line::default() });
        text = rest;
    }
}
