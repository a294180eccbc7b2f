//! The row of tabs above the middle pane.

use daybook_look::{Icon, Tone, button, elided, font, icon, label, palette, size, space, surface};
use iced::widget::{self, Row, column, container, mouse_area, responsive, row};
use iced::{Center, Element, Fill, Theme};

const TAB_WIDTH_MIN: f32 = 104.0;
/// In a narrower tab that is not the active one, the title takes the place of the button that closes it.
const CLOSABLE_WIDTH_MIN: f32 = 130.0;
const TAB_WIDTH_MAX: f32 = 220.0;

pub struct TabLabel<'a, Message> {
    pub title: &'a str,
    /// Calls attention to the tab.
    pub mark: Option<(Icon, Tone)>,
    pub active: bool,
    /// The next note that is only looked at will take this tab's place.
    pub preview: bool,
    pub on_select: Message,
    pub on_close: Message,
}

/// Tabs narrow to fit. When even that is not enough, those around the active one show, and a count of the
/// others. A click on that sends `on_more`, or without one goes to the next of them.
pub fn view<'a, Message: Clone + 'a>(
    tabs: Vec<TabLabel<'a, Message>>,
    on_more: Option<Message>,
) -> Element<'a, Message> {
    responsive(move |room| {
        let overflows = tabs.len() as f32 * TAB_WIDTH_MIN > room.width;
        let width = room.width - if overflows { size::BAR } else { 0.0 };
        let shown = ((width / TAB_WIDTH_MIN) as usize).clamp(1, tabs.len().max(1));
        let active = tabs.iter().position(|tab| tab.active).unwrap_or_default();
        let first = (active / shown * shown).min(tabs.len().saturating_sub(shown));
        let each = (width / shown as f32).floor().min(TAB_WIDTH_MAX);
        // The active tab always has a button to close it, so its neighbours give up room for its title.
        let widest = each.max(CLOSABLE_WIDTH_MIN).min(width);
        let other = ((width - widest) / (shown - 1).max(1) as f32).floor().min(each);
        let more = overflows.then(|| {
            let next = on_more.as_ref().unwrap_or(&tabs[(first + shown) % tabs.len()].on_select).clone();
            let count = widget::button(label::caption(format!("+{}", tabs.len() - shown)));
            button::with_tooltip(
                count
                    .padding(space::TIGHT + space::HAIR)
                    .style(|theme, status| button::row_style(false, theme, status))
                    .on_press(next),
                label::caption("More tabs"),
            )
        });
        Row::with_children(
            tabs.iter()
                .skip(first)
                .take(shown)
                .map(|tab| tab_view(tab, if tab.active { widest } else { other })),
        )
        .push(underlined(container(more).padding([0.0, space::HAIR])).width(Fill))
        .into()
    })
    .into()
}

/// A part of the strip that is closed off from the page below it.
pub fn underlined<'a, Message: 'a>(content: impl Into<Element<'a, Message>>) -> widget::Column<'a, Message> {
    column![container(content).center_y(Fill), surface::divider()]
}

fn tab_view<'a, Message: Clone + 'a>(tab: &TabLabel<'a, Message>, width: f32) -> Element<'a, Message> {
    let active = tab.active;
    let title = elided(tab.title).font(if tab.preview { font::ITALIC } else { font::REGULAR });
    let close = widget::button(icon(Icon::X).size(size::BODY))
        .padding(space::TIGHT)
        .style(|theme, status| button::row_style(false, theme, status))
        .on_press(tab.on_close.clone());
    let close = (active || width >= CLOSABLE_WIDTH_MIN).then_some(close);
    let mark = tab.mark.map(|(symbol, tone)| icon(symbol).size(size::BODY).style(label::toned(tone)));
    let content = row![mark, title, close].spacing(space::TIGHT + space::HAIR).align_y(Center).height(Fill);
    let face = widget::button(content)
        .padding(iced::padding::left(space::MEDIUM).right(space::TIGHT + space::HAIR))
        .height(Fill)
        .on_press(tab.on_select.clone())
        .style(move |theme: &Theme, status| {
            let colors = palette(theme);
            let lit = active || status == widget::button::Status::Hovered;
            widget::button::Style {
                background: active.then_some(colors.page.into()),
                text_color: if lit { colors.text } else { colors.text_faint },
                ..Default::default()
            }
        });
    let face =
        mouse_area(column![face, (!active).then(surface::divider)]).on_middle_press(tab.on_close.clone());
    row![face, surface::vertical_divider()].width(width).into()
}
