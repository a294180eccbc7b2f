use std::ops::Range;
use std::sync::Arc;

use daybook_look::{Palette, Tone, font, radius};
use iced::{Point, Rectangle, Size, Vector};

use super::typesetter::{Cluster, Shaped, Span};
use super::{Shape, Target};
use crate::markup::{Inline, Style, Wash};

/// How much of a line's height a wash leaves bare above and below its text.
const WASH_INSET: f32 = 2.0;
/// Where lines through and under text lie, as parts of the line height.
const STRIKE_DEPTH: f32 = 0.53;
const UNDERLINE_DEPTH: f32 = 0.82;

/// A run of the note's text as it is drawn, with the way from its offsets to its places and back.
pub struct Fragment {
    pub source: Range<usize>,
    /// From the row's corner.
    pub origin: Point,
    /// The part of the row's width in which a click belongs to this fragment.
    pub column: Range<f32>,
    pub shaped: Arc<Shaped>,
    /// Washes and lines, from `origin`. So are `targets`.
    pub shapes: Vec<Shape>,
    pub targets: Vec<(Rectangle, Target)>,
    /// The shaped lines, with offsets into the note.
    lines: Vec<Vec<Cluster>>,
}

/// A place for the caret. Where a line wraps, one offset is both the end of a line and the start of the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub offset: usize,
    pub ends_line: bool,
}

impl Spot {
    pub fn before(offset: usize) -> Self {
        Self { offset, ends_line: false }
    }
}

impl Fragment {
    pub(super) fn new(
        text: &str,
        start: usize,
        inline: &Inline,
        colors: &Palette,
        shape: impl FnOnce(Vec<Span>) -> Arc<Shaped>,
    ) -> Self {
        let runs = visible_runs(inline);
        let shaped = shape(spans(text, inline, colors));
        // The offset in the note of each byte that is shown.
        let offsets: Vec<_> = runs.iter().flat_map(|(run, _)| start + run.start..start + run.end).collect();
        let in_note = |cluster: &Cluster| Cluster {
            range: offsets[cluster.range.start]..offsets[cluster.range.end - 1] + 1,
            ..*cluster
        };
        let mut fragment = Self {
            source: start..start + text.len(),
            origin: Point::ORIGIN,
            column: 0.0..0.0,
            lines: shaped.lines.iter().map(|line| line.iter().map(in_note).collect()).collect(),
            shaped,
            shapes: Vec::new(),
            targets: Vec::new(),
        };
        fragment.decorate(&runs, colors);
        for link in &inline.links {
            let target = Target::Link { link: link.link.clone(), is_revealed: link.is_revealed };
            let areas = fragment.areas(&(start + link.range.start..start + link.range.end));
            fragment.targets.extend(areas.into_iter().map(|area| (area, target.clone())));
        }
        fragment
    }

    pub(super) fn placed(self, x: f32, y: f32, column: Range<f32>) -> Self {
        Self { origin: Point::new(x.round(), y), column, ..self }
    }

    pub fn size(&self) -> Size {
        self.shaped.size()
    }

    pub fn shift(&self) -> Vector {
        self.origin - Point::ORIGIN
    }

    pub fn is_right_to_left(&self) -> bool {
        self.shaped.is_right_to_left
    }

    /// The caret's place in the row, with no width.
    pub fn caret(&self, Spot { offset, ends_line }: Spot) -> Rectangle {
        let has_begun = |line: &Vec<Cluster>| {
            line.first().is_some_and(|first| first.range.start + usize::from(ends_line) <= offset)
        };
        let index = self.lines.iter().rposition(has_begun).unwrap_or(0);
        let line = &self.lines[index];
        let x = match line.iter().rfind(|cluster| cluster.range.start <= offset) {
            Some(cluster) => edge(cluster, offset >= cluster.range.end),
            None => line.first().map_or(0.0, |cluster| edge(cluster, false)),
        };
        self.area(index, x..x) + self.shift()
    }

    /// The spot nearest to a point in the row.
    pub fn hit(&self, point: Point) -> Spot {
        let Point { x, y } = point - self.shift();
        let index = ((y / self.shaped.line_height) as usize).min(self.lines.len() - 1);
        let line = &self.lines[index];
        let distance = |cluster: &&Cluster| (cluster.left - x).max(x - cluster.right);
        let Some(cluster) = line.iter().min_by(|first, second| distance(first).total_cmp(&distance(second)))
        else {
            return Spot::before(self.source.end);
        };
        let is_after = (x > cluster.left.midpoint(cluster.right)) != cluster.is_right_to_left;
        let is_outside = distance(&cluster) > 0.0;
        let is_last = line.last().is_some_and(|last| last.range == cluster.range);
        // Beyond either end of the text lies its hidden markup, and a click there means past that too.
        let offset = match is_after {
            true if is_outside && is_last && index + 1 == self.lines.len() => self.source.end,
            true => cluster.range.end,
            false if is_outside && index == 0 && line[0].range == cluster.range => self.source.start,
            false => cluster.range.start,
        };
        Spot { offset, ends_line: is_after && is_last }
    }

