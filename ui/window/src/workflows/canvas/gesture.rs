//! What the pointer is doing. A drag changes the workflow once, when it ends.

use iced::advanced::mouse::{self, Click, click};
use iced::keyboard::Modifiers;
use iced::{Point, Rectangle, Vector};

use super::scene::{Hit, Port, Scene, Selection};
use super::{Joint, Message};

/// A press that wanders less than this is still a click.
const SLACK: f32 = 4.0;
const ZOOM_PER_LINE: f32 = 1.15;
const PIXELS_PER_LINE: f32 = 50.0;

#[derive(Default)]
pub struct Pointer {
    pub modifiers: Modifiers,
    /// In view.
    pub at: Point,
    pub drag: Option<Drag>,
    pub hovered: Option<Hit>,
    last_click: Option<Click>,
}

#[derive(Clone, Copy)]
pub struct Drag {
    pub gesture: Gesture,
    /// On the sheet, so that zooming in the middle of a drag does no harm.
    pub start: Point,
    /// Whether it is more than a click.
    pub has_moved: bool,
    hit: Hit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Gesture {
    Pan,
    Box,
    Move(usize),
    Link(usize, Port),
}

impl Pointer {
    pub fn press(&mut self, button: mouse::Button, scene: &Scene<'_>) -> Option<Message> {
        let start = scene.camera.on_sheet(self.at);
        let hit = scene.hit(start);
        let click = Click::new(self.at, button, self.last_click);
        self.last_click = Some(click);
        let gesture = match (button, hit) {
            (mouse::Button::Right, _) => return Some(Message::Menu(self.at, subject(hit, scene))),
            (mouse::Button::Middle, _) => Gesture::Pan,
            (mouse::Button::Left, Hit::Sheet) if click.kind() == click::Kind::Double => {
                return Some(Message::Add(self.at, Joint::Loose));
            }
            (mouse::Button::Left, Hit::Card(step)) if click.kind() == click::Kind::Double => {
                return Some(Message::Opened(scene.id(step)));
            }
            (mouse::Button::Left, Hit::Port(step, port)) => Gesture::Link(step, port),
            (mouse::Button::Left, Hit::Card(step)) if !scene.is_locked => Gesture::Move(step),
            (mouse::Button::Left, _) if self.modifiers.shift() => Gesture::Box,
            (mouse::Button::Left, _) => Gesture::Pan,
            _ => return None,
        };
        self.drag = Some(Drag { gesture, start, has_moved: false, hit });
        None
    }

    pub fn move_to(&mut self, at: Point, scene: &Scene<'_>) -> Option<Message> {
        let before = std::mem::replace(&mut self.at, at);
        let drag = self.drag.as_mut()?;
        drag.has_moved |= (drag.start * scene.camera.transformation()).distance(at) > SLACK;
        (drag.gesture == Gesture::Pan && drag.has_moved).then_some(Message::Panned(at - before))
    }

    pub fn release(&mut self, scene: &Scene<'_>) -> Option<Message> {
        let drag = self.drag.take()?;
        let end = scene.camera.on_sheet(self.at);
        let steps = 0..scene.marks.len();
        Some(match (drag.gesture, drag.has_moved) {
            (Gesture::Link(step, port), false) => Message::Extend(Joint::Port(scene.id(step), port)),
            (_, false) => Message::Selected(self.clicked(drag.hit, scene)),
            (Gesture::Pan, true) => return None,
            (Gesture::Box, true) => {
                let inside = steps.filter(|&step| scene.card(step).intersects(&spanning(drag.start, end)));
                Message::Selected(Selection::Steps(inside.map(|step| scene.id(step)).collect()))
            }
            (Gesture::Move(held), true) => {
                let moved = steps.filter(|&step| scene.moves_with(held, step)).map(|step| scene.id(step));
                Message::Moved(moved.collect(), scene.lined_up(held, end - drag.start))
            }
            (Gesture::Link(step, port), true) => match scene.card_near(end) {
                Some(other) if other == step => return None,
                Some(other) => {
                    let (from, to) = port.ordered(step, other);
                    Message::Linked(scene.id(from), scene.id(to))
                }
                None if !Rectangle::with_size(scene.camera.size).contains(self.at) => return None,
                None => Message::Add(self.at, Joint::Port(scene.id(step), port)),
            },
        })
    }

    /// A wheel zooms and a touchpad pans, as each does on a map.
    pub fn scroll(&self, delta: mouse::ScrollDelta) -> Message {
        let zoom = |lines: f32| Message::Zoomed(self.at, ZOOM_PER_LINE.powf(lines));
        match delta {
            mouse::ScrollDelta::Lines { x, y } if self.modifiers.shift() || y == 0.0 => {
                Message::Panned(Vector::new((x + y) * PIXELS_PER_LINE, 0.0))
            }
            mouse::ScrollDelta::Lines { y, .. } => zoom(y),
            mouse::ScrollDelta::Pixels { y, .. } if self.modifiers.command() => zoom(y / PIXELS_PER_LINE),
            mouse::ScrollDelta::Pixels { x, y } => Message::Panned(Vector::new(x, y)),
        }
    }

    fn clicked(&self, hit: Hit, scene: &Scene<'_>) -> Selection {
        match hit {
            Hit::Card(toggled) if self.modifiers.shift() => {
                let steps =
                    (0..scene.marks.len()).filter(|&step| scene.is_selected(step) != (step == toggled));
                Selection::Steps(steps.map(|step| scene.id(step)).collect())
            }
            Hit::Card(step) => Selection::of(&scene.id(step)),
            _ => subject(hit, scene),
        }
    }
}

pub fn spanning(a: Point, b: Point) -> Rectangle {
    Rectangle { x: a.x.min(b.x), y: a.y.min(b.y), width: (a.x - b.x).abs(), height: (a.y - b.y).abs() }
}

/// What a menu opened here is about.
fn subject(hit: Hit, scene: &Scene<'_>) -> Selection {
    match hit {
        Hit::Sheet => Selection::NONE,
        Hit::Card(step) | Hit::Port(step, _) if scene.is_selected(step) => scene.selection.clone(),
        Hit::Card(step) | Hit::Port(step, _) => Selection::of(&scene.id(step)),
        Hit::Connection(from, to) => scene.connection(from, to),
    }
}
