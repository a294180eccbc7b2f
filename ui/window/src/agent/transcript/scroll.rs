//! Where the transcript is scrolled to. It is held as a row and not as a distance, because rows that are
//! out of view have no height yet.

use std::cell::Cell;

use super::rows::Entry;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub turn: usize,
    pub row: usize,
}

/// Shared with the layout, which alone knows where a movement ends.
#[derive(Default)]
pub struct Scroll {
    /// The first row in view, and how much of it lies above the view.
    pub top: Cell<(Place, f32)>,
    /// The user has left the end, so new text does not move the view.
    pub is_away: Cell<bool>,
    pub page_height: Cell<f32>,
}

impl Scroll {
    pub fn by(&self, distance: f32) {
        let (place, hidden) = self.top.get();
        self.to(place, hidden + distance);
    }

    pub fn to(&self, place: Place, hidden: f32) {
        self.top.set((place, hidden));
        self.is_away.set(true);
    }

    pub fn to_end(&self) {
        self.is_away.set(false);
    }
}

impl Place {
    pub fn last(entries: &[Entry]) -> Option<Self> {
        Some(Self { turn: entries.len().checked_sub(1)?, row: entries.last()?.rows().len() - 1 })
    }

    pub fn next(self, entries: &[Entry]) -> Option<Self> {
        if self.row + 1 < entries[self.turn].rows().len() {
            return Some(Self { row: self.row + 1, ..self });
        }
        (self.turn + 1 < entries.len()).then_some(Self { turn: self.turn + 1, row: 0 })
    }

    pub fn previous(self, entries: &[Entry]) -> Option<Self> {
        match self.row.checked_sub(1) {
            Some(row) => Some(Self { row, ..self }),
            None => Self::last(&entries[..self.turn]),
        }
    }

    /// The nearest row that still exists.
    pub fn within(self, entries: &[Entry]) -> Option<Self> {
        Some(self.min(Self::last(&entries[..entries.len().min(self.turn + 1)])?))
    }

    /// A guess at how far down the transcript a point is, `part` of the way through this row.
    pub fn depth(self, part: f32, entries: &[Entry]) -> f32 {
        let entry = &entries[self.turn];
        let inside = (self.row as f32 + part) / entry.rows().len() as f32;
        guess_height(&entries[..self.turn]) + inside * entry.height_guess
    }

    /// The inverse of [`Place::depth`]; `None` past the end.
    pub fn at_depth(mut depth: f32, entries: &[Entry]) -> Option<Self> {
        for (turn, entry) in entries.iter().enumerate() {
            if depth < entry.height_guess {
                let row = (depth / entry.height_guess * entry.rows().len() as f32) as usize;
                return Some(Self { turn, row });
            }
            depth -= entry.height_guess;
        }
        None
    }
}

pub fn guess_height(entries: &[Entry]) -> f32 {
    entries.iter().map(|entry| entry.height_guess).sum()
}
