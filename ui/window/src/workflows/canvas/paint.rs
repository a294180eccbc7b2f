//! Draws the sheet, the connections and the frames of the cards.

use std::hash::{DefaultHasher, Hash, Hasher};

use daybook_look::{Palette, Tone, font, radius, size, space};
use daybook_workflow::{EditRefusal, StepKind};
use iced::advanced::renderer::{Quad, Renderer as _};
use iced::advanced::text::{self, Paragraph as _, Renderer as _};
use iced::{Border, Color, Point, Rectangle, Renderer, Size, Transformation, Vector, alignment, border};

use super::curve::{Curve, arrowhead};
use super::gesture::{Drag, Gesture, Pointer, spanning};
use super::scene::{self, Hit, Port, Scene};

const GRID_PITCH: f32 = 26.0;
const PORT_RADIUS: f32 = 4.5;
const ARROW_LENGTH: f32 = 8.0;
const RAIL_WIDTH: f32 = 4.0;
const HINT_OFFSET: Vector = Vector::new(22.0, 22.0);

/// One frame: the scene with the drag in progress applied to it.
pub struct Painter<'a> {
    scene: &'a Scene<'a>,
    pointer: &'a Pointer,
    colors: &'a Palette,
    bounds: Rectangle,
    /// From the sheet to the window.
    pub transformation: Transformation,
    /// On the sheet.
    pub cards: Vec<Rectangle>,
    drag: Option<Drag>,
    /// The card that a dragged connection is over, and whether it may end there.
    target: Option<(usize, Result<(), EditRefusal>)>,
}

impl<'a> Painter<'a> {
    pub fn new(scene: &'a Scene<'a>, pointer: &'a Pointer, colors: &'a Palette, bounds: Rectangle) -> Self {
        let (drag, at) = (pointer.drag.filter(|drag| drag.has_moved), scene.camera.on_sheet(pointer.at));
        let mut cards: Vec<_> = scene.workflow.steps.iter().map(scene::card).collect();
        let mut target = None;
        match drag.map(|drag| (drag.gesture, at - drag.start)) {
            Some((Gesture::Move(held), by)) => {
                let by = scene.lined_up(held, by);
                let moving = cards.iter_mut().enumerate().filter(|(step, _)| scene.moves_with(held, *step));
                moving.for_each(|(_, card)| *card = *card + by);
            }
            Some((Gesture::Link(step, port), _)) => {
                let other = scene.card_near(at).filter(|other| *other != step);
                target = other.map(|other| (other, scene.can_link(step, port, other)));
            }
            _ => {}
        }
        let corner = Transformation::translate(bounds.x.round(), bounds.y.round());
        let transformation = corner * scene.camera.transformation();
        Self { scene, pointer, colors, bounds, transformation, cards, drag, target }
    }

    /// The software renderer repaints each changed shape apart, which is slow for thousands of them, but a
    /// layer whose bounds have changed in one go. So the bounds vary, invisibly, with what is drawn where.
    pub fn layer(&self) -> Rectangle {
        let mut hasher = DefaultHasher::new();
        let corners = self.cards.iter().map(|card| card.position() * self.transformation);
        for point in corners.chain(self.drag.map(|_| self.pointer.at)) {
            [point.x, point.y].map(f32::to_bits).hash(&mut hasher);
        }
        (&self.scene.connections, self.scene.selection.steps()).hash(&mut hasher);
        let [x, y, ..] = hasher.finish().to_le_bytes().map(|byte| f32::from(byte) / 2048.0);
        Rectangle { width: self.bounds.width - x, height: self.bounds.height - y, ..self.bounds }
    }

    /// Whether a card is drawn over the others.
    pub fn is_raised(&self, step: usize) -> bool {
        self.scene.is_selected(step) || self.drag.is_some_and(|drag| drag.gesture == Gesture::Move(step))
    }

    pub fn is_in_view(&self, step: usize) -> bool {
        (self.cards[step] * self.transformation).expand(ARROW_LENGTH).intersects(&self.bounds)
    }

    pub fn grid(&self, renderer: &mut Renderer) {
        let zoom = self.scene.camera.zoom;
        let pitch = GRID_PITCH * zoom * (-zoom.log2()).ceil().exp2();
        let origin = Point::ORIGIN * self.transformation;
        let lines = |origin: f32, start: f32, length: f32| {
            let first = (origin - start).rem_euclid(pitch);
            (0..=((length - first) / pitch) as u16).map(move |line| start + first + f32::from(line) * pitch)
        };
        for y in lines(origin.y, self.bounds.y, self.bounds.height) {
            for x in lines(origin.x, self.bounds.x, self.bounds.width) {
                let dot = Rectangle::new(Point::new(x.round(), y.round()), Size::new(1.5, 1.5));
                fill(renderer, dot, Border::default(), self.colors.border_strong);
            }
        }
    }

    pub fn connections(&self, renderer: &mut Renderer) {
        let scene = self.scene;
        for &(from, to) in &scene.connections {
            let is_automatic = scene.workflow.steps[to].kind() == StepKind::FinalReview;
            let (color, width) = match (scene.marks[from].rail, scene.marks[to].rail) {
                _ if *scene.selection == scene.connection(from, to) => (self.colors.accent, 2.5),
                _ if self.pointer.hovered == Some(Hit::Connection(from, to)) => (self.colors.text, 1.5),
                (Some(Tone::Accent), Some(tone)) => (self.colors.tone(tone), 1.5),
                _ => (self.colors.text_faint, 1.5),
            };
            let curve = scene::curve(self.cards[from], self.cards[to]);
            self.arrow(renderer, curve, width, is_automatic, color);
        }
    }

