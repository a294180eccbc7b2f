//! Tables as rows of formatted cells, read from source and written back with the least change.

mod cell;
pub mod grid;
mod json;
mod write;

pub use cell::Cell;
pub use json::TableJson;

use crate::limits::TABLE_BYTES_MAX;
use grid::{Grid, SourceRow};

/// Every row is as long as `headers`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    headers: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// `None` when sending the table back could lose something, which makes it read-only.
    pub fn read(source: &str) -> Option<Self> {
        let grid = Grid::parse(source)?;
        // Short rows are filled up, so a small source could otherwise stand for a vast table.
        if grid.width().saturating_mul(grid.rows.len()) > TABLE_BYTES_MAX / r#""","#.len() {
            return None;
        }
        let cells = |row: &SourceRow| {
            // Markdown hides cells past the last column, so a model would never see them.
            let hides_text = row.trimmed().iter().skip(grid.width()).any(|cell| !cell.is_empty());
            (0..grid.width())
                .map(|column| Cell::read(row.cell(column)).filter(|_| !hides_text))
                .collect::<Option<Vec<_>>>()
        };
        let table =
            Self { headers: cells(&grid.header)?, rows: grid.rows.iter().map(cells).collect::<Option<_>>()? };
        let fits =
            serde_json::to_vec(&TableJson::from(&table)).is_ok_and(|json| json.len() <= TABLE_BYTES_MAX);
        (fits && table.cells().all(|cell| cell.source().is_some())).then_some(table)
    }

    pub fn is_rich(&self) -> bool {
        !self.cells().all(Cell::is_plain)
    }

    fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.headers.iter().chain(self.rows.iter().flatten())
    }
}
