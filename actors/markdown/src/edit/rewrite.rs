//! A whole file from an agent, as the changes that it makes to the note.

use std::ops::Range;

use daybook_model::edit::{Caution, Change, NoteEdit, Review, Unit};

use super::{caution, check_content};
use crate::Refusal;
use crate::diff::align;
use crate::lines::{self, BREAKS};
use crate::note::frontmatter;

/// The note keeps its byte-order mark, its line endings and its way of ending. `was_shown` says whether the
/// agent saw the line at those bytes. `None` means that nothing would change.
pub fn rewrite(
    path: &str,
    text: &str,
    content: &str,
    was_shown: impl Fn(Range<usize>) -> bool,
) -> Result<Option<NoteEdit>, Refusal> {
    check_content(content)?;
    let after = fitted(text, content);
    let frontmatter = |text: &str| lines::without_ending(&text[frontmatter::range(text)]).to_owned();
    if !frontmatter(text).is_empty() && frontmatter(text) != frontmatter(&after) {
        return Err(Refusal::Frontmatter);
    }

    let runs = align::changed_lines(text, &after);
    let removed = runs.iter().flat_map(|run| &run.words).map(|word| word.old.clone());
    let removes_unseen = removed.flat_map(|words| lines_of(text, words)).any(|line| !was_shown(line));
    let change = |run: &align::ChangedLines| Change {
        start: run.lines.old.start,
        end: run.lines.old.end,
        text: after[run.lines.new.clone()].to_owned(),
        unit: Unit::Block,
    };
    let changes: Vec<_> = runs.iter().map(change).collect();
    let caution =
        removes_unseen.then_some(Caution::RemovesUnseen).or_else(|| caution::removes_most(text, &changes));
    let edit = NoteEdit {
        path: path.to_owned(),
        before: Some(text.to_owned()),
        changes,
        review: Review::Whole,
        caution,
    };
    Ok(Some(edit).filter(|edit| !edit.changes.is_empty()))
}

fn fitted(text: &str, content: &str) -> String {
    let (mark, old) = text.split_at(lines::first_start(text));
    let ending = lines::ending_near(text, 0);
    let new = align::keeping_endings(old, &content[lines::first_start(content)..], ending);
    match (lines::split_ending(old).1, new.ends_with(BREAKS)) {
        _ if old.is_empty() || new.is_empty() => [mark, &new].concat(),
        ("", true) => [mark, lines::without_ending(&new)].concat(),
        (last, false) => [mark, &new, last].concat(),
        _ => [mark, &new].concat(),
    }
}

/// The whole lines in which `part` holds anything but blanks.
fn lines_of(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut offset = part.start;
    lines::split(&text[part]).filter_map(move |piece| {
        let start = offset;
        offset += piece.len();
        (!piece.trim().is_empty()).then(|| lines::start(text, start)..lines::end(text, start))
    })
}
