//! Selected text, which may span any number of rows and turns.

use std::ops::Range;

use iced::advanced::mouse::click;
use unicode_segmentation::UnicodeSegmentation;

use super::line::{Kind, Line, Marker, Start};
use super::rows::{Entry, Row};
use super::scroll::Place;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub place: Place,
    pub cell: usize,
    pub byte: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub anchor: Spot,
    pub head: Spot,
}

impl Selection {
    /// Nothing for one click, the word for two and the line for three.
    pub fn by_click(spot: Spot, kind: click::Kind, entries: &[Entry]) -> Self {
        let cell = line_at(spot.place, entries).and_then(|line| line.cells.get(spot.cell));
        let text = cell.map_or("", |cell| &cell.text);
        let mut words = text.split_word_bound_indices().map(|(start, word)| start..start + word.len());
        let range = match kind {
            click::Kind::Single => None,
            click::Kind::Double => words.rfind(|word| word.start <= spot.byte),
            click::Kind::Triple => Some(0..text.len()),
        };
        let Range { start, end } = range.unwrap_or(spot.byte..spot.byte);
        Self { anchor: Spot { byte: start, ..spot }, head: Spot { byte: end, ..spot } }
    }

    /// From the start of `first` to the end of `last`.
    pub fn rows(first: Place, last: Place) -> Self {
        Self {
            anchor: Spot { place: first, cell: 0, byte: 0 },
            head: Spot { place: last, cell: usize::MAX, byte: 0 },
        }
    }

    /// The part of one cell's `text` that is selected.
    pub fn within(&self, place: Place, cell: usize, text: &str) -> Range<usize> {
        let byte = |spot: Spot| match (spot.place, spot.cell).cmp(&(place, cell)) {
            std::cmp::Ordering::Less => 0,
            std::cmp::Ordering::Equal => text.floor_char_boundary(spot.byte),
            std::cmp::Ordering::Greater => text.len(),
        };
        byte(self.anchor.min(self.head))..byte(self.anchor.max(self.head))
    }

    /// As it reads on screen, with tabs between a table's cells.
    pub fn text(&self, entries: &[Entry]) -> String {
        let (start, end) = (self.anchor.min(self.head), self.anchor.max(self.head));
        let places = std::iter::successors(start.place.within(entries), |place| place.next(entries));
        let mut text = String::new();
        for place in places.take_while(|place| *place <= end.place) {
            let Some(line) = line_at(place, entries) else { continue };
            if place != start.place {
                text.push_str(match line.start {
                    _ if place.row == 0 => "\n\n",
                    Start::Block if !matches!(line.kind, Kind::Fence(_)) => "\n\n",
                    Start::Block | Start::Line => "\n",
                    Start::Continued => "",
                });
            }
            let is_whole_item = start <= Spot { place, cell: 0, byte: 0 } && start.place != end.place;
            if let Some(marker) = line.marker.filter(|_| is_whole_item) {
                text.push_str(&"  ".repeat(line.indent.saturating_sub(1)));
                text.push_str(&match marker {
                    Marker::Bullet => "- ".to_owned(),
                    Marker::Number(number) => format!("{number}. "),
                    Marker::Task { done } => format!("- [{}] ", if done { 'x' } else { ' ' }),
                });
            }
            let is_touched =
                |cell: usize| ((start.place, start.cell)..=(end.place, end.cell)).contains(&(place, cell));
            let cells = line.cells.iter().enumerate().filter(|(index, _)| is_touched(*index));
            let pieces: Vec<_> =
                cells.map(|(index, cell)| &cell.text[self.within(place, index, &cell.text)]).collect();
            text.push_str(&pieces.join("\t"));
        }
        text
    }
}

fn line_at(place: Place, entries: &[Entry]) -> Option<&Line> {
    entries.get(place.turn)?.rows().get(place.row).and_then(Row::line)
}
