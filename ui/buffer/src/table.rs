//! The cells of a table row, and moving between them.

use std::ops::Range;

use crate::{Buffer, Direction, Motion, Prefix, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Center,
    Right,
}

/// What lies between the pipes of `row`, padding included. Empty if it has no pipe.
pub fn cells(row: &str) -> Vec<Range<usize>> {
    let pipes = memchr::memchr_iter(b'|', row.as_bytes()).filter(|&pipe| !row[..pipe].ends_with('\\'));
    let mut cells = Vec::new();
    let mut start = 0;
    for pipe in pipes {
        if start > 0 || !row[..pipe].trim().is_empty() {
            cells.push(start..pipe);
        }
        start = pipe + 1;
    }
    if start > 0 && !row[start..].trim().is_empty() {
        cells.push(start..row.len());
    }
    cells
}

/// A cell of `row` without its padding. An empty one keeps a space before where its text will go.
pub fn cell_content(row: &str, cell: &Range<usize>) -> Range<usize> {
    let padded = &row[cell.clone()];
    let start = cell.start
        + padded.find(|c: char| !c.is_whitespace()).unwrap_or(usize::from(padded.starts_with(' ')));
    start..start + padded.trim().len()
}

/// The alignment of each column, if `row` is the line of dashes under a table's header.
pub fn alignments(row: &str) -> Option<Vec<Alignment>> {
    let alignment = |cell: Range<usize>| {
        let cell = row[cell].trim();
        let dashes = cell.trim_matches(':');
        let alignment = match (cell.starts_with(':'), cell.ends_with(':')) {
            (true, true) => Alignment::Center,
            (false, true) => Alignment::Right,
            (_, false) => Alignment::Left,
        };
        (!dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-')).then_some(alignment)
    };
    cells(row).into_iter().map(alignment).collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())
}

impl Buffer {
    /// Selects the text of the next or previous cell. Past the last cell it adds a row.
    pub fn move_to_cell(&mut self, direction: Direction) {
        let (text, caret) = (self.text(), self.selection().head);
        let line = text.line_at(caret);
        let is_row = |cells: &Vec<Range<usize>>| !cells.is_empty();
        let is_not_dashes = |line: &Range<usize>| alignments(&text.slice(line.clone())).is_none();
        let cell = match direction {
            Direction::Forward => {
                let rows = text.lines_from(caret).filter(is_not_dashes).map(|line| self.cells_of(&line));
                rows.take_while(is_row).flatten().find(|cell| cell.start > caret)
            }
            Direction::Backward => {
                let lines = [line.clone()].into_iter().chain(text.lines_above(&line));
                let rows = lines.filter(is_not_dashes).map(|line| self.cells_of(&line));
                rows.take_while(is_row).flat_map(|row| row.into_iter().rev()).find(|cell| cell.end < caret)
            }
        };
        if let Some(cell) = cell {
            self.select_cell(cell);
        } else if direction == Direction::Forward {
            let last = self.last_row(line);
            let head = text.head(&last);
            let blank = "  |".repeat(self.cells_of(&last).len());
            let row = format!("\n{}|{blank}", &head[..Prefix::parse(&head).indent.end]);
            self.move_to(last.end, false);
            self.paste(&row);
            self.move_to(self.selection().head + 1 - blank.len(), false);
        }
    }

    /// Enter in a table: goes to the cell below, or to a new line after the last row. At either end of a row
    /// it breaks the line.
    pub fn move_to_row_below(&mut self) {
        let (text, caret) = (self.text(), self.selection().head);
        let line = text.line_at(caret);
        let column = self.cells_of(&line).iter().position(|cell| (cell.start..=cell.end).contains(&caret));
        let Some(column) = column.filter(|_| line.start < caret && caret < line.end) else {
            return self.break_line();
        };
        let below =
            text.lines_from(caret).skip(1).find(|line| alignments(&text.slice(line.clone())).is_none());
        if let Some(cell) = below.and_then(|below| self.cells_of(&below).into_iter().nth(column)) {
            self.select_cell(cell);
        } else {
            self.move_to(self.last_row(line).end, false);
            self.break_line();
        }
    }

    /// Deletes like [`Self::delete`], but steps over a pipe between cells, which the grid does not show.
    pub fn delete_in_cell(&mut self, motion: Motion) {
        let caret = self.selection().head;
        let reached = self.text().moved(caret, motion);
        let passed = Selection { anchor: caret, head: reached }.range();
        let cells = self.cells_of(&self.text().line_at(caret));
        let joins_cells = cells.iter().skip(1).any(|cell| passed.contains(&(cell.start - 1)));
        if joins_cells && self.selection().is_empty() {
            self.move_to(reached, false);
        } else {
            self.delete(motion);
        }
    }

    fn select_cell(&mut self, cell: Range<usize>) {
        let content = cell_content(&self.text().slice(cell.clone()), &(0..cell.len()));
        self.select(cell.start + content.start..cell.start + content.end);
    }

    fn last_row(&self, row: Range<usize>) -> Range<usize> {
        self.text()
            .lines_from(row.start)
            .take_while(|line| !self.cells_of(line).is_empty())
            .last()
            .unwrap_or(row)
    }

    fn cells_of(&self, line: &Range<usize>) -> Vec<Range<usize>> {
        let start = line.start + Prefix::parse(&self.text().head(line)).end;
        let cells = cells(&self.text().slice(start..line.end));
        cells.into_iter().map(|cell| start + cell.start..start + cell.end).collect()
    }
}
