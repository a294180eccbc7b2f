//! Two tables, row by row and cell by cell.

use super::{Kind, Span, align, words};
use crate::lines::SPACING;
use crate::table::grid::{self, Grid, SourceRow};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// `Context` for a row that both tables have, whether or not its cells changed.
    pub kind: Kind,
    /// One for each column of either table.
    pub cells: Vec<Vec<Span>>,
}

/// The header, then every row of both tables. An empty text stands for a table that is not there.
///
/// `None` when a grid could not show the change: one side is not just a table, a column's alignment
/// changed, or only padding did. Show [`lines`](super::lines) then.
pub fn tables(before: &str, after: &str) -> Option<Vec<Row>> {
    let (old, new) = (Side::parse(before)?, Side::parse(after)?);
    let header = |side: &'_ Side<'_>| side.rows.first().map_or(0, Vec::len);
    let column_sources =
        align::counterparts(old.rows.first().unwrap_or(&Vec::new()), new.rows.first().unwrap_or(&Vec::new()));
    let columns = interleave(&column_sources, header(&old));
    let realigned =
        |pair: &Pair| matches!(*pair, (Some(from), Some(to)) if old.alignments[from] != new.alignments[to]);
    if columns.iter().any(realigned) || (old.rows == new.rows && before != after) {
        return None;
    }

    let row_sources = match (old.rows.split_first(), new.rows.split_first()) {
        (Some((_, old_body)), Some((_, new_body))) => {
            let body = grid::row_counterparts(old_body, new_body, &column_sources);
            std::iter::once(Some(0)).chain(body.into_iter().map(|row| Some(row? + 1))).collect()
        }
        _ => vec![None; new.rows.len()],
    };
    let row = |(from, to): Pair| Row {
        kind: match (from, to) {
            (None, _) => Kind::Added,
            (_, None) => Kind::Removed,
            _ => Kind::Context,
        },
        cells: columns.iter().map(|column| words(old.cell(from, column.0), new.cell(to, column.1))).collect(),
    };
    Some(interleave(&row_sources, old.rows.len()).into_iter().map(row).collect())
}

/// An index in the old table and one in the new.
type Pair = (Option<usize>, Option<usize>);

#[derive(Default)]
struct Side<'a> {
    rows: Vec<Vec<&'a str>>,
    alignments: Vec<(bool, bool)>,
}

impl<'a> Side<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_matches(SPACING);
        if text.is_empty() {
            return Some(Self::default());
        }
        let grid = Grid::parse(text)?;
        let in_grid = |row: &SourceRow| {
            row.cells.len() <= grid.width() && (row.opening, row.trimmed()) != ("", vec![""])
        };
        grid.rows.iter().all(in_grid).then(|| Self {
            rows: std::iter::once(&grid.header).chain(&grid.rows).map(SourceRow::trimmed).collect(),
            alignments: grid
                .rule
                .trimmed()
                .iter()
                .map(|cell| (cell.starts_with(':'), cell.ends_with(':')))
                .collect(),
        })
    }

    fn cell(&self, row: Option<usize>, column: Option<usize>) -> &'a str {
        row.zip(column).and_then(|(row, column)| self.rows[row].get(column)).copied().unwrap_or_default()
    }
}

/// Every new index with its source, and the old indexes that nothing continues in their places.
fn interleave(sources: &[Option<usize>], old_count: usize) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut next_old = 0;
    for (new, source) in sources.iter().enumerate() {
        if let Some(old) = *source {
            pairs.extend((next_old..old).map(|removed| (Some(removed), None)));
            next_old = old + 1;
        }
        pairs.push((*source, Some(new)));
    }
    pairs.extend((next_old..old_count).map(|removed| (Some(removed), None)));
    pairs
}
