//! Turns a line into a [`Row`]: shaped text, coloured shapes and things to click, placed within the column.

mod change;
mod code;
mod fragment;
mod grid;
mod prose;
mod row;
mod typesetter;

pub use fragment::{Fragment, Spot};
pub use row::{Row, Shape, Target};

use std::collections::HashMap;
use std::ops::Range;

use daybook_buffer::{Buffer, Prefix, Text};
use daybook_look::Palette;

use crate::markup::{Block, Callouts, Inline, Style, Tables, touches, within};
use crate::review::Review;
use typesetter::{Face, Typesetter};

/// A longer line is shown as plain source in pieces, so that only the pieces on screen are shaped.
const LINE_BYTES_MAX: usize = 8 * 1024;
const PIECE_BYTES: usize = 2 * 1024;
/// How far a piece may run on to end at a space.
const PIECE_SLACK_BYTES: usize = 64;

/// Everything that decides how the text looks.
pub struct Scene<'a> {
    pub buffer: &'a Buffer,
    /// Markup that touches this is shown.
    pub revealed: Option<Range<usize>>,
    pub review: Option<&'a Review>,
}

/// What is worth keeping from one row to the next.
#[derive(Default)]
pub struct Workshop {
    pub typesetter: Typesetter,
    tables: Tables,
    callouts: Callouts,
    /// The column widths of each table, by where it starts.
    columns: HashMap<usize, Vec<f32>>,
}

/// Lays out one row.
struct Composer<'a> {
    scene: &'a Scene<'a>,
    workshop: &'a mut Workshop,
    colors: &'static Palette,
    width: f32,
    /// The row's own text.
    source: &'a str,
    /// Whether all its markup shows, as in a change under review.
    is_source: bool,
    row: Row,
}

impl Workshop {
    /// Call when the scene, the width or the colours have changed.
    pub fn reset(&mut self) {
        self.tables = Tables::default();
        self.callouts = Callouts::default();
        self.columns.clear();
    }

    /// Lets go of shaped text that has not been on screen for a while.
    pub fn sweep(&mut self) {
        self.typesetter.sweep();
    }

    /// Lays out `range`, which came from [`row_at`].
    pub fn compose(
        &mut self,
        scene: &Scene,
        range: Range<usize>,
        width: f32,
        colors: &'static Palette,
    ) -> Row {
        let text = scene.buffer.text();
        let source = text.slice(range.clone());
        let is_source = scene.review.is_some_and(|review| review.shows_source(&range));
        let is_piece = text.line_at(range.start) != range;
        let mut composer = Composer {
            scene,
            workshop: self,
            colors,
            width,
            source: &source,
            is_source,
            row: Row::new(range),
        };
        composer.open_changes();
        if is_piece {
            composer.add_text(
                0..source.len(),
                Inline::literal(&source, Style::PLAIN),
                Face::BODY,
                0.0..width,
            );
        } else {
            composer.line();
        }
        composer.close_changes();
        composer.row
    }
}

impl Composer<'_> {
    fn line(&mut self) {
        let (buffer, line) = (self.scene.buffer, self.row.range.clone());
        let prefix = Prefix::parse(self.source);
        match Block::of(buffer, &line, self.source, &prefix) {
            Block::Frontmatter(frontmatter) => self.frontmatter(frontmatter),
            Block::Code(code) => self.code(code, &prefix),
            Block::Rule => self.rule(),
            Block::Heading { level, markup } => self.prose(&prefix, Some((level, markup))),
            Block::Paragraph => match self.workshop.tables.of(buffer.text(), &line) {
                Some(table) => self.table_row(&table, &prefix),
                None => self.prose(&prefix, None),
            },
        }
    }

    /// Whether the markup of `range`, in offsets into the note, is shown.
    fn reveals(&self, range: &Range<usize>) -> bool {
        self.is_source || self.scene.revealed.as_ref().is_some_and(|revealed| touches(revealed, range))
    }

    /// Reads `part` of the row as inline Markdown.
    fn parse(&self, part: Range<usize>, base: Style) -> Inline {
        let revealed = match &self.scene.revealed {
            _ if self.is_source => Some(0..part.len()),
            Some(revealed) => within(revealed, self.row.range.start + part.start, part.len()),
            None => None,
        };
        Inline::parse(&self.source[part], base, revealed)
    }

    /// Shapes `part` of the row, wrapped to `width`, for the caller to place.
    fn fragment(&mut self, part: Range<usize>, mut inline: Inline, face: Face, width: f32) -> Fragment {
        let start = self.row.range.start + part.start;
        self.mark_changes(start, &mut inline);
        let typesetter = &mut self.workshop.typesetter;
        Fragment::new(&self.source[part], start, &inline, self.colors, |spans| {
            typesetter.shape(spans, face, width)
        })
    }

    /// Adds `part` of the row below what is there, between the two edges of `column`.
    fn add_text(&mut self, part: Range<usize>, inline: Inline, face: Face, column: Range<f32>) {
        let width = column.end - column.start;
        let fragment = self.fragment(part, inline, face, width);
        let slack = if fragment.is_right_to_left() { width - fragment.size().width } else { 0.0 };
        let top = self.row.height;
        self.row.height += fragment.size().height;
        self.row.fragments.push(fragment.placed(column.start + slack, top, column));
    }
}

/// The line that holds `offset`, or the piece of it if the line is enormous.
pub fn row_at(text: &Text, offset: usize) -> Range<usize> {
    let line = text.line_at(offset);
    if line.len() <= LINE_BYTES_MAX {
        return line;
    }
    let pieces = line.len() / PIECE_BYTES;
    let boundary = |index: usize| match index {
        0 => line.start,
        _ if index >= pieces => line.end,
        _ => {
            let start = text.snap(line.start + index * PIECE_BYTES);
            let slack = text.slice(start..text.floor_char(start + PIECE_SLACK_BYTES));
            start + slack.find(' ').map_or(0, |space| space + 1)
        }
    };
    let guess = (offset.saturating_sub(line.start) / PIECE_BYTES + 1).min(pieces - 1);
    let index = (0..=guess).rfind(|&index| boundary(index) <= offset).unwrap_or(0);
    boundary(index)..boundary(index + 1)
}

pub fn row_before(text: &Text, row: &Range<usize>) -> Option<Range<usize>> {
    (row.start > text.start()).then(|| row_at(text, row.start - 1))
}

pub fn row_after(text: &Text, row: &Range<usize>) -> Option<Range<usize>> {
    let line = text.line_at(row.start);
    let start = if row.end < line.end { row.end } else { text.line_after(&line)?.start };
    Some(row_at(text, start))
}
