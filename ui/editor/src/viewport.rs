use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use daybook_buffer::{Direction, Text};
use daybook_look::Palette;
use iced::{Point, Rectangle, Size, Vector};

use crate::layout::{Row, Scene, Spot, Target, Workshop, row_after, row_at, row_before};

/// About 85 characters of body text.
pub const COLUMN_WIDTH_MAX: f32 = 700.0;
const COLUMN_WIDTH_MIN: f32 = 80.0;
const SIDE_MARGIN: f32 = 32.0;
const COMPACT_SIDE_MARGIN: f32 = 16.0;
const TOP_MARGIN: f32 = 28.0;
const BOTTOM_MARGIN: f32 = 120.0;
/// How close the caret may come to the top or bottom before the view scrolls.
const CARET_MARGIN: f32 = 40.0;
/// Where something that was jumped to is put, as a part of the height.
const JUMP_DEPTH: f32 = 0.3;
/// For the scrollbar, this many bytes count as one more line, since long lines wrap.
const BYTES_PER_LINE: f64 = 120.0;

/// The rows on screen.
///
/// The scroll position is a row and a distance into it. So no height outside the screen is ever needed, and
/// rows that change height above it move nothing.
pub struct Viewport {
    size: Size,
    colors: &'static Palette,
    top: usize,
    /// How far the top row starts above the top edge.
    depth: f32,
    wanted: Option<(Spot, Approach)>,
    /// Each with its corner.
    visible: Vec<(Vector, Arc<Row>)>,
    /// Rows that are still good, by where they start.
    composed: HashMap<usize, Arc<Row>>,
    workshop: Workshop,
    is_arranged: bool,
}

/// How to bring something into view.
#[derive(Clone, Copy, PartialEq)]
pub enum Approach {
    /// Scroll as little as will do.
    Nearest,
    /// If it is out of view, show it with some of what comes before.
    Jump,
}

