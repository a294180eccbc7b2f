//! The composer's frame: chips, the message field or a status card, and the docked menus.

use daybook_look::keys::{When, keys};
use daybook_look::{
    Icon, Side, Tone, button, caret, elided, icon, label, list, menu, palette, popover, size, space, surface,
};
use daybook_model::agent::NOT_SANDBOXED;
use daybook_model::build::Purpose;
use daybook_model::profile::Policy;
use iced::keyboard::key::Named;
use iced::widget::text::Wrapping;
use iced::widget::{self, column, container, row, text_editor};
use iced::{Center, Element, Fill, padding};

use super::choices::{Choice, ROW_HEIGHT};
use super::{Activity, Composer, Destination, Menu, Message, Obstacle, Offer, Request, field};
use crate::agent::chip::Chip;
use crate::agent::images;
use crate::command::{Command, InAssistant};
use crate::panes::slot;

const FIELD_HEIGHT_MIN: f32 = 38.0;
const FIELD_HEIGHT_MAX: f32 = 190.0;
const MENU_WIDTH: f32 = 320.0;
const MENU_ROWS_MAX: usize = 16;
const NEVER_INSTALLS: &str = "Builder changes only its draft. No choice here installs a plugin.";

impl Composer {
    pub fn view<'a>(
        &'a self,
        destination: &'a Destination,
        activity: Activity,
        offer: &Offer,
        placeholder: &'a str,
    ) -> Element<'a, Message> {
        let card = |obstacle| container(self.status_card(obstacle, destination)).padding(space::TIGHT);
        let body = match &destination.obstacle {
            Some(obstacle) if !obstacle.passes_by_itself() => card(obstacle),
            passing => {
                let field = text_editor(&self.content)
                    .id(self.id.clone())
                    .placeholder(placeholder)
                    .size(size::PROSE)
                    .padding(space::TIGHT)
                    .min_height(FIELD_HEIGHT_MIN)
                    .max_height(FIELD_HEIGHT_MAX)
                    .wrapping(Wrapping::WordOrGlyph)
                    .style(daybook_look::field::bare_editor)
                    .key_binding(field::binding)
                    .on_action(Message::Edited);
                let images =
                    self.tray.view(self.images(), destination).map(|cards| cards.map(Message::Images));
                // One child with or without cards, so that the field keeps its place and with it the keyboard.
                let attached = match passing {
                    Some(obstacle) => column![card(obstacle), surface::divider()],
                    None => column![self.chips(offer), images],
                };
                let attached = attached.spacing(space::TIGHT + space::HAIR);
                let field = keys(caret::steady(field), When::Focused, |press| {
                    self.completion_key(press, destination)
                });
                container(
                    column![column![self.completions_view(destination), attached], field]
                        .spacing(space::TIGHT),
                )
            }
        };
        let problem = self.problem.as_deref().map(|problem| {
            let dismiss = button::icon(Icon::X, "Dismiss").on_press(Message::ProblemDismissed);
            let words = label::caption(problem).style(label::toned(Tone::Danger)).width(Fill);
            row![words, dismiss].align_y(Center).padding(padding::left(space::TIGHT))
        });
        let has_tools = activity != Activity::Idle
            || destination.obstacle.as_ref().is_none_or(Obstacle::passes_by_itself);
        let is_elevated = destination.authority.policy > Policy::Ask;
        let frame = container(column![
            body,
            slot(self.dictation_view()),
            slot(problem),
            slot(has_tools.then(|| self.tools(destination, activity)))
        ])
        .padding(padding::all(space::SMALL).bottom(space::TIGHT + space::HAIR))
        .style(move |theme| {
            let style = surface::floating(theme);
            style.border(style.border.color(if is_elevated {
                palette(theme).warning
            } else {
                style.border.color
            }))
        });
        column![frame, self.menus(destination)].spacing(space::HAIR).into()
    }

    fn chips(&self, offer: &Offer) -> Element<'_, Message> {
        let Offer { note, selection } = self.accepted(offer);
        // Inline Assist is about its note and its selection, so those two stay.
        let is_fixed = |index| self.is_inline_assist && index == 0;
        let scope = (self.attached.inline && !self.is_inline_assist)
            .then(|| Chip::new(Icon::Sparkles, "Only these notes").on_remove(Some(Message::ScopeRemoved)));
        let offered = note.map(|note| Chip::note(note.as_str()).on_remove(Some(Message::NoteDeclined(note))));
        let notes = self.attached.notes.iter().enumerate().map(|(index, path)| {
            Chip::note(path).on_remove((!is_fixed(index)).then(|| Message::NoteRemoved(path.clone())))
        });
        let selected = selection.map(|range| {
            Chip::new(Icon::TextSelect, "Selection").on_remove(Some(Message::SelectionDeclined(range)))
        });
        let kept = self.attached.selection.as_ref().map(|selection| {
            Chip::selection(&selection.text).on_remove((!is_fixed(0)).then_some(Message::SelectionRemoved))
        });
        let chips = scope.into_iter().chain(offered).chain(notes).chain(selected).chain(kept);
        widget::row(chips.map(Element::from)).spacing(space::TIGHT).wrap().into()
    }

    /// Who answers and what they may do, on a line of their own because models have long names.
    fn menus<'a>(&'a self, destination: &'a Destination) -> Element<'a, Message> {
        let opener = |content: widget::Row<'a, Message>, menu: Menu| {
            let face = button::list_row(content.spacing(space::TIGHT).align_y(Center), false)
                .width(iced::Shrink)
                .padding([space::TIGHT + 1.0, space::TIGHT])
                .on_press(Message::MenuOpened(menu));
            let open = self.menu.filter(|open| open.picks_route() == menu.picks_route());
            let content = open.map(|open| self.menu_view(open, destination));
            popover(
                button::focusable(face, Message::MenuOpened(menu)),
                content,
                Side::Above,
                Message::MenuClosed,
            )
        };
        let mark = |symbol| icon(symbol).size(size::BODY);
        let route = row![
            mark(if destination.lock.is_some() {
                Icon::Lock
            } else if destination.connection.is_some() {
                Icon::Bot
            } else {
                Icon::Cpu
            }),
            elided(destination.name()).size(size::CAPTION).shrink()
        ];
        let (shield, tone) = if destination.authority.policy > Policy::Ask {
            (Icon::ShieldAlert, Tone::Warning)
        } else {
            (Icon::Shield, Tone::Muted)
        };
        let permissions = row![
            mark(shield).style(label::toned(tone)),
            label::caption(destination.permissions()).wrapping(Wrapping::None).style(label::toned(tone)),
        ];
        row![container(opener(route, Menu::RunWith)).width(Fill), opener(permissions, Menu::Permissions)]
            .padding([0.0, space::TIGHT])
            .into()
    }

    fn tools<'a>(&'a self, destination: &'a Destination, activity: Activity) -> Element<'a, Message> {
        let is_stopping = activity == Activity::Stopping;
        let adding = (destination.obstacle.is_none() && !is_stopping).then(|| {
            let context = Chip::new(Icon::AtSign, "Add context")
                .on_press(Some(Message::Asked(Request::AddContext { typed: false })));
            let image = Command::from(InAssistant::AddImage)
                .icon_button(Icon::ImagePlus)
                .on_press(Message::Images(images::Message::AskedFor));
            row![container(context).padding(padding::right(space::TIGHT)), image, self.microphone_button()]
                .align_y(Center)
        });
        let force =
            is_stopping.then(|| button::danger("Force stop").on_press(Message::Asked(Request::ForceStop)));
        let stop = (activity != Activity::Idle).then(|| {
            Command::from(InAssistant::Stop)
                .hint(button::secondary("Stop"))
                .on_press_maybe((activity == Activity::Working).then_some(Message::Asked(Request::Stop)))
        });
        let can_send = self.can_send(destination) && (stop.is_none() || !self.is_inline_assist);
        let name = if destination.activity == Activity::Idle { "Send" } else { "Queue as the next turn" };
        let send = button::icon(Icon::ArrowUp, name)
            .shortcut("Enter")
            .filled()
            .on_press_maybe(can_send.then_some(Message::Asked(Request::Send)));
        // The second half of a double click on Stop must force, send or start nothing. So Stop keeps its place
        // until the turn has ended, and then leaves it empty.
        row![container(slot(adding)).width(Fill), force, stop, send]
            .spacing(space::TIGHT)
            .align_y(Center)
            .padding(padding::top(space::TIGHT))
            .into()
    }

    fn menu_view<'a>(&'a self, open: Menu, destination: &'a Destination) -> Element<'a, Message> {
        let choices = open.choices(destination);
        let count = choices.len();
        let picked = choices.get(self.highlighted).and_then(|choice| choice.on_pick.clone());
        let rows = if open.picks_route() {
            let height = count.min(MENU_ROWS_MAX) as f32 * ROW_HEIGHT;
            self.list.view(count, height, Message::MenuScrolled, move |index| {
                let Choice { name, detail, is_current, on_pick } = &choices[index];
                let symbol = is_current.then_some(Icon::Check);
                menu::item(
                    symbol,
                    name.clone(),
                    Some(detail.clone()),
                    index == self.highlighted,
                    on_pick.clone(),
                )
            })
        } else {
            widget::column(
                choices
                    .into_iter()
                    .enumerate()
                    .map(|(index, choice)| described(choice, index == self.highlighted)),
            )
            .into()
        };
        let lock = destination
            .lock
            .filter(|_| open.picks_route())
            .map(|reason| surface::banner(Tone::Muted, reason, []));
        let caution = match destination.purpose {
            _ if open.picks_route() => None,
            Purpose::Builder => Some(NEVER_INSTALLS),
            Purpose::Assistant => destination.connection.is_some().then_some(NOT_SANDBOXED),
        };
        let caution = caution.map(|words| column![menu::separator(), menu::heading(words)]);
        let content = menu::menu([menu::heading(open.title()), slot(lock), rows, slot(caution)], MENU_WIDTH);
        keys(content, When::First, move |press| match press.plain() {
            Some(Named::Enter) => picked.clone().or(Some(Message::Highlighted(self.highlighted))),
            Some(Named::Tab) => Some(Message::MenuClosed),
            key => {
                let row = key.and_then(|key| list::step(key, self.highlighted, count));
                // Typing must not reach the note behind the menu.
                row.or(press.is_typing().then_some(self.highlighted)).map(Message::Highlighted)
            }
        })
        .into()
    }
}

/// A choice with its explanation below it.
fn described<'a>(choice: Choice, is_highlighted: bool) -> Element<'a, Message> {
    let tone = if choice.on_pick.is_some() { Tone::Plain } else { Tone::Faint };
    let words = column![label::body(choice.name).style(label::toned(tone)), label::caption(choice.detail)];
    let mark =
        container(choice.is_current.then(|| icon(Icon::Check))).width(size::ICON).padding(padding::top(1));
    button::list_row(row![mark, words].spacing(space::SMALL), is_highlighted)
        .on_press_maybe(choice.on_pick)
        .into()
}
