//! Opens a vault, or shows the welcome screen in its place.

use daybook_model::build::Purpose;
use daybook_notes::{NotePath, Vault, sample};
use iced::Task;

use super::requests::for_user;
use super::{Message, Screen, Shell};
use crate::agent::Agent;
use crate::background::blocking;
use crate::welcome::{self, Source, Welcome};
use crate::workspace::Workspace;

impl Shell {
    pub(super) fn open_vault(&self, source: Source) -> Task<Message> {
        let engine = self.engine.clone();
        let opening = async move {
            let (folder, first) = match source {
                Source::Folder(folder) => (folder, None),
                Source::Sample => {
                    let folder = blocking(welcome::sample_folder).await;
                    let folder = folder
                        .ok_or("There is no home folder to put the sample in. Open a folder instead.")?;
                    let vault = for_user(blocking(move || sample::create(folder)).await)?;
                    (vault.root().to_owned(), NotePath::new(sample::WELCOME).ok())
                }
            };
            Ok((for_user(engine.open_vault(folder).await)?, first))
        };
        Task::perform(opening, Message::VaultOpened)
    }

    pub(super) fn show_welcome(&mut self, problem: Option<String>) -> Task<Message> {
        let mut welcome = match std::mem::replace(&mut self.screen, Screen::Opening) {
            Screen::Welcome(welcome) => welcome,
            _ => Welcome::default(),
        };
        let task = welcome.show(problem);
        self.screen = Screen::Welcome(welcome);
        task.map(Message::Welcome)
    }

    pub(super) fn show_workspace(&mut self, vault: Vault, first: Option<NotePath>) -> Task<Message> {
        // A second click on the welcome screen must not replace the vault that the first one opened.
        if !matches!(self.screen, Screen::Opening | Screen::Welcome(_)) {
            return Task::none();
        }
        let saved = self.saved.vault(vault.root()).cloned().unwrap_or_default();
        let id = self.engine.vault_id(&vault);
        let (agent, resuming) =
            Agent::new(Purpose::Assistant, self.engine.clone(), vault.clone(), self.variables.clone());
        self.agent = Some(agent);
        let (workspace, task) = Workspace::open(vault, id, &saved, first);
        self.screen = Screen::Workspace(Box::new(workspace));
        let inbox = self.overview.inbox.clone();
        let reviews = self.in_workspace(|workspace| workspace.show_reviews(&inbox));
        Task::batch([
            task.map(Message::Workspace),
            resuming.map(Message::Agent),
            reviews,
            Task::future(self.remember()).discard(),
        ])
    }
}
