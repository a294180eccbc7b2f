//! How a change under review looks: its marked words, its bar in the margin, and Keep and Skip.

use std::ops::Range;

use daybook_buffer::cell_content;
use daybook_look::{Tone, font, radius, space};
use iced::{Color, Point, Rectangle};

use super::typesetter::Face;
use super::{Composer, Shape, Target};
use crate::Command;
use crate::markup::{Inline, Wash, within};
use crate::review::{Mark, Review, Side};

const CONTROLS_HEIGHT: f32 = 36.0;
const BUTTON_WIDTH: f32 = 54.0;
const BUTTON_HEIGHT: f32 = 24.0;
/// How far a change's bar and tint reach into the margin.
const OVERHANG: f32 = 12.0;
const BAR_WIDTH: f32 = 3.0;

impl Composer<'_> {
    /// Puts the controls of each change that starts in this row above it.
    pub(super) fn open_changes(&mut self) {
        let Some(review) = self.scene.review.filter(|review| review.is_per_change()) else { return };
        let row = self.row.range.clone();
        for index in review.changes_touching(&row).filter(|&index| review.change(index).start >= row.start) {
            self.add_controls(review, index);
        }
        self.row.top = self.row.height;
    }

    pub(super) fn close_changes(&mut self) {
        let Some(review) = self.scene.review else { return };
        let row = self.row.range.clone();
        let Some(index) = review.changes_touching(&row).last() else { return };
        if let Some(mark) = review.mark_over(&row).filter(|_| !self.row.is_table) {
            let tint = Shape::fill(self.band(-OVERHANG..self.width + OVERHANG), self.tint(mark));
            // Code has a panel of its own, which the tint must cover.
            let is_code = self.scene.buffer.outline().code_at(row.start).is_some();
            self.row.shapes.insert(if is_code { self.row.shapes.len() } else { 0 }, tint);
        } else if let Some(mark) = review.mark_over(&(row.end..row.end + 1)).filter(|_| !self.row.is_table) {
            let color =
                if mark.side == Side::Added { self.colors.added_word } else { self.colors.removed_word };
            self.row.shapes.push(Shape::fill(self.row.ending().expand([-space::HAIR, 0.0]), color));
        }
        let is_current = review.current() == index;
        let color = if is_current { self.colors.accent } else { self.colors.border_strong };
        let y = self.row.top.min(space::SMALL);
        let bar = Rectangle { x: -OVERHANG - BAR_WIDTH, y, width: BAR_WIDTH, height: self.row.height - y };
        self.row.shapes.push(Shape::fill(bar, color));
    }

    /// Styles the added and removed words of some text that starts at `start` in the note.
    pub(super) fn mark_changes(&self, start: usize, inline: &mut Inline) {
        let Some(review) = self.scene.review else { return };
        let length = inline.styles.len();
        // A line or cell that comes or goes whole is tinted, which is calmer than marking each word.
        let whole = if self.row.is_table { start..start + length } else { self.row.range.clone() };
        let tinted = review.mark_over(&whole);
        for mark in review.marks(&(start..start + length)) {
            let Some(range) = within(&mark.range, start, length) else { continue };
            let is_skipped = review.is_skipped(mark.change);
            inline.restyle(range, |style| {
                let is_leaving = (mark.side == Side::Removed) != is_skipped;
                style.struck = is_leaving;
                style.tone = match style.tone {
                    _ if is_leaving && is_skipped => Tone::Faint,
                    _ if is_leaving => Tone::Muted,
                    Tone::Faint if !is_skipped => Tone::Plain,
                    tone => tone,
                };
                if !is_skipped && tinted.is_none() {
                    style.wash = Some(wash(mark));
                }
            });
        }
        for words in review.emphases(&(start..start + length)) {
            if let Some((range, mark)) = within(words, start, length).zip(tinted) {
                inline.restyle(range, |style| style.wash = Some(wash(mark)));
            }
        }
    }

    pub(super) fn tint_changed_cells(&mut self, cells: &[Range<usize>], edges: &[f32]) {
        let Some(review) = self.scene.review else { return };
        let start = self.row.range.start;
        for (cell, edges) in cells.iter().zip(edges.windows(2)) {
            let content = cell_content(self.source, cell);
            let color = match review.mark_over(&(start + content.start..start + content.end)) {
                Some(mark) => Some(self.tint(mark)),
                None => {
                    let mut marks = review.marks(&(start + cell.start..start + cell.end));
                    marks.any(|mark| !review.is_skipped(mark.change)).then(|| self.colors.tint(Tone::Warning))
                }
            };
            let band = self.band(edges[0]..edges[1]);
            self.row.shapes.extend(color.map(|color| Shape::fill(band, color)));
        }
    }

    fn tint(&self, mark: &Mark) -> Color {
        if mark.side == Side::Added { self.colors.added } else { self.colors.removed }
    }

    fn add_controls(&mut self, review: &Review, index: usize) {
        let colors = self.colors;
        let middle = self.row.height + space::TIGHT + CONTROLS_HEIGHT / 2.0;
        self.row.height += space::TIGHT + CONTROLS_HEIGHT;
        let y = middle - BUTTON_HEIGHT / 2.0;
        let pair = Rectangle {
            x: self.width - 2.0 * BUTTON_WIDTH,
            y,
            width: 2.0 * BUTTON_WIDTH,
            height: BUTTON_HEIGHT,
        };
        self.row.shapes.push(Shape::fill(pair, colors.pressed).rounded(radius::CONTROL));
        for (name, skip, x) in [("Keep", false, pair.x), ("Skip", true, pair.center_x())] {
            let bounds = Rectangle { x, width: BUTTON_WIDTH, ..pair };
            let is_chosen = review.is_skipped(index) == skip;
            if is_chosen {
                let fill = if skip { colors.text_muted } else { colors.accent };
                self.row.shapes.push(Shape::fill(bounds, fill).rounded(radius::CONTROL));
            }
            let ink = if is_chosen { colors.on_accent } else { colors.text_muted };
            let label = self.shape_label(name, font::SEMIBOLD, Face::CAPTION, ink);
            self.add_label(label, bounds.center());
            self.row.targets.push((bounds, Target::Decision { change: index, skip }));
        }

        let outcome = if review.is_skipped(index) { " · skipped" } else { "" };
        let title = format!("Change {} of {}{outcome}", index + 1, review.count());
        let title = self.shape_label(title, font::SEMIBOLD, Face::CAPTION, colors.text_muted);
        let title_width = title.size().width;
        self.add_label(title, Point::new(title_width / 2.0, middle));
        if review.current() == index {
            let [toggle, next] =
                [Command::ToggleChange, Command::NextChange].map(|command| command.shortcut());
            let hint = self.shape_label(
                format!("{next} next  ·  {toggle} keep or skip"),
                font::REGULAR,
                Face::CAPTION,
                colors.text_faint,
            );
            let left = pair.x - space::MEDIUM - hint.size().width;
            if left > title_width + space::MEDIUM {
                let center = Point::new(left + hint.size().width / 2.0, middle);
                self.add_label(hint, center);
            }
        }
    }
}

fn wash(mark: &Mark) -> Wash {
    if mark.side == Side::Added { Wash::Added } else { Wash::Removed }
}
