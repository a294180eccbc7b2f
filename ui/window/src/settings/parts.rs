//! The pieces that every section is laid out with.

use daybook_look::{Icon, Tone, icon, label, size, space};
use iced::widget::text::IntoFragment;
use iced::widget::{Column, Row, column, container, row};
use iced::{Center, Element, Fill};

use super::{Message, Place, Settings};
use crate::panes::slot;

const NAME_WIDTH: f32 = 76.0;

/// A heading and what it is about, for controls to be pushed under.
pub fn group<'a>(title: &'a str, about: impl IntoFragment<'a>) -> Column<'a, Message> {
    let heading = column![label::strong(title).size(size::NOTE), label::muted(about)].spacing(space::TIGHT);
    column![heading].spacing(space::MEDIUM).width(Fill)
}

/// A control with its name before it.
pub fn named<'a>(name: &'a str, control: impl Into<Element<'a, Message>>) -> Row<'a, Message> {
    let name = container(label::body(name)).width(NAME_WIDTH).center_y(size::CONTROL);
    row![name, container(control).width(Fill)].spacing(space::SMALL)
}

/// In line with the controls that have a name.
pub fn indented<'a>(content: impl Into<Element<'a, Message>>) -> Element<'a, Message> {
    container(content).padding(iced::padding::left(NAME_WIDTH + space::SMALL)).into()
}

/// Side by side, on as many lines as it takes.
pub fn flow<'a>(items: impl IntoIterator<Item = Element<'a, Message>>) -> Element<'a, Message> {
    Row::with_children(items).spacing(space::SMALL - space::HAIR).align_y(Center).wrap().into()
}

/// A line of status.
pub fn remark<'a>(tone: Tone, words: impl IntoFragment<'a>) -> Element<'a, Message> {
    let symbol = match tone {
        Tone::Success => Icon::CircleCheck,
        Tone::Warning => Icon::TriangleAlert,
        Tone::Danger => Icon::CircleAlert,
        Tone::Plain | Tone::Muted | Tone::Faint | Tone::Accent => Icon::Info,
    };
    let symbol = icon(symbol).size(size::BODY).line_height(1.3).style(label::toned(tone));
    let words =
        label::body(words).style(label::toned(if tone == Tone::Success { Tone::Plain } else { tone }));
    row![symbol, words].spacing(space::SMALL - space::HAIR).into()
}

pub fn bullets<'a>(lines: impl IntoIterator<Item = &'a str>) -> Column<'a, Message> {
    let bullet = |line| row![label::muted("•"), label::body(line)].spacing(space::SMALL).into();
    Column::with_children(lines.into_iter().map(bullet)).spacing(space::SMALL - space::HAIR)
}

impl Settings {
    /// Puts the cause under a control whose last change failed.
    pub(super) fn with_problem<'a>(
        &'a self,
        place: Place,
        control: impl Into<Element<'a, Message>>,
    ) -> Column<'a, Message> {
        let problem = self.problems.get(&place).map(|problem| remark(Tone::Danger, problem));
        column![
            control.into(),
            slot(problem.map(|problem| container(problem).padding(iced::padding::top(space::SMALL))))
        ]
    }
}
