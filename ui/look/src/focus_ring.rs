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

    pub fn keeping_focus(self) -> Self {
        Self { keeps_focus: true, ..self }
    }
}

#[derive(Default)]
pub struct Focused(pub bool);

impl operation::Focusable for Focused {
    fn is_focused(&self) -> bool {
        self.0
    }

    fn focus(&mut self) {
        self.0 = true;
    }

    fn unfocus(&mut self) {
        self.0 = false;
    }
}

impl<Message: Clone> Widget<Message, Theme, Renderer> for FocusRing<'_, Message> {
    forward!(content: children, size, layout, mouse_interaction);

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<Focused>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(Focused(false))
    }

    fn diff(&self, tree: &mut Tree) {
        tree.state.downcast_mut::<Focused>().0 &= self.on_press.is_some();
        tree.diff_children(std::slice::from_ref(&self.content));
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        if self.on_press.is_some() {
            operation.focusable(self.id.as_ref(), layout.bounds(), tree.state.downcast_mut::<Focused>());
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
        let focused = tree.state.downcast_mut::<Focused>();
        if focused.0
            && let Some(message) = &self.on_press
        {
            match event {
                Event::Keyboard(keyboard::Event::KeyPressed {
                    key: Key::Named(Named::Enter | Named::Space),
                    modifiers,
                    repeat: false,
                    ..
                }) if modifiers.is_empty() => {
                    // The press may put another button in this place, which must not inherit the focus.
                    focused.0 = self.keeps_focus;
                    shell.publish(message.clone());
                    shell.capture_event();
                }
                Event::Mouse(mouse::Event::ButtonPressed(_)) => {
                    focused.0 = false;
                    shell.request_redraw();
                }
                _ => {}
            }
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
        if tree.state.downcast_ref::<Focused>().0 {
            let ring = renderer::Quad {
                bounds: layout.bounds().expand(space::HAIR + 1.0),
                border: border::rounded(radius::CONTROL + space::HAIR).width(2).color(palette(theme).accent),
                ..renderer::Quad::default()
            };
            renderer.fill_quad(ring, Color::TRANSPARENT);
        }
    }
}
