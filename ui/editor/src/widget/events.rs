use std::time::Instant;

use daybook_buffer::Unit;
use iced::advanced::input_method::{self, InputMethod};
use iced::advanced::widget::operation::Focusable;
use iced::advanced::{Clipboard, Shell, clipboard, mouse};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key};
use iced::{Event, Point, Rectangle, Vector, window};

use super::{Grip, LINE_PIXELS, Scrollbar, State};
use crate::input::Input;
use crate::{Editor, Message, keys};

/// How far the pointer may slip during a click before it is a drag.
const DRAG_PIXELS_MIN: f32 = 3.0;
/// The wheel's remaining distance falls to a third in this time.
const GLIDE_SECONDS: f32 = 0.045;
/// Pixels a second, for each pixel that a drag has gone past the edge.
const AUTOSCROLL_RATE: f32 = 12.0;
/// Dragging this near an edge scrolls too, since a maximised window has nothing beyond it.
const AUTOSCROLL_MARGIN: f32 = 16.0;
const FIRST_FRAME_SECONDS: f32 = 1.0 / 60.0;
const FRAME_SECONDS_MAX: f32 = 0.1;

/// Answers one event.
pub(super) struct Handler<'a, 'b> {
    pub editor: &'a Editor,
    pub state: &'a mut State,
    pub bounds: Rectangle,
    pub cursor: mouse::Cursor,
    pub clipboard: &'a mut dyn Clipboard,
    pub shell: &'a mut Shell<'b, Message>,
}

impl Handler<'_, '_> {
    pub fn handle(&mut self, event: &Event) {
        if let Some(text) = self.editor.copied.take() {
            self.clipboard.write(clipboard::Kind::Standard, text);
        }
        self.follow_tab(event);
        match event {
            Event::Window(window::Event::RedrawRequested(now)) => self.frame(*now),
            Event::Window(event @ (window::Event::Focused | window::Event::Unfocused)) => {
                self.state.is_window_inactive = *event == window::Event::Unfocused;
                self.shell.request_redraw();
            }
            Event::Keyboard(keyboard::Event::ModifiersChanged(modifiers)) => {
                self.state.modifiers = *modifiers
            }
            Event::Keyboard(event @ keyboard::Event::KeyPressed { .. })
                if self.state.is_focused && !self.shell.is_event_captured() =>
            {
                self.key(event)
            }
            Event::InputMethod(event) if self.state.is_focused => self.compose(event),
            Event::Mouse(event) => self.pointer(event),
            _ => {}
        }
    }

    /// A shortcut that brings the keyboard here never arrives as a press, only as a release.
    fn follow_tab(&mut self, event: &Event) {
        use keyboard::Event::{KeyPressed, KeyReleased};
        let State { is_focused, lets_tab_pass, .. } = self.state;
        *lets_tab_pass = match event {
            Event::Keyboard(KeyPressed { key: Key::Named(Named::Tab), .. }) => *lets_tab_pass || !*is_focused,
            Event::Keyboard(KeyPressed { key: Key::Named(Named::Escape), .. }) => {
                *is_focused && self.editor.find.is_none() && self.editor.popup.is_none()
            }
            Event::Keyboard(
                KeyPressed { key: Key::Named(Named::Shift), .. }
                | KeyReleased { key: Key::Named(Named::Tab | Named::Shift | Named::Escape), .. },
            ) => return,
            Event::Keyboard(KeyPressed { .. } | KeyReleased { .. })
            | Event::InputMethod(input_method::Event::Commit(_))
            | Event::Mouse(mouse::Event::ButtonPressed(_)) => false,
            _ => return,
        };
    }

    fn send(&mut self, input: Input) {
        self.state.blink_start = None;
        self.state.glide = 0.0;
        self.shell.publish(Message(input));
        self.shell.capture_event();
    }

    fn key(&mut self, event: &keyboard::Event) {
        if self.state.preedit.is_some() {
            // The key belongs to the input method: Enter there picks a candidate and must not break the line.
            return self.shell.capture_event();
        }
        match keys::in_note(self.editor, event) {
            // Read at once, so that the next keystroke cannot get ahead of the paste.
            Some(Input::RequestPaste) => {
                if let Some(text) =
                    self.clipboard.read(clipboard::Kind::Standard).filter(|text| !text.is_empty())
                {
                    self.send(Input::Paste(text));
                }
            }
            Some(Input::Tab(_)) if self.state.lets_tab_pass => {}
            Some(input) => self.send(input),
            None => {}
        }
    }

    fn compose(&mut self, event: &input_method::Event) {
        self.state.preedit = None;
        match event {
            input_method::Event::Preedit(content, selection) if !content.is_empty() => {
                let text_size = Some(daybook_look::size::NOTE.into());
                self.state.preedit = Some(input_method::Preedit {
                    content: content.clone(),
                    selection: selection.clone(),
                    text_size,
                });
            }
            input_method::Event::Commit(text) if !text.is_empty() => self.send(Input::Type(text.clone())),
            _ => {}
        }
        self.shell.request_redraw();
    }

