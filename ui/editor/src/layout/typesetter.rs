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
/// U+2060, which is never drawn.
const JOINER: char = '\u{2060}';
/// Taller than any row.
const UNBOUNDED_HEIGHT: f32 = 1_000_000.0;

/// Shapes text, and remembers it so that a keystroke shapes only the line it changed.
#[derive(Default)]
pub struct Typesetter {
    pub is_compact: bool,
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
    pub text: String,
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
    /// When compact, body text is the size of the window's lists, and captions stay as they are.
    pub fn fitted(&self, face: Face) -> Face {
        if !self.is_compact {
            return face;
        }
        let size = (f32::from(face.size) * size::BODY / size::NOTE).max(size::CAPTION);
        Face { size: size as u16, line_height: (face.line_height * 3 / 4).max(Face::CAPTION.line_height) }
    }

    pub fn shape(&mut self, spans: Vec<Span>, face: Face, width: f32) -> Arc<Shaped> {
        let face = self.fitted(face);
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

impl Span {
    /// The shaper sets a word that is all ASCII in the font of its first letter, so ``(`code`)`` would lose its
    /// monospace. A joiner makes it look at each letter.
    fn needs_joiner_before(&self, next: &Self) -> bool {
        let in_word = |character: char| character.is_ascii_graphic();
        self.font != next.font && self.text.ends_with(in_word) && next.text.starts_with(in_word)
    }
}

impl Shaped {
    fn new(key: &Key, serial: u16) -> Self {
        let (size, line_height) = (f32::from(key.face.size), f32::from(key.face.line_height));
        let (mut text, mut joiners, mut spans) = (String::new(), Vec::new(), Vec::new());
        for (index, span) in key.spans.iter().enumerate() {
            let mut content = span.text.clone();
            text.push_str(&content);
            if key.spans.get(index + 1).is_some_and(|next| span.needs_joiner_before(next)) {
                joiners.push(text.len() + joiners.len() * JOINER.len_utf8());
                content.push(JOINER);
            }
            let [red, green, blue, alpha] = span.color;
            let color = Color::from_rgba8(red, green, blue, f32::from(alpha) / 255.0);
            let size = if span.is_reduced { size * Face::REDUCED } else { size };
            spans.push(text::Span::<()>::new(content).font(span.font).color(color).size(size));
        }
        let paragraph = Paragraph::with_spans(text::Text {
            content: &spans[..],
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
        let mut lines: Vec<_> =
            paragraph.buffer().layout_runs().map(|run| clusters(&run, &joiners)).collect();
        if lines.is_empty() {
            lines.push(Vec::new());
        }
        let is_right_to_left = paragraph.buffer().layout_runs().any(|run| run.rtl);
        Self { text, paragraph, lines, line_height, is_right_to_left }
    }

    pub fn size(&self) -> Size {
        Size::new(self.paragraph.min_width(), self.lines.len() as f32 * self.line_height)
    }
}

/// One cluster a grapheme, in text order: marks join their letter, and a ligature is shared out evenly.
/// Their ranges leave out the `joiners`, which are given by where they start.
fn clusters(run: &cosmic_text::LayoutRun, joiners: &[usize]) -> Vec<Cluster> {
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
            let Err(earlier) = joiners.binary_search(&(start + offset)) else { continue };
            let start = start + offset - earlier * JOINER.len_utf8();
            let range = start..start + grapheme.len();
            clusters.push(Cluster { range, left, right: left + width, is_right_to_left });
        }
    }
    clusters.sort_by_key(|cluster| cluster.range.start);
    clusters
}
