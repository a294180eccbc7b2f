//! The small label of something that goes along with a prompt.

use std::path::Path;

use daybook_look::{Icon, Tone, button, elided, icon, label, palette, radius, size, space};
use iced::widget::text::{Fragment, IntoFragment};
use iced::widget::{container, mouse_area, row};
use iced::{Center, Element, border, mouse};

const NAME_WIDTH_MAX: f32 = 150.0;
const HEIGHT: f32 = 22.0;
/// More of a selection than its chip has room for.
const EXCERPT_CHARACTERS: usize = 60;

pub struct Chip<'a, Message> {
    symbol: Icon,
    name: Fragment<'a>,
    on_press: Option<Message>,
    on_remove: Option<Message>,
}

impl<'a, Message> Chip<'a, Message> {
    pub fn new(symbol: Icon, name: impl IntoFragment<'a>) -> Self {
        Self { symbol, name: name.into_fragment(), on_press: None, on_remove: None }
    }

    pub fn note(path: &str) -> Self {
        Self::new(
            Icon::FileText,
            Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        )
    }

    pub fn selection(text: &str) -> Self {
        Self::new(Icon::TextSelect, text.trim_start().chars().take(EXCERPT_CHARACTERS).collect::<String>())
    }

    pub fn on_press(self, on_press: Option<Message>) -> Self {
        Self { on_press, ..self }
    }

    pub fn on_remove(self, on_remove: Option<Message>) -> Self {
        Self { on_remove, ..self }
    }
}

impl<'a, Message: Clone + 'a> From<Chip<'a, Message>> for Element<'a, Message> {
    fn from(chip: Chip<'a, Message>) -> Self {
        let pressable = |content: Element<'a, Message>, message: Message| {
            let area = mouse_area(content).on_press(message.clone()).interaction(mouse::Interaction::Pointer);
            button::focusable(area, message)
        };
        let mark = |symbol| icon(symbol).size(size::CAPTION).style(label::toned(Tone::Faint));
        let content = row![
            mark(chip.symbol),
            container(elided(chip.name).size(size::CAPTION).tone(Tone::Muted).shrink())
                .max_width(NAME_WIDTH_MAX),
            chip.on_remove.map(|remove| pressable(container(mark(Icon::X)).center_y(HEIGHT).into(), remove)),
        ];
        let face = container(content.spacing(space::TIGHT).align_y(Center))
            .center_y(HEIGHT)
            .padding([0.0, space::TIGHT + space::HAIR])
            .style(|theme| {
                let outline = border::rounded(radius::CONTROL).width(1).color(palette(theme).pressed);
                container::background(palette(theme).raised).border(outline)
            });
        match chip.on_press {
            Some(message) => pressable(face.into(), message),
            None => face.into(),
        }
    }
}
