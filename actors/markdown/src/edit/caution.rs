//! Edits that no policy may accept, judged by the words that a diff removes.

use daybook_model::edit::{Caution, Change};

use crate::diff::align;

/// A note of this many characters or fewer may be rewritten freely.
const SHORT_NOTE_CHARACTERS_MAX: usize = 1_000;

pub fn removes_most(text: &str, changes: &[Change]) -> Option<Caution> {
    let characters = text.chars().count();
    let is_most = |removed: usize| characters > SHORT_NOTE_CHARACTERS_MAX && removed * 2 > characters;
    let replaced = |change: &Change| text[change.start..change.end].chars().count();
    let removed = |change: &Change| {
        let old = &text[change.start..change.end];
        align::changed_words(old, &change.text)
            .into_iter()
            .map(|splice| old[splice.old].chars().count())
            .sum::<usize>()
    };
    (is_most(changes.iter().map(replaced).sum()) && is_most(changes.iter().map(removed).sum()))
        .then_some(Caution::RemovesMost)
}

pub fn removes_unseen(selected: &str, characters_shown: usize, replacement: &str) -> Option<Caution> {
    let (unseen, _) = selected.char_indices().nth(characters_shown)?;
    let takes_unseen = |splice: &align::Splice| {
        let part = splice.old.start.max(unseen)..splice.old.end;
        selected.get(part).is_some_and(|removed| !removed.trim().is_empty())
    };
    align::changed_words(selected, replacement).iter().any(takes_unseen).then_some(Caution::RemovesUnseen)
}
