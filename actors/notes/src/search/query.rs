//! What a query asks for, and how well a note answers it.

use memchr::memmem::Finder;

use super::fold::{fold, fold_into};
use crate::NotePath;
use crate::headings::headings;
use crate::path::split;

/// More occurrences than this add nothing to a score, so a common word costs no more than a rare one.
const OCCURRENCES_MAX: usize = 6;
/// A note of this size is neither favoured nor held back by its length.
const TYPICAL_NOTE_BYTES: f32 = 4000.0;

const TITLE_WEIGHT: f32 = 6.0;
const HEADING_WEIGHT: f32 = 2.5;
const BODY_WEIGHT: f32 = 2.0;
const FOLDER_WEIGHT: f32 = 0.5;
const WHOLE_TITLE_BONUS: f32 = 6.0;
const IN_ORDER_BONUS: f32 = 1.5;

/// Words and quoted phrases, all of which a note must hold.
pub struct Query {
    pub terms: Vec<Finder<'static>>,
    /// All the terms as one phrase.
    pub whole: Finder<'static>,
}

/// A note, folded for searching: its title, folder, headings and body, end to end.
#[derive(Clone, Default)]
pub struct Folded {
    bytes: Vec<u8>,
    title_end: usize,
    folder_end: usize,
    headings_end: usize,
}

impl Query {
    /// `None` if there is nothing to look for.
    pub fn parse(text: &str) -> Option<Self> {
        let mut terms: Vec<Vec<u8>> = Vec::new();
        for (index, part) in text.split(['"', '“', '”']).enumerate() {
            let part = fold(part);
            let is_quoted = index % 2 == 1;
            terms.extend(part.trim_ascii().split(|&byte| byte == b' ' && !is_quoted).map(<[u8]>::to_vec));
        }
        terms.retain(|term| !term.is_empty());
        let whole = Finder::new(&terms.join(&b' ')).into_owned();
        // A long term is likely to be rare, and rules a note out soonest.
        terms.sort_by(|one, other| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
        terms.dedup();
        let terms: Vec<_> = terms.iter().map(|term| Finder::new(term).into_owned()).collect();
        (!terms.is_empty()).then_some(Self { terms, whole })
    }

    /// `None` if the note lacks a term. A score depends on no other note, so a search gives the same
    /// ranking with and without an index.
    pub fn score(&self, note: &Folded) -> Option<f32> {
        let (title, body) = (note.title(), note.body());
        let length = 0.5 + 0.5 * body.len() as f32 / TYPICAL_NOTE_BYTES;
        let mut score = 0.0;
        for term in &self.terms {
            let frequency: f32 = fits(term, body).sum();
            let best = |text| fits(term, text).fold(0.0, f32::max);
            let in_path = TITLE_WEIGHT * best(title) + FOLDER_WEIGHT * best(note.folder());
            if frequency + in_path == 0.0 {
                return None;
            }
            score += in_path
                + HEADING_WEIGHT * best(note.headings())
                + BODY_WEIGHT * frequency / (frequency + length);
        }
        if title == self.whole.needle() {
            score += WHOLE_TITLE_BONUS;
        }
        if self.terms.len() > 1 && self.whole.find(&note.bytes).is_some() {
            score += IN_ORDER_BONUS;
        }
        Some(score)
    }
}

impl Folded {
    /// Becomes this note, reusing its memory.
    pub fn set(&mut self, path: &NotePath, text: &str) {
        self.bytes.clear();
        self.title_end = self.push(path.title());
        self.folder_end = self.push(split(path.as_str()).0);
        self.headings_end = headings(text).fold(self.folder_end, |_, (_, heading)| self.push(heading));
        fold_into(&mut self.bytes, text);
    }

    /// Appends a line. Folded text has no line feeds, so no phrase matches across two.
    fn push(&mut self, text: &str) -> usize {
        fold_into(&mut self.bytes, text);
        self.bytes.push(b'\n');
        self.bytes.len()
    }

    fn title(&self) -> &[u8] {
        &self.bytes[..self.title_end - 1]
    }

    fn folder(&self) -> &[u8] {
        &self.bytes[self.title_end..self.folder_end]
    }

    fn headings(&self) -> &[u8] {
        &self.bytes[self.folder_end..self.headings_end]
    }

    fn body(&self) -> &[u8] {
        &self.bytes[self.headings_end..]
    }
}

fn fits<'a>(term: &'a Finder, text: &'a [u8]) -> impl Iterator<Item = f32> + 'a {
    term.find_iter(text).take(OCCURRENCES_MAX).map(|at| fit(text, at, at + term.needle().len()))
}

/// How good a match is: a whole word, the start of one, or something inside one.
pub fn fit(text: &[u8], start: usize, end: usize) -> f32 {
    match (splits_word(text, start), splits_word(text, end)) {
        (false, false) => 1.0,
        (false, true) => 0.6,
        (true, _) => 0.15,
    }
}

fn splits_word(text: &[u8], at: usize) -> bool {
    // Letters of one or two bytes are those of the alphabets that put blanks between words. In scripts
    // that do not, any place may be the edge of a word.
    let starts_letter = |byte: u8| byte.is_ascii_alphanumeric() || (0xc3..0xe0).contains(&byte);
    let after_letter = match text[..at] {
        [.., last] if last.is_ascii() => starts_letter(last),
        [.., lead, _] => starts_letter(lead),
        _ => false,
    };
    after_letter && text.get(at).copied().is_some_and(starts_letter)
}
