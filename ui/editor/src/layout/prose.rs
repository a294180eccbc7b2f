//! Paragraphs, headings, list items, quotes, callouts and rules.

use std::ops::Range;

use daybook_buffer::{Marker, Prefix};
use daybook_look::{Icon, Tone, font, radius, space};
use iced::{Color, Point, Rectangle, Size};

use super::typesetter::Face;
use super::{Composer, Shape, Spot, Target};
use crate::markup::{Callout, Inline, Style};

/// The width of one level of a list, and of its marker.
const LEVEL_WIDTH: f32 = 26.0;
const QUOTE_WIDTH: f32 = 18.0;
const QUOTE_BAR_WIDTH: f32 = 3.0;
/// However deep a line is nested, its text keeps this part of the column.
const TEXT_SHARE_MIN: f32 = 0.4;
const BULLET_SIZE: f32 = 5.0;
const CHECKBOX_SIZE: f32 = 16.0;

impl Composer<'_> {
    /// `heading` is its level and the length of its markup.
    pub(super) fn prose(&mut self, prefix: &Prefix, heading: Option<(usize, usize)>) {
        let (text, line) = (self.scene.buffer.text(), self.row.range.clone());
        let callout = (prefix.quotes > 0).then(|| self.workshop.callouts.of(text, &line)).flatten();
        let title = callout.and_then(|callout| Some((callout, callout.title_markup?)));
        let face = heading.map_or(Face::BODY, |(level, _)| Face::HEADINGS[level - 1]);
        let mut base = Style { bold: heading.is_some() || title.is_some(), ..Style::PLAIN };
        match (title, prefix.task) {
            (Some((callout, _)), _) => base.tone = callout.tone,
            (_, Some(true)) if !self.is_source => base = Style { struck: true, ..base.toned(Tone::Faint) },
            _ if prefix.quotes > 0 && callout.is_none() => base.tone = Tone::Muted,
            _ => {}
        }
        if heading.is_some() || title.is_some() {
            self.row.height += space::SMALL;
        }

        let mut left = self.add_prefix(prefix, face);
        let content = prefix.end..self.source.len();
        let mut inline = self.parse(content.clone(), base);
        let hidden = !self.reveals(&line);
        let markup = Style { hidden, ..base.toned(Tone::Faint) };
        if let Some((callout, length)) = title {
            inline.restyle(0..length, |style| *style = markup);
            if hidden && length == content.len() {
                // With no title of its own, a callout is named by its kind.
                let kind_end = self.source[content.clone()].find(']').unwrap_or(length);
                inline.restyle("[!".len()..kind_end, |style| *style = base);
            }
            let icon =
                self.shape_label(char::from(callout.icon), font::ICONS, face, self.colors.tone(callout.tone));
            self.add_label(icon, Point::new(left + CHECKBOX_SIZE / 2.0, self.first_line_middle(face)));
            left += LEVEL_WIDTH;
        } else if let Some((_, length)) = heading {
            inline.restyle(0..length, |style| *style = markup);
        }
        let right = self.width - if callout.is_some() { space::MEDIUM } else { 0.0 };
        if text.start() == text.end() && self.scene.review.is_none() {
            let hint = self.shape_label("Start writing", font::REGULAR, face, self.colors.text_faint);
            self.row.labels.push((Point::new(space::HAIR, self.row.height), hint));
        }
        self.add_text(content, inline, face, left..right);
        self.row.height += if heading.is_some() { space::TIGHT } else { 0.0 };

        if let Some(callout) = callout {
            let is_last = Callout::ends_at(text, &line);
            self.row.height += if is_last { space::SMALL } else { 0.0 };
            let panel = Shape::fill(self.band(0.0..self.width), self.colors.tint(callout.tone));
            self.row.shapes.insert(0, panel.capped(radius::CONTROL, title.is_some(), is_last));
        }
        if !self.reveals_prefix(prefix) {
            self.add_quote_bars(usize::from(callout.is_some())..prefix.quotes);
        }
    }

    pub(super) fn rule(&mut self) {
        let hidden = !self.reveals(&self.row.range);
        if hidden {
            let y = self.first_line_middle(Face::BODY);
            let line = Rectangle { x: 0.0, y, width: self.width, height: 1.0 };
            self.row.shapes.push(Shape::fill(line, self.colors.border_strong));
        }
        let inline = Inline::literal(self.source, Style { hidden, ..Style::PLAIN.toned(Tone::Faint) });
        self.add_text(0..self.source.len(), inline, Face::BODY, 0.0..self.width);
    }

    /// Where a line's content would start if it had no list marker.
    pub(super) fn indentation(&self, prefix: &Prefix) -> f32 {
        let blanks = &self.source[prefix.indent.clone()];
        let levels = blanks.matches('\t').count() + blanks.matches(' ').count() / 2;
        let left = prefix.quotes as f32 * QUOTE_WIDTH + levels as f32 * LEVEL_WIDTH;
        left.min(self.width * (1.0 - TEXT_SHARE_MIN)).floor()
    }

    pub(super) fn add_quote_bars(&mut self, levels: Range<usize>) {
        for x in levels.map(|level| level as f32 * QUOTE_WIDTH).take_while(|&x| x < self.width) {
            let bar = self.band(x..x + QUOTE_BAR_WIDTH);
            self.row.shapes.push(Shape::fill(bar, self.colors.border_strong));
        }
    }

    /// The caret at the start of the content leaves the prefix drawn: that is where typing begins.
    fn reveals_prefix(&self, prefix: &Prefix) -> bool {
        let start = self.row.range.start;
        prefix.end > 0 && self.reveals(&(start..start + prefix.end - 1))
    }

    /// Draws what stands before the content, and returns where the content starts.
    fn add_prefix(&mut self, prefix: &Prefix, face: Face) -> f32 {
        let indentation = self.indentation(prefix);
        let marker = match prefix.marker {
            Some(Marker::Number(number, sign)) => {
                Some(self.shape_label(format!("{number}{sign}"), font::REGULAR, face, self.colors.text_faint))
            }
            _ => None,
        };
        let number_width =
            marker.as_ref().map_or(0.0, |label| (label.size().width + space::TIGHT).ceil().max(LEVEL_WIDTH));
        let has_symbol = prefix.task.is_some() || matches!(prefix.marker, Some(Marker::Bullet(_)));
        let left = indentation + number_width + if has_symbol { LEVEL_WIDTH } else { 0.0 };

        if self.reveals_prefix(prefix) {
            let inline = Inline::literal(&self.source[..prefix.end], Style::PLAIN.toned(Tone::Faint));
            let fragment = self.fragment(0..prefix.end, inline, face, self.width * (1.0 - TEXT_SHARE_MIN));
            // A marker stays at its level, whatever the width of the blanks before it.
            let blanks = fragment.caret(Spot::before(self.row.range.start + prefix.indent.end)).x;
            let x = if prefix.quotes > 0 { space::TIGHT } else { indentation + space::TIGHT - blanks };
            let left = left.max((x + fragment.size().width).ceil());
            self.row.fragments.push(fragment.placed(x, self.row.height, 0.0..left));
            return left;
        }

        let middle = self.first_line_middle(face);
        if let Some(number) = marker {
            let x = indentation + number_width - space::TIGHT - space::HAIR - number.size().width / 2.0;
            self.add_label(number, Point::new(x, middle));
        }
        let center = Point::new(left - LEVEL_WIDTH + 10.0, middle);
        match prefix.task {
            Some(is_done) => self.add_checkbox(center, is_done),
            None if has_symbol => {
                let bullet = Shape::fill(square(center, BULLET_SIZE), self.colors.text_faint);
                self.row.shapes.push(bullet.rounded(BULLET_SIZE / 2.0));
            }
            None => {}
        }
        left
    }

    fn add_checkbox(&mut self, center: Point, is_done: bool) {
        let bounds = square(center, CHECKBOX_SIZE);
        let shape = if is_done {
            let tick =
                self.shape_label(char::from(Icon::Check), font::ICONS, Face::CAPTION, self.colors.on_accent);
            self.add_label(tick, center);
            Shape::fill(bounds, self.colors.accent)
        } else {
            Shape::fill(bounds, Color::TRANSPARENT).outlined(self.colors.text_faint, 1.0)
        };
        self.row.shapes.push(shape.rounded(radius::SMALL));
        let target = Target::Checkbox { line_start: self.row.range.start };
        self.row.targets.push((bounds.expand(space::TIGHT), target));
    }

    fn first_line_middle(&self, face: Face) -> f32 {
        self.row.height + f32::from(self.workshop.typesetter.fitted(face).line_height / 2)
    }
}

fn square(center: Point, side: f32) -> Rectangle {
    Rectangle::new(
        Point::new((center.x - side / 2.0).round(), (center.y - side / 2.0).round()),
        Size::new(side, side),
    )
}
