//! Ranked search by substring, which needs no idea of a word and so works in any script.
//!
//! A watched vault keeps every note in memory, folded for comparison. An unwatched one folds each note
//! as it reads it and keeps nothing. Both rank alike.

mod fold;
mod query;
mod snippet;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

pub(crate) use fold::fold;
use query::{Folded, Query};

use crate::catalog::take_below;
use crate::{NotePath, Vault, VaultError};

pub const QUERY_BYTES_MAX: usize = 1024;

/// Fewer notes than this are not worth handing to another thread.
const BATCH_NOTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub path: NotePath,
    /// One line around the best match, or the note's opening if only its path matched.
    pub snippet: String,
    /// The matches in the snippet, as byte ranges.
    pub ranges: Vec<Range<usize>>,
    /// The best match as a byte range of the whole file. `None` if only the path matched.
    pub found: Option<Range<usize>>,
}

#[derive(Default)]
pub(crate) struct Index(BTreeMap<String, (NotePath, Folded)>);

impl Vault {
    /// The notes that hold every word and quoted phrase of the query, in their text or their path, best
    /// first. Letter case, Unicode form and accents on Latin letters make no difference.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>, VaultError> {
        self.search_among(query, limit, |_| true)
    }

    pub(crate) fn search_among(
        &self,
        query: &str,
        limit: usize,
        is_wanted: impl Fn(&NotePath) -> bool + Sync,
    ) -> Result<Vec<Hit>, VaultError> {
        if query.len() > QUERY_BYTES_MAX {
            return Err(VaultError::LongQuery);
        }
        let Some(query) = Query::parse(query) else { return Ok(Vec::new()) };
        let score = |path: &NotePath, note: &Folded| {
            Some((query.score(note).filter(|_| is_wanted(path))?, path.clone()))
        };
        let mut ranked = match self.catalog().memory() {
            Some(memory) => memory.with_index(self, |index| {
                let notes: Vec<_> = index.0.values().collect();
                notes
                    .par_iter()
                    .with_min_len(BATCH_NOTES)
                    .filter_map(|(path, note)| score(path, note))
                    .collect()
            }),
            None => self.fold_notes("", score),
        };
        let order = |one: &(f32, NotePath), other: &(f32, NotePath)| {
            other.0.total_cmp(&one.0).then_with(|| one.1.cmp(&other.1))
        };
        if ranked.len() > limit {
            ranked.select_nth_unstable_by(limit, order);
            ranked.truncate(limit);
        }
        ranked.sort_unstable_by(order);
        let mut bytes = Vec::new();
        let hits = ranked.into_iter().filter_map(|(_, path)| {
            let text = self.searchable_text(&path, &mut bytes)?;
            Some(snippet::hit(&query, path, &text))
        });
        Ok(hits.collect())
    }

    /// Reads and folds the notes at and below `path`, and keeps what `visit` makes of each.
    fn fold_notes<T: Send>(
        &self,
        path: &str,
        visit: impl Fn(&NotePath, &Folded) -> Option<T> + Sync,
    ) -> Vec<T> {
        let notes = self.scan(path).notes;
        let visited = notes.par_iter().with_min_len(BATCH_NOTES).map_init(
            <(Vec<u8>, Folded)>::default,
            |(bytes, folded), path| {
                folded.set(path, &self.searchable_text(path, bytes)?);
                visit(path, folded)
            },
        );
        visited.flatten_iter().collect()
    }

    /// The text as [`Vault::read`] gives it. A note that cannot be read is found by its path alone.
    fn searchable_text<'a>(&self, path: &NotePath, bytes: &'a mut Vec<u8>) -> Option<Cow<'a, str>> {
        match self.read_resolved(path, bytes) {
            Ok(_) => Some(
                simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from),
            ),
            Err(VaultError::NotFound(_)) => None,
            Err(_) => Some(Cow::from("")),
        }
    }
}

impl Index {
    /// Reads again whatever is at and below `path`.
    pub fn refresh(&mut self, vault: &Vault, path: &str) {
        // The old text goes first, so that a full rescan does not hold the vault in memory twice.
        take_below(&mut self.0, path);
        let found = vault.fold_notes(path, |path, folded| Some((path.clone(), folded.clone())));
        self.0.extend(found.into_iter().map(|entry| (entry.0.to_string(), entry)));
    }
}
