//! Explains a widget once the pointer or the keyboard has rested on it.
//!
//! iced's own tooltip never answers the keyboard, and covers its widget at the foot of the window.

use std::time::{Duration, Instant};

use iced::advanced::widget::{Tree, tree};
use iced::advanced::{Clipboard, Layout, Shell, Widget, layout, mouse, overlay, renderer};
use iced::widget::container;
use iced::{Element, Event, Point, Rectangle, Renderer, Size, Theme, Vector, keyboard, window};

use crate::focus_ring::Focus;
use crate::forward::forward;
use crate::{radius, space, surface};

const DELAY: Duration = Duration::from_millis(450);
const WIDTH_MAX: f32 = 360.0;

/// When the keyboard shows a tip, besides the pointer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnFocus {
    /// For a button with no words of its own.
    Show,
    Hide,
}

pub(crate) struct Tooltip<'a, Message> {
    anchor: Element<'a, Message>,
    tip: Element<'a, Message>,
    on_focus: OnFocus,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Away,
    Due(Instant),
    Shown,
    /// A click or a key has put it away, until the pointer and the keyboard have left.
    Dismissed,
}

impl<'a, Message: 'a> Tooltip<'a, Message> {
    pub fn new(
        anchor: impl Into<Element<'a, Message>>,
        tip: impl Into<Element<'a, Message>>,
        on_focus: OnFocus,
    ) -> Self {
        let tip = container(tip).padding([space::TIGHT, space::SMALL]).max_width(WIDTH_MAX).style(|theme| {
            let style = surface::floating(theme);
            style.border(style.border.rounded(radius::CONTROL))
        });
        Self { anchor: anchor.into(), tip: tip.into(), on_focus }
    }

    fn has_keyboard(&self, anchor: &Tree) -> bool {
        self.on_focus == OnFocus::Show
            && anchor.tag == tree::Tag::of::<Focus>()
            && *anchor.state.downcast_ref::<Focus>() == Focus::Shown
    }
}

impl<Message> Widget<Message, Theme, Renderer> for Tooltip<'_, Message> {
    forward!(anchor: size, layout, operate, mouse_interaction, draw);

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::Away)
    }

    fn children(&self) -> Vec<Tree> {
        vec![Tree::new(&self.anchor), Tree::new(&self.tip)]
    }

    fn diff(&self, tree: &mut Tree) {
        tree.diff_children(&[&self.anchor, &self.tip]);
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        renderer: &Renderer,
        clipboard: &mut dyn Clipboard,
        shell: &mut Shell<'_, Message>,
        viewport: &Rectangle,
    ) {
        let is_rested_on = cursor.is_over(layout.bounds()) || self.has_keyboard(&tree.children[0]);
        let state = tree.state.downcast_mut::<State>();
        let next = match (*state, event) {
            _ if !is_rested_on => State::Away,
            (_, Event::Mouse(mouse::Event::ButtonPressed(_)))
            | (_, Event::Keyboard(keyboard::Event::KeyPressed { .. })) => State::Dismissed,
            (State::Away, _) => State::Due(Instant::now() + DELAY),
            (State::Due(at), Event::Window(window::Event::RedrawRequested(now))) if at <= *now => {
                State::Shown
            }
            (state, _) => state,
        };
        if let State::Due(at) = next {
            shell.request_redraw_at(at);
        }
        if (std::mem::replace(state, next) == State::Shown) != (next == State::Shown) {
            shell.invalidate_layout();
            shell.request_redraw();
        }
        let anchor = self.anchor.as_widget_mut();
        anchor.update(&mut tree.children[0], event, layout, cursor, renderer, clipboard, shell, viewport);
    }

    fn overlay<'b>(
        &'b mut self,
        tree: &'b mut Tree,
        layout: Layout<'b>,
        _renderer: &Renderer,
        _viewport: &Rectangle,
        translation: Vector,
    ) -> Option<overlay::Element<'b, Message, Theme, Renderer>> {
        if *tree.state.downcast_ref::<State>() != State::Shown {
            return None;
        }
        let anchor = layout.bounds() + translation;
        Some(overlay::Element::new(Box::new(Tip {
            content: &mut self.tip,
            tree: &mut tree.children[1],
            anchor,
        })))
    }
}

struct Tip<'a, 'b, Message> {
    content: &'b mut Element<'a, Message>,
    tree: &'b mut Tree,
    anchor: Rectangle,
}

impl<Message> overlay::Overlay<Message, Theme, Renderer> for Tip<'_, '_, Message> {
    fn layout(&mut self, renderer: &Renderer, window: Size) -> layout::Node {
        let room = Rectangle::with_size(window).shrink(space::TIGHT);
        let limits = layout::Limits::new(Size::ZERO, room.size());
        let node = self.content.as_widget_mut().layout(self.tree, renderer, &limits);
        let corner = place(node.size(), self.anchor, room);
        node.move_to(corner)
    }

    fn draw(
        &self,
        renderer: &mut Renderer,
        theme: &Theme,
        style: &renderer::Style,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
    ) {
        self.content.as_widget().draw(self.tree, renderer, theme, style, layout, cursor, &layout.bounds());
    }
}

/// Below the anchor, or above it where there is no room below.
fn place(tip: Size, anchor: Rectangle, room: Rectangle) -> Point {
    let gap = space::TIGHT + space::HAIR;
    let below = anchor.y + anchor.height + gap;
    let y = if below + tip.height <= room.y + room.height { below } else { anchor.y - gap - tip.height };
    let x = (anchor.center_x() - tip.width / 2.0).min(room.x + room.width - tip.width).max(room.x);
    Point::new(x.round(), y.round())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tip_stays_in_the_window_and_off_its_button() {
        let (room, tip) = (Rectangle::with_size(Size::new(900.0, 600.0)), Size::new(200.0, 26.0));
        for (x, y) in [(0.0, 0.0), (872.0, 0.0), (0.0, 572.0), (872.0, 560.0), (400.0, 300.0)] {
            let button = Rectangle::new(Point::new(x, y), Size::new(28.0, 28.0));
            let placed = Rectangle::new(place(tip, button, room), tip);
            assert!(room.union(&placed) == room && !placed.intersects(&button), "{placed:?}");
        }
    }
}
