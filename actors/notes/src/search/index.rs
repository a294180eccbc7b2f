//! Every note of a watched vault, folded and in memory, and the shortcuts that spare most of them from
//! being searched.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::folded::Folded;
use super::query::Query;
use super::{BATCH_NOTES, Ranked, keep_best};
use crate::catalog::take_below;
use crate::{NotePath, Vault};

const GRAM_BYTES: usize = 4;
/// Judging a note by its signature and title is so quick that a thread needs this many to be worth waking.
const SIFTED_NOTES: usize = 2048;

#[derive(Default)]
pub struct Index(BTreeMap<String, Entry>);

struct Entry {
    path: NotePath,
    folded: Folded,
    signature: Signature,
}

/// A bit for each hashed run of [`GRAM_BYTES`] in a note. A note that lacks the bit for any run of a
/// term does not hold the term.
struct Signature(Box<[u64]>);

impl Index {
    /// Reads again whatever is at and below `path`.
    pub fn refresh(&mut self, vault: &Vault, path: &str) {
        // The old text goes first, so that a full rescan does not hold the vault in memory twice.
        take_below(&mut self.0, path);
        let entries = vault.fold_notes(path, |path, text, folded| {
            folded.add_headings(text);
            Some(Entry { path: path.clone(), folded: folded.clone(), signature: Signature::new(folded) })
        });
        self.0.extend(entries.into_iter().map(|entry| (entry.path.to_string(), entry)));
    }

    /// The best notes, in order. Signatures make a rare term cheap. A common one is cheap because enough
    /// titles and headings hold it that no other note could catch up.
    pub(super) fn rank(
        &self,
        query: &Query,
        limit: usize,
        is_wanted: impl Fn(&NotePath) -> bool + Sync,
    ) -> Vec<Ranked> {
        let grams: Vec<_> = query.terms.iter().flat_map(|term| grams(term.needle())).collect();
        let entries: Vec<_> = self.0.values().collect();
        let mut candidates: Vec<_> = (entries.into_par_iter().with_min_len(SIFTED_NOTES))
            .filter(|entry| entry.signature.has_all(&grams) && is_wanted(&entry.path))
            .map(|entry| (query.score_at_most(&entry.folded), entry))
            .collect();
        candidates.par_sort_unstable_by(|one, other| other.0.total_cmp(&one.0));

        let mut best: Vec<Ranked> = Vec::new();
        let (mut rest, mut batch_size) = (&candidates[..], BATCH_NOTES);
        while !rest.is_empty() {
            let (batch, later) = rest.split_at(batch_size.min(rest.len()));
            best.par_extend(batch.par_iter().with_min_len(BATCH_NOTES).filter_map(|(_, entry)| {
                Some(Ranked { score: query.score(&entry.folded)?, path: entry.path.clone() })
            }));
            keep_best(&mut best, limit);
            let to_beat = best.last().filter(|_| best.len() == limit).map_or(0.0, |last| last.score);
            rest = &later[..later.partition_point(|(at_most, _)| *at_most >= to_beat)];
            batch_size *= 3;
        }
        best
    }
}

impl Signature {
    fn new(note: &Folded) -> Self {
        let parts = [&note.title, &note.folder, &note.body];
        // A bit for each byte of text leaves about half of them unset.
        let mut signature = Self(vec![0; parts.iter().map(|part| part.len()).sum::<usize>() / 64 + 1].into());
        for part in parts {
            for gram in grams(part) {
                let (word, bit) = signature.place(gram);
                signature.0[word] |= bit;
            }
        }
        signature
    }

    fn has_all(&self, grams: &[u32]) -> bool {
        grams.iter().map(|&gram| self.place(gram)).all(|(word, bit)| self.0[word] & bit != 0)
    }

    fn place(&self, gram: u32) -> (usize, u64) {
        // Multiplying maps a hash onto the bits as a remainder would, without the division.
        let index = (u64::from(gram) * 64 * self.0.len() as u64) >> 32;
        ((index / 64) as usize, 1 << (index % 64))
    }
}

fn grams(text: &[u8]) -> impl Iterator<Item = u32> {
    const GOLDEN_RATIO: u32 = 0x9e37_79b1;
    text.array_windows::<GRAM_BYTES>().map(|gram| u32::from_le_bytes(*gram).wrapping_mul(GOLDEN_RATIO))
}
