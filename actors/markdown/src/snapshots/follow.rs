//! Follows blocks from one text of a note to another, giving up wherever there is doubt.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::lines;
use crate::note::{Block, Note};

/// A hash of a top-level block's type and lines, whatever their endings.
pub type Fingerprint = u64;

/// For each block of one text, its index in another.
pub type Forward = Vec<Option<usize>>;

pub fn fingerprints(note: &Note) -> Vec<Fingerprint> {
    let fingerprint = |block: &Block| {
        let mut hasher = DefaultHasher::new();
        block.kind.hash(&mut hasher);
        lines::split(note.source(block)).for_each(|line| lines::without_ending(line).hash(&mut hasher));
        hasher.finish()
    };
    note.blocks.iter().map(fingerprint).collect()
}

/// Blocks that are unique in both texts and kept their order are landmarks. A block with twins is followed
/// only if no twin came or went between its landmarks, and all is unchanged from it to one of them.
pub fn follow(old: &[Fingerprint], new: &[Fingerprint]) -> Forward {
    let mut forward = vec![None; old.len()];
    let (mut old_from, mut new_from) = (0, 0);
    for (old_at, new_at) in landmarks(old, new).into_iter().chain([(old.len(), new.len())]) {
        if old_from < old_at {
            let between = follow_between(&old[old_from..old_at], &new[new_from..new_at]);
            between.for_each(|(from, to)| forward[old_from + from] = Some(new_from + to));
        }
        if let Some(slot) = forward.get_mut(old_at) {
            *slot = Some(new_at);
        }
        (old_from, new_from) = (old_at + 1, new_at + 1);
    }
    forward
}

fn landmarks(old: &[Fingerprint], new: &[Fingerprint]) -> Vec<(usize, usize)> {
    let census = census(old, new);
    let unique: Vec<_> = old
        .iter()
        .enumerate()
        .filter_map(|(from, block)| {
            let count = &census[block];
            (count.old == 1 && count.new == 1).then_some((from, count.last_new))
        })
        .collect();
    // The longest run that is in order in both texts. The rest moved, or went and were typed again elsewhere.
    let mut run_ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(unique.len());
    for (index, (_, to)) in unique.iter().enumerate() {
        let length = run_ends.partition_point(|end| unique[*end].1 < *to);
        previous.push(length.checked_sub(1).map(|shorter| run_ends[shorter]));
        match run_ends.get_mut(length) {
            Some(end) => *end = index,
            None => run_ends.push(index),
        }
    }
    let mut run: Vec<_> = std::iter::successors(run_ends.last().copied(), |index| previous[*index])
        .map(|index| unique[index])
        .collect();
    run.reverse();
    run
}

fn follow_between<'a>(
    old: &'a [Fingerprint],
    new: &'a [Fingerprint],
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let census = census(old, new);
    let same = |(old, new): &(&Fingerprint, &Fingerprint)| old == new;
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let from_the_end = (1..=tail).map(|back| (old.len() - back, new.len() - back));
    (0..head).map(|index| (index, index)).chain(from_the_end).filter(move |(from, _)| {
        let count = &census[&old[*from]];
        count.old == count.new
    })
}

#[derive(Default)]
struct Count {
    old: usize,
    new: usize,
    last_new: usize,
}

fn census(old: &[Fingerprint], new: &[Fingerprint]) -> HashMap<Fingerprint, Count> {
    let mut census: HashMap<_, Count> = HashMap::with_capacity(old.len());
    old.iter().for_each(|block| census.entry(*block).or_default().old += 1);
    for (index, block) in new.iter().enumerate() {
        if let Some(count) = census.get_mut(block) {
            (count.new, count.last_new) = (count.new + 1, index);
        }
    }
    census
}
