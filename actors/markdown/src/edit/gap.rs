//! What lies between two surviving blocks: deleted blocks, new blocks and blank lines.
//!
//! A gap becomes at most one change. Its blank lines depend only on its two neighbours, which is what
//! lets a reviewer skip any change and keep the rest.

use std::ops::Range;

use daybook_model::edit::{Change, Unit};

use super::draft::Piece;
use crate::lines;
use crate::note::{Block, Kind, Marker, Note, blocks_of, frontmatter};

pub struct Gap<'a> {
    pub note: &'a Note<'a>,
    pub above: Option<&'a Piece<'a>>,
    /// The indexes of the deleted blocks. It ends at the index of `below`.
    pub deleted: Range<usize>,
    pub inserted: &'a [Piece<'a>],
    pub below: Option<&'a Piece<'a>>,
}

impl Gap<'_> {
    pub fn change(&self) -> Option<Change> {
        let (text, range) = (self.note.text, self.range());
        let ending = lines::ending_near(text, range.start.saturating_sub(1));
        let (first, last) = self.kept_blanks();
        let sequence: Vec<_> = self.above.into_iter().chain(self.inserted).chain(self.below).collect();
        let mut new = String::new();
        if first.is_empty() && self.exposes_fence() {
            new += ending;
        }
        for (index, piece) in sequence.iter().enumerate() {
            if piece.origin.is_none() {
                new += &piece.source;
            }
            let Some(next) = sequence.get(index + 1) else { break };
            let has_blank =
                (piece.origin.is_some() && !first.is_empty()) || (next.origin.is_some() && !last.is_empty());
            if !has_blank && self.needs_blank(piece, next) {
                new += ending;
            }
        }
        let (start, end) = (range.start + first.len(), range.end - last.len());
        let unit = if self.holds_table()
            && self.deleted.len() <= 1
            && self.inserted.len() <= 1
            && self.kinds().all(|kind| kind == Kind::Table)
        {
            Unit::Table
        } else {
            Unit::Block
        };
        (new != text[start..end]).then_some(Change { start, end, text: new, unit })
    }

    /// Whether the gap's change can be shown in place, and be kept or skipped whatever happens to its neighbours.
    pub fn stands_alone(&self, change: Option<&Change>) -> bool {
        let is_for_neighbours = change.is_some() && self.deleted.is_empty() && self.inserted.is_empty();
        let hides_table = self.holds_table() && change.is_some_and(|change| change.unit != Unit::Table);
        let takes_children = self.deleted_blocks().iter().any(|block| !block.children.is_empty());
        !(is_for_neighbours || hides_table || takes_children) && self.every_mix_holds(change)
    }

    fn every_mix_holds(&self, change: Option<&Change>) -> bool {
        let (text, range) = (self.note.text, self.range());
        let mut middles = vec![(text[range.clone()].to_owned(), self.deleted.len())];
        middles.extend(change.map(|change| {
            (
                [&text[range.start..change.start], &change.text, &text[change.end..range.end]].concat(),
                self.inserted.len(),
            )
        }));
        let (aboves, belows) = (self.versions(self.above), self.versions(self.below));
        // With one thing changing, the only mixes are the old note and the new one.
        aboves.len() * middles.len() * belows.len() <= 2
            || aboves.iter().all(|above| {
                belows.iter().all(|below| {
                    middles.iter().all(|(middle, count)| stay_apart(above, middle, *count, below))
                })
            })
    }

    fn versions<'a>(&'a self, piece: Option<&'a Piece>) -> Vec<&'a str> {
        let old =
            piece.and_then(|piece| piece.origin).map(|index| self.note.source(&self.note.blocks[index]));
        let mut versions = vec![old.unwrap_or_default(), piece.map_or("", |piece| &piece.source)];
        versions.dedup();
        versions
    }

    fn range(&self) -> Range<usize> {
        let start =
            self.above.map_or(self.note.body_start, |_| self.note.blocks[self.deleted.start - 1].lines.end);
        start..self.note.blocks.get(self.deleted.end).map_or(self.note.text.len(), |block| block.lines.start)
    }

    /// The old blank lines that stay at the start of the gap, and those that stay at its end.
    fn kept_blanks(&self) -> (&str, &str) {
        let (text, range, deleted) = (self.note.text, self.range(), self.deleted_blocks());
        let Some((first, last)) = deleted.first().zip(deleted.last()) else {
            let joins_below = self
                .inserted
                .last()
                .zip(self.below)
                .is_some_and(|(new, below)| !self.needs_blank(new, below));
            return if self.above.is_none() || joins_below { (&text[range], "") } else { ("", &text[range]) };
        };
        let (first, last) = (&text[range.start..first.lines.start], &text[last.lines.end..range.end]);
        match (self.above, self.below) {
            _ if !self.inserted.is_empty() => (first, last),
            (None, _) => (first, ""),
            (_, None) => ("", last),
            (Some(above), Some(below))
                if in_one_list(above, below) && (first.is_empty() || last.is_empty()) =>
            {
                ("", "")
            }
            _ if first.is_empty() => ("", last),
            _ => (first, ""),
        }
    }

    fn needs_blank(&self, above: &Piece, below: &Piece) -> bool {
        let is_new = above.origin.is_none() || below.origin.is_none();
        let may_touch = !is_new || (in_one_list(above, below) && !self.list_is_loose());
        !(may_touch && stay_apart(&above.source, "", 0, &below.source))
    }

    /// Judged by the nearest two items that follow each other.
    fn list_is_loose(&self) -> bool {
        let pair = |second: usize| self.note.blocks.get(second.checked_sub(1)?..=second);
        let nearest = [self.deleted.start, self.deleted.start.saturating_sub(1), self.deleted.end + 1];
        let mut pairs = nearest.into_iter().filter_map(pair);
        pairs
            .find(|pair| pair.iter().all(|block| block.kind.is_item()))
            .is_some_and(|pair| pair[0].lines.end < pair[1].lines.start)
    }

    /// Whether a `---` would come to stand on the note's first line, where it opens frontmatter.
    fn exposes_fence(&self) -> bool {
        let is_first = self.above.is_none() && self.note.first_in_body() == 0;
        let was_covered = !(self.deleted.is_empty() && self.inserted.is_empty());
        is_first
            && was_covered
            && self
                .inserted
                .first()
                .or(self.below)
                .is_some_and(|piece| frontmatter::opening_fence(&piece.source).is_some())
    }

    fn deleted_blocks(&self) -> &[Block] {
        &self.note.blocks[self.deleted.clone()]
    }

    fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.deleted_blocks()
            .iter()
            .map(|block| block.kind)
            .chain(self.inserted.iter().map(|piece| piece.kind))
    }

    fn holds_table(&self) -> bool {
        self.kinds().any(|kind| kind == Kind::Table)
    }
}

fn in_one_list(one: &Piece, other: &Piece) -> bool {
    let symbol = |piece: &Piece| piece.marker().map(|marker: Marker| marker.symbol);
    symbol(one).is_some() && symbol(one) == symbol(other)
}

/// Whether the two blocks, either of which may be missing, keep their bounds around `count` others.
fn stay_apart(above: &str, middle: &str, count: usize, below: &str) -> bool {
    let text = [above, middle, below].concat();
    let blocks = blocks_of(&text);
    blocks.len() == count + usize::from(!above.is_empty()) + usize::from(!below.is_empty())
        && (above.is_empty() || blocks[0].lines.end == above.len())
        && (below.is_empty() || blocks[blocks.len() - 1].lines.start == text.len() - below.len())
}
