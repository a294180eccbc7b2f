//! The draggable edge of a pane.

use iced::advanced::widget::{Tree, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, layout, mouse, renderer};
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme};

use crate::palette;

/// How wide a grip is. It lies over the one-pixel divider, so that the pointer need not be exact.
pub const GRIP_WIDTH: f32 = 7.0;

/// A full-height strip. `on_drag` gets the pointer's distance from the left of the window.
pub fn grip<'a, Message: Clone + 'a>(
    on_drag: impl Fn(f32) -> Message + 'a,
    on_release: Message,
) -> Element<'a, Message> {
    Element::new(Grip { on_drag: Box::new(on_drag), on_release })
}

struct Grip<'a, Message> {
    on_drag: Box<dyn Fn(f32) -> Message + 'a>,
    on_release: Message,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Hovered,
    Dragged,
}

impl<Message: Clone> Widget<Message, Theme, Renderer> for Grip<'_, Message> {
    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn size(&self) -> Size<Length> {
        Size::new(GRIP_WIDTH.into(), Length::Fill)
    }

    fn layout(&mut self, _tree: &mut Tree, _renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        layout::atomic(limits, GRIP_WIDTH, Length::Fill)
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _renderer: &Renderer,
        _clipboard: &mut dyn Clipboard,
        shell: &mut Shell<'_, Message>,
        _viewport: &Rectangle,
    ) {
        let Event::Mouse(event) = event else { return };
        let state = tree.state.downcast_mut::<State>();
        let resting = if cursor.is_over(layout.bounds()) { State::Hovered } else { State::Idle };
        let next = match (*state, event) {
            (State::Dragged, mouse::Event::ButtonReleased(mouse::Button::Left)) => {
                shell.publish(self.on_release.clone());
                resting
            }
            (State::Dragged, mouse::Event::CursorMoved { position }) => {
                shell.publish((self.on_drag)(position.x));
                State::Dragged
            }
            (State::Dragged, _) => State::Dragged,
            (_, mouse::Event::ButtonPressed(mouse::Button::Left)) if resting == State::Hovered => {
                shell.capture_event();
                State::Dragged
            }
            _ => resting,
        };
        if std::mem::replace(state, next) != next {
            shell.request_redraw();
        }
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        _layout: Layout<'_>,
        _cursor: mouse::Cursor,
        _viewport: &Rectangle,
        _renderer: &Renderer,
    ) -> mouse::Interaction {
        match tree.state.downcast_ref::<State>() {
            State::Idle => mouse::Interaction::None,
            State::Hovered | State::Dragged => mouse::Interaction::ResizingHorizontally,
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
        if *tree.state.downcast_ref::<State>() != State::Idle {
            let bounds = layout.bounds().shrink([0.0, 2.0]);
            renderer.fill_quad(renderer::Quad { bounds, ..renderer::Quad::default() }, palette(theme).accent);
        }
    }
}
