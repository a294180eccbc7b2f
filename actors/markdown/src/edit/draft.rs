//! Carries out a plan: the blocks that the note should end up with, and the changes that get it there.

use std::borrow::Cow;

use daybook_model::edit::{Change, NoteEdit, Review, Unit};

use super::gap::Gap;
use super::operation::Target;
use super::plan::{Fate, Plan};
use super::write::{self, Surroundings, Written};
use super::{caution, final_ending};
use crate::Refusal;
use crate::lines;
use crate::note::{Block, Kind, Marker, Note, dialect, frontmatter};

pub struct Draft<'a> {
    note: &'a Note<'a>,
    pieces: Vec<Piece<'a>>,
    changes: Vec<Change>,
    review: Review,
}

/// A top-level block of the edited note.
pub struct Piece<'a> {
    pub kind: Kind,
    pub source: Cow<'a, str>,
    /// Its index in the old note, unless it is new.
    pub origin: Option<usize>,
}

impl<'a> Draft<'a> {
    /// Every line of `note` must have an ending.
    pub fn new(note: &'a Note<'a>, plan: &Plan) -> Result<Self, Refusal> {
        let mut draft = Self {
            note,
            pieces: Vec::with_capacity(note.blocks.len()),
            changes: Vec::new(),
            review: Review::PerChange,
        };
        let first = note.first_in_body();
        draft.pieces.extend((0..first).map(|index| Piece::kept(note, index)));
        // The gap being filled starts at this old block, and at this piece.
        let (mut gap_block, mut gap_piece) = (first, first);
        for index in first..=note.blocks.len() {
            for block in plan.insertions.get(&index).into_iter().flatten() {
                let (kind, source) = write::inserted(block, &draft.surroundings(gap_block))?;
                draft.pieces.push(Piece { kind, source: source.into(), origin: None });
            }
            let below = match plan.fates.get(&index) {
                Some((_, Fate::Delete)) => continue,
                Some((id, Fate::Update(update))) => Some(Piece::rewritten(
                    note,
                    index,
                    write::updated(note, &note.blocks[index], id, update)?,
                )),
                Some((id, Fate::Convert(target))) => Some(draft.converted(index, id, *target)?),
                None => (index < note.blocks.len()).then(|| Piece::kept(note, index)),
            };
            let (earlier, inserted) = draft.pieces.split_at(gap_piece);
            let above = earlier[first..].last();
            if gap_block < index
                || !inserted.is_empty()
                || above.into_iter().chain(&below).any(Piece::is_written)
            {
                let gap = Gap { note, above, deleted: gap_block..index, inserted, below: below.as_ref() };
                let change = gap.change();
                if !gap.stands_alone(change.as_ref()) {
                    draft.review = Review::Whole;
                }
                draft.changes.extend(change);
            }
            if let Some(piece) = below {
                draft.changes.extend(piece.is_written().then(|| rewrite(note, &note.blocks[index], &piece)));
                draft.pieces.push(piece);
            }
            (gap_block, gap_piece) = (index + 1, draft.pieces.len());
        }
        if draft.changes.len() > 1 && draft.reaches_far() {
            draft.review = Review::Whole;
        }
        Ok(draft)
    }

    /// `text` is the note as it is stored, perhaps without a final line ending.
    pub fn to_edit(&self, path: &str, text: &str) -> NoteEdit {
        let changes = final_ending::fitted(self.changes.clone(), text, self.note.body_start);
        let caution = caution::removes_most(text, &changes);
        NoteEdit {
            path: path.to_owned(),
            before: Some(text.to_owned()),
            changes,
            review: self.review,
            caution,
        }
    }

    /// Checks that the edited note reads as exactly the intended blocks, and says where each old block went.
    pub fn verify(&self, result: &Note) -> Result<Vec<Option<usize>>, Refusal> {
        if result.first_in_body() != self.note.first_in_body() {
            return Err(Refusal::Frontmatter);
        }
        let is_intact = |(piece, block): &(&Piece, &Block)| {
            piece.kind == block.kind
                && lines::without_ending(&piece.source) == lines::without_ending(result.source(block))
        };
        let intact = self.pieces.iter().zip(&result.blocks).take_while(is_intact).count();
        if intact < self.pieces.len().max(result.blocks.len()) {
            let offset = result.blocks.get(intact).map_or(result.text.len(), |block| block.lines.start);
            return Err(Refusal::DisturbsNeighbours { line: lines::number(result.text, offset) });
        }
        let mut forward = vec![None; self.note.blocks.len()];
        for (index, piece) in self.pieces.iter().enumerate() {
            if let Some(origin) = piece.origin {
                forward[origin] = Some(index);
            }
        }
        Ok(forward)
    }

