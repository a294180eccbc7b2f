//! Ranked search by substring, which needs no idea of a word and so works in any script.
//!
//! A watched vault keeps every note in memory, folded for comparison. An unwatched one folds each note
//! as it reads it and keeps nothing. Both rank alike.

pub(crate) mod fold;
mod folded;
mod index;
mod lines;
pub(crate) mod query;
mod reader;
pub(crate) mod snippet;

use std::ops::Range;

use rayon::prelude::*;

pub(crate) use fold::fold;
use folded::Folded;
pub(crate) use index::Index;
use query::Query;
use reader::Reader;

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

struct Ranked {
    score: f32,
    path: NotePath,
}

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
        let ranked = match self.catalog().memory() {
            Some(memory) => memory.with_index(self, |index| index.rank(&query, limit, is_wanted)),
            None => self.rank_from_disk(&query, limit, is_wanted),
        };
        let mut reader = Reader::default();
        let hits = ranked.into_iter().filter_map(|Ranked { path, .. }| {
            let text = reader.text(self, &path)?;
            Some(snippet::hit(&query, path, &text))
        });
        Ok(hits.collect())
    }

    fn rank_from_disk(
        &self,
        query: &Query,
        limit: usize,
        is_wanted: impl Fn(&NotePath) -> bool + Sync,
    ) -> Vec<Ranked> {
        let mut ranked = self.fold_notes("", |path, text, folded| {
            if !query.matches(folded) || !is_wanted(path) {
                return None;
            }
            folded.add_headings(text);
            Some(Ranked { score: query.score(folded)?, path: path.clone() })
        });
        keep_best(&mut ranked, limit);
        ranked
    }

    /// Reads and folds the notes at and below `path`, and keeps what `visit` makes of each.
    fn fold_notes<T: Send>(
        &self,
        path: &str,
        visit: impl Fn(&NotePath, &str, &mut Folded) -> Option<T> + Sync,
    ) -> Vec<T> {
        let notes = self.scan(path).notes;
        let visited = notes.par_iter().with_min_len(BATCH_NOTES).map_init(
            <(Reader, Folded)>::default,
            |(reader, folded), path| {
                let text = reader.text(self, path)?;
                folded.set(path, &text);
                visit(path, &text, folded)
            },
        );
        visited.flatten_iter().collect()
    }
}

fn keep_best(ranked: &mut Vec<Ranked>, limit: usize) {
    let order = |one: &Ranked, other: &Ranked| {
        other.score.total_cmp(&one.score).then_with(|| one.path.cmp(&other.path))
    };
    if ranked.len() > limit {
        ranked.select_nth_unstable_by(limit, order);
        ranked.truncate(limit);
    }
    ranked.sort_unstable_by(order);
}
