//! Keeps what is typed straight after a shortcut from reaching the widget that the shortcut leaves.
//!
//! All events that arrive between two frames go to the same widgets, and only then are their messages heard.

use std::collections::VecDeque;

use iced::advanced::widget::{Tree, tree};
use iced::advanced::{Clipboard, Layout, Shell, Widget, mouse};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key};
use iced::{Element, Event, Rectangle, Renderer, Theme};

use crate::forward::forward;

struct TypeAhead<'a, Message>(Element<'a, Message>);

#[derive(Default)]
struct State {
    held: VecDeque<Event>,
    /// The widgets are from before a message that may move the focus.
    is_stale: bool,
}

/// Goes around everything in a window.
pub fn type_ahead<'a, Message: 'a>(content: impl Into<Element<'a, Message>>) -> Element<'a, Message> {
    Element::new(TypeAhead(content.into()))
}

impl<Message> Widget<Message, Theme, Renderer> for TypeAhead<'_, Message> {
    forward!(0: children, size, layout, operate, mouse_interaction, draw, overlay);

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn diff(&self, tree: &mut Tree) {
        tree.state.downcast_mut::<State>().is_stale = false;
        tree.diff_children(std::slice::from_ref(&self.0));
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
        let (content, child) = (self.0.as_widget_mut(), &mut tree.children[0]);
        let state = tree.state.downcast_mut::<State>();
        match event {
            Event::Keyboard(_) | Event::InputMethod(_) => state.held.push_back(event.clone()),
            _ => content.update(child, event, layout, cursor, renderer, clipboard, shell, viewport),
        }
        while let Some(event) = state.held.pop_front_if(|_| !state.is_stale) {
            let mut messages = Vec::new();
            let mut own = Shell::new(&mut messages);
            content.update(child, &event, layout, cursor, renderer, clipboard, &mut own, viewport);
            state.is_stale = !own.is_empty() && may_move_focus(&event);
            shell.merge(own, std::convert::identity);
        }
        if !state.held.is_empty() {
            shell.request_redraw();
        }
    }
}

/// Plain typing and a key that is held down never wait, so they cannot fall behind a slow frame.
fn may_move_focus(event: &Event) -> bool {
    let Event::Keyboard(keyboard::Event::KeyPressed { key, modifiers, repeat: false, .. }) = event else {
        return false;
    };
    modifiers.control()
        || modifiers.logo()
        || matches!(key, Key::Named(Named::Enter | Named::Escape | Named::Tab | Named::F2))
}
