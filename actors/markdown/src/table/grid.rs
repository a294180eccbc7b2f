//! A table's source, cut into rows and cells with every byte kept.

use std::hash::Hash;

use crate::diff::align;
use crate::lines::{self, BLANKS};

/// The columns that are tried as the one that tells rows apart.
const KEY_COLUMNS_MAX: usize = 4;

pub struct Grid<'a> {
    pub header: SourceRow<'a>,
    /// The row of dashes, which holds each column's alignment.
    pub rule: SourceRow<'a>,
    pub rows: Vec<SourceRow<'a>>,
}

/// `opening`, then `cells` joined by pipes, then `closing` and `ending` give the line back.
pub struct SourceRow<'a> {
    pub opening: &'a str,
    /// With their padding.
    pub cells: Vec<&'a str>,
    pub closing: &'a str,
    pub ending: &'a str,
}

impl<'a> Grid<'a> {
    pub fn parse(source: &'a str) -> Option<Self> {
        let mut rows = lines::split(source).map(SourceRow::parse);
        let (header, rule) = (rows.next()?, rows.next()?);
        let dashes = |cell: &&str| cell.contains('-') && cell.chars().all(|mark| " \t:-".contains(mark));
        let is_table = header.cells.len() == rule.cells.len() && rule.cells.iter().all(dashes);
        is_table.then(|| Self { header, rule, rows: rows.collect() })
    }

    pub fn width(&self) -> usize {
        self.header.cells.len()
    }
}

impl<'a> SourceRow<'a> {
    fn parse(line: &'a str) -> Self {
        let (line, ending) = lines::split_ending(line);
        let inner = line.trim_start_matches(BLANKS);
        let inner = inner.strip_prefix('|').unwrap_or(inner);
        let opening = &line[..line.len() - inner.len()];
        let mut cells = Vec::new();
        let mut start = 0;
        for (pipe, _) in inner.match_indices('|').filter(|(pipe, _)| !inner[..*pipe].ends_with('\\')) {
            cells.push(&inner[start..pipe]);
            start = pipe + 1;
        }
        let closed = start > 0 && inner[start..].trim_matches(BLANKS).is_empty();
        cells.extend((!closed).then_some(&inner[start..]));
        Self { opening, cells, closing: if closed { &inner[start - 1..] } else { "" }, ending }
    }

    /// The Markdown of one cell, which is empty where the row stops short.
    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", |cell| cell.trim_matches(BLANKS))
    }

    pub fn trimmed(&self) -> Vec<&'a str> {
        (0..self.cells.len()).map(|column| self.cell(column)).collect()
    }
}

/// For each new row, the old one it continues. Only the columns that both tables have are compared.
pub fn row_counterparts<T: Hash + Ord>(
    old: &[Vec<T>],
    new: &[Vec<T>],
    columns: &[Option<usize>],
) -> Vec<Option<usize>> {
    let shared = || columns.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)));
    let old: Vec<Vec<_>> =
        old.iter().map(|row| shared().map(|(column, _)| row.get(column)).collect()).collect();
    let new: Vec<Vec<_>> =
        new.iter().map(|row| shared().map(|(_, column)| row.get(column)).collect()).collect();
    let mut found = align::counterparts(&old, &new);
    for run in align::changed_items(&old, &new) {
        let pairs = most_alike(&old[run.old.clone()], &new[run.new.clone()]);
        for (slot, row) in found[run.new].iter_mut().zip(pairs) {
            *slot = row.map(|row| run.old.start + row);
        }
    }
    found
}

/// Pairs rows that all differ, by whichever of the first columns leaves the most cells unchanged.
fn most_alike<T: Hash + Ord>(old: &[Vec<T>], new: &[Vec<T>]) -> Vec<Option<usize>> {
    let by_column = |column: usize| {
        let [old, new] = [old, new].map(|rows| rows.iter().map(|row| row.get(column)).collect::<Vec<_>>());
        align::counterparts(&old, &new)
    };
    let unchanged_cells = |pairs: &Vec<Option<usize>>| {
        let rows = pairs.iter().zip(new).filter_map(|(origin, row)| Some(old[(*origin)?].iter().zip(row)));
        rows.flatten().filter(|(old, new)| old == new).count()
    };
    (0..KEY_COLUMNS_MAX).rev().map(by_column).max_by_key(unchanged_cells).unwrap_or_default()
}
