//! Turns key presses into messages, in step with the widgets that would otherwise get them.

use iced::advanced::widget::operation::Focusable as _;
use iced::advanced::widget::{Id, Operation, Tree, operation, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, input_method, mouse, renderer};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key, Modifiers};
use iced::{Color, Element, Event, Rectangle, Renderer, Theme, border, window};

use crate::focus_ring::Focus;
use crate::forward::forward;
use crate::{palette, radius, space};

/// Content with a key handler around it.
pub struct Keys<'a, Message> {
    content: Element<'a, Message>,
    when: When,
    handler: Box<dyn Fn(Press) -> Option<Message> + 'a>,
    focus: Option<TabStop<Message>>,
    is_outlined: bool,
    inert: bool,
}

struct TabStop<Message> {
    id: Id,
    on_focus: fn(bool) -> Option<Message>,
}

/// Which presses the handler is offered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// All of them, before the content.
    First,
    /// The same, but only while the keyboard focus is inside.
    Focused,
    /// Those that the content left alone.
    Unhandled,
}

/// A key and the modifiers held with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Press {
    pub code: Code,
    pub modifiers: Modifiers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Named(Named),
    /// In lower case, and as on a Latin layout, so that shortcuts work in every script.
    Character(char),
}

pub fn keys<'a, Message>(
    content: impl Into<Element<'a, Message>>,
    when: When,
    handler: impl Fn(Press) -> Option<Message> + 'a,
) -> Keys<'a, Message> {
    Keys {
        content: content.into(),
        when,
        handler: Box::new(handler),
        focus: None,
        is_outlined: false,
        inert: false,
    }
}

impl Press {
    /// Whether it would type, delete or move in a field, as opposed to being a shortcut.
    pub fn is_typing(self) -> bool {
        !self.modifiers.control() && !self.modifiers.logo()
    }

    /// The named key, if it was pressed with no modifier.
    pub fn plain(self) -> Option<Named> {
        match self.code {
            Code::Named(named) if self.modifiers.is_empty() => Some(named),
            _ => None,
        }
    }

    pub(crate) fn of(event: &Event) -> Option<Self> {
        let Event::Keyboard(keyboard::Event::KeyPressed { key, physical_key, modifiers, .. }) = event else {
            return None;
        };
        let code = match key {
            Key::Named(named) => Code::Named(*named),
            _ => Code::Character(key.to_latin(*physical_key)?.to_ascii_lowercase()),
        };
        Some(Self { code, modifiers: *modifiers })
    }
}

impl<Message> Keys<'_, Message> {
    /// Makes the content one Tab stop, as a list is. `on_focus` hears when it gains or loses the keyboard.
    pub fn focusable(self, id: impl Into<Id>, on_focus: fn(bool) -> Option<Message>) -> Self {
        Self { focus: Some(TabStop { id: id.into(), on_focus }), ..self }
    }

    /// Shows when the keyboard has come to this Tab stop, for content that does not show that itself.
    pub fn outlined(self) -> Self {
        Self { is_outlined: true, ..self }
    }

    /// Hides the content from the keyboard, as behind a dialog. What had the focus has it again afterwards.
    pub fn inert(self, inert: bool) -> Self {
        Self { inert, ..self }
    }

    fn holds_focus(&mut self, tree: &mut Tree, layout: Layout<'_>, renderer: &Renderer) -> bool {
        let mut found = FindFocus(false);
        self.operate(tree, layout, renderer, &mut found);
        found.0
    }

    fn offer(&self, press: Option<Press>, shell: &mut Shell<'_, Message>) {
        if let Some(message) = press.and_then(&self.handler) {
            shell.publish(message);
            shell.capture_event();
        }
    }
}

impl<'a, Message: 'a> From<Keys<'a, Message>> for Element<'a, Message> {
    fn from(keys: Keys<'a, Message>) -> Self {
        Element::new(keys)
    }
}

#[derive(Default)]
struct State {
    focus: Focus,
    reported: bool,
    composition: Composition,
    is_window_inactive: bool,
    was_inert: bool,
}

impl State {
    /// Inert content is told that the window has lost the keyboard, which is what puts a caret away.
    fn follow_window(&mut self, event: &Event, inert: bool) -> Option<Event> {
        if let Event::Window(event @ (window::Event::Focused | window::Event::Unfocused)) = event {
            self.is_window_inactive = *event == window::Event::Unfocused;
        }
        let has_changed = std::mem::replace(&mut self.was_inert, inert) != inert;
        let news =
            if inert || self.is_window_inactive { window::Event::Unfocused } else { window::Event::Focused };
        has_changed.then_some(Event::Window(news))
    }
}

