use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use daybook_look::size;
use iced::advanced::graphics::text::{Paragraph, cosmic_text};
use iced::advanced::text::{self, Paragraph as _};
use iced::{Color, Font, Size, alignment};
use unicode_segmentation::UnicodeSegmentation;

/// How many shaped texts are gathered before those that were not used again are dropped.
const GENERATION_TEXTS: usize = 400;
/// Taller than any row.
const UNBOUNDED_HEIGHT: f32 = 1_000_000.0;

/// Shapes text, and remembers it so that a keystroke shapes only the line it changed.
#[derive(Default)]
pub struct Typesetter {
    recent: HashMap<Key, Arc<Shaped>>,
    older: HashMap<Key, Arc<Shaped>>,
    serial: u16,
}

/// A text size and its line height, in pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Face {
    pub size: u16,
    pub line_height: u16,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Span {
    pub text: String,
    pub font: Font,
    pub color: [u8; 4],
    /// Monospace looks larger than the text around it, so it is set smaller.
    pub is_reduced: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    spans: Vec<Span>,
    face: Face,
    width: u32,
}

pub struct Shaped {
    pub paragraph: Paragraph,
    /// Never empty.
    pub lines: Vec<Vec<Cluster>>,
    pub line_height: f32,
    pub is_right_to_left: bool,
}

/// Where one grapheme is drawn.
#[derive(Clone)]
pub struct Cluster {
    pub range: Range<usize>,
    pub left: f32,
    pub right: f32,
    pub is_right_to_left: bool,
}

impl Face {
    pub const BODY: Self = Self { size: size::NOTE as u16, line_height: 26 };
    pub const TABLE: Self = Self { size: 15, line_height: 22 };
    pub const CODE: Self = Self { size: 16, line_height: 22 };
    pub const FRONTMATTER: Self = Self { size: 15, line_height: 22 };
    pub const CAPTION: Self = Self { size: size::CAPTION as u16, line_height: 16 };
    pub const HEADINGS: [Self; 6] = [
        Self { size: size::DISPLAY as u16, line_height: 38 },
        Self { size: 23, line_height: 32 },
        Self { size: 19, line_height: 28 },
        Self { size: 17, line_height: 26 },
        Self::BODY,
        Self { size: 14, line_height: 26 },
    ];
    const REDUCED: f32 = 0.875;
}

impl Typesetter {
    pub fn shape(&mut self, spans: Vec<Span>, face: Face, width: f32) -> Arc<Shaped> {
        let key = Key { spans, face, width: width.max(1.0).to_bits() };
        if let Some(shaped) = self.recent.get(&key) {
            return shaped.clone();
        }
        let shaped = self.older.remove(&key).unwrap_or_else(|| {
            self.serial = self.serial.wrapping_add(1);
            Arc::new(Shaped::new(&key, self.serial))
        });
        self.recent.insert(key, shaped.clone());
        shaped
    }

    pub fn sweep(&mut self) {
        if self.recent.len() > GENERATION_TEXTS {
            self.older = mem::take(&mut self.recent);
        }
    }
}

impl Shaped {
    fn new(key: &Key, serial: u16) -> Self {
        let (size, line_height) = (f32::from(key.face.size), f32::from(key.face.line_height));
        let span = |span: &Span| {
            let [red, green, blue, alpha] = span.color;
            text::Span::<()>::new(span.text.clone())
                .font(span.font)
                .color(Color::from_rgba8(red, green, blue, f32::from(alpha) / 255.0))
                .size(if span.is_reduced { size * Face::REDUCED } else { size })
        };
        let paragraph = Paragraph::with_spans(text::Text {
            content: &key.spans.iter().map(span).collect::<Vec<_>>()[..],
            // The software renderer repaints a paragraph only if its measures differ from the last one drawn
            // there; it never compares the words. A height of its own tells each one apart.
            bounds: Size::new(f32::from_bits(key.width), UNBOUNDED_HEIGHT + f32::from(serial)),
            size: size.into(),
            line_height: text::LineHeight::Absolute(line_height.into()),
            font: daybook_look::font::REGULAR,
            align_x: text::Alignment::Default,
            align_y: alignment::Vertical::Top,
            shaping: text::Shaping::Advanced,
            wrapping: text::Wrapping::WordOrGlyph,
        });
        let mut lines: Vec<_> = paragraph.buffer().layout_runs().map(|run| clusters(&run)).collect();
        if lines.is_empty() {
            lines.push(Vec::new());
        }
        let is_right_to_left = paragraph.buffer().layout_runs().any(|run| run.rtl);
        Self { paragraph, lines, line_height, is_right_to_left }
    }

    pub fn size(&self) -> Size {
        Size::new(self.paragraph.min_width(), self.lines.len() as f32 * self.line_height)
    }
}

/// One cluster a grapheme, in text order: marks join their letter, and a ligature is shared out evenly.
fn clusters(run: &cosmic_text::LayoutRun) -> Vec<Cluster> {
    let mut clusters = Vec::with_capacity(run.glyphs.len());
    for glyphs in run.glyphs.chunk_by(|first, second| first.start == second.start) {
        let left = glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
        let right = glyphs.iter().map(|glyph| glyph.x + glyph.w).fold(left, f32::max);
        let (start, is_right_to_left) = (glyphs[0].start, glyphs[0].level.is_rtl());
        let text = &run.text[start..glyphs[0].end];
        let width = (right - left) / text.graphemes(true).count() as f32;
        for (index, (offset, grapheme)) in text.grapheme_indices(true).enumerate() {
            let advance = index as f32 * width;
            let left = if is_right_to_left { right - advance - width } else { left + advance };
            let range = start + offset..start + offset + grapheme.len();
            clusters.push(Cluster { range, left, right: left + width, is_right_to_left });
        }
    }
    clusters.sort_by_key(|cluster| cluster.range.start);
    clusters
}
