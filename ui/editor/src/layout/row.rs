use std::ops::Range;
use std::sync::Arc;

use iced::{Border, Color, Font, Point, Rectangle, border};

use super::typesetter::{Face, Shaped, Span};
use super::{Composer, Fragment, Spot};
use crate::markup::Link;

/// One laid-out line of the note. Places are from its top left corner.
pub struct Row {
    pub range: Range<usize>,
    pub height: f32,
    /// Where the line itself starts, below the controls of any change.
    pub top: f32,
    /// In text order, side by side. Empty if the line is hidden.
    pub fragments: Vec<Fragment>,
    /// Text that is not the note's own, such as an icon or a button's name.
    pub labels: Vec<(Point, Arc<Shaped>)>,
    /// From back to front.
    pub shapes: Vec<Shape>,
    pub targets: Vec<(Rectangle, Target)>,
    pub is_table: bool,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub bounds: Rectangle,
    pub color: Color,
    pub border: Border,
}

/// Something that answers a click.
#[derive(Clone)]
pub enum Target {
    /// A link whose markup shows is being edited, so a plain click only places the caret.
    Link {
        link: Link,
        is_revealed: bool,
    },
    Checkbox {
        line_start: usize,
    },
    Decision {
        change: usize,
        skip: bool,
    },
}

impl Row {
    pub(super) fn new(range: Range<usize>) -> Self {
        let (fragments, labels, shapes, targets) = Default::default();
        Self { range, height: 0.0, top: 0.0, fragments, labels, shapes, targets, is_table: false }
    }

    /// Every piece of text, the note's own or not, with its corner.
    pub fn texts(&self) -> impl Iterator<Item = (Point, &Shaped)> {
        let fragments = self.fragments.iter().map(|fragment| (fragment.origin, &*fragment.shaped));
        fragments.chain(self.labels.iter().map(|(origin, shaped)| (*origin, &**shaped)))
    }

    pub fn fragment_at(&self, offset: usize) -> Option<&Fragment> {
        self.fragments.iter().rfind(|fragment| fragment.source.start <= offset).or(self.fragments.first())
    }

    pub fn caret(&self, spot: Spot) -> Rectangle {
        self.fragment_at(spot.offset).map_or(Rectangle::default(), |fragment| fragment.caret(spot))
    }

    pub fn hit(&self, point: Point) -> Spot {
        let distance =
            |fragment: &&Fragment| (fragment.column.start - point.x).max(point.x - fragment.column.end);
        let nearest =
            self.fragments.iter().min_by(|first, second| distance(first).total_cmp(&distance(second)));
        nearest.map_or(Spot::before(self.range.start), |fragment| fragment.hit(point))
    }

    pub fn areas(&self, range: &Range<usize>) -> impl Iterator<Item = Rectangle> {
        self.fragments
            .iter()
            .flat_map(|fragment| fragment.areas(range).into_iter().map(|area| area + fragment.shift()))
    }

    /// A sliver after the last glyph, which stands for the line ending.
    pub fn ending(&self) -> Rectangle {
        const WIDTH: f32 = 6.0;
        let end = self.caret(Spot::before(self.range.end));
        let is_reversed = self.fragments.last().is_some_and(Fragment::is_right_to_left);
        Rectangle { x: if is_reversed { end.x - WIDTH } else { end.x }, width: WIDTH, ..end }
    }

    pub fn target_at(&self, point: Point) -> Option<&Target> {
        let inner = self.fragments.iter().map(|fragment| (&fragment.targets, point - fragment.shift()));
        let mut lists = inner.chain([(&self.targets, point)]);
        lists
            .find_map(|(targets, point)| targets.iter().find(|(area, _)| area.contains(point)))
            .map(|(_, target)| target)
    }
}

impl Shape {
    pub fn fill(bounds: Rectangle, color: Color) -> Self {
        Self { bounds, color, border: Border::default() }
    }

    pub fn rounded(self, radius: f32) -> Self {
        self.capped(radius, true, true)
    }

    /// Rounds the top or bottom of one row's share of a shape that spans several.
    pub fn capped(self, radius: f32, is_first: bool, is_last: bool) -> Self {
        let [top, bottom] = [is_first, is_last].map(|is_end| if is_end { radius } else { 0.0 });
        Self { border: self.border.rounded(border::top(top).bottom(bottom)), ..self }
    }

    pub fn outlined(self, color: Color, width: f32) -> Self {
        Self { border: self.border.color(color).width(width), ..self }
    }
}

impl Composer<'_> {
    pub(super) fn shape_label(
        &mut self,
        text: impl Into<String>,
        font: Font,
        face: Face,
        color: Color,
    ) -> Arc<Shaped> {
        let span = Span { text: text.into(), font, color: color.into_rgba8(), is_reduced: false };
        self.workshop.typesetter.shape(vec![span], face, f32::INFINITY)
    }

    pub(super) fn add_label(&mut self, label: Arc<Shaped>, center: Point) {
        let size = label.size();
        let corner = Point::new(center.x - size.width / 2.0, center.y - size.height / 2.0);
        self.row.labels.push((Point::new(corner.x.round(), corner.y.round()), label));
    }

    /// The line's whole height so far, between two edges.
    pub(super) fn band(&self, x: Range<f32>) -> Rectangle {
        Rectangle {
            x: x.start,
            y: self.row.top,
            width: x.end - x.start,
            height: self.row.height - self.row.top,
        }
    }
}
