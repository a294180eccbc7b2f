//! Clicks and drags.

use std::ops::Range;

use daybook_buffer::{Selection, Unit};
use iced::Point;
use iced::keyboard::Modifiers;

use crate::layout::Target;
use crate::{Action, Editor, Link};

/// A selection being made with the pointer.
pub struct Drag {
    pub revealed: Option<Range<usize>>,
    unit: Unit,
    /// What the press selected, which stays selected whichever way the pointer goes.
    origin: Range<usize>,
    /// The link that was pressed, and the selection to go back to if it turns out to be a click.
    link: Option<(Link, Selection)>,
}

impl Editor {
    pub(crate) fn press(&mut self, point: Point, unit: Unit, modifiers: Modifiers) -> Action {
        let selection = self.shown().selection();
        let target = self.target_at(point, modifiers);
        let link = match target {
            Some(Target::Checkbox { line_start }) => {
                return self.edit_in_place(|note| note.toggle_tasks(line_start..line_start));
            }
            Some(Target::Decision { change, skip }) => {
                if let Some(review) = &mut self.review {
                    review.decide(change, skip);
                }
                self.viewport.get_mut().invalidate();
                return Action::None;
            }
            Some(Target::Link { link, .. }) if unit == Unit::Grapheme => Some((link, selection)),
            _ => None,
        };
        let Some(spot) = self.arranged().hit(point) else { return Action::None };
        let text = self.shown().text();
        let origin = match unit {
            Unit::Grapheme if modifiers.shift() => selection.anchor..selection.anchor,
            Unit::Grapheme => spot.offset..spot.offset,
            // The first click may have revealed markup and moved the text, so its place counts, not this one's.
            _ => text.unit_at(selection.range().start, unit),
        };
        self.drag = Some(Drag { revealed: self.revealed(), unit, origin: origin.clone(), link });
        self.goal_x = None;
        if unit == Unit::Grapheme {
            self.drag_to(point);
        } else {
            self.shown_mut().select(origin);
        }
        Action::None
    }

    /// What a click at `point` would act on, rather than place the caret in.
    pub(crate) fn target_at(&self, point: Point, modifiers: Modifiers) -> Option<Target> {
        self.arranged().target_at(point).filter(|target| match target {
            Target::Link { is_revealed, .. } => {
                self.review.is_none() && (modifiers.command() || !(*is_revealed || modifiers.shift()))
            }
            Target::Checkbox { .. } => self.is_editable(),
            Target::Decision { .. } => true,
        })
    }

    pub(crate) fn drag_to(&mut self, point: Point) {
        let Some(Drag { unit, origin, .. }) = &self.drag else { return };
        let Some(spot) = self.arranged().hit(point) else { return };
        let text = self.shown().text();
        let reached = text.unit_at(text.snap(spot.offset), *unit);
        let selection = if reached.start < origin.start {
            Selection { anchor: origin.end, head: reached.start }
        } else {
            Selection { anchor: origin.start, head: reached.end.max(origin.end) }
        };
        self.shown_mut().select(selection);
        self.caret_ends_line = spot.ends_line;
    }

    pub(crate) fn release(&mut self) -> Action {
        let link =
            self.drag.take().and_then(|drag| drag.link).filter(|_| self.shown().selection().is_empty());
        self.viewport.get_mut().invalidate();
        let Some((link, selection)) = link else { return Action::None };
        self.shown_mut().select(selection);
        Action::OpenLink(link)
    }
}
