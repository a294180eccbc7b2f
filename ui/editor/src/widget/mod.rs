//! The iced widget: it turns events into messages, and draws the rows of the viewport.

mod draw;
mod events;
mod scrollbar;

use std::time::{Duration, Instant};

use iced::advanced::widget::operation::Focusable;
use iced::advanced::widget::{Operation, Tree, tree};
use iced::advanced::{Clipboard, Layout, Shell, Widget, input_method, layout, mouse, renderer};
use iced::keyboard::Modifiers;
use iced::{Event, Length, Point, Rectangle, Renderer, Size, Theme};

use crate::{Editor, Message};
use events::Handler;
use scrollbar::Scrollbar;

/// How far one notch of the wheel, or one arrow with no caret, scrolls.
pub const LINE_PIXELS: f32 = 60.0;
const BLINK_INTERVAL: Duration = Duration::from_millis(530);
/// After this many intervals the caret stays lit, so that an idle window draws nothing.
const BLINKS_MAX: u32 = 10;

pub struct Page<'a> {
    editor: &'a Editor,
}

/// What belongs to the place on screen rather than to the note shown in it.
#[derive(Default)]
struct State {
    is_focused: bool,
    is_window_inactive: bool,
    /// Tab has brought the keyboard here, or Esc was pressed here, so Tab goes on and indents nothing.
    lets_tab_pass: bool,
    modifiers: Modifiers,
    preedit: Option<input_method::Preedit>,
    last_click: Option<mouse::Click>,
    grip: Option<Grip>,
    is_over_scrollbar: bool,
    /// What is left of the wheel's distance.
    glide: f32,
    /// The last frame, while something is scrolling by itself.
    last_frame: Option<Instant>,
    /// The first frame after the last input.
    blink_start: Option<Instant>,
    is_caret_dark: bool,
}

/// What the pointer is holding.
#[derive(Clone, Copy)]
enum Grip {
    /// With where it was pressed, until it has moved far enough to be a drag, and where it is.
    Text { pressed: Option<Point>, point: Point },
    /// With how far down the thumb it was taken, and how far along its track the thumb is.
    Thumb { hold: f32, progress: f32 },
}

impl<'a> Page<'a> {
    pub fn new(editor: &'a Editor) -> Self {
        Self { editor }
    }
}

impl Widget<Message, Theme, Renderer> for Page<'_> {
    fn size(&self) -> Size<Length> {
        Size::new(Length::Fill, Length::Fill)
    }

    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn layout(&mut self, tree: &mut Tree, _renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        self.editor.set_focused(tree.state.downcast_ref::<State>().is_focused);
        self.editor.viewport.borrow_mut().resize(limits.max());
        layout::Node::new(self.editor.arranged().size())
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        _renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        let bounds = layout.bounds();
        operation.focusable(Some(&self.editor.id), bounds, tree.state.downcast_mut::<State>());
        for (corner, row) in self.editor.arranged().rows() {
            for (origin, shaped) in row.texts() {
                let area =
                    Rectangle::new(origin + corner + (bounds.position() - Point::ORIGIN), shaped.size());
                operation.text(None, area, &shaped.text);
            }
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
        let state = tree.state.downcast_mut::<State>();
        Handler { editor: self.editor, state, bounds: layout.bounds(), cursor, clipboard, shell }
            .handle(event);
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _viewport: &Rectangle,
        _renderer: &Renderer,
    ) -> mouse::Interaction {
        let state = tree.state.downcast_ref::<State>();
        match (state.grip, cursor.position_in(layout.bounds())) {
            (Some(Grip::Text { pressed: None, .. }), _) => mouse::Interaction::Text,
            (_, None) => mouse::Interaction::None,
            (Some(Grip::Thumb { .. }), _) => mouse::Interaction::Idle,
            _ if state.is_over_scrollbar => mouse::Interaction::Idle,
            (_, Some(point)) if self.editor.target_at(point, state.modifiers).is_some() => {
                mouse::Interaction::Pointer
            }
            _ => mouse::Interaction::Text,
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
        draw::page(
            renderer,
            self.editor,
            tree.state.downcast_ref(),
            daybook_look::palette(theme),
            layout.bounds(),
        );
    }
}

impl State {
    /// Sets the caret for this frame, and returns when it next changes.
    fn blink(&mut self, now: Instant) -> Option<Instant> {
        let start = *self.blink_start.get_or_insert(now);
        let blinks = now.saturating_duration_since(start).div_duration_f32(BLINK_INTERVAL) as u32;
        self.is_caret_dark = blinks < BLINKS_MAX && blinks % 2 == 1;
        (blinks < BLINKS_MAX).then(|| start + BLINK_INTERVAL * (blinks + 1))
    }

    fn has_caret(&self, editor: &Editor) -> bool {
        self.is_focused && !self.is_window_inactive && editor.is_editable()
    }
}

impl Focusable for State {
    fn is_focused(&self) -> bool {
        self.is_focused
    }

    fn focus(&mut self) {
        self.is_focused = true;
        self.blink_start = None;
    }

    fn unfocus(&mut self) {
        self.is_focused = false;
        self.preedit = None;
    }
}
