//! Undoes one earlier edit and keeps the later ones: a three-way merge, word by word.

use std::ops::Range;

use crate::diff::align;
use crate::lines::{self, BREAKS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "The text that this edit wrote has since been changed, at line {line}. Undo that change first, or edit the note by hand."
)]
pub struct Conflict {
    /// In the current text, from 1.
    pub line: usize,
}

/// `current` without the edit that once turned `before` into `after`.
pub fn revert(before: &str, after: &str, current: &str) -> Result<String, Conflict> {
    if current == after || current == before {
        return Ok(before.to_owned());
    }
    let mut steps = steps_to(after, before, Origin::Undo);
    steps.extend(steps_to(after, current, Origin::Later));
    // Of two insertions at one place, whole lines go first, so that words stay on the line they were typed on.
    steps.sort_by_key(|step| (step.replaced.start, step.replaced.end, !step.text.ends_with(BREAKS)));
    steps.dedup_by(|one, other| (&one.replaced, one.text) == (&other.replaced, other.text));

    let mut reverted = String::with_capacity(current.len());
    let mut previous: Option<&Step> = None;
    for step in &steps {
        if let Some(previous) = previous.filter(|previous| previous.collides_with(step, after)) {
            let later = if step.origin == Origin::Later { step } else { previous };
            return Err(Conflict { line: lines::number(current, later.target_start) });
        }
        reverted.push_str(&after[previous.map_or(0, |previous| previous.replaced.end)..step.replaced.start]);
        reverted.push_str(step.text);
        previous = Some(step);
    }
    reverted.push_str(&after[previous.map_or(0, |previous| previous.replaced.end)..]);
    Ok(reverted)
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Undo,
    Later,
}

/// One replacement in the text that the edit left.
struct Step<'a> {
    origin: Origin,
    replaced: Range<usize>,
    text: &'a str,
    target_start: usize,
}

impl Step<'_> {
    fn collides_with(&self, next: &Self, base: &str) -> bool {
        // Words typed at the start of a line that is about to go would land on the line after it.
        let strands_words = self.origin != next.origin
            && self.replaced.end == next.replaced.start
            && lines::start(base, next.replaced.start) == next.replaced.start
            && base[next.replaced.clone()].ends_with(BREAKS)
            && !(self.text.is_empty() || self.text.ends_with(BREAKS));
        next.replaced.start < self.replaced.end || strands_words
    }
}

fn steps_to<'a>(base: &str, target: &'a str, origin: Origin) -> Vec<Step<'a>> {
    let step = |splice: align::Splice| Step {
        origin,
        replaced: splice.old,
        target_start: splice.new.start,
        text: &target[splice.new],
    };
    align::changed_words(base, target).into_iter().map(step).collect()
}
