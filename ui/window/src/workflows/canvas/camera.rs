//! Which part of the endless sheet is in view, and how large.

use iced::{Point, Rectangle, Size, Transformation, Vector};

const ZOOM_MIN: f32 = 0.05;
const ZOOM_MAX: f32 = 2.0;
/// From further away than this, the names of steps are too small to read.
const READABLE_ZOOM_MIN: f32 = 0.42;
/// Kept clear at the sides of what is fitted or revealed.
const MARGIN: f32 = 20.0;
/// The same above and below, where the canvas's tools float.
const TOOLS_MARGIN: f32 = 52.0;

/// Places in view are measured from the canvas's own corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub size: Size,
    pub zoom: f32,
    /// Where the sheet's origin is in view.
    pub offset: Vector,
}

impl Default for Camera {
    fn default() -> Self {
        Self { size: Size::ZERO, zoom: 1.0, offset: Vector::ZERO }
    }
}

impl Camera {
    /// From the sheet to the view.
    pub fn transformation(self) -> Transformation {
        Transformation::translate(self.offset.x.round(), self.offset.y.round())
            * Transformation::scale(self.zoom)
    }

    pub fn on_sheet(self, in_view: Point) -> Point {
        in_view * self.transformation().inverse()
    }

    pub fn middle(self) -> Point {
        Rectangle::with_size(self.size).center()
    }

    /// What is under `fixed` stays there.
    pub fn zoom_about(&mut self, fixed: Point, factor: f32) {
        let zoom = (self.zoom * factor).clamp(ZOOM_MIN, ZOOM_MAX);
        let fixed = fixed - Point::ORIGIN;
        self.offset = fixed - (fixed - self.offset) * (zoom / self.zoom);
        self.zoom = zoom;
    }

    /// Shows all of `area`, at no more than its natural size.
    pub fn fit(&mut self, area: Rectangle) {
        self.fit_into(self.room(), area);
    }

    /// Shows as much of `area` as stays readable, from its start. A view that is already at that limit stays put.
    pub fn fit_readably(&mut self, area: Rectangle) {
        let (before, room) = (*self, self.room());
        self.fit(area);
        if self.zoom >= READABLE_ZOOM_MIN {
            return;
        }
        self.zoom = READABLE_ZOOM_MIN;
        let area = area * Transformation::scale(self.zoom);
        let start = (room.center_x() - area.center_x()).max(room.x - area.x);
        let middle = room.center_y() - area.center_y();
        self.offset = if before.zoom == self.zoom { before.offset } else { Vector::new(start, middle) };
    }

    /// Like [`Self::fit`], on a canvas that has no tools over it.
    pub fn fill_with(&mut self, area: Rectangle) {
        self.fit_into(Rectangle::with_size(self.size).shrink(MARGIN), area);
    }

    fn fit_into(&mut self, room: Rectangle, area: Rectangle) {
        self.zoom = (room.width / area.width).min(room.height / area.height).clamp(ZOOM_MIN, 1.0);
        self.offset = room.center() - area.center() * Transformation::scale(self.zoom);
    }

    /// Pans no further than it takes to show `area`.
    pub fn reveal(&mut self, area: Rectangle) {
        let (room, area) = (self.room(), area * self.transformation());
        self.offset += Vector::new(
            (room.x + room.width - area.x - area.width).min(0.0).max(room.x - area.x),
            (room.y + room.height - area.y - area.height).min(0.0).max(room.y - area.y),
        );
    }

    fn room(self) -> Rectangle {
        Rectangle::with_size(self.size).shrink([TOOLS_MARGIN, MARGIN])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workflow_that_is_too_long_to_read_whole_is_shown_from_its_start() {
        let mut camera = Camera { size: Size::new(400.0, 300.0), ..Camera::default() };
        let area = Rectangle::new(Point::new(100.0, 0.0), Size::new(2000.0, 84.0));
        camera.fit_readably(area);
        assert_eq!((camera.zoom, (area * camera.transformation()).x.round()), (READABLE_ZOOM_MIN, MARGIN));
        camera.size.width = 1240.0;
        camera.fit_readably(area);
        assert_eq!(camera.zoom, 0.6);
    }

    #[test]
    fn zooming_keeps_what_is_under_the_pointer_even_at_the_limit() {
        let mut camera = Camera { offset: Vector::new(40.0, -70.0), ..Camera::default() };
        let pointer = Point::new(300.0, 200.0);
        let under = camera.on_sheet(pointer);
        for factor in [1.5, 10.0, 0.3] {
            camera.zoom_about(pointer, factor);
            assert!((under * camera.transformation()).distance(pointer) < 1.0, "{camera:?}");
        }
    }
}