    fn converted(&mut self, index: usize, id: &str, target: Target) -> Result<Piece<'a>, Refusal> {
        let block = &self.note.blocks[index];
        let written = write::converted(
            self.note,
            block,
            id,
            target.for_block(block.kind),
            &self.surroundings(index + 1),
        )?;
        let piece = Piece::rewritten(self.note, index, written);
        if piece.is_written() {
            self.review = Review::Whole;
        }
        Ok(piece)
    }

    /// For a block written after the pieces so far, and before the old block at `next`.
    fn surroundings(&self, next: usize) -> Surroundings<'_> {
        let mut above = self.pieces.iter().rev().map(Piece::marker);
        let (previous, before_previous) = (above.next().flatten(), above.next().flatten());
        let continued = previous.map(|marker| {
            // Some people number every item alike.
            let step = u32::from(before_previous.is_none_or(|earlier| earlier.number != marker.number));
            Marker { number: marker.number.map(|number| number + step), ..marker }
        });
        let next = self.note.blocks.get(next);
        let next_source = next.map_or("", |block| self.note.source(block));
        let indent = &next_source[..next_source.len() - next_source.trim_start_matches(' ').len()];
        let next_marker =
            Marker::parse(next_source).filter(|_| next.is_some_and(|block| block.kind.is_item()));
        let first_line =
            self.pieces.first().map(|piece| (piece.kind, frontmatter::opening_fence(&piece.source)));
        Surroundings {
            markers: continued.into_iter().chain(next_marker).collect(),
            indent: if indent.len() < 4 { indent } else { "" },
            dashes_are_unsafe: matches!(first_line, None | Some((Kind::Divider, Some(_)))),
            ending: lines::ending_near(
                self.note.text,
                next.map_or(self.note.text.len(), |block| block.lines.start).saturating_sub(1),
            ),
        }
    }

    /// Whether one change could alter the meaning of another far away: through a stray mark, a frontmatter fence,
    /// or a character that is a byte-order mark once nothing stands before it.
    fn reaches_far(&self) -> bool {
        let mut texts =
            self.changes.iter().flat_map(|change| [&self.note.text[change.start..change.end], &change.text]);
        let is_fence = |line| frontmatter::opening_fence(line).is_some();
        let first_lines =
            [&self.note.text[self.note.body_start..], self.pieces.first().map_or("", |piece| &piece.source)];
        texts.any(|text| dialect::unclosed_mark(text).is_some() || lines::first_start(text) > 0)
            || (self.note.first_in_body() == 0 && first_lines.into_iter().any(is_fence))
    }
}

impl<'a> Piece<'a> {
    fn kept(note: &Note<'a>, index: usize) -> Self {
        let block = &note.blocks[index];
        Self { kind: block.kind, source: note.source(block).into(), origin: Some(index) }
    }

    fn rewritten(note: &Note<'a>, index: usize, (kind, source): Written) -> Self {
        let kept = Self::kept(note, index);
        if source == kept.source { kept } else { Self { kind, source: source.into(), ..kept } }
    }

    pub fn marker(&self) -> Option<Marker<'_>> {
        Marker::parse(&self.source).filter(|_| self.kind.is_item())
    }

    fn is_written(&self) -> bool {
        matches!(self.source, Cow::Owned(_))
    }
}

/// The change for a rewritten block, which leaves out its children when they are untouched.
fn rewrite(note: &Note, block: &Block, piece: &Piece) -> Change {
    let own_end = block.own_end(note.text);
    let (end, text) = match piece
        .source
        .strip_suffix(&note.text[own_end..block.lines.end])
        .filter(|own| own.ends_with(lines::BREAKS))
    {
        Some(own) => (own_end, own),
        None => (block.lines.end, piece.source.as_ref()),
    };
    let unit = if block.kind == Kind::Table { Unit::Table } else { Unit::Block };
    Change { start: block.lines.start, end, text: text.to_owned(), unit }
}
