//! Hands the keyboard and the mouse to the session.

use std::time::{Duration, Instant};

use daybook_connectors::terminal::{Button, Gesture, Place, Screen, Scroll, SelectionType, Session};
use iced::advanced::input_method::{self, InputMethod};
use iced::advanced::mouse::click;
use iced::advanced::widget::operation::Focusable;
use iced::advanced::{Clipboard, Shell, clipboard, mouse};
use iced::{Event, Point, window};

use crate::Message;
use crate::geometry::{CELL, Geometry, TEXT_SIZE};
use crate::keyboard::{self, Input};
use crate::widget::{Grip, State};

const LINES_PER_NOTCH: f32 = 3.0;
/// How often a selection that is dragged past the top or the bottom moves on.
const AUTOSCROLL_INTERVAL: Duration = Duration::from_millis(40);

/// Answers one event.
pub(crate) struct Handler<'a, 'b> {
    pub session: &'a Session,
    pub screen: &'a Screen,
    pub state: &'a mut State,
    pub geometry: Geometry,
    pub cursor: mouse::Cursor,
    pub clipboard: &'a mut dyn Clipboard,
    pub shell: &'a mut Shell<'b, Message>,
}

impl Handler<'_, '_> {
    pub fn handle(&mut self, event: &Event) {
        let is_typing = self.state.is_focused && !self.shell.is_event_captured();
        match event {
            Event::Window(window::Event::RedrawRequested(now)) => self.frame(*now),
            Event::Window(event @ (window::Event::Focused | window::Event::Unfocused)) => {
                self.state.is_window_inactive = *event == window::Event::Unfocused;
                if self.state.is_focused {
                    self.session.report_focus(!self.state.is_window_inactive);
                    self.shell.request_redraw();
                }
            }
            Event::Keyboard(iced::keyboard::Event::ModifiersChanged(held)) => self.state.modifiers = *held,
            Event::Keyboard(event) if is_typing => {
                keyboard::input(event).into_iter().for_each(|input| self.send(input))
            }
            Event::InputMethod(event) if self.state.is_focused => self.compose(event),
            Event::Mouse(event) => self.pointer(*event),
            _ => {}
        }
    }

    fn send(&mut self, input: Input) {
        match input {
            Input::Scroll(scroll) => self.session.scroll(scroll),
            // With nobody left to type to, Tab and Escape move the focus as they do elsewhere.
            _ if self.session.process().exit().is_some() => return,
            Input::Key(key, modifiers) => self.session.press(key, modifiers),
            Input::Text(text) => self.session.type_text(text),
            Input::Paste => self.paste(clipboard::Kind::Standard),
        }
        self.shell.capture_event();
    }

    fn paste(&self, from: clipboard::Kind) {
        self.clipboard.read(from).into_iter().for_each(|text| self.session.paste(&text));
    }

    fn compose(&mut self, event: &input_method::Event) {
        self.state.preedit = None;
        match event {
            input_method::Event::Preedit(content, selection) if !content.is_empty() => {
                let (content, selection) = (content.clone(), selection.clone());
                self.state.preedit =
                    Some(input_method::Preedit { content, selection, text_size: Some(TEXT_SIZE.into()) });
            }
            input_method::Event::Commit(text) => self.send(Input::Text(text.clone())),
            _ => {}
        }
        self.shell.request_redraw();
    }

    fn frame(&mut self, now: Instant) {
        if let (Some(Grip::Selection), Some(point)) = (self.state.grip, self.cursor.land().position()) {
            self.autoscroll(point, now);
        }
        if self.state.is_focused {
            let place = self.screen.cursor.map_or_else(Place::default, |cursor| cursor.place);
            self.shell.request_input_method(&InputMethod::Enabled {
                cursor: self.geometry.cells(place, 1),
                purpose: input_method::Purpose::Terminal,
                preedit: self.state.preedit.as_ref().map(input_method::Preedit::as_ref),
            });
        }
    }

    fn autoscroll(&mut self, point: Point, now: Instant) {
        let bounds = self.geometry.bounds;
        let beyond = point.y.clamp(bounds.y, bounds.y + bounds.height - CELL.height / 4.0) - point.y;
        if beyond != 0.0 {
            self.session.scroll(Scroll::Delta((beyond / CELL.height + beyond.signum()) as i32));
            self.extend_selection(point);
            self.shell.request_redraw_at(now + AUTOSCROLL_INTERVAL);
        }
    }

