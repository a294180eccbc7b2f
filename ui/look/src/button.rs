//! Buttons. Tab reaches each enabled one, and Enter or Space presses it.

use iced::widget::button::{Status, Style};
use iced::widget::text::{Fragment, IntoFragment, Wrapping};
use iced::widget::{self, Id, container, row};
use iced::{Center, Color, Element, Length, Theme, border};

use crate::focus_ring::FocusRing;
use crate::tooltip::{OnFocus, Tooltip};
use crate::{Icon, label, palette, radius, size, space};

/// A button being described. It is disabled until it has a message.
pub struct Button<'a, Message> {
    kind: Kind,
    label: Option<Fragment<'a>>,
    icon: Option<Icon>,
    tooltip: Option<Fragment<'a>>,
    shortcut: Option<Fragment<'a>>,
    id: Option<Id>,
    width: Length,
    on_press: Option<Message>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Primary,
    Secondary,
    Ghost,
    Selected,
    Danger,
}

/// The one thing a screen most expects.
pub fn primary<'a, Message>(label: impl IntoFragment<'a>) -> Button<'a, Message> {
    Button::new(Kind::Primary, Some(label.into_fragment()))
}

pub fn secondary<'a, Message>(label: impl IntoFragment<'a>) -> Button<'a, Message> {
    Button::new(Kind::Secondary, Some(label.into_fragment()))
}

/// Without a frame until it is hovered.
pub fn ghost<'a, Message>(label: impl IntoFragment<'a>) -> Button<'a, Message> {
    Button::new(Kind::Ghost, Some(label.into_fragment()))
}

/// For what cannot be undone.
pub fn danger<'a, Message>(label: impl IntoFragment<'a>) -> Button<'a, Message> {
    Button::new(Kind::Danger, Some(label.into_fragment()))
}

/// An icon alone, named by its tooltip.
pub fn icon<'a, Message>(icon: Icon, tooltip: impl IntoFragment<'a>) -> Button<'a, Message> {
    Button { tooltip: Some(tooltip.into_fragment()), ..Button::new(Kind::Ghost, None).icon(icon) }
}

impl<'a, Message> Button<'a, Message> {
    fn new(kind: Kind, label: Option<Fragment<'a>>) -> Self {
        let width = if label.is_some() { Length::Shrink } else { size::CONTROL.into() };
        Self { kind, label, icon: None, tooltip: None, shortcut: None, id: None, width, on_press: None }
    }

    pub fn on_press(self, message: Message) -> Self {
        self.on_press_maybe(Some(message))
    }

    pub fn on_press_maybe(self, on_press: Option<Message>) -> Self {
        Self { on_press, ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Says more than the label can, such as why the button is disabled.
    pub fn tooltip(self, words: impl IntoFragment<'a>) -> Self {
        Self { tooltip: Some(words.into_fragment()), ..self }
    }

    /// Names the shortcut that does the same, in the tooltip.
    pub fn shortcut(self, keys: impl IntoFragment<'a>) -> Self {
        Self { shortcut: Some(keys.into_fragment()), ..self }
    }

    /// Shows a toggle as switched on.
    pub fn selected(self, selected: bool) -> Self {
        Self { kind: if selected { Kind::Selected } else { self.kind }, ..self }
    }

    /// Fills the button with the accent colour, as for Send.
    pub fn filled(self) -> Self {
        Self { kind: Kind::Primary, ..self }
    }

    /// Lets `operation::focus` reach the button.
    pub fn id(self, id: impl Into<Id>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    pub fn width(self, width: impl Into<Length>) -> Self {
        Self { width: width.into(), ..self }
    }
}

impl<'a, Message: Clone + 'a> From<Button<'a, Message>> for Element<'a, Message> {
    fn from(button: Button<'a, Message>) -> Self {
        let Button { kind, label, icon, tooltip, shortcut, id, width, on_press } = button;
        let padding = if label.is_some() { space::MEDIUM } else { 0.0 };
        let is_tool = label.is_none();
        let on_focus = if is_tool { OnFocus::Show } else { OnFocus::Hide };
        let label = label.map(|text| label::body(text).wrapping(Wrapping::None));
        let content = row![icon.map(label::icon), label].spacing(space::TIGHT + space::HAIR).align_y(Center);
        let face = widget::button(container(content).center_x(width).center_y(size::CONTROL))
            .padding([0.0, padding])
            .on_press_maybe(on_press.clone())
            .style(move |theme, status| style(kind, theme, status));
        let face = Element::new(FocusRing::new(face, id, on_press).keeping_focus(is_tool));
        if tooltip.is_none() && shortcut.is_none() {
            return face;
        }
        let tip = tooltip.map(|text| label::body(text).size(size::CAPTION));
        let tip = row![tip, shortcut.map(label::key_hint)].spacing(space::SMALL).align_y(Center);
        Element::new(Tooltip::new(face, tip, on_focus))
    }
}

/// Explains something after the pointer has rested on it.
pub fn with_tooltip<'a, Message: 'a>(
    content: impl Into<Element<'a, Message>>,
    tip: impl Into<Element<'a, Message>>,
) -> Element<'a, Message> {
    Element::new(Tooltip::new(content, tip, OnFocus::Hide))
}

/// A full-width row of a list. Tab passes over it, since lists are walked with the arrow keys.
pub fn list_row<'a, Message: Clone + 'a>(
    content: impl Into<Element<'a, Message>>,
    selected: bool,
) -> widget::Button<'a, Message> {
    widget::button(content)
        .width(Length::Fill)
        .padding([space::TIGHT + space::HAIR, space::SMALL])
        .style(move |theme, status| row_style(selected, theme, status))
}

/// Makes any element a Tab stop that Enter or Space presses.
pub fn focusable<'a, Message: Clone + 'a>(
    content: impl Into<Element<'a, Message>>,
    on_press: Message,
) -> Element<'a, Message> {
    Element::new(FocusRing::new(content, None, Some(on_press)))
}

/// The style of [`list_row`], for a button that is laid out by hand.
pub fn row_style(selected: bool, theme: &Theme, status: Status) -> Style {
    style(if selected { Kind::Selected } else { Kind::Ghost }, theme, status)
}

fn style(kind: Kind, theme: &Theme, status: Status) -> Style {
    let colors = palette(theme);
    let (rest, hovered, text_color) = match kind {
        Kind::Primary => (colors.accent, colors.accent.scale_alpha(0.88), colors.on_accent),
        Kind::Danger => (colors.danger, colors.danger.scale_alpha(0.88), colors.on_accent),
        Kind::Secondary => (colors.raised, colors.hover, colors.text),
        Kind::Selected => (colors.pressed, colors.pressed, colors.text),
        Kind::Ghost if status == Status::Hovered => (Color::TRANSPARENT, colors.hover, colors.text),
        Kind::Ghost => (Color::TRANSPARENT, colors.pressed, colors.text_muted),
    };
    let (background, text_color) = match status {
        Status::Active => (rest, text_color),
        Status::Hovered | Status::Pressed => (hovered, text_color),
        Status::Disabled if kind == Kind::Ghost => (rest, colors.text_faint.scale_alpha(0.6)),
        Status::Disabled => (colors.hover, colors.text_faint),
    };
    let outline = if kind == Kind::Secondary { 1.0 } else { 0.0 };
    Style {
        background: (background.a > 0.0).then_some(background.into()),
        text_color,
        border: border::rounded(radius::CONTROL).width(outline).color(colors.border_strong),
        ..Style::default()
    }
}
