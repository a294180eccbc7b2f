//! Replaces selected text exactly, and leaves the structure of everything unselected as it was.

use std::ops::Range;

use daybook_model::edit::{Change, NoteEdit, Review, Unit};

use super::caution;
use crate::Refusal;
use crate::diff::align;
use crate::lines::{self, BREAKS, SPACING};
use crate::note::{Block, Kind, Note};
use crate::table::grid::Grid;

/// `characters_shown` is how much of the selection the model saw. `None` means that nothing would change.
pub fn replace_selection(
    path: &str,
    text: &str,
    range: Range<usize>,
    characters_shown: usize,
    replacement: &str,
) -> Result<Option<NoteEdit>, Refusal> {
    let note = Note::parse(text)?;
    let range = range.start.max(lines::first_start(text))..range.end;
    let selected =
        text.get(range.clone()).filter(|selected| !selected.is_empty()).ok_or(Refusal::StaleSelection)?;
    if replacement.contains('\0') {
        return Err(Refusal::Nul);
    }
    let first = note.blocks.partition_point(|block| block.lines.end <= range.start);
    let touched = first..note.blocks.partition_point(|block| block.lines.start < range.end).max(first);
    let replacement = fitted(&note, &note.blocks[touched.clone()], &range, replacement)?;
    if replacement == selected {
        return Ok(None);
    }

    let after = [&text[..range.start], &replacement, &text[range.end..]].concat();
    let result = Note::parse(&after)?;
    let frontmatter = |note: &Note| lines::without_ending(&note.text[..note.body_start]).to_owned();
    let is_all_new = note.first_in_body() == 0
        && range.start <= note.body_start
        && result.body_start <= range.start + replacement.len();
    if frontmatter(&note) != frontmatter(&result) && !is_all_new {
        return Err(Refusal::Frontmatter);
    }
    let (old, new) =
        (&note.blocks[touched.clone()], replacing(&note, &result, touched).ok_or(Refusal::EscapesSelection)?);
    if !keeps_unselected_parts(&note, old, &range, &result, new) {
        return Err(Refusal::EscapesSelection);
    }

    let in_place = matches!((old, new), ([old], [new]) if old.kind.name() == new.kind.name() && old.children.len() == new.children.len());
    let changes = vec![change(text, &after, old.first().filter(|_| in_place))];
    let caution = caution::removes_unseen(selected, characters_shown, &replacement)
        .or_else(|| caution::removes_most(text, &changes));
    let review = if in_place { Review::PerChange } else { Review::Whole };
    Ok(Some(NoteEdit { path: path.to_owned(), before: Some(text.to_owned()), changes, review, caution }))
}

/// The replacement in the note's own line endings, and fit for a table cell if it goes into one.
fn fitted(
    note: &Note,
    touched: &[Block],
    range: &Range<usize>,
    replacement: &str,
) -> Result<String, Refusal> {
    let selected = &note.text[range.clone()];
    let replacement = &replacement[lines::first_start(replacement)..];
    let is_in_cell = matches!(touched, [block] if block.kind == Kind::Table)
        && !selected.replace("\\|", "").contains(['|', '\n', '\r']);
    if is_in_cell {
        let cell = replacement.replace("\\|", "|").replace('|', "\\|");
        // A last backslash must not touch the pipe that ends the cell.
        let guard = if cell.ends_with('\\') && note.text[range.end..].starts_with('|') { " " } else { "" };
        return if cell.contains(BREAKS) { Err(Refusal::EscapesSelection) } else { Ok(cell + guard) };
    }
    let ending = lines::ending_near(note.text, range.start);
    let mut fitted = align::keeping_endings(selected, replacement, ending);
    // Models drop a trailing line break, which would join the next line to this one.
    if !fitted.is_empty() && !fitted.ends_with(BREAKS) {
        fitted += &selected[selected.trim_end_matches(BREAKS).len()..];
    }
    Ok(fitted)
}

/// The blocks that took the place of the touched ones, provided that all others are as they were.
fn replacing<'a>(note: &Note, result: &'a Note, touched: Range<usize>) -> Option<&'a [Block]> {
    let (above, below) = (&note.blocks[..touched.start], &note.blocks[touched.end..]);
    let new = above.len()..result.blocks.len().checked_sub(below.len())?;
    let mut pairs = above.iter().zip(&result.blocks).chain(below.iter().zip(&result.blocks[new.end..]));
    let length = |note: &Note, block| lines::without_ending(note.source(block)).len();
    result
        .blocks
        .get(new)
        .filter(|_| pairs.all(|(old, new)| old.kind == new.kind && length(note, old) == length(result, new)))
}

/// A block that is selected only in part must keep its type, and a container must keep what it holds.
fn keeps_unselected_parts(
    note: &Note,
    old: &[Block],
    range: &Range<usize>,
    result: &Note,
    new: &[Block],
) -> bool {
    let (Some(first), Some(last)) = (old.first(), old.last()) else { return true };
    let holds_text =
        |part: Range<usize>| note.text.get(part).is_some_and(|part| !part.trim_matches(SPACING).is_empty());
    let (keeps_head, keeps_tail) =
        (holds_text(first.lines.start..range.start), holds_text(range.end..last.lines.end));
    let same_type =
        |old: &Block, new: Option<&Block>| new.is_some_and(|new| new.kind.name() == old.kind.name());
    // With its marker selected, or joined to the block above, the rest of a block may take another type.
    let tail_is_free = last.kind.is_prose() && (old.len() > 1 || range.start < last.content.start);
    let is_enclosed = keeps_head && keeps_tail && old.len() == 1;
    let width = |note: &Note, block: &Block| Grid::parse(note.source(block)).map(|grid| grid.width());
    (!keeps_head || same_type(first, new.first()))
        && (!keeps_tail || tail_is_free || same_type(last, new.last()))
        && (!is_enclosed || first.kind == Kind::Paragraph || first.kind.is_item() || new.len() == 1)
        && (!is_enclosed || first.kind != Kind::Table || width(note, first) == width(result, &new[0]))
}

/// One change over whole lines: those that differ, or all of a table's.
fn change(text: &str, after: &str, in_place: Option<&Block>) -> Change {
    let (mut old, _) = lines::differing(text, after);
    let mut unit = Unit::Block;
    if let Some(table) = in_place.filter(|block| block.kind == Kind::Table) {
        (old, unit) = (old.start.min(table.lines.start)..old.end.max(table.lines.end), Unit::Table);
    }
    let start = old.start.max(lines::first_start(text));
    Change { start, end: old.end, text: after[start..after.len() - (text.len() - old.end)].to_owned(), unit }
}
