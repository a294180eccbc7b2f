//! Carries out what the Settings tab asks for.

use iced::{Element, Task};

use super::{Message, Shell};
use crate::page::Page;
use crate::settings::{self, Section};

impl Shell {
    pub(super) fn open_settings(&mut self, section: Section) -> Task<Message> {
        self.open_page(Page::Settings);
        self.update_settings(settings::Message::Show(section))
    }

    pub(super) fn enter_settings(&mut self) -> Task<Message> {
        self.settings.focus().map(Message::Settings)
    }

    pub(super) fn leave_settings(&mut self) -> Task<Message> {
        Task::none()
    }

    pub(super) fn update_settings(&mut self, message: settings::Message) -> Task<Message> {
        self.settings.update(message);
        Task::none()
    }

    pub(super) fn settings_view(&self) -> Element<'_, Message> {
        self.settings.view().map(Message::Settings)
    }
}
