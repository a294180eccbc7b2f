//! Finding the lines that hold some exact text.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::BATCH_NOTES;
use super::reader::Reader;
use crate::{NotePath, Vault};

/// Notes that are read together: enough to keep every core busy, and few enough to stop soon after a full page.
const ROUND_NOTES: usize = 16 * BATCH_NOTES;

impl Vault {
    /// Each of these notes that holds one of `texts`, with the lines that do. It ends with the note that
    /// brings the lines to `bytes`.
    pub fn lines_holding(
        &self,
        notes: &[NotePath],
        texts: &[&str],
        bytes: usize,
    ) -> Vec<(NotePath, Vec<String>)> {
        let finders: Vec<_> = texts.iter().map(Finder::new).collect();
        let in_note = |reader: &mut Reader, path: &NotePath| {
            let lines = lines_of(&reader.text(self, path)?, &finders);
            (!lines.is_empty()).then(|| (path.clone(), lines))
        };
        let rounds = notes.chunks(ROUND_NOTES).flat_map(|round| {
            let found = round.par_iter().with_min_len(BATCH_NOTES).map_init(Reader::default, in_note);
            found.flatten_iter().collect::<Vec<_>>()
        });
        let (mut found, mut size) = (Vec::new(), 0);
        for (path, lines) in rounds {
            size += lines.iter().map(String::len).sum::<usize>();
            found.push((path, lines));
            if size >= bytes {
                break;
            }
        }
        found
    }
}

fn lines_of(text: &str, finders: &[Finder]) -> Vec<String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lines = BTreeMap::new();
    for finder in finders {
        let mut from = 0;
        while let Some(at) = text.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
            let at = from + at;
            let start = text[..at].rfind('\n').map_or(0, |before| before + 1);
            let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
            lines.insert(start, text[start..end].trim_end_matches('\r'));
            from = end + 1;
        }
    }
    lines.into_values().map(str::to_owned).collect()
}