    fn pointer(&mut self, event: &mouse::Event) {
        let inside = self.cursor.position_in(self.bounds);
        match (*event, inside) {
            (mouse::Event::ButtonPressed(mouse::Button::Left), Some(point)) => self.press(point),
            (mouse::Event::ButtonPressed(mouse::Button::Left), None) if self.state.is_focused => {
                self.state.unfocus();
                self.shell.request_redraw();
            }
            (mouse::Event::ButtonReleased(mouse::Button::Left), _) => match self.state.grip.take() {
                Some(Grip::Text { .. }) => self.send(Input::Release),
                Some(Grip::Thumb { .. }) => self.shell.request_redraw(),
                None => {}
            },
            (mouse::Event::ButtonPressed(mouse::Button::Right), Some(point)) => {
                self.state.focus();
                self.send(Input::RightClick(point));
            }
            (mouse::Event::CursorMoved { .. } | mouse::Event::CursorLeft, _) => {
                if let Some(point) = self.cursor.land().position() {
                    self.drag(point - self.corner());
                }
                let is_over = |point| Scrollbar::of(self.editor).is_some_and(|bar| bar.track.contains(point));
                if inside.is_some_and(is_over) != self.state.is_over_scrollbar {
                    self.state.is_over_scrollbar ^= true;
                    self.shell.request_redraw();
                }
            }
            (mouse::Event::WheelScrolled { delta }, Some(_)) => {
                match delta {
                    mouse::ScrollDelta::Lines { y, .. } => self.state.glide -= y * LINE_PIXELS,
                    // A touchpad is smooth already.
                    mouse::ScrollDelta::Pixels { y, .. } => self.scroll_by(-y),
                }
                self.shell.request_redraw();
                self.shell.capture_event();
            }
            _ => {}
        }
    }

    fn press(&mut self, point: Point) {
        if let Some(bar) = Scrollbar::of(self.editor).filter(|bar| bar.track.contains(point)) {
            self.state.grip = Some(Grip::Thumb { hold: bar.hold(point), progress: bar.progress });
            if !bar.thumb().contains(point) {
                self.drag(point);
            }
            return self.shell.capture_event();
        }
        let click = mouse::Click::new(point, mouse::Button::Left, self.state.last_click);
        let unit = match click.kind() {
            mouse::click::Kind::Single => Unit::Grapheme,
            mouse::click::Kind::Double => Unit::Word,
            mouse::click::Kind::Triple => Unit::Line,
        };
        self.state.last_click = Some(click);
        self.state.grip = Some(Grip::Text { pressed: Some(point), point });
        self.state.focus();
        self.send(Input::Press { point, unit, modifiers: self.state.modifiers });
    }

    fn drag(&mut self, point: Point) {
        match self.state.grip {
            Some(Grip::Text { pressed, .. })
                if pressed.is_none_or(|at| at.distance(point) >= DRAG_PIXELS_MIN) =>
            {
                self.state.grip = Some(Grip::Text { pressed: None, point });
                self.send(Input::Drag(point));
            }
            Some(Grip::Thumb { hold, .. }) => {
                let Some(progress) = Scrollbar::of(self.editor).map(|bar| bar.progress_at(point.y - hold))
                else {
                    return;
                };
                self.state.grip = Some(Grip::Thumb { hold, progress });
                self.editor.arranged().scroll_to(&self.editor.scene(), progress);
                self.scrolled();
            }
            _ => {}
        }
    }

    fn frame(&mut self, now: Instant) {
        self.editor.set_focused(self.state.is_focused);
        self.animate(now);
        if !self.state.has_caret(self.editor) {
            return;
        }
        if let Some(next) = self.state.blink(now) {
            self.shell.request_redraw_at(next);
        }
        self.shell.request_input_method(&InputMethod::Enabled {
            cursor: self.editor.arranged().caret(self.editor.caret()).unwrap_or_default() + self.corner(),
            purpose: input_method::Purpose::Normal,
            preedit: self.state.preedit.as_ref().map(input_method::Preedit::as_ref),
        });
    }

    /// Moves the wheel's glide and a drag's autoscroll on by one frame.
    fn animate(&mut self, now: Instant) {
        let dragged = match self.state.grip {
            Some(Grip::Text { pressed: None, point }) => Some(point),
            _ => None,
        };
        let overshoot = dragged.map_or(0.0, |point| {
            (point.y - AUTOSCROLL_MARGIN).min(0.0)
                + (point.y + AUTOSCROLL_MARGIN - self.bounds.height).max(0.0)
        });
        if self.state.glide == 0.0 && overshoot == 0.0 {
            self.state.last_frame = None;
            return;
        }
        self.shell.request_redraw();
        let elapsed = self.state.last_frame.replace(now).map(|last| now.saturating_duration_since(last));
        let seconds =
            elapsed.map_or(FIRST_FRAME_SECONDS, |elapsed| elapsed.as_secs_f32().min(FRAME_SECONDS_MAX));
        // A message makes the runtime repeat the frame, which must not send another.
        if seconds == 0.0 {
            return;
        }
        let share = if self.state.glide.abs() < 1.0 { 1.0 } else { 1.0 - (-seconds / GLIDE_SECONDS).exp() };
        let step = self.state.glide * share;
        self.state.glide -= step;
        self.scroll_by(step + overshoot * AUTOSCROLL_RATE * seconds);
        if let Some(point) = dragged {
            self.shell.publish(Message(Input::Drag(point)));
        }
    }

    fn scroll_by(&mut self, pixels: f32) {
        self.editor.viewport.borrow_mut().scroll_by(pixels);
        self.scrolled();
    }

    fn scrolled(&mut self) {
        self.shell.request_redraw();
        if self.editor.popup.is_some() || !self.editor.shown().selection().is_empty() {
            self.shell.publish(Message(Input::Scrolled));
        }
    }

    fn corner(&self) -> Vector {
        self.bounds.position() - Point::ORIGIN
    }
}