impl Viewport {
    pub fn new() -> Self {
        Self {
            size: Size::ZERO,
            colors: &Palette::LIGHT,
            top: 0,
            depth: -TOP_MARGIN,
            wanted: None,
            visible: Vec::new(),
            composed: HashMap::new(),
            workshop: Workshop::default(),
            is_arranged: false,
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// The room on each side of the text.
    pub fn margin(&self) -> f32 {
        ((self.size.width - self.column_width()) / 2.0).floor()
    }

    pub fn rows(&self) -> impl Iterator<Item = (Vector, &Row)> {
        self.visible.iter().map(|(corner, row)| (*corner, &**row))
    }

    pub fn top(&self) -> usize {
        self.top
    }

    /// Follows the top row to where it now is, after the text around it changed.
    pub fn set_top(&mut self, top: usize) {
        self.top = top;
        self.invalidate();
    }

    /// Call when anything in the scene has changed.
    pub fn invalidate(&mut self) {
        self.composed.clear();
        self.workshop.reset();
        self.is_arranged = false;
    }

    pub fn resize(&mut self, size: Size) {
        if self.size != size {
            self.size = size;
            self.invalidate();
        }
    }

    pub fn recolor(&mut self, colors: &'static Palette) {
        if self.colors != colors {
            self.colors = colors;
            self.invalidate();
        }
    }

    pub fn scroll_by(&mut self, pixels: f32) {
        self.depth += pixels;
        self.is_arranged = false;
    }

    pub fn show(&mut self, spot: Spot, approach: Approach) {
        self.wanted = Some((spot, approach));
        self.is_arranged = false;
    }

    /// Brings the rows up to date. Nothing happens until the size is known.
    pub fn arrange(&mut self, scene: &Scene) {
        if self.is_arranged || self.size == Size::ZERO {
            return;
        }
        self.settle(scene);
        if let Some((spot, approach)) = self.wanted.take() {
            self.approach(scene, spot, approach);
            self.settle(scene);
        }
        self.composed = self.visible.iter().map(|(_, row)| (row.range.start, row.clone())).collect();
        self.workshop.sweep();
        self.is_arranged = true;
    }

    pub fn row(&mut self, scene: &Scene, offset: usize) -> Arc<Row> {
        self.compose(scene, row_at(scene.buffer.text(), offset))
    }

    /// Where the caret is drawn, if its row is on screen.
    pub fn caret(&self, spot: Spot) -> Option<Rectangle> {
        let holds = |row: &Row| (row.range.start..=row.range.end).contains(&spot.offset);
        let mut rows = self.rows().filter(|(_, row)| holds(row));
        let (corner, row) = if spot.ends_line { rows.next() } else { rows.last() }?;
        Some(row.caret(spot) + corner)
    }

    /// What `range` covers of the rows on screen.
    pub fn areas(&self, range: &Range<usize>) -> impl Iterator<Item = Rectangle> {
        let rows = self.rows().filter(|(_, row)| range.start <= row.range.end && row.range.start < range.end);
        rows.flat_map(|(corner, row)| {
            let ending = (range.end > row.range.end && !row.is_table).then(|| row.ending());
            row.areas(range).chain(ending).map(move |area| area + corner)
        })
    }

    pub fn hit(&self, point: Point) -> Option<Spot> {
        self.row_under(point).map(|(corner, row)| row.hit(point - corner))
    }

    pub fn target_at(&self, point: Point) -> Option<Target> {
        self.row_under(point).and_then(|(corner, row)| row.target_at(point - corner).cloned())
    }

    /// The spot one wrapped line up or down from `spot`, as near as can be to `x` in the column.
    pub fn step(&mut self, scene: &Scene, spot: Spot, x: f32, direction: Direction) -> Spot {
        let text = scene.buffer.text();
        let is_down = direction == Direction::Forward;
        let mut row = self.row(scene, spot.offset);
        if let Some(fragment) = row.fragment_at(spot.offset) {
            let caret = fragment.caret(spot);
            let y = caret.center_y() + if is_down { caret.height } else { -caret.height };
            if (0.0..fragment.size().height).contains(&(y - fragment.origin.y)) {
                return fragment.hit(Point::new(x, y));
            }
        }
        while let Some(next) =
            if is_down { row_after(text, &row.range) } else { row_before(text, &row.range) }
        {
            row = self.compose(scene, next);
            if !row.fragments.is_empty() {
                return row.hit(Point::new(x, if is_down { 0.0 } else { row.height }));
            }
        }
        Spot::before(if is_down { text.end() } else { text.start() })
    }

    /// The parts of the whole note that lie above and below the screen, estimated from lines and bytes.
    pub fn hidden_shares(&self, text: &Text) -> (f32, f32) {
        let total = weight(text, text.end()) + 1.0;
        let share_at = |y: f32| {
            let Some((corner, row)) = self.row_under(Point::new(0.0, y)) else { return 0.0 };
            let start = weight(text, row.range.start);
            let end = row_after(text, &row.range).map_or(total, |next| weight(text, next.start));
            let part = ((y - corner.y) / row.height).clamp(0.0, 1.0);
            ((start + (end - start) * f64::from(part)) / total) as f32
        };
        (share_at(0.0), 1.0 - share_at(self.size.height))
    }

    /// Scrolls so that `progress` of what is out of view lies above.
    pub fn scroll_to(&mut self, scene: &Scene, progress: f32) {
        let text = scene.buffer.text();
        let total = weight(text, text.end()) + 1.0;
        let wanted = total * f64::from(progress);
        let (mut low, mut high) = (0, text.end());
        while low < high {
            let middle = low.midpoint(high + 1);
            (low, high) = if weight(text, middle) <= wanted { (middle, high) } else { (low, middle - 1) };
        }
        let row = self.row(scene, low);
        let start = weight(text, row.range.start);
        let end = row_after(text, &row.range).map_or(total, |next| weight(text, next.start));
        let part = ((wanted - start) / (end - start)) as f32;
        let y = TOP_MARGIN + (self.size.height - TOP_MARGIN - BOTTOM_MARGIN) * progress;
        (self.top, self.depth, self.is_arranged) = (row.range.start, row.height * part - y, false);
    }

    fn row_under(&self, point: Point) -> Option<(Vector, &Row)> {
        let rows = || self.rows().filter(|(_, row)| row.height > 0.0);
        rows().take_while(|(corner, _)| corner.y <= point.y).last().or_else(|| rows().next())
    }

    pub fn make_compact(&mut self) {
        self.workshop.typesetter.is_compact = true;
    }

    fn column_width(&self) -> f32 {
        let margin = if self.workshop.typesetter.is_compact { COMPACT_SIDE_MARGIN } else { SIDE_MARGIN };
        (self.size.width - 2.0 * margin).clamp(COLUMN_WIDTH_MIN, COLUMN_WIDTH_MAX).floor()
    }

    fn compose(&mut self, scene: &Scene, range: Range<usize>) -> Arc<Row> {
        let width = self.column_width();
        let compose = || Arc::new(self.workshop.compose(scene, range.clone(), width, self.colors));
        self.composed.entry(range.start).or_insert_with(compose).clone()
    }

    /// Fills the screen, and scrolls back if that leaves too much empty below the end.
    fn settle(&mut self, scene: &Scene) {
        let gap = self.size.height - BOTTOM_MARGIN - self.fill(scene);
        if gap > 0.0 {
            self.depth -= gap;
            self.fill(scene);
        }
    }

    /// Finds the top row and places rows down to the bottom edge. Returns where the last one ends.
    fn fill(&mut self, scene: &Scene) -> f32 {
        let text = scene.buffer.text();
        let mut row = self.row(scene, self.top);
        while self.depth < 0.0 {
            let Some(above) = row_before(text, &row.range) else { break };
            row = self.compose(scene, above);
            self.depth += row.height;
        }
        self.depth = self.depth.max(-TOP_MARGIN);
        while self.depth >= row.height {
            let Some(below) = row_after(text, &row.range) else { break };
            self.depth -= row.height;
            row = self.compose(scene, below);
        }
        self.top = row.range.start;
        self.visible.clear();
        let mut corner = Vector::new(self.margin(), -self.depth.round());
        loop {
            self.visible.push((corner, row.clone()));
            corner.y += row.height;
            match row_after(text, &row.range) {
                Some(below) if corner.y < self.size.height => row = self.compose(scene, below),
                _ => return corner.y,
            }
        }
    }

    fn approach(&mut self, scene: &Scene, spot: Spot, approach: Approach) {
        let row = self.row(scene, spot.offset);
        let caret = row.caret(spot);
        let highest = CARET_MARGIN.min(self.size.height / 4.0);
        let lowest = (self.size.height - highest - caret.height).max(highest);
        let now = self.caret(spot).map(|caret| caret.y);
        let y = match (now, approach) {
            (Some(y), _) if (highest..=lowest).contains(&y) => return,
            (_, Approach::Jump) => self.size.height * JUMP_DEPTH,
            (Some(y), Approach::Nearest) => y.clamp(highest, lowest),
            (None, Approach::Nearest) if spot.offset < self.top => highest,
            (None, Approach::Nearest) => lowest,
        };
        (self.top, self.depth) = (row.range.start, caret.y - y);
    }
}

fn weight(text: &Text, offset: usize) -> f64 {
    text.line_number(offset) as f64 + offset.saturating_sub(text.start()) as f64 / BYTES_PER_LINE
}
