//! The iced widget, and what it remembers between events.

use daybook_connectors::terminal::{self, Button, Place, Screen, Session};
use iced::advanced::widget::operation::Focusable;
use iced::advanced::widget::{Id, Operation, Tree, tree};
use iced::advanced::{Clipboard, Layout, Shell, Widget, input_method, layout, mouse, renderer};
use iced::keyboard::Modifiers;
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme};

use crate::draw::Painter;
use crate::events::Handler;
use crate::geometry::Geometry;
use crate::theme;

/// Input goes straight to the session. Whoever shows this takes a new `screen` when the session changes.
pub struct Terminal<'a> {
    pub id: Id,
    pub session: &'a Session,
    pub screen: &'a Screen,
    /// What the last messages said. The widget speaks up when it finds otherwise.
    pub size: terminal::Size,
    pub is_focused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    Resized(terminal::Size),
    Focused(bool),
}

#[derive(Default)]
pub(crate) struct State {
    pub is_focused: bool,
    pub is_window_inactive: bool,
    pub modifiers: Modifiers,
    pub preedit: Option<input_method::Preedit>,
    pub last_click: Option<mouse::Click>,
    pub grip: Option<Grip>,
    /// A program hears of a move only when it reaches another cell.
    pub last_place: Place,
    /// The part of a line that a touchpad has scrolled.
    pub wheel_lines: f32,
}

/// What the pointer is holding.
#[derive(Clone, Copy)]
pub(crate) enum Grip {
    Selection,
    /// With how far down the thumb it was taken.
    Thumb(f32),
    Program(Button),
}

impl<'a> From<Terminal<'a>> for Element<'a, Message> {
    fn from(terminal: Terminal<'a>) -> Self {
        Element::new(terminal)
    }
}

impl Widget<Message, Theme, Renderer> for Terminal<'_> {
    fn size(&self) -> Size<Length> {
        Size::new(Length::Fill, Length::Fill)
    }

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn layout(&mut self, _tree: &mut Tree, _renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        layout::Node::new(limits.max())
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        _renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        let geometry = Geometry { bounds: layout.bounds() };
        operation.focusable(Some(&self.id), geometry.bounds, tree.state.downcast_mut::<State>());
        for (row, line) in self.screen.lines().enumerate() {
            operation.text(None, geometry.cells(Place { row, column: 0 }, self.size.columns.into()), &line);
        }
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _renderer: &Renderer,
        clipboard: &mut dyn Clipboard,
        shell: &mut Shell<'_, Message>,
        _viewport: &Rectangle,
    ) {
        let (state, geometry) = (tree.state.downcast_mut::<State>(), Geometry { bounds: layout.bounds() });
        let (session, screen) = (self.session, self.screen);
        Handler { session, screen, state, geometry, cursor, clipboard, shell }.handle(event);
        if std::mem::replace(&mut self.is_focused, state.is_focused) != state.is_focused {
            session.report_focus(state.is_focused);
            shell.publish(Message::Focused(state.is_focused));
        }
        if std::mem::replace(&mut self.size, geometry.size()) != geometry.size() {
            shell.publish(Message::Resized(geometry.size()));
        }
    }

    fn mouse_interaction(
        &self,
        _tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _viewport: &Rectangle,
        _renderer: &Renderer,
    ) -> mouse::Interaction {
        let bounds = layout.bounds();
        match cursor.position_over(bounds) {
            Some(point) if (Geometry { bounds }).track().contains(point) => mouse::Interaction::Idle,
            Some(_) => mouse::Interaction::Text,
            None => mouse::Interaction::None,
        }
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        _style: &renderer::Style,
        layout: Layout<'_>,
        _cursor: mouse::Cursor,
        _viewport: &Rectangle,
    ) {
        let (state, colours) = (tree.state.downcast_ref::<State>(), theme::colours(theme));
        self.session.set_colours(colours);
        let (geometry, palette) = (Geometry { bounds: layout.bounds() }, daybook_look::palette(theme));
        let mut painter = Painter { renderer, geometry, colours, palette };
        let cursor = self.screen.cursor.filter(|_| self.session.process().exit().is_none());
        painter.screen(self.screen, cursor, state.is_focused && !state.is_window_inactive);
        painter.scrollbar(self.screen, matches!(state.grip, Some(Grip::Thumb(_))));
    }
}

impl Focusable for State {
    fn is_focused(&self) -> bool {
        self.is_focused
    }

    fn focus(&mut self) {
        self.is_focused = true;
    }

    fn unfocus(&mut self) {
        (self.is_focused, self.preedit) = (false, None);
    }
}
