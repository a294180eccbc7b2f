//! The frame around the sections: their list, the warnings above them and their dialogs.

use daybook_look::keys::{When, keys};
use daybook_look::{Icon, Tone, button, icon, label, list, size, space, surface};
use daybook_model::profile::Policy;
use iced::keyboard::key::Named;
use iced::widget::{Column, Row, center_x, column, container, row};
use iced::{Center, Element, Fill, Shrink};

use super::{BODY, Context, Dialog, Message, SECTIONS, Section, Settings, agents, appearance};
use crate::command::Command;
use crate::panes::slot;

const LIST_WIDTH: f32 = 156.0;
const BODY_WIDTH_MAX: f32 = 660.0;
/// In a narrower pane the list of sections lies across the top.
const SIDE_BY_SIDE_WIDTH_MIN: f32 = 640.0;

impl Settings {
    pub fn view<'a>(&'a self, context: Context<'a>, width: f32) -> Element<'a, Message> {
        let groups = match self.section {
            Section::Models => self.models(context),
            Section::Agents => self.agents(context),
            Section::Dictation => super::dictation::view(context),
            Section::Plugins => super::plugins::view(context),
            Section::Privacy => self.privacy(context),
            Section::Storage => super::storage::view(context),
            Section::Network => self.network(context),
            Section::Appearance => appearance::view(context),
        };
        let is_wide = width >= SIDE_BY_SIDE_WIDTH_MIN;
        let body = groups.spacing(space::SECTION + space::TIGHT).max_width(BODY_WIDTH_MAX);
        let body = center_x(body).padding(if is_wide { space::SECTION } else { space::LARGE });
        let is_locked = matches!(self.section, Section::Models | Section::Network);
        let lock = context.overview.locks_all_routes().filter(|_| is_locked).map(|reason| {
            surface::banner(Tone::Accent, format!("These cannot be changed just now. {reason}"), [])
        });
        // Keyed, so that a field never inherits the focus of the one that had its place in another section.
        let body = iced::widget::keyed_column([(self.section, body.into())]);
        let body = column![slot(lock), surface::scroll(body).id(BODY).width(Fill).height(Fill)];
        let page: Element<'_, Message> = if is_wide {
            row![self.sections(true), surface::vertical_divider(), body].into()
        } else {
            column![self.sections(false), surface::divider(), body].into()
        };
        let warning = (context.overview.ceiling == Policy::FullAuto).then(agents::full_auto_warning);
        column![slot(warning), page].into()
    }

    /// For the window to show while Settings is out of view.
    pub fn reminder(&self) -> Option<Element<'_, Message>> {
        let section = self.unsaved()?;
        let words = format!("What you typed in Settings → {} is not saved.", section.title());
        let show = button::secondary("Show").on_press(Message::Command(Command::Settings(section)));
        let discard = button::ghost("Discard").on_press(Message::DiscardTyped);
        Some(surface::banner(Tone::Accent, words, [show.into(), discard.into()]).into())
    }

    pub fn dialog(&self) -> Option<Element<'_, Message>> {
        Some(match self.dialog.as_ref()? {
            Dialog::Raise(policy) => agents::raise_dialog(*policy),
            Dialog::RemoveKey(provider) => super::keys::remove_dialog(*provider),
            Dialog::Hide(picker) => picker.view().map(Message::Picker),
        })
    }

    fn sections(&self, upright: bool) -> Element<'_, Message> {
        let entries = Section::ALL.map(|section| {
            let is_shown = section == self.section;
            let tone = match (is_shown, self.sections_have_keyboard) {
                (true, true) => Tone::Accent,
                (true, false) => Tone::Plain,
                (false, _) => Tone::Muted,
            };
            let unsaved = icon(Icon::Pencil).size(size::CAPTION).style(label::toned(Tone::Warning));
            let content = row![
                upright.then(|| icon(section.icon()).style(label::toned(tone))),
                label::body(section.title()).style(label::toned(tone)),
                self.is_unsaved(section).then_some(unsaved),
            ];
            let entry = button::list_row(content.spacing(space::SMALL).align_y(Center), is_shown);
            entry.width(if upright { Fill } else { Shrink }).on_press(Message::Show(section)).into()
        });
        let entries = if upright {
            container(Column::with_children(entries).spacing(space::HAIR)).width(LIST_WIDTH)
        } else {
            container(Row::with_children(entries).spacing(space::HAIR).wrap())
        };
        keys(entries.padding(space::SMALL), When::Focused, |press| {
            let key = match press.plain()? {
                Named::ArrowLeft | Named::ArrowUp => Named::ArrowUp,
                Named::ArrowRight | Named::ArrowDown => Named::ArrowDown,
                _ => return None,
            };
            list::step(key, self.section as usize, Section::ALL.len())
                .map(|index| Message::Show(Section::ALL[index]))
        })
        .focusable(SECTIONS, |focused| Some(Message::SectionsFocused(focused)))
        .into()
    }
}