    fn pointer(&mut self, event: mouse::Event) {
        let inside = self.cursor.position_over(self.geometry.bounds);
        match (event, inside) {
            (mouse::Event::ButtonPressed(button), Some(point)) => self.press(button, point),
            (mouse::Event::ButtonPressed(_), None) => self.state.unfocus(),
            (mouse::Event::ButtonReleased(_), _) => self.release(),
            (mouse::Event::CursorMoved { .. }, _) => {
                self.cursor
                    .land()
                    .position()
                    .into_iter()
                    .for_each(|point| self.moved(point, inside.is_some()));
            }
            (mouse::Event::WheelScrolled { delta }, Some(point)) => {
                self.state.wheel_lines += match delta {
                    mouse::ScrollDelta::Lines { y, .. } => y * LINES_PER_NOTCH,
                    mouse::ScrollDelta::Pixels { y, .. } => y / CELL.height,
                };
                let lines = self.state.wheel_lines as i32;
                self.state.wheel_lines = self.state.wheel_lines.fract();
                if lines != 0 {
                    self.session.wheel(
                        lines,
                        self.geometry.place(point).0,
                        keyboard::modifiers(self.state.modifiers),
                    );
                }
                self.shell.capture_event();
            }
            _ => {}
        }
    }

    /// The press is left uncaptured, so that whatever had the keyboard sees it and lets go.
    fn press(&mut self, button: mouse::Button, point: Point) {
        let button = match button {
            mouse::Button::Left => Button::Left,
            mouse::Button::Middle => Button::Middle,
            mouse::Button::Right => Button::Right,
            _ => return,
        };
        let (place, is_right_half) = self.geometry.place(point);
        self.state.focus();
        self.state.last_place = place;
        if let Some(thumb) =
            self.geometry.thumb(self.screen).filter(|_| self.geometry.track().contains(point))
        {
            let hold = if thumb.contains(point) { point.y - thumb.y } else { thumb.height / 2.0 };
            self.state.grip = Some(Grip::Thumb(hold));
            self.moved(point, true);
        } else if self.offer(Gesture::Press(button)) {
            self.state.grip = Some(Grip::Program(button));
        } else if button == Button::Middle {
            self.paste(clipboard::Kind::Primary);
        } else if button == Button::Left {
            let click = mouse::Click::new(point, mouse::Button::Left, self.state.last_click);
            let unit = match click.kind() {
                click::Kind::Single => SelectionType::Simple,
                click::Kind::Double => SelectionType::Semantic,
                click::Kind::Triple => SelectionType::Lines,
            };
            self.session.select(unit, place, is_right_half);
            (self.state.last_click, self.state.grip) = (Some(click), Some(Grip::Selection));
        }
    }

    fn moved(&mut self, point: Point, is_inside: bool) {
        let (place, _) = self.geometry.place(point);
        let is_new = std::mem::replace(&mut self.state.last_place, place) != place;
        match self.state.grip {
            Some(Grip::Selection) => self.extend_selection(point),
            Some(Grip::Thumb(hold)) => {
                self.session.scroll_to(self.geometry.scrolled_at(self.screen, point.y - hold))
            }
            Some(Grip::Program(button)) if is_new => _ = self.offer(Gesture::Move(Some(button))),
            None if is_new && is_inside => _ = self.offer(Gesture::Move(None)),
            _ => {}
        }
    }

    fn release(&mut self) {
        match self.state.grip.take() {
            Some(Grip::Program(button)) => _ = self.offer(Gesture::Release(button)),
            Some(Grip::Thumb(_)) => self.shell.request_redraw(),
            Some(Grip::Selection) => {
                if let Some(text) = self.session.selected_text() {
                    self.clipboard.write(clipboard::Kind::Primary, text);
                }
            }
            None => {}
        }
    }

    fn extend_selection(&self, point: Point) {
        let (place, is_right_half) = self.geometry.place(point);
        self.session.extend_selection(place, is_right_half);
    }

    fn offer(&self, gesture: Gesture) -> bool {
        self.session.point(gesture, self.state.last_place, keyboard::modifiers(self.state.modifiers))
    }
}