    /// The first and last offsets of the wrapped line that `spot` is on.
    pub fn line_of(&self, spot: Spot) -> Range<usize> {
        let index = ((self.caret(spot).y - self.origin.y) / self.shaped.line_height).round() as usize;
        let line = &self.lines[index];
        let start = line.first().filter(|_| index > 0).map_or(self.source.start, |first| first.range.start);
        let end = line
            .last()
            .filter(|_| index + 1 < self.lines.len())
            .map_or(self.source.end, |last| last.range.end);
        start..end
    }

    /// What `range` covers, from `origin`. Mixed directions can make several pieces on one line.
    pub fn areas(&self, range: &Range<usize>) -> Vec<Rectangle> {
        let mut areas = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let first = line.partition_point(|cluster| cluster.range.end <= range.start);
            let last = line.partition_point(|cluster| cluster.range.start < range.end).max(first);
            let adjoin =
                |a: &Cluster, b: &Cluster| (a.right - b.left).abs().min((a.left - b.right).abs()) < 1.0;
            for run in line[first..last].chunk_by(adjoin) {
                let (first, last) = (&run[0], &run[run.len() - 1]);
                areas.push(self.area(index, first.left.min(last.left)..first.right.max(last.right)));
            }
        }
        areas
    }

    fn area(&self, line: usize, x: Range<f32>) -> Rectangle {
        let height = self.shaped.line_height;
        Rectangle { x: x.start, y: line as f32 * height, width: x.end - x.start, height }
    }

    fn decorate(&mut self, runs: &[(Range<usize>, Style)], colors: &Palette) {
        let start = self.source.start;
        for runs in runs.chunk_by(|(_, first), (_, second)| first.wash == second.wash) {
            let Some(wash) = runs[0].1.wash else { continue };
            let (color, margin) = match wash {
                Wash::Code => (colors.pressed.scale_alpha(0.7), 2.0),
                Wash::Tag => (colors.tint(Tone::Accent), 2.0),
                Wash::Highlight => (colors.highlight, 1.0),
                Wash::Added => (colors.added_word, 0.0),
                Wash::Removed => (colors.removed_word, 0.0),
            };
            for area in self.areas(&(start + runs[0].0.start..start + runs[runs.len() - 1].0.end)) {
                let area = area.expand([-WASH_INSET, margin]);
                self.shapes.push(Shape::fill(area, color).rounded(radius::SMALL));
            }
        }
        for (run, style) in runs.iter().filter(|(_, style)| style.struck || style.underlined) {
            let (depth, strength) = if style.struck { (STRIKE_DEPTH, 1.0) } else { (UNDERLINE_DEPTH, 0.45) };
            for area in self.areas(&(start + run.start..start + run.end)) {
                let line = Rectangle { y: (area.y + area.height * depth).round(), height: 1.0, ..area };
                self.shapes.push(Shape::fill(line, colors.tone(style.tone).scale_alpha(strength)));
            }
        }
    }
}

/// What is shown of `text`, ready to be shaped.
pub(super) fn spans(text: &str, inline: &Inline, colors: &Palette) -> Vec<Span> {
    let span = |(run, style): (Range<usize>, Style)| {
        let font = match (style.mono, style.bold, style.italic) {
            (true, ..) => font::MONO,
            (_, true, true) => font::BOLD_ITALIC,
            (_, true, false) => font::BOLD,
            (_, false, true) => font::ITALIC,
            (_, false, false) => font::REGULAR,
        };
        let is_code = style.wash == Some(Wash::Code) && style.tone == Tone::Plain;
        let color = if is_code { colors.code_text } else { colors.tone(style.tone) };
        Span {
            text: text[run].chars().map(printable).collect(),
            font,
            color: color.into_rgba8(),
            is_reduced: style.mono,
        }
    };
    visible_runs(inline).into_iter().map(span).collect()
}

fn visible_runs(inline: &Inline) -> Vec<(Range<usize>, Style)> {
    let mut end = 0;
    let runs = inline.styles.chunk_by(Style::eq).map(|run| {
        end += run.len();
        (end - run.len()..end, run[0])
    });
    runs.filter(|(_, style)| !style.hidden).collect()
}

/// The shaper would start a new paragraph at some of these. Each stand-in has as many bytes as the original.
fn printable(character: char) -> char {
    match character {
        '\t' => '\t',
        '\u{2028}' | '\u{2029}' => '↵',
        _ if character.is_ascii_control() => '?',
        _ if character.is_control() => '¿',
        _ => character,
    }
}

fn edge(cluster: &Cluster, is_after: bool) -> f32 {
    if is_after == cluster.is_right_to_left { cluster.left } else { cluster.right }
}
