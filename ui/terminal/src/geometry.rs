//! Where the cells and the scrollbar are.

use daybook_connectors::terminal::{self, Place, Screen};
use daybook_look::space;
use iced::{Point, Rectangle, Size};

/// Whole pixels, so that neighbouring cells meet without a seam.
pub const CELL: Size = Size::new(8.0, 18.0);
/// Each letter of the monospace font is 0.6 of its size wide.
pub const TEXT_SIZE: f32 = CELL.width / 0.6;
const MARGIN: f32 = space::SMALL;
const TRACK_WIDTH: f32 = space::MEDIUM;
const THUMB_HEIGHT_MIN: f32 = 32.0;

/// The grid that fits a widget of this size.
pub fn size_in(room: Size) -> terminal::Size {
    terminal::Size {
        columns: ((room.width - MARGIN - TRACK_WIDTH) / CELL.width).max(2.0) as u16,
        rows: ((room.height - 2.0 * MARGIN) / CELL.height).max(1.0) as u16,
    }
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub bounds: Rectangle,
}

impl Geometry {
    pub fn size(self) -> terminal::Size {
        size_in(self.bounds.size())
    }

    /// The area of `count` cells, from `place` to the right.
    pub fn cells(self, place: Place, count: usize) -> Rectangle {
        Rectangle {
            x: (self.bounds.x + MARGIN).round() + place.column as f32 * CELL.width,
            y: (self.bounds.y + MARGIN).round() + place.row as f32 * CELL.height,
            width: count as f32 * CELL.width,
            height: CELL.height,
        }
    }

    /// The nearest cell, and whether `point` is in its right half.
    pub fn place(self, point: Point) -> (Place, bool) {
        let (offset, size) = (point - self.cells(Place::default(), 1).position(), self.size());
        let (column, row) = (offset.x / CELL.width, offset.y / CELL.height);
        let place = Place {
            row: (row as usize).min(usize::from(size.rows) - 1),
            column: (column as usize).min(usize::from(size.columns) - 1),
        };
        (place, column - place.column as f32 > 0.5)
    }

    pub fn track(self) -> Rectangle {
        Rectangle { x: self.bounds.x + self.bounds.width - TRACK_WIDTH, width: TRACK_WIDTH, ..self.bounds }
    }

    /// `None` if nothing has scrolled out of view.
    pub fn thumb(self, screen: &Screen) -> Option<Rectangle> {
        let (track, rows, history) = (self.track(), screen.rows.len() as f32, screen.history as f32);
        let height = (track.height * rows / (rows + history)).max(THUMB_HEIGHT_MIN).min(track.height - 1.0);
        let y = track.y + (track.height - height) * (1.0 - screen.scrolled as f32 / history);
        (screen.history > 0).then_some(Rectangle { y, height, ..track })
    }

    /// How far back the view is when the top of the thumb is at `y`.
    pub fn scrolled_at(self, screen: &Screen, y: f32) -> usize {
        let travel = self.bounds.height - self.thumb(screen).map_or(0.0, |thumb| thumb.height);
        (screen.history as f32 * (1.0 - (y - self.bounds.y) / travel).clamp(0.0, 1.0)).round() as usize
    }
}
