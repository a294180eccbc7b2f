//! Finds what differs between two texts, with a bound on the work.

use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use crate::lines;

/// A differing stretch with more lines than this, both sides together, counts as replaced whole.
const LINES_COMPARED_MAX: usize = 600_000;
/// The bytes that one diff may compare word by word. Past them, changed lines count as replaced whole.
const WORD_BYTES_COMPARED_MAX: usize = 512 * 1024;

/// A stretch of the old side, and the stretch of the new side that takes its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Splice {
    fn shifted(self, old: usize, new: usize) -> Self {
        Self { old: self.old.start + old..self.old.end + old, new: self.new.start + new..self.new.end + new }
    }
}

/// A run of changed lines, and the words that changed in it. Both are byte ranges of the whole texts.
pub struct ChangedLines {
    pub lines: Splice,
    pub words: Vec<Splice>,
}

pub fn changed_lines(before: &str, after: &str) -> Vec<ChangedLines> {
    let (old, new) = lines::differing(before, after);
    let listed = |text| lines::split(text).take(LINES_COMPARED_MAX + 1).collect::<Vec<_>>();
    let (old_lines, new_lines) = (listed(&before[old.clone()]), listed(&after[new.clone()]));
    let runs = if old_lines.len() + new_lines.len() > LINES_COMPARED_MAX {
        vec![Splice { old: 0..old.len(), new: 0..new.len() }]
    } else {
        byte_splices(&old_lines, &new_lines)
    };
    let mut budget = WORD_BYTES_COMPARED_MAX;
    let refine = |run: Splice| {
        let lines = run.shifted(old.start, new.start);
        let words = word_splices(&before[lines.old.clone()], &after[lines.new.clone()], &mut budget);
        let words = words.into_iter().map(|word| word.shifted(lines.old.start, lines.new.start)).collect();
        ChangedLines { lines, words }
    };
    runs.into_iter().map(refine).collect()
}

pub fn changed_words(before: &str, after: &str) -> Vec<Splice> {
    changed_lines(before, after).into_iter().flat_map(|run| run.words).collect()
}

/// The runs of items that differ, as ranges of indexes.
pub fn changed_items<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Splice> {
    let mut splices: Vec<Splice> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for step in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        let old = old_at..old_at + step.old_range().len();
        let new = new_at..new_at + step.new_range().len();
        (old_at, new_at) = (old.end, new.end);
        match splices.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old.start => (last.old.end, last.new.end) = (old.end, new.end),
            _ => splices.push(Splice { old, new }),
        }
    }
    splices
}

/// For each new item, the old one that it equals or stands in place of.
pub fn counterparts<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let mut found = Vec::with_capacity(new.len());
    let mut old_at = 0;
    for splice in changed_items(old, new) {
        found.extend((old_at..splice.old.start).map(Some));
        old_at = splice.old.end;
        found.extend(splice.old.map(Some).chain(std::iter::repeat(None)).take(splice.new.len()));
    }
    found.extend((old_at..old.len()).map(Some));
    found
}

/// `new` with the line endings of `old` on the lines that continue its lines, and `ending` on the others.
pub fn keeping_endings(old: &str, new: &str, ending: &str) -> String {
    let (old_lines, old_endings): (Vec<_>, Vec<_>) = lines::split(old).map(lines::split_ending).unzip();
    if old_endings.iter().all(|old| old.is_empty() || *old == ending) {
        return lines::with_lf(new).replace('\n', ending);
    }
    let (new_lines, new_endings): (Vec<_>, Vec<_>) = lines::split(new).map(lines::split_ending).unzip();
    let mut text = String::with_capacity(new.len());
    for (index, origin) in counterparts(&old_lines, &new_lines).into_iter().enumerate() {
        text += new_lines[index];
        if !new_endings[index].is_empty() {
            text += origin.map(|origin| old_endings[origin]).filter(|old| !old.is_empty()).unwrap_or(ending);
        }
    }
    text
}

fn word_splices(before: &str, after: &str, budget: &mut usize) -> Vec<Splice> {
    // Setting aside the words that both share at either end keeps a small change in a huge line cheap.
    let same = |(old, new): &(&str, &str)| old == new;
    let from_the_start = before.split_word_bounds().zip(after.split_word_bounds());
    let head: usize = from_the_start.take_while(same).map(|(word, _)| word.len()).sum();
    let from_the_end = before[head..].split_word_bounds().rev().zip(after[head..].split_word_bounds().rev());
    let tail: usize = from_the_end.take_while(same).map(|(word, _)| word.len()).sum();
    let (old, new) = (&before[head..before.len() - tail], &after[head..after.len() - tail]);

    let cost = old.len() + new.len();
    if old.is_empty() || new.is_empty() || cost > *budget {
        return vec![Splice { old: 0..old.len(), new: 0..new.len() }.shifted(head, head)];
    }
    *budget -= cost;
    let words = |text| UnicodeSegmentation::split_word_bounds(text).collect::<Vec<&str>>();
    let mut splices: Vec<Splice> = Vec::new();
    for splice in byte_splices(&words(old), &words(new)) {
        match splices.last_mut() {
            // A space that two rewritten phrases share is chance, and would chop the phrase into confetti.
            Some(last) if &old[last.old.end..splice.old.start] == " " => {
                (last.old.end, last.new.end) = (splice.old.end, splice.new.end);
            }
            _ => splices.push(splice),
        }
    }
    splices.into_iter().map(|splice| splice.shifted(head, head)).collect()
}

fn byte_splices(old: &[&str], new: &[&str]) -> Vec<Splice> {
    let (old_offsets, new_offsets) = (offsets(old), offsets(new));
    let in_bytes = |splice: Splice| Splice {
        old: old_offsets[splice.old.start]..old_offsets[splice.old.end],
        new: new_offsets[splice.new.start]..new_offsets[splice.new.end],
    };
    changed_items(old, new).into_iter().map(in_bytes).collect()
}

fn offsets(pieces: &[&str]) -> Vec<usize> {
    let ends = pieces.iter().scan(0, |end, piece| {
        *end += piece.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}
