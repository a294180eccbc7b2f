//! The Settings tab.

use daybook_look::keys::{When, keys};
use daybook_look::{button, label, list};
use iced::widget::{Column, Id, operation};
use iced::{Element, Task};

const SECTIONS: Id = Id::new("settings-sections");

#[derive(Default)]
pub struct Settings {
    section: Section,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Section {
    #[default]
    Models,
    Agents,
    Privacy,
    Network,
    Appearance,
}

#[derive(Clone, Debug)]
pub enum Message {
    Show(Section),
}

impl Section {
    const ALL: [Self; 5] = [Self::Models, Self::Agents, Self::Privacy, Self::Network, Self::Appearance];
}

impl Settings {
    pub fn focus(&self) -> Task<Message> {
        operation::focus(SECTIONS)
    }

    pub fn update(&mut self, Message::Show(section): Message) {
        self.section = section;
    }

    pub fn view(&self) -> Element<'_, Message> {
        let rows = Section::ALL.map(|section| {
            let name = label::body(format!("{section:?}"));
            button::list_row(name, section == self.section).on_press(Message::Show(section)).into()
        });
        keys(Column::with_children(rows), When::Focused, |press| {
            let index = list::step(press.plain()?, self.section as usize, Section::ALL.len())?;
            Some(Message::Show(Section::ALL[index]))
        })
        .focusable(SECTIONS, |_| None)
        .into()
    }
}
