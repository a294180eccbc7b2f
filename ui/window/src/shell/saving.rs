//! Holds work back until the notes and workflows on screen are saved.

use daybook_notes::open_note::Saving;
use iced::Task;

use super::{Message, Shell};
use crate::workspace::Workspace;

impl Shell {
    pub(super) fn flush(&mut self) {
        self.workflows.flush();
        if let Some(workspace) = self.workspace_mut() {
            workspace.flush();
        }
    }

    pub(super) fn saving(&self) -> Saving {
        let both = [self.workspace().map_or(Saving::Done, Workspace::saving), self.workflows.saving()];
        // A failure elsewhere must not cut short the wait for a save that is still going.
        [Saving::Underway, Saving::Failed]
            .into_iter()
            .find(|saving| both.contains(saving))
            .unwrap_or(Saving::Done)
    }

    /// Sends `message` once the files hold what the editors show, or a save has failed and says so.
    pub(super) fn after_saving(&mut self, message: Message) -> Task<Message> {
        self.flush();
        self.after_saving.push(message);
        Task::none()
    }
}
