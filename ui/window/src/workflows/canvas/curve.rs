//! The curve of a connection, and the slices that draw it.
//!
//! The renderer is built to fill rectangles and text only. So a curve is cut into slices one pixel thick,
//! whose fractional ends the renderer blends.

use iced::{Point, Rectangle, Size, Transformation, Vector};

const SEGMENTS: usize = 24;
/// How far a curve runs straight out of a port, at least, before it turns back.
const REACH_MIN: f32 = 28.0;
const DASH: f32 = 5.0;

/// A straight run from the first point to the second, and then a Bézier curve.
#[derive(Clone, Copy)]
pub struct Curve([Point; 5]);

impl Curve {
    /// Leaves and arrives heading right. It bends as late as it can, to pass the steps in between.
    pub fn between(from: Point, to: Point) -> Self {
        let span = (to.x - from.x).min(((to.y - from.y).abs() * 0.8).max(2.0 * REACH_MIN));
        let bend = Point::new(to.x - span, from.y);
        let reach = if span >= 0.0 { span / 2.0 } else { 8.0 * (-span).sqrt() };
        let reach = Vector::new(reach.max(REACH_MIN), 0.0);
        Self([from, bend, bend + reach, to - reach, to])
    }

    pub fn transformed(self, transformation: Transformation) -> Self {
        Self(self.0.map(|point| point * transformation))
    }

    pub fn ending_at(self, end: Point) -> Self {
        let [start, a, b, c, d] = self.0;
        Self([start, a, b, c + (end - d), end])
    }

    pub fn end(self) -> Point {
        self.0[4]
    }

    fn at(self, t: f32) -> Point {
        let [_, a, b, c, d] = self.0.map(|point| point - Point::ORIGIN);
        let s = 1.0 - t;
        Point::ORIGIN + a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
    }

    pub fn distance(self, point: Point) -> f32 {
        let to_segment = |(from, to): (Point, Point)| {
            let (along, off) = (to - from, point - from);
            let share = (along.x * off.x + along.y * off.y) / from.distance(to).powi(2).max(f32::EPSILON);
            point.distance(from + along * share.clamp(0.0, 1.0))
        };
        self.segments().map(to_segment).fold(f32::INFINITY, f32::min)
    }

    /// The rectangles that cover the part of the stroke that is `within` view.
    pub fn slices(self, width: f32, is_dashed: bool, within: Rectangle) -> Vec<Rectangle> {
        let mut slices: Vec<Rectangle> = Vec::new();
        let mut travelled = 0.0;
        for (from, to) in self.segments() {
            // A steep segment is worked out lying on its side.
            let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
            let lay = |point: Point| if is_steep { Point::new(point.y, point.x) } else { point };
            let (from, to, length) = (lay(from), lay(to), from.distance(to));
            let (near, far) = (lay(within.position()), lay(within.position() + within.size().into()));
            let thickness = quarters(width * length / (to.x - from.x).abs());
            let first = from.x.min(to.x).max(near.x).round() as i32;
            for column in first..from.x.max(to.x).min(far.x).round() as i32 {
                let share = (column as f32 + 0.5 - from.x) / (to.x - from.x);
                let top = quarters(from.y + (to.y - from.y) * share - thickness / 2.0);
                let is_gap = is_dashed && (travelled + length * share) % (2.0 * DASH) > DASH;
                if is_gap || top > far.y || top + thickness < near.y {
                    continue;
                }
                let size = if is_steep { Size::new(thickness, 1.0) } else { Size::new(1.0, thickness) };
                let slice = Rectangle::new(lay(Point::new(column as f32, top)), size);
                match slices.last_mut() {
                    Some(last) if continues(*last, slice) => last.width += slice.width,
                    _ => slices.push(slice),
                }
            }
            travelled += length;
        }
        slices
    }

    fn segments(self) -> impl Iterator<Item = (Point, Point)> {
        let at = move |index: usize| self.at(index as f32 / SEGMENTS as f32);
        let bend = (0..SEGMENTS).map(move |index| (at(index), at(index + 1)));
        std::iter::once((self.0[0], self.0[1])).chain(bend)
    }
}

/// The slices of an arrowhead that points right.
pub fn arrowhead(tip: Point, length: f32) -> impl Iterator<Item = Rectangle> {
    (0..length.round() as u8).map(f32::from).map(move |back| {
        let height = (back + 0.5) * 1.1;
        Rectangle::new(Point::new(tip.x.round() - back - 1.0, tip.y - height / 2.0), Size::new(1.0, height))
    })
}

/// The software renderer blends no finer, and equal neighbours can be drawn as one.
fn quarters(pixels: f32) -> f32 {
    (pixels * 4.0).round() / 4.0
}

fn continues(left: Rectangle, right: Rectangle) -> bool {
    (left.x + left.width, left.y, left.height) == (right.x, right.y, right.height)
}
