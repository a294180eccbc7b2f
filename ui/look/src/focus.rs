//! Moves the keyboard from one Tab stop to the next, and scrolls around the one that has it.

use iced::advanced::widget::operation::focusable::{Count, count};
use iced::advanced::widget::operation::scrollable::{AbsoluteOffset, Scrollable};
use iced::advanced::widget::operation::{Focusable, Outcome, then};
use iced::advanced::widget::{Id, Operation, operate};
use iced::{Rectangle, Task, Vector};

use crate::space;

/// What shows above and below the widget, so that its label does too.
const MARGIN: f32 = 2.0 * space::SECTION;

/// The first stop follows the last, where iced would leave the keyboard nowhere.
pub fn next<Message: Send + 'static>() -> Task<Message> {
    go(|Count { focused, total }| Go::to(focused.map(|at| at + 1).filter(|next| *next < total).unwrap_or(0)))
}

pub fn previous<Message: Send + 'static>() -> Task<Message> {
    go(|Count { focused, total }| Go::to(focused.filter(|at| *at > 0).unwrap_or(total).saturating_sub(1)))
}

/// Scrolls the area around the keyboard's stop or, if there is none, the area after it.
pub fn scroll_pages<Message: Send + 'static>(pages: f32) -> Task<Message> {
    operate(FindFocus { pages: Some(pages), ..FindFocus::default() })
}

/// Then scrolls the area around the stop, no further than it takes to show it.
fn go<Message: Send + 'static>(choose: fn(Count) -> Go) -> Task<Message> {
    operate(then(count(), choose)).chain(operate(FindFocus::default()))
}

struct Go {
    stop: usize,
    stops_met: usize,
}

impl Go {
    fn to(stop: usize) -> Self {
        Self { stop, stops_met: 0 }
    }
}

impl<Output> Operation<Output> for Go {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation<Output>)) {
        operate(self);
    }

    fn focusable(&mut self, _: Option<&Id>, _: Rectangle, state: &mut dyn Focusable) {
        if self.stops_met == self.stop {
            state.focus();
        } else {
            state.unfocus();
        }
        self.stops_met += 1;
    }
}

/// Areas are known by their place in the order of a walk, so that none needs an ID.
#[derive(Default)]
struct FindFocus {
    /// How far to scroll. Without it, as far as shows the widget.
    pages: Option<f32>,
    areas_met: usize,
    /// An area announces itself just before its content is walked.
    announced: Option<usize>,
    enclosing: Option<usize>,
    found: Option<(usize, Rectangle)>,
}

impl<Output> Operation<Output> for FindFocus {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation<Output>)) {
        let outer = self.enclosing;
        self.enclosing = self.announced.take().or(outer);
        operate(self);
        self.enclosing = outer;
    }

    fn scrollable(&mut self, _: Option<&Id>, _: Rectangle, _: Rectangle, _: Vector, _: &mut dyn Scrollable) {
        self.announced = Some(self.areas_met);
        self.areas_met += 1;
    }

    fn focusable(&mut self, _: Option<&Id>, bounds: Rectangle, state: &mut dyn Focusable) {
        if state.is_focused() {
            let following = self.pages.map(|_| self.areas_met);
            self.found = self.enclosing.or(following).map(|area| (area, bounds));
        }
    }

    fn finish(&self) -> Outcome<Output> {
        let scroll = |(area, widget)| {
            Outcome::Chain(Box::new(Scroll { area, widget, pages: self.pages, areas_met: 0 }))
        };
        self.found.map_or(Outcome::None, scroll)
    }
}

struct Scroll {
    area: usize,
    widget: Rectangle,
    pages: Option<f32>,
    areas_met: usize,
}

impl<Output> Operation<Output> for Scroll {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation<Output>)) {
        operate(self);
    }

    fn scrollable(
        &mut self,
        _: Option<&Id>,
        bounds: Rectangle,
        content: Rectangle,
        scrolled: Vector,
        state: &mut dyn Scrollable,
    ) {
        if self.areas_met == self.area {
            let top = self.widget.y - content.y;
            let margin = MARGIN.min((bounds.height - self.widget.height) / 2.0).max(0.0);
            let y = match self.pages {
                Some(pages) => scrolled.y + pages * (bounds.height - MARGIN),
                None => scrolled.y.max(top + self.widget.height + margin - bounds.height).min(top - margin),
            };
            state.scroll_to(AbsoluteOffset { x: None, y: Some(y) });
        }
        self.areas_met += 1;
    }
}
