//! Text fields.

use iced::advanced::text::Wrapping;
use iced::advanced::text::highlighter::PlainText;
use iced::widget::text_input::{self, Status};
use iced::widget::{TextEditor, TextInput, text_editor};
use iced::{Border, Color, Theme, border};

use crate::{Icon, font, palette, radius, size, space};

/// A framed one-line field.
pub fn input<'a, Message: Clone>(placeholder: &str, value: &str) -> TextInput<'a, Message> {
    TextInput::new(placeholder, value)
        .size(size::BODY)
        .padding([space::TIGHT + space::HAIR, space::SMALL])
        .style(framed)
}

/// A field without a frame, for the top of a picker or the inside of a card.
pub fn bare_input<'a, Message: Clone>(placeholder: &str, value: &str) -> TextInput<'a, Message> {
    input(placeholder, value).style(|theme, status| text_input::Style {
        background: Color::TRANSPARENT.into(),
        border: Border::default(),
        ..framed(theme, status)
    })
}

/// A framed field of several lines.
pub fn area<Message: Clone>(content: &text_editor::Content) -> TextEditor<'_, PlainText, Message> {
    let area = TextEditor::new(content).size(size::BODY).wrapping(Wrapping::WordOrGlyph);
    area.padding([space::TIGHT + space::HAIR, space::SMALL]).style(|theme, status| {
        let status = match status {
            text_editor::Status::Active => Status::Active,
            text_editor::Status::Hovered => Status::Hovered,
            text_editor::Status::Focused { is_hovered } => Status::Focused { is_hovered },
            text_editor::Status::Disabled => Status::Disabled,
        };
        let text_input::Style { background, border, placeholder, value, selection, .. } =
            framed(theme, status);
        text_editor::Style { background, border, placeholder, value, selection }
    })
}

/// An icon for `TextInput::icon`, at the start of the field.
pub fn leading(icon: Icon) -> text_input::Icon<iced::Font> {
    text_input::Icon {
        font: font::ICONS,
        code_point: icon.into(),
        size: Some(size::PROSE.into()),
        spacing: space::SMALL,
        side: text_input::Side::Left,
    }
}

/// The style of a multi-line field inside a card, which supplies the frame.
pub fn bare_editor(theme: &Theme, _status: text_editor::Status) -> text_editor::Style {
    let colors = palette(theme);
    text_editor::Style {
        background: Color::TRANSPARENT.into(),
        border: Border::default(),
        placeholder: colors.text_faint,
        value: colors.text,
        selection: colors.selection,
    }
}

fn framed(theme: &Theme, status: Status) -> text_input::Style {
    let colors = palette(theme);
    let outline = match status {
        Status::Focused { .. } => colors.accent,
        Status::Hovered => colors.border_strong,
        Status::Active | Status::Disabled => colors.border,
    };
    text_input::Style {
        background: colors.raised.into(),
        border: border::rounded(radius::CONTROL).width(1).color(outline),
        icon: colors.text_faint,
        placeholder: colors.text_faint,
        value: if status == Status::Disabled { colors.text_faint } else { colors.text },
        selection: colors.selection,
    }
}
