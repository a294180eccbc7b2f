//! Tables. Each row is laid out alone, in columns measured from the top of its table.

use std::ops::Range;

use daybook_buffer::{Alignment, Prefix, cell_content, cells};
use daybook_look::space;
use iced::Rectangle;

use super::fragment::spans;
use super::typesetter::Face;
use super::{Composer, LINE_BYTES_MAX, Shape};
use crate::markup::{Inline, Style, Table};

/// How many cells decide the column widths. Later ones wrap to fit.
const MEASURED_CELLS_MAX: usize = 200;
const CELL_PADDING: f32 = 12.0;
const CELL_GAP: f32 = 6.0;
/// A table whose columns would be narrower shows as source.
const COLUMN_WIDTH_MIN: f32 = 56.0;

impl Composer<'_> {
    pub(super) fn table_row(&mut self, table: &Table, prefix: &Prefix) {
        let (text, line) = (self.scene.buffer.text(), self.row.range.clone());
        let cells = cells_after(self.source, prefix);
        let left = self.indentation(prefix);
        let is_edited = self.scene.review.is_none() && self.reveals(&line);
        let is_dashes = line == table.dashes;
        // Cells that have no column would be lost in the grid, and so would a change to pipes or padding.
        let columns = table.alignments.len();
        let fits = cells.len() <= columns
            && columns as f32 * COLUMN_WIDTH_MIN <= self.width - left
            && self.scene.review.is_none_or(|review| review.allows_grid(&line));
        if !fits || (is_dashes && is_edited) {
            return self.add_text(
                0..self.source.len(),
                Inline::literal(self.source, Style::MONO),
                Face::BODY,
                left..self.width,
            );
        }
        self.row.is_table = true;
        if is_dashes {
            return;
        }

        let base = Style { bold: line == table.header, ..Style::PLAIN };
        let mut edges = vec![left];
        for width in self.column_widths(table, self.width - left - 1.0) {
            edges.push(edges[edges.len() - 1] + width);
        }
        let top = self.row.height + CELL_GAP;
        for (index, cell) in cells.iter().enumerate() {
            let column = edges[index]..edges[index + 1];
            let part = self.shown_part(cell, is_edited);
            let room = column.end - column.start - 2.0 * CELL_PADDING;
            let fragment = self.fragment(part.clone(), self.parse(part, base), Face::TABLE, room);
            let slack = match table.alignments[index] {
                Alignment::Left => 0.0,
                Alignment::Center => (room - fragment.size().width) / 2.0,
                Alignment::Right => room - fragment.size().width,
            };
            self.row.fragments.push(fragment.placed(column.start + CELL_PADDING + slack, top, column));
        }
        let heights = self.row.fragments.iter().map(|fragment| fragment.size().height);
        self.row.height = top + heights.fold(f32::from(Face::TABLE.line_height), f32::max) + CELL_GAP;
        let right = edges[edges.len() - 1];
        if is_edited {
            self.add_pipes(&cells, &edges, top);
        }

        let band = self.band(left..right + 1.0);
        if base.bold {
            self.row.shapes.push(Shape::fill(band, self.colors.hover));
        }
        self.tint_changed_cells(&cells, &edges);
        let mut lines: Vec<_> = edges.iter().map(|&x| self.band(x..x + 1.0)).collect();
        lines.push(Rectangle { height: 1.0, ..band });
        let last = if base.bold { &table.dashes } else { &line };
        if !text.line_after(last).is_some_and(|below| Table::may_hold(text, &below)) {
            lines.push(Rectangle { y: self.row.height - 1.0, height: 1.0, ..band });
        }
        self.row.shapes.extend(lines.into_iter().map(|line| Shape::fill(line, self.colors.border_strong)));
        self.add_quote_bars(0..prefix.quotes);
    }

    /// A cell without its padding, except for padding that the caret is in.
    fn shown_part(&self, cell: &Range<usize>, is_edited: bool) -> Range<usize> {
        let part = cell_content(self.source, cell);
        let caret = self.scene.buffer.selection().head.wrapping_sub(self.row.range.start);
        if is_edited && (cell.start..=cell.end).contains(&caret) {
            part.start.min(caret)..part.end.max(caret)
        } else {
            part
        }
    }

    /// Gives the caret a place outside the first and last pipes, which the grid's own lines stand for.
    fn add_pipes(&mut self, cells: &[Range<usize>], edges: &[f32], top: f32) {
        let right = edges[edges.len() - 1];
        let end = self.source.len();
        if cells.first().is_none_or(|first| first.start > 0) {
            let before = self.fragment(0..0, Inline::literal("", Style::PLAIN), Face::TABLE, 0.0);
            self.row.fragments.insert(
                0,
                before.placed(edges[0] - space::TIGHT, top, edges[0] - space::SMALL..edges[0] - space::TIGHT),
            );
        }
        if cells.last().is_none_or(|last| last.end < end) {
            let after = self.fragment(end..end, Inline::literal("", Style::PLAIN), Face::TABLE, 0.0);
            self.row.fragments.push(after.placed(
                right + space::TIGHT,
                top,
                right + space::TIGHT..right + space::SMALL,
            ));
        }
    }

    fn column_widths(&mut self, table: &Table, room: f32) -> Vec<f32> {
        if let Some(widths) = self.workshop.columns.get(&table.header.start) {
            return widths.clone();
        }
        let text = self.scene.buffer.text();
        let mut widths = vec![COLUMN_WIDTH_MIN; table.alignments.len()];
        let lines = text.lines_from(table.header.start).take_while(|line| Table::may_hold(text, line));
        let lines = lines.take(MEASURED_CELLS_MAX / widths.len());
        for line in lines.filter(|line| *line != table.dashes && line.len() <= LINE_BYTES_MAX) {
            let source = text.slice(line.clone());
            let base = Style { bold: line == table.header, ..Style::PLAIN };
            let is_source = self.scene.review.is_some_and(|review| review.shows_source(&line));
            for (cell, width) in cells_after(&source, &Prefix::parse(&source)).iter().zip(&mut widths) {
                let content = source[cell.clone()].trim();
                let inline = Inline::parse(content, base, is_source.then_some(0..content.len()));
                let shaped = self.workshop.typesetter.shape(
                    spans(content, &inline, self.colors),
                    Face::TABLE,
                    f32::INFINITY,
                );
                // The room for a space keeps a cell from wrapping between the words being typed into it.
                *width = width.max(shaped.size().width.ceil() + 2.0 * CELL_PADDING + space::SMALL);
            }
        }
        fit(&mut widths, room);
        self.workshop.columns.insert(table.header.start, widths.clone());
        widths
    }
}

fn cells_after(source: &str, prefix: &Prefix) -> Vec<Range<usize>> {
    cells(&source[prefix.end..])
        .into_iter()
        .map(|cell| prefix.end + cell.start..prefix.end + cell.end)
        .collect()
}

/// Narrows the widest columns until all fit in `room`.
fn fit(widths: &mut [f32], mut room: f32) {
    let mut order: Vec<_> = (0..widths.len()).collect();
    order.sort_by(|&first, &second| widths[first].total_cmp(&widths[second]));
    for (placed, &index) in order.iter().enumerate() {
        widths[index] = widths[index].min((room / (order.len() - placed) as f32).floor());
        room -= widths[index];
    }
}
