//! Writes a table, reusing the bytes of every row and cell that did not change.

use std::collections::BTreeMap;

use super::grid::{self, Grid, SourceRow};
use super::{Cell, Table};
use crate::Refusal;
use crate::diff::align;
use crate::lines::BLANKS;

const NEW_ROW: SourceRow = SourceRow { opening: "|", cells: Vec::new(), closing: "|", ending: "" };

impl Table {
    pub fn source(&self, ending: &str) -> Result<String, Refusal> {
        let layout = Layout { columns: vec![None; self.headers.len()], widths: None, ending };
        let mut source = layout.row(&self.headers, None, &NEW_ROW)? + &layout.rule(&NEW_ROW);
        for row in &self.rows {
            source += &layout.row(row, None, &NEW_ROW)?;
        }
        Ok(source)
    }

    /// This table in the style of `old`, which was read from `grid`.
    pub fn source_replacing(&self, old: &Self, grid: &Grid) -> Result<String, Refusal> {
        let columns =
            with_moves(align::counterparts(&old.headers, &self.headers), &old.headers, &self.headers);
        let rows = with_moves(grid::row_counterparts(&old.rows, &self.rows, &columns), &old.rows, &self.rows);
        let layout = Layout { columns, widths: shared_widths(grid), ending: grid.header.ending };
        let mut source =
            layout.row(&self.headers, Some(&old.headers), &grid.header)? + &layout.rule(&grid.rule);
        for (row, origin) in self.rows.iter().zip(rows) {
            source += &match origin {
                Some(origin) => layout.row(row, Some(&old.rows[origin]), &grid.rows[origin])?,
                None => layout.row(row, None, &grid.header)?,
            };
        }
        Ok(source)
    }
}

struct Layout<'a> {
    /// The old column that each new one continues.
    columns: Vec<Option<usize>>,
    /// The width of each old column, if the table's pipes line up.
    widths: Option<Vec<Width>>,
    ending: &'a str,
}

#[derive(Clone, Copy)]
struct Width {
    characters: usize,
    /// Some cell of the column has its spare room on the left.
    is_flush_right: bool,
}

impl Layout<'_> {
    /// `model` is the source of `old`, or for a new row, the row whose style it takes.
    fn row(&self, cells: &[Cell], old: Option<&Vec<Cell>>, model: &SourceRow) -> Result<String, Refusal> {
        if old.is_some_and(|old| old == cells) && self.columns.iter().copied().eq((0..cells.len()).map(Some))
        {
            return Ok([model.opening, &model.cells.join("|"), model.closing, model.ending].concat());
        }
        let write = |(cell, column): (&Cell, &Option<usize>)| {
            let padded = column.and_then(|column| model.cells.get(column).copied());
            match (padded, old.zip(*column)) {
                (Some(padded), Some((old, column))) if old[column] == *cell => Ok(padded.to_owned()),
                _ => {
                    let width = self.widths.as_ref().zip(*column).map(|(widths, column)| widths[column]);
                    Ok(pad(
                        &cell.source().ok_or_else(|| unwritable(cell))?,
                        padded.unwrap_or_default(),
                        width,
                    ))
                }
            }
        };
        Ok(self.line(&cells.iter().zip(&self.columns).map(write).collect::<Result<Vec<_>, _>>()?, model))
    }

    fn rule(&self, model: &SourceRow) -> String {
        let cell = |column: &Option<usize>| column.map_or(" --- ", |column| model.cells[column]).to_owned();
        self.line(&self.columns.iter().map(cell).collect::<Vec<_>>(), model)
    }

    fn line(&self, cells: &[String], model: &SourceRow) -> String {
        let inner = cells.join("|");
        // Without its outer pipes, a row could lose an empty cell or start another kind of block.
        let is_safe_start =
            inner.starts_with(char::is_alphabetic) || model.cells.first() == Some(&cells[0].as_str());
        let opens = model.opening.contains('|') || (cells.len() > 1 && is_safe_start);
        let closes =
            !model.closing.is_empty() || (cells.len() > 1 && !inner.trim_end_matches(BLANKS).ends_with('|'));
        let ending = if model.ending.is_empty() { self.ending } else { model.ending };
        [
            model.opening,
            if opens { "" } else { "|" },
            &inner,
            if closes { model.closing } else { "|" },
            ending,
        ]
        .concat()
    }
}

/// Puts `source` between the blanks of `model`, and keeps the column's width where there is one.
fn pad(source: &str, model: &str, width: Option<Width>) -> String {
    let (before, after) = model
        .split_once(model.trim_matches(BLANKS))
        .filter(|_| !model.trim().is_empty())
        .unwrap_or((" ", " "));
    // A backslash must not touch the pipe after it.
    let guard = if source.ends_with('\\') && after.is_empty() { " " } else { "" };
    let Some(width) = width else { return format!("{before}{source}{guard}{after}") };
    // A cell that fills its column does not show which side it keeps to.
    let is_full = before.len().max(after.len()) <= 1;
    let is_flush_right = if is_full { width.is_flush_right } else { is_flush_right(model) };
    let (before, after) = (&before[..before.len().min(1)], &after[..after.len().min(1)]);
    let padded = format!("{before}{source}{guard}{after}");
    let spare = " ".repeat(width.characters.saturating_sub(padded.chars().count()));
    if is_flush_right { spare + &padded } else { padded + &spare }
}

fn is_flush_right(cell: &str) -> bool {
    let blanks_beside = |rest: &str| cell.len() - rest.len();
    blanks_beside(cell.trim_start_matches(BLANKS)) > blanks_beside(cell.trim_end_matches(BLANKS)).max(1)
}

fn shared_widths(grid: &Grid) -> Option<Vec<Width>> {
    let widths = |row: &SourceRow| row.cells.iter().map(|cell| cell.chars().count()).collect::<Vec<_>>();
    let shared = widths(&grid.rule);
    let rows = || grid.rows.iter().chain([&grid.header]);
    let width = |(column, &characters): (usize, &usize)| Width {
        characters,
        is_flush_right: rows().any(|row| is_flush_right(row.cells[column])),
    };
    rows().all(|row| widths(row) == shared).then(|| shared.iter().enumerate().map(width).collect())
}

/// Points each item that only moved back at its old self, so that sorting keeps every row's bytes.
fn with_moves<T: Ord>(mut origins: Vec<Option<usize>>, old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let places: BTreeMap<&T, usize> = old.iter().zip(0..).collect();
    for (origin, item) in origins.iter_mut().zip(new) {
        if origin.is_none_or(|origin| old[origin] != *item) {
            *origin = places.get(item).copied().or(*origin);
        }
    }
    origins
}

fn unwritable(cell: &Cell) -> Refusal {
    let start: String = cell.text().chars().take(40).collect();
    Refusal::Table(format!(
        "Markdown cannot hold the cell \"{start}\" as it is formatted. Put a space between styled text and its neighbours."
    ))
}
