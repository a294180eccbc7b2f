//! Gives keyboard focus to a widget that has none of its own, as iced's buttons do not.

use iced::advanced::widget::{Id, Operation, Tree, operation, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, mouse, renderer};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key};
use iced::{Color, Element, Event, Rectangle, Renderer, Theme, border};

use crate::forward::forward;
use crate::{palette, radius, space};

pub struct FocusRing<'a, Message> {
    content: Element<'a, Message>,
    id: Option<Id>,
    on_press: Option<Message>,
    keeps_focus: bool,
}

impl<'a, Message> FocusRing<'a, Message> {
    pub fn new(content: impl Into<Element<'a, Message>>, id: Option<Id>, on_press: Option<Message>) -> Self {
        Self { content: content.into(), id, on_press, keeps_focus: false }
    }

    /// For a button that may be pressed again and again.
    pub fn keeping_focus(self, keeps_focus: bool) -> Self {
        Self { keeps_focus, ..self }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Focus {
    #[default]
    Elsewhere,
    Shown,
    /// Tab goes on from here, but there is no ring: after a click, or a press that may have changed the button.
    Hidden,
}

impl operation::Focusable for Focus {
    fn is_focused(&self) -> bool {
        *self != Self::Elsewhere
    }

    fn focus(&mut self) {
        *self = Self::Shown;
    }

    fn unfocus(&mut self) {
        *self = Self::Elsewhere;
    }
}

impl<Message: Clone> Widget<Message, Theme, Renderer> for FocusRing<'_, Message> {
    forward!(content: children, size, layout, mouse_interaction);

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<Focus>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(Focus::Elsewhere)
    }

    fn diff(&self, tree: &mut Tree) {
        let focus = tree.state.downcast_mut::<Focus>();
        if *focus == Focus::Shown && self.on_press.is_none() {
            *focus = Focus::Hidden;
        }
        tree.diff_children(std::slice::from_ref(&self.content));
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        let focus = tree.state.downcast_mut::<Focus>();
        if self.on_press.is_some() || *focus == Focus::Hidden {
            operation.focusable(self.id.as_ref(), layout.bounds(), focus);
        }
        self.content.as_widget_mut().operate(&mut tree.children[0], layout, renderer, operation);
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
        let focus = tree.state.downcast_mut::<Focus>();
        match (event, &self.on_press) {
            (
                Event::Keyboard(keyboard::Event::KeyPressed {
                    key: Key::Named(Named::Enter | Named::Space),
                    modifiers,
                    repeat: false,
                    ..
                }),
                Some(message),
            ) if *focus == Focus::Shown && modifiers.is_empty() => {
                // The press may put another button in this place, which a second Enter must not press.
                *focus = if self.keeps_focus { Focus::Shown } else { Focus::Hidden };
                shell.publish(message.clone());
                shell.capture_event();
            }
            (Event::Mouse(mouse::Event::ButtonPressed(_)), _) if *focus != Focus::Elsewhere => {
                *focus = Focus::Elsewhere;
                shell.request_redraw();
            }
            _ => {}
        }
        let content = self.content.as_widget_mut();
        content.update(&mut tree.children[0], event, layout, cursor, renderer, clipboard, shell, viewport);
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        style: &renderer::Style,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        viewport: &Rectangle,
    ) {
        self.content.as_widget().draw(&tree.children[0], renderer, theme, style, layout, cursor, viewport);
        if *tree.state.downcast_ref::<Focus>() == Focus::Shown {
            let ring = renderer::Quad {
                bounds: layout.bounds().expand(space::HAIR + 1.0),
                border: border::rounded(radius::CONTROL + space::HAIR).width(2).color(palette(theme).accent),
                ..renderer::Quad::default()
            };
            renderer.fill_quad(ring, Color::TRANSPARENT);
        }
    }
}
