//! The Plugin Builder tab: a conversation of its own, beside the draft that it writes.

mod commands;
mod draft;
mod view;

use std::sync::Arc;

use daybook_backends::routes::ProviderVariables;
use daybook_engine::Engine;
use daybook_engine::plugins::{Files, Plugin};
use daybook_model::build::Purpose;
use daybook_notes::Vault;
use iced::Task;
use iced::widget::operation::{self, AbsoluteOffset};

use crate::agent::{self, Agent};
use crate::command::InAssistant;
use crate::workspace::Workspace;
pub use commands::InBuilder;
use draft::{Draft, Verdict};

pub struct Builder {
    pub agent: Agent,
    /// More recently than the Assistant, whose shortcuts it shares.
    pub was_used_last: bool,
    draft: Draft,
}

#[derive(Clone)]
pub enum Message {
    Entered,
    Agent(agent::Message),
    Command(InBuilder),
    Checked(Arc<Files>, Verdict),
    FileChosen(String),
    ScrolledBy(f32),
}

pub enum Action {
    Run(Task<Message>),
    Agent(agent::Action),
    /// These very files are shown, and installed if the user trusts them.
    Review(Plugin),
}

impl Builder {
    /// Reopens the draft that was last open in this vault.
    pub fn new(engine: Engine, vault: Vault, variables: ProviderVariables) -> (Self, Task<Message>) {
        let (agent, resuming) = Agent::new(Purpose::Builder, engine, vault, variables);
        (Self { agent, was_used_last: true, draft: Draft::default() }, resuming.map(Message::Agent))
    }

    pub fn offers(&self, command: InBuilder, workspace: &Workspace) -> bool {
        match command {
            InBuilder::Review => self.draft.plugin().is_some(),
            InBuilder::FocusDraft => !self.draft.files.is_empty(),
            InBuilder::NextFile => self.draft.files.len() > 1,
            InBuilder::Shared(command) => self.agent.offers(command, workspace),
        }
    }

    pub fn update(&mut self, message: Message, workspace: &Workspace) -> Action {
        match message {
            Message::Agent(message) => {
                self.was_used_last |= is_from_user(&message);
                return Action::Agent(self.agent.update(message, workspace));
            }
            Message::Entered => return self.run(InAssistant::Focus, workspace),
            Message::Command(InBuilder::Shared(command)) => return self.run(command, workspace),
            Message::Command(InBuilder::Review) => {
                return self.draft.plugin().cloned().map_or(Action::Run(Task::none()), Action::Review);
            }
            Message::Command(InBuilder::FocusDraft) => return Action::Run(operation::focus(view::DRAFT)),
            Message::ScrolledBy(y) => {
                return Action::Run(operation::scroll_by(view::BODY, AbsoluteOffset { x: 0.0, y }));
            }
            Message::Command(InBuilder::NextFile) => self.draft.show_next(),
            Message::FileChosen(path) => self.draft.shown = path,
            Message::Checked(files, verdict) => self.draft.checked(&files, verdict),
        }
        Action::Run(Task::none())
    }

    /// Call it after each message for the agent, which may have brought other files.
    pub fn follow_draft(&mut self) -> Task<Message> {
        self.draft
            .follow(&self.agent.transcript().files)
            .map(|(files, verdict)| Message::Checked(files, verdict))
    }

    fn run(&mut self, command: InAssistant, workspace: &Workspace) -> Action {
        self.update(Message::Agent(agent::Message::Command(command)), workspace)
    }
}

pub fn is_from_user(message: &agent::Message) -> bool {
    use agent::Message::{Command, Composer, Reader, Suggested, Threads};
    use agent::transcript::Message::Pressed;
    matches!(message, Command(_) | Composer(..) | Reader(Pressed(..)) | Suggested(_) | Threads(_))
}
