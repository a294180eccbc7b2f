//! Joins Plugin Builder to the window, and tells its composer's keys from the Assistant's.

use iced::{Element, Task, Theme};

use super::{Message, Screen, Shell};
use crate::agent;
use crate::command::Command;
use crate::page::Page;
use crate::panes::slot;
use crate::plugin_builder::{self, Action, Builder, InBuilder};

const ROOMY_WIDTH_MIN: f32 = 720.0;

impl Shell {
    pub(super) fn enter_builder(&mut self) -> Task<Message> {
        let Screen::Workspace(workspace) = &self.screen else { return Task::none() };
        let starting = self.builder.is_none().then(|| {
            let (builder, starting) =
                Builder::new(self.engine.clone(), workspace.vault().clone(), self.variables.clone());
            self.builder = Some(builder);
            starting.map(Message::Builder)
        });
        // The Assistant gives way to a page that has a conversation of its own.
        if self.builder_width() < ROOMY_WIDTH_MIN && !self.right.shows_terminal {
            self.saved.panes.assistant.open = false;
        }
        let entering = self.update_builder(plugin_builder::Message::Entered);
        Task::batch(starting.into_iter().chain([entering]))
    }

    pub(super) fn update_builder(&mut self, message: plugin_builder::Message) -> Task<Message> {
        let (Screen::Workspace(workspace), Some(builder)) = (&mut self.screen, &mut self.builder) else {
            return Task::none();
        };
        match builder.update(message, workspace) {
            Action::Run(task) => task.map(Message::Builder),
            Action::Review(plugin) => self.review_plugin(plugin),
            Action::Agent(action) => {
                if matches!(action, agent::Action::ShowPanel(_)) {
                    workspace.open_page(Page::Builder);
                }
                let checking = builder.follow_draft().map(Message::Builder);
                let wrap = |message| Message::Builder(plugin_builder::Message::Agent(message));
                Task::batch([self.carry_out(action, wrap), checking])
            }
        }
    }

    pub(super) fn refresh_builder(&mut self) -> Task<Message> {
        let overview = agent::Message::Overview(Box::new(self.overview.clone()));
        self.update_builder(plugin_builder::Message::Agent(overview))
    }

    pub(super) fn settle_builder(&mut self) {
        match (&self.screen, &mut self.builder) {
            (Screen::Workspace(workspace), Some(builder)) => {
                builder.agent.set_terminals(std::iter::empty(), self.right.terminals.has_sign_in());
                builder.agent.settle(workspace);
            }
            _ => self.builder = None,
        }
    }

    /// A dropped file goes to the composer that was used last, like a shortcut.
    pub(super) fn deliver_to_agent(&mut self, message: agent::Message) -> Task<Message> {
        if matches!(message, agent::Message::FileDropped(_)) && self.is_typing_in_builder() {
            return self.update_builder(plugin_builder::Message::Agent(message));
        }
        if let Some(builder) = &mut self.builder {
            builder.was_used_last &= !plugin_builder::is_from_user(&message);
        }
        self.update_agent(message)
    }

    /// What a shortcut of the Assistant means where the user is.
    pub(super) fn where_typed(&self, command: Command) -> Command {
        match command {
            Command::Assistant(shared) if self.is_typing_in_builder() => {
                InBuilder::like(shared).map_or(command, Command::Builder)
            }
            _ => command,
        }
    }

    pub(super) fn offers_in_builder(&self, command: InBuilder) -> bool {
        self.builder_in_view()
            .zip(self.workspace())
            .is_some_and(|(builder, workspace)| builder.offers(command, workspace))
    }

    pub(super) fn builder_view(&self, theme: &Theme) -> Element<'_, Message> {
        let page = self.builder.as_ref().zip(self.workspace());
        slot(page.map(|(builder, workspace)| {
            builder.view(workspace, self.plugins.list.as_ref(), self.builder_width(), theme)
        }))
        .map(Message::Builder)
    }

    pub(super) fn builder_dialog(&self) -> Option<Element<'_, Message>> {
        Some(self.builder.as_ref()?.dialog()?.map(Message::Builder))
    }

    pub(super) fn is_typing_in_builder(&self) -> bool {
        self.builder_in_view()
            .is_some_and(|builder| builder.was_used_last || !self.saved.panes.assistant.open)
    }

    fn builder_in_view(&self) -> Option<&Builder> {
        self.builder.as_ref().filter(|_| self.page_in_view == Some(Page::Builder))
    }

    fn builder_width(&self) -> f32 {
        let (sidebar, assistant) = self.saved.panes.widths(self.size.width);
        self.size.width - sidebar - assistant
    }
}