    pub fn card(&self, renderer: &mut Renderer, step: usize) {
        let (colors, marks, zoom) = (self.colors, self.scene.marks[step], self.scene.camera.zoom);
        let is_hovered =
            matches!(self.pointer.hovered, Some(Hit::Card(over) | Hit::Port(over, _)) if over == step);
        let (edge, has_halo) = match self.target.filter(|(target, _)| *target == step) {
            Some((_, Ok(()))) => (colors.accent, true),
            Some((_, Err(_))) => (colors.danger, true),
            None if self.is_raised(step) => (colors.accent, true),
            None if marks.has_problem => (colors.warning, false),
            None if is_hovered => (colors.text_faint, false),
            None => (colors.border_strong, false),
        };
        let area = self.cards[step] * self.transformation;
        let area = area.snap().map_or(area, Rectangle::from);
        let corner = (radius::CARD * zoom).max(1.0);
        if has_halo {
            fill(renderer, area.expand(3.0), border::rounded(corner + 3.0), edge.scale_alpha(0.2));
        }
        fill(renderer, area, border::rounded(corner).width(1).color(edge), colors.raised);

        let rail = Rectangle { width: RAIL_WIDTH * zoom, ..area.shrink([10.0 * zoom, 9.0 * zoom]) };
        let tone = marks.rail.map_or(colors.border_strong, |tone| colors.tone(tone));
        fill(renderer, rail, border::rounded(rail.width / 2.0), tone);

        let kind = self.scene.workflow.steps[step].kind();
        for port in [Port::In, Port::Out].into_iter().filter(|port| port.is_offered_by(kind)) {
            let is_held = self.pointer.hovered == Some(Hit::Port(step, port));
            let radius = (PORT_RADIUS * zoom.sqrt()).max(1.5) + if is_held { 2.0 } else { 0.0 };
            let edge = if is_hovered && !self.scene.is_locked { colors.accent } else { colors.text_faint };
            let disc = Rectangle::new(port.on(area), Size::ZERO).expand(radius);
            let inside = if is_held { colors.accent } else { colors.raised };
            fill(renderer, disc, border::rounded(radius).width(1.5).color(edge), inside);
        }
    }

    /// The connection or the box that is being dragged out.
    pub fn gesture(&self, renderer: &mut Renderer) {
        let (Some(drag), colors) = (self.drag, self.colors) else { return };
        let at = self.scene.camera.on_sheet(self.pointer.at);
        match drag.gesture {
            Gesture::Link(step, port) => {
                let far_port = if port == Port::Out { Port::In } else { Port::Out };
                let (end, color) = match self.target {
                    Some((other, Ok(()))) => (far_port.on(self.cards[other]), colors.accent),
                    Some((_, Err(_))) => (at, colors.danger),
                    None => (at, colors.accent),
                };
                let (from, to) = port.ordered(port.on(self.cards[step]), end);
                self.arrow(renderer, Curve::between(from, to), 2.0, false, color);
                match self.target {
                    Some((_, Ok(()))) => {}
                    Some((_, Err(refusal))) => self.hint(renderer, &refusal.to_string(), colors.danger),
                    None => self.hint(renderer, "Drop on a step, or here to add one", colors.accent),
                }
            }
            Gesture::Box => {
                let area = spanning(drag.start, at).expand(1.0) * self.transformation;
                fill(renderer, area, border::width(1).color(colors.accent), colors.tint(Tone::Accent));
            }
            Gesture::Pan | Gesture::Move(_) => {}
        }
    }

    fn arrow(&self, renderer: &mut Renderer, curve: Curve, width: f32, is_dashed: bool, color: Color) {
        let scale = self.scene.camera.zoom.sqrt();
        let curve = curve.transformed(self.transformation);
        let tip = curve.end() - Vector::new(PORT_RADIUS * scale, 0.0);
        let curve = curve.ending_at(tip - Vector::new(ARROW_LENGTH * scale - 1.0, 0.0));
        let head = arrowhead(tip, ARROW_LENGTH * scale).filter(|slice| slice.intersects(&self.bounds));
        for slice in curve.slices((width * scale).max(1.0), is_dashed, self.bounds).into_iter().chain(head) {
            fill(renderer, slice, Border::default(), color);
        }
    }

    /// A few words that follow the pointer.
    fn hint(&self, renderer: &mut Renderer, content: &str, color: Color) {
        let words = text::Text {
            content,
            bounds: Size::INFINITE,
            size: size::CAPTION.into(),
            line_height: text::LineHeight::default(),
            font: font::REGULAR,
            align_x: text::Alignment::Left,
            align_y: alignment::Vertical::Top,
            shaping: text::Shaping::Auto,
            wrapping: text::Wrapping::None,
        };
        let size = <Renderer as text::Renderer>::Paragraph::with_text(words).min_bounds();
        let (room, wanted) = (self.bounds.shrink(space::MEDIUM), self.pointer.at + HINT_OFFSET);
        let corner = Point::new(
            (self.bounds.x + wanted.x).min(room.x + room.width - size.width).max(room.x).round(),
            (self.bounds.y + wanted.y).min(room.y + room.height - size.height).max(room.y).round(),
        );
        let pill = Rectangle::new(corner, size).expand([space::TIGHT, space::SMALL]);
        fill(renderer, pill, border::rounded(radius::CONTROL), color);
        let words = text::Text { bounds: pill.size(), ..words.with_content(content.to_owned()) };
        renderer.fill_text(words, corner, self.colors.on_accent, pill);
    }
}

fn fill(renderer: &mut Renderer, bounds: Rectangle, border: Border, color: Color) {
    renderer.fill_quad(Quad { bounds, border, snap: false, ..Quad::default() }, color);
}
