//! Text fields. They are iced's, with the caret held still.

use iced::advanced::text::Wrapping;
use iced::advanced::text::highlighter::PlainText;
use iced::widget::text::IntoFragment;
use iced::widget::text_input::{self, Status};
use iced::widget::{Id, TextEditor, TextInput, text_editor};
use iced::{Border, Color, Element, Font, Length, Padding, Pixels, Theme, border};

use crate::label::{shapeable, splits_paragraph};
use crate::{Icon, caret, font, palette, radius, size, space};

/// A field of one line.
pub struct Input<'a, Message>(TextInput<'a, Message>);

/// A field of several lines.
pub struct Area<'a, Message>(TextEditor<'a, PlainText, Message>);

/// Passes the named options on to iced's field.
macro_rules! options {
    ($($name:ident: $value:ty),+ $(,)?) => {
        $(pub fn $name(self, value: $value) -> Self {
            Self(self.0.$name(value))
        })+
    };
}

impl<'a, Message: Clone> Input<'a, Message> {
    options! {
        id: impl Into<Id>,
        on_input: impl Fn(String) -> Message + 'a,
        on_input_maybe: Option<impl Fn(String) -> Message + 'a>,
        on_submit: Message,
        on_submit_maybe: Option<Message>,
        secure: bool,
        icon: text_input::Icon<Font>,
        font: Font,
        size: impl Into<Pixels>,
        width: impl Into<Length>,
        padding: impl Into<Padding>,
    }
}

impl<'a, Message> Area<'a, Message> {
    options! {
        id: impl Into<Id>,
        on_action: impl Fn(text_editor::Action) -> Message + 'a,
        placeholder: impl IntoFragment<'a>,
        font: Font,
        height: impl Into<Length>,
        min_height: impl Into<Pixels>,
        max_height: impl Into<Pixels>,
    }
}

impl<'a, Message: Clone + 'a> From<Input<'a, Message>> for Element<'a, Message> {
    fn from(input: Input<'a, Message>) -> Self {
        caret::steady(input.0)
    }
}

impl<'a, Message: 'a> From<Area<'a, Message>> for Element<'a, Message> {
    fn from(area: Area<'a, Message>) -> Self {
        caret::steady(area.0)
    }
}

/// A framed one-line field.
pub fn input<'a, Message: Clone>(placeholder: &str, value: &str) -> Input<'a, Message> {
    let input = TextInput::new(&one_line(placeholder), &one_line(value)).size(size::BODY);
    Input(input.padding([space::TIGHT + space::HAIR, space::SMALL]).style(framed))
}

/// A field without a frame, for the top of a picker or the inside of a card.
pub fn bare_input<'a, Message: Clone>(placeholder: &str, value: &str) -> Input<'a, Message> {
    Input(input(placeholder, value).0.style(|theme, status| text_input::Style {
        background: Color::TRANSPARENT.into(),
        border: Border::default(),
        ..framed(theme, status)
    }))
}

/// The text of an [`area`].
pub fn content(text: &str) -> text_editor::Content {
    text_editor::Content::with_text(&shapeable(text))
}

/// A framed field of several lines.
pub fn area<Message: Clone>(content: &text_editor::Content) -> Area<'_, Message> {
    let area = TextEditor::new(content).size(size::BODY).wrapping(Wrapping::WordOrGlyph);
    Area(area.padding([space::TIGHT + space::HAIR, space::SMALL]).style(|theme, status| {
        let status = match status {
            text_editor::Status::Active => Status::Active,
            text_editor::Status::Hovered => Status::Hovered,
            text_editor::Status::Focused { is_hovered } => Status::Focused { is_hovered },
            text_editor::Status::Disabled => Status::Disabled,
        };
        let text_input::Style { background, border, placeholder, value, selection, .. } =
            framed(theme, status);
        text_editor::Style { background, border, placeholder, value, selection }
    }))
}

/// An icon for [`Input::icon`], at the start of the field.
pub fn leading(icon: Icon) -> text_input::Icon<Font> {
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

fn one_line(text: &str) -> String {
    text.replace(|character| character == '\n' || splits_paragraph(character), " ")
}

fn framed(theme: &Theme, status: Status) -> text_input::Style {
    let colors = palette(theme);
    let outline = match status {
        Status::Focused { .. } => colors.accent,
        Status::Hovered => colors.text_faint,
        Status::Active => colors.border_strong,
        Status::Disabled => colors.border,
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
