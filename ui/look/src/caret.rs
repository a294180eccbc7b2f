//! Holds a stock field's caret still, since blinking would redraw an idle window twice a second.
//! It also keeps a paste or an input method from handing the field text that the shaper cannot take.

use std::sync::LazyLock;
use std::time::Instant;

use iced::advanced::clipboard::Kind;
use iced::advanced::widget::{Operation, Tree, tree};
use iced::advanced::{Clipboard, Layout, Shell, Widget, input_method, layout, mouse, renderer};
use iced::{Element, Event, Length, Rectangle, Renderer, Size, Theme, window};

use crate::label::{shapeable, splits_paragraph};

static EARLIEST_FRAME: LazyLock<Instant> = LazyLock::new(Instant::now);

struct SteadyCaret<'a, Message>(Element<'a, Message>);

struct Shapeable<'a>(&'a mut dyn Clipboard);

/// Takes the field itself, not something that holds it.
pub fn steady<'a, Message: 'a>(field: impl Into<Element<'a, Message>>) -> Element<'a, Message> {
    LazyLock::force(&EARLIEST_FRAME);
    Element::new(SteadyCaret(field.into()))
}

impl<Message> Widget<Message, Theme, Renderer> for SteadyCaret<'_, Message> {
    fn tag(&self) -> tree::Tag {
        self.0.as_widget().tag()
    }

    fn state(&self) -> tree::State {
        self.0.as_widget().state()
    }

    fn diff(&self, tree: &mut Tree) {
        self.0.as_widget().diff(tree);
    }

    fn size(&self) -> Size<Length> {
        self.0.as_widget().size()
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        self.0.as_widget_mut().layout(tree, renderer, limits)
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        self.0.as_widget_mut().operate(tree, layout, renderer, operation);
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
        let field = self.0.as_widget_mut();
        let Event::Window(window::Event::RedrawRequested(_)) = event else {
            return field.update(
                tree,
                made_shapeable(event).as_ref().unwrap_or(event),
                layout,
                cursor,
                renderer,
                &mut Shapeable(clipboard),
                shell,
                viewport,
            );
        };
        // The blink is timed from the last key or click, and a frame from before that finds the caret lit.
        let (frame, wanted) =
            (Event::Window(window::Event::RedrawRequested(*EARLIEST_FRAME)), shell.redraw_request());
        field.update(tree, &frame, layout, cursor, renderer, clipboard, shell, viewport);
        Shell::replace_redraw_request(shell, wanted);
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        viewport: &Rectangle,
        renderer: &Renderer,
    ) -> mouse::Interaction {
        self.0.as_widget().mouse_interaction(tree, layout, cursor, viewport, renderer)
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
        self.0.as_widget().draw(tree, renderer, theme, style, layout, cursor, viewport);
    }
}

impl Clipboard for Shapeable<'_> {
    fn read(&self, kind: Kind) -> Option<String> {
        self.0.read(kind).map(|text| shapeable(text).into_owned())
    }

    fn write(&mut self, kind: Kind, text: String) {
        self.0.write(kind, text);
    }
}

/// A field shapes what is entered at once, before the view can give it a value.
fn made_shapeable(event: &Event) -> Option<Event> {
    let Event::InputMethod(input_method::Event::Commit(text)) = event else { return None };
    let entered = || input_method::Event::Commit(shapeable(text).into_owned());
    text.contains(splits_paragraph).then(|| Event::InputMethod(entered()))
}
