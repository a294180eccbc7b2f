//! Joins the assistant to the vault that it works beside.

use iced::widget::stack;
use iced::{Element, Task, Theme};

use super::{Message, Screen, Shell};
use crate::agent::{self, Action, Agent};
use crate::command::InWorkspace;
use crate::panes::slot;
use crate::terminal;
use crate::workspace::{self, Workspace};

impl Shell {
    pub(super) fn update_agent(&mut self, message: agent::Message) -> Task<Message> {
        let (Screen::Workspace(workspace), Some(agent)) = (&mut self.screen, &mut self.agent) else {
            return Task::none();
        };
        let action = agent.update(message, workspace);
        if matches!(action, Action::ShowPanel(_)) {
            self.show_terminal(false);
        }
        self.carry_out(action, Message::Agent)
    }

    /// The Assistant's, and Builder's once that has been opened.
    pub(super) fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.agent.iter().chain(self.builder.iter().map(|builder| &builder.agent))
    }

    #[cfg(test)]
    pub fn assistant_transcript(&self) -> Option<&daybook_projections::Transcript> {
        self.agent.as_ref().map(Agent::transcript)
    }

    pub(super) fn agents_lock(&self) -> Option<&'static str> {
        self.agents().find_map(Agent::lock)
    }

    /// `wrap` addresses a message to the agent that asked. Its caller has shown it, if it asked for that.
    pub(super) fn carry_out(&mut self, action: Action, wrap: fn(agent::Message) -> Message) -> Task<Message> {
        match action {
            Action::Run(task) | Action::ShowPanel(task) => task.map(wrap),
            Action::AfterSaving(message) => self.after_saving(wrap(message)),
            Action::FocusNote(task) => Task::batch([task.map(wrap), self.run(InWorkspace::FocusNote.into())]),
            Action::Review(id) => self
                .workspace_mut()
                .map_or_else(Task::none, |workspace| workspace.open_review(id).map(Message::Workspace)),
            Action::Follow(link) => self.in_workspace(|workspace| workspace.follow_from_reply(link)),
            Action::Accept(id) => self.perform(workspace::Action::Accept(id)),
            Action::Reject(id) => self.perform(workspace::Action::Reject(id)),
            Action::Timeline(anchor) => self.show_in_timeline(anchor),
            Action::Card(request) => self.answer_card(request),
            Action::Settings(section) => self.open_settings(section),
            Action::OpenSignIn(session) => self.update_terminals(terminal::Message::SignInStarted(session)),
            Action::Voice(message, task) => Task::batch([task.map(wrap), self.update_voice(message)]),
            Action::ShowSignIn => self.update_terminals(terminal::Message::ShowSignIn),
            Action::Problem(problem) => self.perform(workspace::Action::Problem(problem)),
        }
    }

    pub(super) fn settle_agent(&mut self) {
        match (&self.screen, &mut self.agent) {
            (Screen::Workspace(workspace), Some(agent)) => agent.settle(workspace),
            _ => self.agent = None,
        }
    }

    /// The open note, under Inline Assist.
    pub(super) fn assisted_page<'a>(
        &'a self,
        workspace: &'a Workspace,
        theme: &Theme,
    ) -> Element<'a, Message> {
        let layer = self.agent.as_ref().and_then(|agent| agent.inline_layer(workspace));
        stack![
            workspace.page(theme, self.plugins.list.as_ref()).map(Message::Workspace),
            slot(layer.map(|layer| layer.map(Message::Agent)))
        ]
        .into()
    }
}
