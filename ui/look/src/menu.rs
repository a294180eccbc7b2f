//! Menus, to be shown in a [`popover`](crate::popover) or at the pointer.

use iced::widget::text::IntoFragment;
use iced::widget::{Column, container, row};
use iced::{Center, Element};

use crate::{Icon, button, elided, icon, label, size, space, surface};

/// The frame around a menu's items.
pub fn menu<'a, Message: 'a>(
    items: impl IntoIterator<Item = Element<'a, Message>>,
    width: f32,
) -> Element<'a, Message> {
    container(Column::with_children(items)).padding(space::TIGHT).width(width).style(surface::floating).into()
}

/// One choice. `highlighted` marks the one that Enter would pick; `detail` is a shortcut or a remark.
pub fn item<'a, Message: Clone + 'a>(
    symbol: Option<Icon>,
    name: impl IntoFragment<'a>,
    detail: Option<String>,
    highlighted: bool,
    on_press: Option<Message>,
) -> Element<'a, Message> {
    let content =
        row![container(symbol.map(icon)).width(size::ICON), elided(name), detail.map(label::caption),];
    button::list_row(content.spacing(space::SMALL).align_y(Center), highlighted)
        .on_press_maybe(on_press)
        .into()
}

/// Names the group of items below it.
pub fn heading<'a, Message: 'a>(name: impl IntoFragment<'a>) -> Element<'a, Message> {
    container(label::caption(name)).padding([space::TIGHT, space::SMALL]).into()
}

pub fn separator<'a, Message: 'a>() -> Element<'a, Message> {
    container(surface::divider()).padding([space::TIGHT, 0.0]).into()
}
