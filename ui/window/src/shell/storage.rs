//! Carries out what Settings → Storage asks for.

use std::path::PathBuf;

use daybook_engine::Result;
use iced::Task;

use super::leaving::Destination;
use super::{Message as Outer, Shell};
use crate::page::Page;
use crate::settings::Section;
use crate::settings::storage::{Action, InStorage, Message};

impl Shell {
    /// Says how the restore or salvage ended that came before this session.
    pub fn tell_of_replacement(&mut self, outcome: Option<Result<String>>) {
        self.storage.notice = outcome;
    }

    /// The one to come back to, whichever a restored profile remembers.
    pub fn last_vault(&self) -> Option<PathBuf> {
        Some(self.saved.vaults.first()?.root.clone())
    }

    pub(super) fn offers_in_storage(&self, command: InStorage) -> bool {
        (self.workspace().is_some() || !reports_in_settings(command))
            && self.storage.offers(command, !self.overview.damage.is_empty())
    }

    pub(super) fn run_in_storage(&mut self, command: InStorage) -> Task<Outer> {
        let shown =
            if reports_in_settings(command) { self.open_settings(Section::Storage) } else { Task::none() };
        // The tab takes the keyboard as it comes into view, and a dialog has to take it after that.
        let entered = self.settle_pages();
        let action = self.storage.run(command);
        Task::batch([shown, entered, self.act_in_storage(action)])
    }

    pub(super) fn update_storage(&mut self, message: Message) -> Task<Outer> {
        let action = self.storage.update(message);
        self.act_in_storage(action)
    }

    /// Only while the section is in view, since this reads the whole log.
    pub(super) fn look_at_storage(&self) -> Task<Outer> {
        if self.page_in_view != Some(Page::Settings) || self.settings.section() != Section::Storage {
            return Task::none();
        }
        let engine = self.engine.clone();
        Task::perform(async move { Message::Measured(engine.storage_usage().await) }, Outer::Storage)
    }

    fn act_in_storage(&mut self, action: Action) -> Task<Outer> {
        let engine = self.engine.clone();
        let task = match action {
            Action::None => Task::none(),
            Action::Run(task) => task,
            Action::Measure => return self.look_at_storage(),
            Action::Close => return self.leave(Destination::Replacement),
            Action::Compact => Task::future(async move { Message::Compacted(engine.compact().await) }),
            Action::Discard => {
                Task::future(async move { Message::Discarded(engine.discard_set_aside().await) })
            }
            Action::BackUp { file, replace } => {
                Task::future(async move { Message::BackedUp(engine.back_up(file, replace).await) })
            }
        };
        task.map(Outer::Storage)
    }
}

fn reports_in_settings(command: InStorage) -> bool {
    matches!(command, InStorage::Compact | InStorage::BackUp | InStorage::Discard)
}
