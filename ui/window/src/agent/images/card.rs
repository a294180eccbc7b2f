//! What stands for an image on screen. Its pixels are never drawn.

use daybook_look::{Icon, Tone, button, elided, icon, label, palette, radius, space};
use daybook_model::image_lease::{Descriptor, Image};
use iced::widget::text::{Fragment, IntoFragment};
use iced::widget::{column, container, row};
use iced::{Center, Element, Fill, border, padding};

/// Of a card whose detail fits on one line.
pub const HEIGHT: f32 = 41.0;

pub struct Card<'a, Message> {
    symbol: Icon,
    tone: Tone,
    name: &'a str,
    detail: Fragment<'a>,
    on_remove: Option<(&'static str, Message)>,
}

impl<'a, Message> Card<'a, Message> {
    pub fn new(symbol: Icon, tone: Tone, name: &'a str, detail: impl IntoFragment<'a>) -> Self {
        Self { symbol, tone, name, detail: detail.into_fragment(), on_remove: None }
    }

    pub fn on_remove(self, tooltip: &'static str, message: Message) -> Self {
        Self { on_remove: Some((tooltip, message)), ..self }
    }
}

impl<'a, Message: Clone + 'a> From<Card<'a, Message>> for Element<'a, Message> {
    fn from(Card { symbol, tone, name, detail, on_remove }: Card<'a, Message>) -> Self {
        let words = column![elided(name), label::caption(detail).style(label::toned(tone))];
        let remove = on_remove.map(|(tooltip, message)| button::icon(Icon::X, tooltip).on_press(message));
        let content = row![icon(symbol).style(label::toned(tone)), words.width(Fill), remove];
        container(content.spacing(space::SMALL).align_y(Center))
            .padding(padding::all(space::TIGHT).left(space::SMALL))
            .style(move |theme| {
                let colors = palette(theme);
                let face = if tone == Tone::Muted { colors.raised } else { colors.tint(tone) };
                container::background(face)
                    .border(border::rounded(radius::CONTROL).width(1).color(colors.border))
            })
            .into()
    }
}

/// An image in the transcript.
pub fn sent<'a, Message: Clone + 'a>(image: &Image, is_retained: bool) -> Element<'a, Message> {
    let (symbol, name) =
        if is_retained { (Icon::Image, "Image") } else { (Icon::ImageOff, "Image not retained") };
    Card::new(symbol, Tone::Muted, name, details(image.descriptor)).into()
}

pub fn details(descriptor: Descriptor) -> String {
    format!("{descriptor}{}", if descriptor.scaled { " · scaled down" } else { "" })
}
