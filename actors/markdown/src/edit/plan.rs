//! Ties operations to blocks: what becomes of each block, and what goes between them.

use std::collections::BTreeMap;

use super::operation::{NewBlock, Operation, Place, Target, Update};
use crate::Refusal;
use crate::note::{Kind, Note};

#[derive(Default)]
pub struct Plan<'a> {
    /// By block index, with the ID that the caller used.
    pub fates: BTreeMap<usize, (&'a str, Fate<'a>)>,
    /// By the index of the block they go before, in the order they were asked for.
    pub insertions: BTreeMap<usize, Vec<&'a NewBlock>>,
}

#[derive(Clone, Copy)]
pub enum Fate<'a> {
    Update(&'a Update),
    Convert(Target),
    Delete,
}

impl<'a> Plan<'a> {
    pub fn new(
        note: &Note,
        operations: &'a [Operation],
        locate: impl Fn(&str) -> Result<usize, Refusal>,
    ) -> Result<Self, Refusal> {
        // Judging a table means reading all of it, so each block is judged once.
        let mut judged = BTreeMap::new();
        let mut target = |id: &str| {
            let index = locate(id)?;
            let block = &note.blocks[index];
            let read_only = || Refusal::ReadOnly { id: id.to_owned(), kind: block.kind.name() };
            judged
                .entry(index)
                .or_insert_with(|| block.is_editable(note.text))
                .then_some(index)
                .ok_or_else(read_only)
        };
        let mut plan = Self::default();
        for operation in operations {
            let (ids, fate) = match operation {
                Operation::Update { id, update } => (std::slice::from_ref(id), Fate::Update(update)),
                Operation::Delete { ids } => (ids.as_slice(), Fate::Delete),
                Operation::Convert { ids, target } => (ids.as_slice(), Fate::Convert(*target)),
                Operation::Insert { place, blocks } => {
                    let index = match place {
                        Place::Start => note.first_in_body(),
                        Place::After(id) => past_reference(note, target(id)? + 1),
                        Place::Before(id) => target(id)?,
                        Place::End => note.blocks.len(),
                    };
                    plan.insertions.entry(index).or_default().extend(blocks);
                    continue;
                }
            };
            for id in ids {
                if plan.fates.insert(target(id)?, (id, fate)).is_some() {
                    return Err(Refusal::Duplicate(id.clone()));
                }
            }
        }
        Ok(plan)
    }
}

/// A `^name` on a line of its own names the block above it, so nothing may come between them.
fn past_reference(note: &Note, index: usize) -> usize {
    index + usize::from(note.blocks.get(index).is_some_and(|block| block.kind == Kind::BlockReference))
}
