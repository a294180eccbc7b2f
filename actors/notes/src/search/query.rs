//! What a query asks for, and how well a note answers it.

use memchr::memmem::Finder;

use super::fold::fold;
use super::folded::Folded;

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

    pub fn matches(&self, note: &Folded) -> bool {
        let parts = [&note.title, &note.folder, &note.body];
        self.terms.iter().all(|term| parts.iter().any(|part| term.find(part).is_some()))
    }

    /// `None` if the note lacks a term. A score depends on no other note, so a search gives the same
    /// ranking with and without an index.
    pub fn score(&self, note: &Folded) -> Option<f32> {
        let is_in_order = || [&note.title, &note.body].iter().any(|part| self.whole.find(part).is_some());
        self.score_given(note, |term| fits(term, &note.body).sum(), is_in_order)
    }

    /// The most that the note could score, judged without searching its body.
    pub fn score_at_most(&self, note: &Folded) -> f32 {
        self.score_given(note, |_| OCCURRENCES_MAX as f32, || true).unwrap_or_default()
    }

    fn score_given(
        &self,
        note: &Folded,
        frequency: impl Fn(&Finder) -> f32,
        is_in_order: impl Fn() -> bool,
    ) -> Option<f32> {
        let length = 0.5 + 0.5 * note.body.len() as f32 / TYPICAL_NOTE_BYTES;
        let mut score = 0.0;
        for term in &self.terms {
            let frequency = frequency(term);
            let best = |text| fits(term, text).fold(0.0, f32::max);
            let in_path = TITLE_WEIGHT * best(&note.title) + FOLDER_WEIGHT * best(&note.folder);
            if frequency + in_path == 0.0 {
                return None;
            }
            score += in_path
                + HEADING_WEIGHT * best(&note.headings)
                + BODY_WEIGHT * frequency / (frequency + length);
        }
        if note.title == self.whole.needle() {
            score += WHOLE_TITLE_BONUS;
        }
        if self.terms.len() > 1 && is_in_order() {
            score += IN_ORDER_BONUS;
        }
        Some(score)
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
