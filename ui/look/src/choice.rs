//! One of several alternatives. Each is a Tab stop, and keeps the keyboard when it is picked.

use iced::widget::button::{Status, Style};
use iced::widget::text::IntoFragment;
use iced::widget::{self, column, row};
use iced::{Element, Fill, Theme, border};

use crate::focus_ring::FocusRing;
use crate::{Icon, Tone, icon, label, palette, radius, space};

/// For alternatives that a name is enough for. It is disabled without a message.
pub fn pill<'a, Message: Clone + 'a>(
    name: impl IntoFragment<'a>,
    chosen: bool,
    on_pick: Option<Message>,
) -> Element<'a, Message> {
    let face = widget::button(label::body(name)).padding([space::TIGHT + 1.0, space::MEDIUM]);
    framed(face, chosen, on_pick)
}

/// For alternatives that need explaining.
pub fn card<'a, Message: Clone + 'a>(
    name: impl IntoFragment<'a>,
    explanation: impl IntoFragment<'a>,
    chosen: bool,
    on_pick: Option<Message>,
) -> Element<'a, Message> {
    let (symbol, tone) = if chosen { (Icon::CircleDot, Tone::Accent) } else { (Icon::Circle, Tone::Faint) };
    let words = column![label::strong(name).style(label::toned(Tone::Plain)), label::muted(explanation)];
    let content = row![icon(symbol).style(label::toned(tone)).line_height(1.15), words.spacing(space::HAIR)];
    framed(widget::button(content.spacing(space::SMALL)).padding(space::MEDIUM).width(Fill), chosen, on_pick)
}

fn framed<'a, Message: Clone + 'a>(
    face: widget::Button<'a, Message>,
    chosen: bool,
    on_pick: Option<Message>,
) -> Element<'a, Message> {
    let face = face.on_press_maybe(on_pick.clone()).style(move |theme: &Theme, status| {
        let colors = palette(theme);
        let (background, text_color, outline) = match status {
            _ if chosen => (colors.tint(Tone::Accent), colors.accent, colors.accent),
            Status::Disabled => (colors.hover, colors.text_faint, colors.border),
            Status::Hovered | Status::Pressed => (colors.hover, colors.text, colors.border_strong),
            Status::Active => (colors.raised, colors.text, colors.border_strong),
        };
        let border = border::rounded(radius::CONTROL).width(1).color(outline);
        Style { background: Some(background.into()), text_color, border, ..Style::default() }
    });
    Element::new(FocusRing::new(face, None, on_pick).keeping_focus(true))
}
