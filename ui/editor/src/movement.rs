//! Moving the caret from the keyboard, where that depends on how lines wrap.

use daybook_buffer::{Direction, Motion, Unit};
use iced::{Point, Rectangle};

use crate::Editor;
use crate::layout::{Fragment, Spot};
use crate::viewport::{Approach, Viewport};
use crate::widget::LINE_PIXELS;

/// How much of the screen Page Up and Page Down pass.
const PAGE_SHARE: f32 = 0.9;

#[derive(Clone, Copy, Debug)]
pub enum Movement {
    By(Motion),
    /// An arrow, which points the other way in right-to-left text.
    Sideways(Motion),
    Vertical(Direction),
    /// To an end of the wrapped line.
    LineEdge(Direction),
    Page(Direction),
}

impl Editor {
    pub(crate) fn move_caret(&mut self, movement: Movement, extend: bool) {
        let caret = self.caret();
        let row = self.arranged().row(&self.scene(), caret.offset);
        let fragment = row.fragment_at(caret.offset);
        let x = self.goal_x.take().unwrap_or(row.caret(caret).x);
        (self.caret_ends_line, self.drag) = (false, None);
        match movement {
            Movement::Sideways(Motion(direction, unit))
                if fragment.is_some_and(Fragment::is_right_to_left) =>
            {
                let direction =
                    if direction == Direction::Forward { Direction::Backward } else { Direction::Forward };
                self.shown_mut().move_by(Motion(direction, unit), extend);
            }
            Movement::By(motion) | Movement::Sideways(motion) => self.shown_mut().move_by(motion, extend),
            Movement::LineEdge(direction) => {
                let line = self.shown().text().line_at(caret.offset);
                let content_start = row.fragments.last().map_or(line.start, |last| last.source.start);
                let wrapped = fragment.filter(|_| !row.is_table).map(|fragment| fragment.line_of(caret));
                match (direction, wrapped) {
                    (Direction::Backward, Some(wrapped))
                        if wrapped.start > content_start || row.range != line =>
                    {
                        self.place_caret(Spot::before(wrapped.start), extend);
                    }
                    (Direction::Forward, Some(wrapped)) if wrapped.end > content_start => {
                        self.place_caret(Spot { offset: wrapped.end, ends_line: true }, extend);
                    }
                    _ => self.shown_mut().move_by(Motion(direction, Unit::Line), extend),
                }
            }
            // With no caret to follow, the arrows scroll.
            Movement::Vertical(direction) if !self.is_editable() && !extend => {
                return self.viewport.get_mut().scroll_by(signed(direction, LINE_PIXELS));
            }
            Movement::Vertical(direction) => {
                let spot = self.arranged().step(&self.scene(), caret, x, direction);
                self.place_caret(spot, extend);
                self.goal_x = Some(x);
            }
            Movement::Page(direction) => {
                let spot = self.turn_page(caret, x, direction);
                self.place_caret(spot, extend);
                self.goal_x = Some(x);
            }
        }
        self.show_selection(Approach::Nearest);
    }

    /// Scrolls a screen, and returns the spot that is then where the caret was. At the end it is the end.
    fn turn_page(&self, caret: Spot, x: f32, direction: Direction) -> Spot {
        let (scene, mut viewport) = (self.scene(), self.arranged());
        let height = viewport.size().height;
        let first_row =
            |viewport: &Viewport| viewport.rows().next().map(|(corner, row)| (corner, row.range.start));
        let (before, y) =
            (first_row(&viewport), viewport.caret(caret).as_ref().map_or(height / 2.0, Rectangle::center_y));
        viewport.scroll_by(signed(direction, height * PAGE_SHARE));
        viewport.arrange(&scene);
        let after = first_row(&viewport).filter(|after| Some(*after) != before);
        let spot = after.and_then(|(corner, _)| viewport.hit(Point::new(corner.x + x, y)));
        spot.unwrap_or_else(|| {
            Spot::before(scene.buffer.text().moved(caret.offset, Motion(direction, Unit::Document)))
        })
    }

    fn place_caret(&mut self, spot: Spot, extend: bool) {
        self.shown_mut().move_to(spot.offset, extend);
        self.caret_ends_line = spot.ends_line;
    }
}

fn signed(direction: Direction, distance: f32) -> f32 {
    if direction == Direction::Forward { distance } else { -distance }
}
