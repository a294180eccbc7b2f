//! The window's size, theme, panes and tabs, which the profile remembers.

use std::time::Duration;

use iced::{Size, Task};

use super::{Message, Shell};
use crate::background::after;
use crate::panes::Panes;
use crate::saved::{self, Appearance, Saved};
use crate::workspace::Workspace;

/// Changes to the tabs and the layout are gathered for this long, since each save is an event in the log.
const REMEMBER_DELAY: Duration = Duration::from_secs(2);

impl Shell {
    pub fn appearance(&self) -> Appearance {
        self.saved.appearance
    }

    pub fn scale(&self) -> f32 {
        self.saved.scale.factor()
    }

    pub fn saved_size(&self) -> Option<Size> {
        self.saved.size.map(Size::from)
    }

    pub(super) fn resized(&mut self, size: Size) {
        // A minimised window may report that it has no size.
        if size.width > 0.0 && size.height > 0.0 {
            (self.size, self.saved.size) = (size, Some(size.into()));
        }
    }

    pub(super) fn fit_panes(&mut self, before: Panes) -> Task<Message> {
        let had_sidebar = self.saved.panes.sidebar.open;
        self.saved.panes.fit(before, self.size.width);
        if had_sidebar && !self.saved.panes.sidebar.open {
            return self.in_workspace(Workspace::leave_sidebar);
        }
        Task::none()
    }

    pub(super) fn settle_layout(&mut self) -> Task<Message> {
        if self.remembering || self.to_save() == self.remembered {
            return Task::none();
        }
        self.remembering = true;
        after(REMEMBER_DELAY, Message::Remember)
    }

    fn to_save(&self) -> Saved {
        let mut saved = self.saved.clone();
        if let Some(workspace) = self.workspace() {
            saved.remember(workspace.saved());
        }
        saved
    }

    pub(super) fn remember(&mut self) -> impl Future<Output = ()> + use<> {
        (self.saved, self.remembering) = (self.to_save(), false);
        self.remembered = self.saved.clone();
        let (engine, saved) = (self.engine.clone(), self.saved.clone());
        async move {
            // A log that cannot be written has a banner of its own.
            if engine.update_settings(|settings| settings.set_section(saved::SECTION, &saved)).await.is_err()
            {
                tracing::warn!("the window's layout was not saved");
            }
        }
    }
}
