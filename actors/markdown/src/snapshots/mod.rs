//! Reading and editing a note by block ID.

mod follow;
mod history;
pub(crate) mod id;

use std::ops::Range;

use daybook_model::edit::NoteEdit;
use parking_lot::Mutex;
use serde_json::Value;

use crate::edit::{Draft, Plan};
use crate::note::{Block, Note};
use crate::page::Page;
use crate::{Refusal, edit, lines};
use history::{History, Proposal};
use id::{BlockId, Tag};

/// Hands out block IDs and takes them back.
///
/// An ID needs no memory while its note is unchanged. After a change it is followed through the texts
/// that this value has seen, to the same block or to a refusal. Give each note under one `path` only.
#[derive(Default)]
pub struct Snapshots {
    history: Mutex<History>,
}

impl Snapshots {
    /// One page of blocks, from the start or from the `next` of an earlier page.
    pub fn read(&self, path: &str, text: &str, cursor: Option<&str>) -> Result<Page, Refusal> {
        let note = Note::parse(text)?;
        let tag = self.see(path, text, &note);
        let start = match cursor.filter(|cursor| !cursor.is_empty()) {
            None => BlockId { tag, top: 0, member: 0 },
            Some(cursor) => self.locate(path, cursor, tag, &note).map_err(|_| Refusal::StaleCursor)?,
        };
        Ok(Page::starting_at(&note, start))
    }

    /// The blocks, nested ones too, whose own lines the byte range touches.
    pub fn ids_touching(&self, path: &str, text: &str, range: Range<usize>) -> Result<Vec<String>, Refusal> {
        text.get(range.clone()).ok_or(Refusal::StaleSelection)?;
        let note = Note::parse(text)?;
        let tag = self.see(path, text, &note);
        let touches = |block: &Block, end: usize| {
            let end = lines::without_ending(&text[..end]).len();
            if range.is_empty() {
                (block.lines.start..=end).contains(&range.start)
            } else {
                block.lines.start < range.end && range.start < end
            }
        };
        let mut ids = Vec::new();
        for (top, block) in
            note.blocks.iter().enumerate().filter(|(_, block)| touches(block, block.lines.end))
        {
            let family = block.family().into_iter().enumerate();
            let touched = family.filter(|(_, (block, ..))| touches(block, block.own_end(text)));
            ids.extend(touched.map(|(member, _)| BlockId { tag, top, member }.to_string()));
        }
        Ok(ids)
    }

    /// The edit that the `ops` of `edit_blocks` ask for, or `None` when the note already is that way.
    pub fn edit(&self, path: &str, text: &str, operations: &Value) -> Result<Option<NoteEdit>, Refusal> {
        Note::check_limits(text)?;
        let operations = edit::parse(operations)?;
        let terminated = edit::with_final_ending(text);
        let note = Note::parse_any_size(&terminated);
        let tag = self.see(path, text, &note);
        let locate = |id: &str| match self.locate(path, id, tag, &note)? {
            BlockId { top, member: 0, .. } => Ok(top),
            nested => {
                Err(Refusal::Nested { id: id.to_owned(), top: BlockId { member: 0, ..nested }.to_string() })
            }
        };
        let draft = Draft::new(&note, &Plan::new(&note, &operations, locate)?)?;
        let edit = draft.to_edit(path, text);
        let after = edit.after();
        if after == text {
            return Ok(None);
        }
        let result = Note::parse(&after)?;
        let forward = draft.verify(&result)?;
        let proposal =
            Proposal { tag: Tag::of(path, &after), blocks: follow::fingerprints(&result), forward };
        self.history.lock().propose(tag, proposal);
        Ok(Some(edit))
    }

    fn see(&self, path: &str, text: &str, note: &Note) -> Tag {
        let tag = Tag::of(path, text);
        self.history.lock().see(path, tag, || follow::fingerprints(note));
        tag
    }

    fn locate(&self, path: &str, id: &str, tag: Tag, note: &Note) -> Result<BlockId, Refusal> {
        let unknown = || Refusal::UnknownId(id.chars().take(40).collect());
        let parsed = BlockId::parse(id).ok_or_else(unknown)?;
        let top =
            self.history.lock().locate(path, parsed, tag).ok_or_else(|| Refusal::Stale(id.to_owned()))?;
        let exists = note
            .blocks
            .get(top)
            .is_some_and(|block| parsed.member == 0 || parsed.member < block.family().len());
        exists.then_some(BlockId { tag, top, ..parsed }).ok_or_else(unknown)
    }
}
