//! The recent texts of each note, as chains that lead old block IDs to the newest text.
//!
//! Only hashes and indexes are kept, never a note's words.

use std::collections::VecDeque;

use super::follow::{self, Fingerprint, Forward};
use super::id::{BlockId, Tag};

const SNAPSHOTS_MAX: usize = 512;
/// Over all snapshots. At 16 bytes each this bounds the memory, and still fits the largest note several times.
const BLOCKS_MAX: usize = 2_000_000;
/// Edits proposed for one text, any of which may be the one that gets written.
const PROPOSALS_MAX: usize = 4;

#[derive(Default)]
pub struct History {
    /// Oldest first. Dropping from the front never breaks a chain in the middle.
    snapshots: VecDeque<Snapshot>,
}

struct Snapshot {
    path: String,
    tag: Tag,
    state: State,
}

enum State {
    Newest {
        blocks: Vec<Fingerprint>,
        proposals: VecDeque<Proposal>,
    },
    /// Leads to the next snapshot of the same note.
    Superseded(Forward),
}

/// The text that one of our own edits would give, and where it would put each block.
pub struct Proposal {
    pub tag: Tag,
    pub blocks: Vec<Fingerprint>,
    pub forward: Forward,
}

impl History {
    /// Makes this text the newest of its note.
    pub fn see(&mut self, path: &str, tag: Tag, blocks: impl FnOnce() -> Vec<Fingerprint>) {
        let newest = self.snapshots.iter().rposition(|snapshot| snapshot.path == path);
        if let Some(seen_again) = newest.filter(|index| self.snapshots[*index].tag == tag) {
            self.snapshots.make_contiguous()[seen_again..].rotate_left(1);
            return;
        }
        let blocks = blocks();
        if let Some(previous) = newest.map(|index| &mut self.snapshots[index].state)
            && let State::Newest { blocks: old, proposals } = previous
        {
            *previous = State::Superseded(forward_to(tag, &blocks, old, proposals));
        }
        let state = State::Newest { blocks, proposals: VecDeque::new() };
        self.snapshots.push_back(Snapshot { path: path.to_owned(), tag, state });
        self.forget_oldest();
    }

    pub fn propose(&mut self, from: Tag, proposal: Proposal) {
        let snapshot = self.snapshots.iter_mut().rfind(|snapshot| snapshot.tag == from);
        if let Some(Snapshot { state: State::Newest { proposals, .. }, .. }) = snapshot {
            proposals.truncate(PROPOSALS_MAX - 1);
            proposals.push_front(proposal);
        }
        self.forget_oldest();
    }

    /// The index of the ID's top-level block in the text tagged `now`.
    pub fn locate(&self, path: &str, id: BlockId, now: Tag) -> Option<usize> {
        if id.tag == now {
            return Some(id.top);
        }
        let is_text = |snapshot: &Snapshot, tag| snapshot.tag == tag && snapshot.path == path;
        let last = self.snapshots.iter().rposition(|snapshot| is_text(snapshot, now))?;
        let first = self.snapshots.range(..last).rposition(|snapshot| is_text(snapshot, id.tag))?;
        let mut chain = self.snapshots.range(first..last).filter(|snapshot| snapshot.path == path);
        chain.try_fold(id.top, |index, snapshot| match &snapshot.state {
            State::Superseded(forward) => *forward.get(index)?,
            State::Newest { .. } => None,
        })
    }

    fn forget_oldest(&mut self) {
        let mut blocks: usize = self.snapshots.iter().map(Snapshot::weight).sum();
        while self.snapshots.len() > SNAPSHOTS_MAX || (blocks > BLOCKS_MAX && self.snapshots.len() > 1) {
            blocks -= self.snapshots.pop_front().map_or(0, |snapshot| snapshot.weight());
        }
    }
}

impl Snapshot {
    fn weight(&self) -> usize {
        match &self.state {
            State::Superseded(forward) => forward.len(),
            State::Newest { blocks, proposals } => {
                blocks.len()
                    + proposals
                        .iter()
                        .map(|proposal| proposal.blocks.len() + proposal.forward.len())
                        .sum::<usize>()
            }
        }
    }
}

/// Nobody tells us which proposal was written, or how much of it. So every route to the new text is
/// followed, and a block is found only where the routes agree.
fn forward_to(tag: Tag, new: &[Fingerprint], old: &[Fingerprint], proposals: &VecDeque<Proposal>) -> Forward {
    let written: Vec<_> = proposals.iter().filter(|proposal| proposal.tag == tag).collect();
    if let Some((first, others)) = written.split_first() {
        let agreed = |index: usize| {
            first.forward[index]
                .filter(|_| others.iter().all(|other| other.forward[index] == first.forward[index]))
        };
        return (0..old.len()).map(agreed).collect();
    }
    let mut routes = vec![follow::follow(old, new)];
    for proposal in proposals {
        let onward = follow::follow(&proposal.blocks, new);
        routes.push(proposal.forward.iter().map(|index| onward[(*index)?]).collect());
    }
    let mut claims = vec![0_usize; new.len()];
    let mut agreed = |index: usize| {
        let mut found = routes.iter().filter_map(|route| route[index]);
        let place = found.next().filter(|first| found.all(|other| other == *first))?;
        claims[place] += 1;
        Some(place)
    };
    let forward: Forward = (0..old.len()).map(&mut agreed).collect();
    forward.into_iter().map(|place| place.filter(|place| claims[*place] == 1)).collect()
}
