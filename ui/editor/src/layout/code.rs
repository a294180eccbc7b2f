//! Fenced code and frontmatter.

use std::ops::Range;

use daybook_buffer::{CodeBlock, Prefix};
use daybook_look::{Tone, font, radius, space};
use iced::{Point, Rectangle};

use super::typesetter::Face;
use super::{Composer, Shape};
use crate::markup::{Inline, Style};

/// How much of a fence's label is shown as the name of its language.
const LANGUAGE_CHARACTERS_MAX: usize = 24;

impl Composer<'_> {
    pub(super) fn code(&mut self, code: CodeBlock, prefix: &Prefix) {
        let (text, line) = (self.scene.buffer.text(), self.row.range.clone());
        let (is_first, is_last) = (line.start == code.opening, Some(line.start) == code.closing);
        let end = code.closing.map_or(text.end(), |closing| text.line_at(closing).end);
        let hidden = !self.reveals(&(code.opening..end));
        let is_fence = is_first || is_last;
        let style = if is_fence { Style { hidden, ..Style::MONO.toned(Tone::Faint) } } else { Style::MONO };
        let mut inline = Inline::literal(self.source, style);
        if code.quotes > 0 {
            inline.restyle(0..prefix.indent.start, |style| {
                *style = Style { hidden, ..style.toned(Tone::Faint) }
            });
        }
        let left = self.indentation(&Prefix { quotes: code.quotes, ..Prefix::default() });
        let column = left + space::LARGE..self.width - space::LARGE;
        self.row.height += if is_first { space::TIGHT } else { 0.0 };
        self.add_text(0..self.source.len(), inline, Face::CODE, column.clone());
        self.row.height += if is_last { space::TIGHT } else { 0.0 };

        let panel = self.band(left..self.width);
        let shape = Shape::fill(panel, self.colors.code_background);
        self.row.shapes.push(shape.capped(radius::CONTROL, is_first, is_last));
        self.add_quote_bars(0..code.quotes);
        if is_first && hidden {
            let label = self.source[prefix.end..].trim_start_matches(['`', '~']).trim();
            let language: String = label.chars().take(LANGUAGE_CHARACTERS_MAX).collect();
            let label = self.shape_label(language, font::REGULAR, Face::CAPTION, self.colors.text_faint);
            let center = Point::new(column.end - label.size().width / 2.0, panel.center_y() + space::HAIR);
            self.add_label(label, center);
        }
    }

    pub(super) fn frontmatter(&mut self, frontmatter: Range<usize>) {
        let line = self.row.range.clone();
        let is_fence = line.start == frontmatter.start || line.end == frontmatter.end;
        let hidden = is_fence && !self.reveals(&line);
        let mut inline = Inline::literal(self.source, Style { hidden, ..Style::MONO.toned(Tone::Muted) });
        let parsed = self.parse(0..self.source.len(), Style::PLAIN);
        // Properties are not Markdown, but people keep links in them.
        for link in parsed.links {
            for index in link.range.clone() {
                inline.styles[index] = Style { mono: true, ..parsed.styles[index] };
            }
            inline.links.push(link);
        }
        let key_end = self.source.find(": ").or(self.source.strip_suffix(':').map(str::len));
        let faint_end = if is_fence { self.source.len() } else { key_end.map_or(0, |colon| colon + 1) };
        inline.restyle(0..faint_end, |style| style.tone = Tone::Faint);
        self.add_text(0..self.source.len(), inline, Face::FRONTMATTER, 0.0..self.width);
        if hidden {
            let band = self.band(0.0..self.width);
            let rule = Rectangle { y: band.center_y().round(), height: 1.0, ..band };
            self.row.shapes.push(Shape::fill(rule, self.colors.border));
        }
    }
}
