//! A change to a note as lines, with the words that differ marked.

use std::ops::Range;

use daybook_look::{Palette, Tone, elided, font, label, palette, radius, size, space};
use daybook_markdown::diff::{self, Kind, Line};
use daybook_model::Proposal;
use iced::widget::text::Wrapping;
use iced::widget::{Column, container, rich_text, row, span, text};
use iced::{Color, Element, Fill, Theme, border};

/// More than this is laid out too slowly to be worth showing, so the view says what it left out.
const SHOWN_BYTES_MAX: usize = 48 * 1024;
const NUMBER_WIDTH: f32 = 30.0;

/// A computed difference. Make it once, off the interface's thread if the note may be large.
#[derive(Clone, Debug, Default)]
pub struct Diff(diff::Diff);

impl Diff {
    /// What a proposal does to its note, without the `skipped` changes.
    pub fn of(proposal: &Proposal, skipped: &[usize]) -> Self {
        let before = proposal.edit.before.as_deref().unwrap_or_default();
        Self::between(before, &proposal.result(skipped).unwrap_or_default())
    }

    pub fn between(before: &str, after: &str) -> Self {
        Self(diff::lines(before, after))
    }

    pub fn lines(&self) -> usize {
        self.0.hunks.iter().map(|hunk| hunk.lines.len()).sum()
    }

    /// The numbers of lines added and removed.
    pub fn counts<'a, Message: 'a>(&self) -> Element<'a, Message> {
        let count = |sign: char, lines: usize, tone| {
            (lines > 0).then(|| label::code(format!("{sign}{lines}")).style(label::toned(tone)))
        };
        row![count('+', self.0.added, Tone::Success), count('−', self.0.removed, Tone::Danger)]
            .spacing(space::TIGHT + space::HAIR)
            .into()
    }

    /// The first `lines_max` lines, then how many more there are.
    pub fn view<'a, Message: 'a>(&'a self, theme: &Theme, lines_max: usize) -> Element<'a, Message> {
        let colors = palette(theme);
        let lines = self.0.hunks.iter().flat_map(|hunk| hunk.lines.iter().enumerate());
        let mut rows = Column::new();
        let (mut shown, mut room) = (0, SHOWN_BYTES_MAX);
        for (index, line) in lines.take(lines_max) {
            if index == 0 && shown > 0 {
                rows = rows.push(remark("⋯".into()));
            }
            let length = line.text.floor_char_boundary(room);
            rows = rows.push(line_view(line, length, colors));
            (shown, room) = (shown + 1, room - length);
            if length < line.text.len() {
                break;
            }
        }
        let rest = match self.lines() - shown {
            0 => None,
            1 => Some(remark("1 more line".into())),
            more => Some(remark(format!("{more} more lines"))),
        };
        rows.push(rest).into()
    }
}

fn remark<'a, Message: 'a>(words: String) -> Element<'a, Message> {
    container(label::caption(words)).padding([space::HAIR, space::MEDIUM]).into()
}

/// The first `length` bytes of a line. A sign says what the colour says, for those who cannot tell it.
fn line_view<'a, Message: 'a>(line: &'a Line, length: usize, colors: &Palette) -> Element<'a, Message> {
    let (sign, tone, background, mark) = match line.kind {
        Kind::Context => (" ", Tone::Muted, None, Color::TRANSPARENT),
        Kind::Removed => ("−", Tone::Danger, Some(colors.removed), colors.removed_word),
        Kind::Added => ("+", Tone::Success, Some(colors.added), colors.added_word),
    };
    let highlight = |word: text::Span<'a>| word.background(mark).border(border::rounded(radius::SMALL / 2.0));
    let changed = line.changed.iter().map(|range| Range { start: range.start, end: range.end.min(length) });
    let mut spans = label::marked(&line.text[..length], changed, highlight);
    spans.extend((length < line.text.len()).then(|| span("…")));
    spans.extend(line.changed_ending.map(|ending| highlight(span(format!(" {ending} ")).font(font::ITALIC))));
    let words = rich_text(spans)
        .font(font::MONO)
        .size(size::CAPTION)
        .line_height(1.5)
        .wrapping(Wrapping::WordOrGlyph)
        .color(colors.text)
        .width(Fill);
    // An unchanged paragraph only says where the change is, and its beginning does that.
    let words: Element<'a, Message> = match line.kind {
        Kind::Context => container(elided(&line.text).font(font::MONO).size(size::CAPTION).tone(Tone::Muted))
            .padding([1, 0])
            .into(),
        Kind::Removed | Kind::Added => words.into(),
    };
    let margin = |content: String, tone| {
        label::code(content).line_height(1.5).wrapping(Wrapping::None).style(label::toned(tone))
    };
    let number = line.after.or(line.before).map(|number| number.to_string()).unwrap_or_default();
    let number = container(margin(number, Tone::Faint)).align_right(NUMBER_WIDTH);
    container(row![number, margin(sign.into(), tone), words].spacing(space::SMALL))
        .padding([1.0, space::SMALL])
        .style(move |_| container::Style { background: background.map(Into::into), ..Default::default() })
        .into()
}
