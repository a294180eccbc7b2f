//! Finding a note from a few letters of its path.

use std::cmp::Reverse;
use std::ops::Range;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark, is_nfc};

use crate::path::without_extension;
use crate::{NotePath, QUERY_BYTES_MAX, Tree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameMatch {
    pub path: NotePath,
    /// The matched letters, as byte ranges of the path.
    pub ranges: Vec<Range<usize>>,
}

impl Tree {
    /// The notes whose paths hold the query's letters in order, best first. An empty query gives the
    /// first notes of the tree.
    pub fn quick_open(&self, query: &str, limit: usize) -> Vec<NameMatch> {
        let query = without_extension(query.trim());
        if query.is_empty() || query.len() > QUERY_BYTES_MAX {
            let first = self.notes().iter().take(if query.is_empty() { limit } else { 0 });
            return first.map(|path| NameMatch { path: path.clone(), ranges: Vec::new() }).collect();
        }
        let query: String = query.nfc().collect();
        let pattern = Pattern::new(&query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
        let mut letters = Vec::new();
        let mut score = |text: &str| pattern.score(haystack(text, &mut letters), &mut matcher);
        let mut ranked: Vec<_> = (self.notes().iter())
            .filter_map(|path| {
                let whole = score(without_extension(path.as_str()))?;
                // A match within the title counts twice.
                Some((Reverse(whole + score(path.title()).unwrap_or(0)), path.title().len(), path))
            })
            .collect();
        if ranked.len() > limit {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        let matches = ranked.into_iter().map(|(_, _, path)| {
            let text = without_extension(path.as_str());
            let mut indices = Vec::new();
            pattern.indices(haystack(text, &mut letters), &mut matcher, &mut indices);
            NameMatch { path: path.clone(), ranges: byte_ranges(text, &indices) }
        });
        matches.collect()
    }
}

/// The text's characters in composed form, so that both Unicode spellings of a name match.
fn haystack<'a>(text: &'a str, letters: &'a mut Vec<char>) -> Utf32Str<'a> {
    if text.is_ascii() {
        return Utf32Str::Ascii(text.as_bytes());
    }
    letters.clear();
    if is_nfc(text) {
        letters.extend(text.chars())
    } else {
        letters.extend(text.nfc())
    }
    Utf32Str::Unicode(letters)
}

/// Where the composed characters at `indices` lie in the text as it is spelled.
fn byte_ranges(text: &str, indices: &[u32]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (start, letter) in text.char_indices() {
        let end = start + letter.len_utf8();
        let index = text[..end].nfc().count() as u32 - 1;
        match ranges.last_mut() {
            Some(last) if last.end == start && (indices.contains(&index) || is_combining_mark(letter)) => {
                last.end = end
            }
            _ if indices.contains(&index) => ranges.push(start..end),
            _ => {}
        }
    }
    ranges
}
