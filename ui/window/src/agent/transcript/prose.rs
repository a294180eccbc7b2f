//! How the lines of a message look.

use daybook_look::{
    Icon, Palette, Tone, button, elided, font, icon, label, palette, radius, size, space, surface,
};
use iced::border::{self, Radius};
use iced::widget::{self, Container, column, container, row};
use iced::{Center, Color, Element, Fill, FillPortion, Theme, padding};

use super::line::{Kind, Line, Marker, Start};
use super::passage::{Face, Passage};
use super::rows::{Row, Speaker};
use super::scroll::Place;
use super::selection::Spot;
use super::{Message, Reader};

const INDENT_WIDTH: f32 = 22.0;
/// Deeper lists and quotes would leave no room for their text.
const NESTING_SHOWN_MAX: usize = 5;

impl Reader {
    pub(super) fn line<'a>(
        &'a self,
        place: Place,
        line: &'a Line,
        speaker: Speaker,
        theme: &Theme,
    ) -> Element<'a, Message> {
        let colors = palette(theme);
        let is_quiet = speaker == Speaker::Thought || line.quotes > 0;
        let color = if is_quiet { colors.text_muted } else { colors.text };
        let size = if speaker == Speaker::Thought { size::BODY } else { size::PROSE };
        let face = Face { font: font::REGULAR, size, color, colors };
        let cell = |index: usize, face| self.passage(place, line, index, face);
        if speaker == Speaker::User {
            return self.prompt_line(place, cell(0, face), colors);
        }
        let rows = self.entries[place.turn].rows();
        let ends_code = !rows.get(place.row + 1).is_some_and(Row::is_code);
        let code_bottom = if ends_code { radius::CONTROL } else { 0.0 };
        let content = match &line.kind {
            Kind::Text => cell(0, face),
            Kind::Heading(level) => {
                let size = size::PROSE.max(size::TITLE + 2.0 - *level as f32 * 1.5);
                cell(0, Face { font: font::SEMIBOLD, size, ..face })
            }
            Kind::Rule => container(surface::divider()).padding([space::TIGHT, 0.0]).into(),
            Kind::Fence(name) => {
                let head =
                    row![elided(name).size(size::CAPTION).tone(Tone::Faint), self.copy_button(place, "Copy")];
                let corners = border::top(radius::CONTROL).bottom(code_bottom);
                shaded(head.align_y(Center), colors.hover, corners)
                    .padding(padding::left(space::MEDIUM))
                    .into()
            }
            Kind::Code => {
                let code = cell(0, Face { font: font::MONO, size: size::CAPTION, ..face });
                let margins =
                    padding::horizontal(space::MEDIUM).bottom(if ends_code { space::SMALL } else { 0.0 });
                shaded(code, colors.hover, border::bottom(code_bottom)).padding(margins).into()
            }
            Kind::Table { shares, is_head } => {
                let face = Face {
                    font: if *is_head { font::SEMIBOLD } else { face.font },
                    size: size::BODY,
                    ..face
                };
                let cells = shares.iter().enumerate().map(|(index, share)| {
                    container(cell(index, face)).width(FillPortion(*share)).padding(space::TIGHT).into()
                });
                let wash = if *is_head { colors.hover } else { Color::TRANSPARENT };
                column![shaded(widget::row(cells), wash, border::top(radius::SMALL)), surface::divider()]
                    .into()
            }
        };
        let gap = match (line.start, &line.kind) {
            (Start::Block, Kind::Heading(_)) => space::MEDIUM,
            (Start::Block, _) => space::SMALL,
            _ if line.marker.is_some() => space::HAIR,
            _ => 0.0,
        };
        let margin = container(line.marker.map(|marker| marker_view(marker, face)))
            .align_right(line.indent.min(NESTING_SHOWN_MAX) as f32 * INDENT_WIDTH);
        let quotes = line.quotes + usize::from(speaker == Speaker::Thought);
        let quotes = quotes.min(NESTING_SHOWN_MAX);
        let mut body: Element<'a, Message> =
            row![margin, content].padding(padding::left(quotes as f32 * space::MEDIUM)).into();
        if quotes > 0 {
            let bar = || {
                shaded(widget::space(), colors.border_strong, Radius::default())
                    .width(space::HAIR)
                    .height(Fill)
                    .into()
            };
            body = widget::stack![
                body,
                widget::row((0..quotes).map(|_| bar())).spacing(space::MEDIUM - space::HAIR)
            ]
            .into();
        }
        container(body).padding(padding::top(gap)).into()
    }

    pub(super) fn copy_button(&self, place: Place, name: &'static str) -> Element<'_, Message> {
        let (symbol, name) =
            if self.copied == Some(place) { (Icon::Check, "Copied") } else { (Icon::Copy, name) };
        button::icon(symbol, name).on_press(Message::Copy(place)).into()
    }

    /// The row of context chips below these lines closes their box.
    fn prompt_line<'a>(
        &'a self,
        place: Place,
        words: Element<'a, Message>,
        colors: &Palette,
    ) -> Element<'a, Message> {
        let margins = padding::left(space::MEDIUM).right(size::CONTROL + space::TIGHT);
        let top = if place.row == 0 { radius::CARD } else { 0.0 };
        let line = shaded(words, colors.tint(Tone::Accent), border::top(top));
        if place.row > 0 {
            return line.padding(margins).into();
        }
        let copy = widget::right(self.copy_button(place, "Copy the prompt"))
            .padding(padding::top(space::HAIR).right(space::HAIR));
        widget::stack![line.padding(margins.top(space::SMALL)), copy].into()
    }

    fn passage<'a>(&self, place: Place, line: &'a Line, cell: usize, face: Face) -> Element<'a, Message> {
        let Some(content) = line.cells.get(cell) else {
            return widget::space().height(face.line_height()).into();
        };
        let selected = self.selection.within(place, cell, &content.text);
        Passage {
            content,
            face,
            spot: Spot { place, cell, byte: 0 },
            selected,
            is_selecting: self.is_selecting,
        }
        .into()
    }
}

pub fn shaded<'a>(
    content: impl Into<Element<'a, Message>>,
    color: Color,
    corners: Radius,
) -> Container<'a, Message> {
    container(content)
        .width(Fill)
        .style(move |_| container::background(color).border(border::rounded(corners)))
}

fn marker_view<'a>(marker: Marker, face: Face) -> Element<'a, Message> {
    let mark = match marker {
        Marker::Bullet => label::body("• ").size(face.size),
        Marker::Number(number @ ..10) => label::body(format!("{number}.")).size(face.size),
        Marker::Number(number @ ..100) => label::body(format!("{number}.")).size(size::CAPTION - 1.0),
        Marker::Number(number) => label::body(number.to_string()).size(size::CAPTION - 3.0),
        Marker::Task { done } => icon(if done { Icon::SquareCheck } else { Icon::Square }),
    };
    let mark = mark.wrapping(widget::text::Wrapping::None).style(label::toned(Tone::Muted));
    container(mark).center_y(face.line_height()).padding(padding::right(space::TIGHT + 1.0)).into()
}
