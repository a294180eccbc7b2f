//! The cells of a table row, and moving between them.

use std::ops::Range;

use crate::{Buffer, Direction, Prefix};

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
            let content = cell_content(&text.slice(cell.clone()), &(0..cell.len()));
            self.select(cell.start + content.start..cell.start + content.end);
        } else if direction == Direction::Forward {
            let rows = text.lines_from(caret).take_while(|line| is_row(&self.cells_of(line)));
            let last = rows.last().unwrap_or(line);
            let head = text.head(&last);
            let blank = "  |".repeat(self.cells_of(&last).len());
            let row = format!("\n{}|{blank}", &head[..Prefix::parse(&head).indent.end]);
            self.move_to(last.end, false);
            self.paste(&row);
            self.move_to(self.selection().head + 1 - blank.len(), false);
        }
    }

    fn cells_of(&self, line: &Range<usize>) -> Vec<Range<usize>> {
        let start = line.start + Prefix::parse(&self.text().head(line)).end;
        let cells = cells(&self.text().slice(start..line.end));
        cells.into_iter().map(|cell| start + cell.start..start + cell.end).collect()
    }
}
