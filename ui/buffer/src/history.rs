use std::ops::Range;

use crate::Selection;

/// The steps that can be undone and redone.
#[derive(Default)]
pub(crate) struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// What the last step was made by, while more of the same may still join it.
    open: Option<Cause>,
}

#[derive(Clone)]
pub(crate) struct Step {
    /// In the order they were made.
    pub splices: Vec<Splice>,
    pub before: Selection,
    pub after: Selection,
}

#[derive(Clone)]
pub(crate) struct Splice {
    pub start: usize,
    pub removed: String,
    pub inserted: String,
}

/// A run of typing, or of deleting, is undone as one. Any other edit is a step of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    Typing,
    Deleting,
    Command,
}

impl History {
    pub fn record(&mut self, step: Step, cause: Cause) {
        self.undone.clear();
        let continues = self.open.replace(cause) == Some(cause) && cause != Cause::Command;
        match self.done.last_mut() {
            Some(last) if continues && last.after == step.before && !step.starts_word_after(last) => {
                last.splices.extend(step.splices);
                last.after = step.after;
            }
            _ => self.done.push(step),
        }
    }

    /// Makes the next edit a new step.
    pub fn seal(&mut self) {
        self.open = None;
    }

    /// The step that takes the last one back.
    pub fn undo(&mut self) -> Option<Step> {
        self.seal();
        let step = self.done.pop()?;
        let inverse = step.inverse();
        self.undone.push(step);
        Some(inverse)
    }

    pub fn redo(&mut self) -> Option<Step> {
        self.seal();
        let step = self.undone.pop()?;
        self.done.push(step.clone());
        Some(step)
    }
}

impl Step {
    fn starts_word_after(&self, last: &Self) -> bool {
        last.splices.last().is_some_and(|splice| splice.inserted.ends_with(char::is_whitespace))
            && self.splices.iter().any(|splice| !splice.inserted.starts_with(char::is_whitespace))
    }

    fn inverse(&self) -> Self {
        let invert = |splice: &Splice| Splice {
            start: splice.start,
            removed: splice.inserted.clone(),
            inserted: splice.removed.clone(),
        };
        Self {
            splices: self.splices.iter().rev().map(invert).collect(),
            before: self.after,
            after: self.before,
        }
    }
}

impl Splice {
    /// The smallest single splice that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        let same = |(old, new): &(u8, u8)| old == new;
        let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
        let (old, new) = (&old[start..], &new[start..]);
        let tail = old.bytes().rev().zip(new.bytes().rev()).take_while(same).count();
        let tail = old.len() - old.ceil_char_boundary(old.len() - tail);
        Self {
            start,
            removed: old[..old.len() - tail].to_owned(),
            inserted: new[..new.len() - tail].to_owned(),
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.removed.len()
    }

    /// Where the byte at `offset` is afterwards. One that was replaced keeps its distance from the start.
    pub fn follow(&self, offset: usize) -> usize {
        if offset >= self.range().end {
            offset + self.inserted.len() - self.removed.len()
        } else {
            offset.min(self.start + self.inserted.len())
        }
    }
}