/// Where an input method stands with the text that it is putting together.
#[derive(Clone, Copy, Default, PartialEq)]
enum Composition {
    #[default]
    None,
    Underway,
    /// Some input methods pass on the key that ended it, which then arrives before the next frame.
    JustEnded,
}

impl Composition {
    /// Follows the input method, and returns whether this is an Enter or Escape that was meant for it.
    fn claims(&mut self, event: &Event) -> bool {
        *self = match (event, *self) {
            (Event::InputMethod(input_method::Event::Preedit(text, _)), _) if !text.is_empty() => {
                Self::Underway
            }
            (Event::InputMethod(_), Self::Underway) => Self::JustEnded,
            (Event::Window(window::Event::RedrawRequested(_)), Self::JustEnded) => Self::None,
            (Event::Window(window::Event::Unfocused), _) => Self::None,
            (_, unchanged) => unchanged,
        };
        *self != Self::None
            && matches!(Press::of(event).and_then(Press::plain), Some(Named::Enter | Named::Escape))
    }
}

struct FindFocus(bool);

impl Operation for FindFocus {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation)) {
        operate(self);
    }

    fn focusable(&mut self, _id: Option<&Id>, _bounds: Rectangle, state: &mut dyn operation::Focusable) {
        self.0 |= state.is_focused();
    }
}

impl<Message> Widget<Message, Theme, Renderer> for Keys<'_, Message> {
    forward!(content: children, diff, size, layout, mouse_interaction, overlay);

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        if self.inert {
            return;
        }
        if let Some(TabStop { id, .. }) = &self.focus {
            operation.focusable(Some(id), layout.bounds(), &mut tree.state.downcast_mut::<State>().focus);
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
        if let Some(news) = tree.state.downcast_mut::<State>().follow_window(event, self.inert) {
            let content = self.content.as_widget_mut();
            content.update(
                &mut tree.children[0],
                &news,
                layout,
                cursor,
                renderer,
                clipboard,
                shell,
                viewport,
            );
        }
        if self.inert
            && matches!(
                event,
                Event::Keyboard(keyboard::Event::KeyPressed { .. })
                    | Event::InputMethod(_)
                    | Event::Window(window::Event::Focused)
            )
        {
            return;
        }
        if tree.state.downcast_mut::<State>().composition.claims(event) {
            return shell.capture_event();
        }
        if let Some(TabStop { on_focus, .. }) = self.focus {
            let state = tree.state.downcast_mut::<State>();
            if let Event::Mouse(mouse::Event::ButtonPressed(_)) = event {
                if state.focus == Focus::Shown {
                    shell.request_redraw();
                }
                state.focus = if cursor.is_over(layout.bounds()) { Focus::Hidden } else { Focus::Elsewhere };
            }
            if state.reported != state.focus.is_focused() {
                state.reported = state.focus.is_focused();
                on_focus(state.reported).into_iter().for_each(|message| shell.publish(message));
            }
        }
        let press = Press::of(event).filter(|_| !shell.is_event_captured());
        let goes_first = match self.when {
            When::First => true,
            When::Focused => press.is_some() && self.holds_focus(tree, layout, renderer),
            When::Unhandled => false,
        };
        if goes_first && press.is_some() {
            self.offer(press, shell);
            if shell.is_event_captured() {
                return;
            }
        }
        let content = self.content.as_widget_mut();
        content.update(&mut tree.children[0], event, layout, cursor, renderer, clipboard, shell, viewport);
        if self.when == When::Unhandled && !shell.is_event_captured() {
            self.offer(press, shell);
        }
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
        if self.is_outlined && tree.state.downcast_ref::<State>().focus == Focus::Shown {
            let outline = renderer::Quad {
                bounds: layout.bounds().shrink(space::HAIR),
                border: border::rounded(radius::CONTROL).width(1).color(palette(theme).accent),
                ..renderer::Quad::default()
            };
            renderer.with_layer(layout.bounds(), |renderer| renderer.fill_quad(outline, Color::TRANSPARENT));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caret_leaves_with_a_dialog_and_returns_only_to_an_active_window() {
        let [focused, unfocused] = [window::Event::Focused, window::Event::Unfocused].map(Event::Window);
        let (mut state, other) = (State::default(), Event::Mouse(mouse::Event::CursorEntered));
        assert_eq!(state.follow_window(&other, true), Some(unfocused.clone()));
        assert_eq!(state.follow_window(&other, true), None);
        assert_eq!(state.follow_window(&other, false), Some(focused));
        state.follow_window(&unfocused, true);
        assert_eq!(state.follow_window(&other, false), Some(unfocused));
    }
}
