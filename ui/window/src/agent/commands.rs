//! What each of the assistant's named commands does.

use daybook_engine::{AgentStatus, Standing};
use daybook_model::ConversationId;
use iced::widget::operation;
use iced::{Task, clipboard};

use super::composer::{self, Activity, Connection, Menu, Request};
use super::dialogs::Dialog;
use super::{Action, Agent, Message, Surface, external, images, transcript};
use crate::command::InAssistant;
use crate::workspace::Workspace;

impl Agent {
    pub fn offers(&self, command: InAssistant, workspace: &Workspace) -> bool {
        use InAssistant::*;
        let (transcript, activity) = (self.reader.transcript(), self.destination.activity);
        let connection = self.destination.connection.as_ref();
        match command {
            Focus | NewThread | Threads | RunWith | Permissions => true,
            AddContext | AddImage => self.destination.obstacle.is_none(),
            InlineAssist => workspace.can_assist_inline(),
            Stop => activity == Activity::Working,
            ForceStop => activity == Activity::Stopping,
            AgentModel => self.destination.offer().is_some_and(|offer| !offer.models.choices.is_empty()),
            ReviewRequest => self.reader.waiting_request().is_some(),
            CancelConnecting => connection.is_some_and(Connection::is_connecting),
            SignIn => connection
                .is_some_and(|connection| matches!(connection.status, Some(AgentStatus::NeedsSignIn(_)))),
            Reconnect | Repair => connection.is_some_and(|connection| {
                let is_selected = self.overview.settings.standing(connection.agent) == Standing::Selected;
                is_selected
                    && self.purpose.admits(connection.agent)
                    && !connection.is_ready()
                    && !connection.is_connecting()
            }),
            Unqueue => transcript.queued.is_some(),
            FocusTranscript | CopyReply => !transcript.turns.is_empty(),
            OpenLink => !self.links().is_empty(),
            Retry => !transcript.turns.is_empty() && !transcript.damaged,
            Rename | Fork | Export | Delete => self.target().is_some(),
        }
    }

    pub(super) fn run(&mut self, command: InAssistant, workspace: &Workspace) -> Action {
        use InAssistant::*;
        self.menu = None;
        let surface = if self.shown_inline(workspace).is_some() { Surface::Inline } else { Surface::Panel };
        let last = self.reader.transcript().turns.last().cloned();
        let in_composer = match command {
            AddContext => composer::Message::Asked(Request::AddContext { typed: false }),
            AddImage => composer::Message::Images(images::Message::AskedFor),
            RunWith => composer::Message::MenuOpened(Menu::RunWith),
            Permissions => composer::Message::MenuOpened(Menu::Permissions),
            AgentModel => composer::Message::MenuOpened(Menu::AgentModels),
            Reconnect => composer::Message::Asked(Request::External(external::Request::Connect)),
            Repair => composer::Message::Asked(Request::External(external::Request::Repair)),
            CancelConnecting => composer::Message::Asked(Request::External(external::Request::Cancel)),
            ReviewRequest => {
                self.threads = None;
                self.reader.follow();
                return Action::ShowPanel(operation::focus(transcript::ALLOW));
            }
            Stop => return self.grant(surface, Request::Stop, workspace),
            ForceStop => return self.grant(surface, Request::ForceStop, workspace),
            InlineAssist => return Action::Run(self.open_inline(workspace)),
            Focus | SignIn => return Action::ShowPanel(self.switch_to(self.open.id)),
            NewThread => return Action::ShowPanel(self.new_thread()),
            Threads => return Action::ShowPanel(self.toggle_threads()),
            Unqueue => return Action::ShowPanel(Task::batch([self.unqueue(), self.composer.focus()])),
            FocusTranscript => {
                self.threads = None;
                return Action::ShowPanel(operation::focus(transcript::id(self.purpose)));
            }
            CopyReply => {
                return Action::Run(last.map_or_else(Task::none, |turn| clipboard::write(turn.reply())));
            }
            OpenLink => return Action::Run(self.ask_for_link()),
            Retry => {
                return last.map_or(Action::Run(Task::none()), |turn| {
                    Action::AfterSaving(Message::Resubmit(turn.id))
                });
            }
            Rename | Fork | Export | Delete => return self.run_on_thread(command),
        };
        match self.update_composer(surface, in_composer, workspace) {
            Action::Run(opening) if surface == Surface::Panel => {
                self.threads = None;
                Action::ShowPanel(opening)
            }
            action => action,
        }
    }

    fn run_on_thread(&mut self, command: InAssistant) -> Action {
        let Some((id, title)) = self.target().map(|(id, title)| (id, title.to_owned())) else {
            return Action::Run(Task::none());
        };
        let dialog = match (command, self.overview.locks_routes(id)) {
            (InAssistant::Fork, _) => return self.fork(id, None),
            (InAssistant::Rename, _) => Dialog::Rename { id, title },
            (InAssistant::Export, _) => Dialog::export(id, &title),
            (_, Some(reason)) => return Action::Problem(reason.into()),
            (_, None) => Dialog::Delete { id, title },
        };
        Action::Run(self.show_dialog(dialog))
    }

    /// What Rename and the like act on: the list's selection while the list shows, or else the open one.
    fn target(&self) -> Option<(ConversationId, &str)> {
        let open = self.reader.transcript();
        match &self.threads {
            Some(threads) => threads.selected().map(|thread| (thread.id, thread.title.as_str())),
            None => (!open.turns.is_empty()).then_some((open.id, &open.title)),
        }
    }
}
