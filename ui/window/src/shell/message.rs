//! What the shell hears, and the part that each message goes to.

use daybook_engine::Overview;
use daybook_look::focus;
use daybook_model::ApprovalId;
use daybook_notes::{NotePath, Vault};
use iced::{Size, Task};

use super::{Screen, Shell, automations, help, leaving, timeline, workflows};
use crate::command::Command;
use crate::panes::Drag;
use crate::settings::storage::Replacement;
use crate::{agent, picker, plugin_builder, welcome, workspace, zone};

#[derive(Clone)]
pub enum Message {
    Command(Command),
    Overview(Box<Overview>),
    /// With the note to show first, if the vault has no tabs to bring back.
    VaultOpened(Result<(Vault, Option<NotePath>), String>),
    Welcome(welcome::Message),
    Workspace(workspace::Message),
    Agent(agent::Message),
    Builder(plugin_builder::Message),
    Terminal(crate::terminal::Message),
    Card(agent::terminal_card::Request),
    Undock,
    Voice(crate::voice::Message),
    Actions(crate::workflows::actions::Message),
    Plugins(crate::plugins::Message),
    Palette(picker::Message),
    NewTabMenu(Option<usize>),
    Settings(crate::settings::Message),
    Storage(crate::settings::storage::Message),
    /// The engine has closed for this. The app takes it from here.
    Replace(Replacement),
    Workflows(workflows::Message),
    Automations(automations::Message),
    Timeline(timeline::Message),
    Help(help::Message),
    Leaving(leaving::Message),
    /// Accepts a proposal, without the changes that its note's tab has skipped.
    Accept(ApprovalId),
    Problem(Option<String>),
    DismissDamage,
    Drag(Drag),
    Resized(Size),
    Focused,
    Unfocused,
    Signalled,
    FocusNext,
    FocusPrevious,
    ScrollPages(f32),
    Remember,
}

impl Shell {
    pub(super) fn handle(&mut self, message: Message) -> Task<Message> {
        match message {
            Message::Command(command) => return self.run(command),
            Message::Workspace(message) => {
                self.plugins.vault_changes += u64::from(matches!(message, workspace::Message::Changed(_)));
                return self.in_workspace(|workspace| workspace.update(message));
            }
            Message::Agent(message) => return self.deliver_to_agent(message),
            Message::Builder(message) => return self.update_builder(message),
            Message::Terminal(message) => return self.update_terminals(message),
            Message::Card(request) => return self.answer_card(request),
            Message::Actions(message) => return self.update_actions(message),
            Message::Voice(message) => return self.update_voice(message),
            Message::Plugins(message) => return self.update_plugins(message),
            Message::Storage(message) => return self.update_storage(message),
            Message::Replace(_) => {}
            Message::Undock => self.undock(),
            Message::Palette(message) => return self.update_palette(message),
            Message::Settings(message) => return self.update_settings(message),
            Message::Workflows(message) => return self.update_workflows(message),
            Message::Automations(message) => return self.update_automations(message),
            Message::Timeline(message) => return self.update_timeline(message),
            Message::Help(message) => return self.update_help(message),
            Message::NewTabMenu(highlighted) => self.new_tab_menu = highlighted,
            Message::Leaving(message) => return self.update_leaving(message),
            Message::Accept(id) => return self.accept(id),
            Message::VaultOpened(Ok((vault, first))) => return self.show_workspace(vault, first),
            Message::VaultOpened(Err(problem)) => return self.show_welcome(Some(problem)),
            Message::FocusNext => return focus::next(),
            Message::FocusPrevious => return focus::previous(),
            Message::ScrollPages(pages) => return focus::scroll_pages(pages),
            Message::Remember => return Task::future(self.remember()).discard(),
            Message::Welcome(message) => {
                let Screen::Welcome(welcome) = &mut self.screen else { return Task::none() };
                return match welcome.update(message) {
                    welcome::Action::Run(task) => task.map(Message::Welcome),
                    welcome::Action::Open(source) => self.open_vault(source),
                };
            }
            Message::Overview(overview) => return self.take_overview(*overview),
            Message::Problem(problem) => self.problem = problem,
            Message::DismissDamage => self.damage_dismissed = true,
            Message::Drag(drag) => self.saved.panes.drag(drag, self.size.width),
            Message::Resized(size) => self.resized(size),
            Message::Signalled => self.leave_on_signal(),
            Message::Focused => {
                return Task::batch([
                    zone::look_up(),
                    self.update_agent(agent::Message::WindowFocused(true)),
                ]);
            }
            Message::Unfocused => {
                self.flush();
                return self.update_agent(agent::Message::WindowFocused(false));
            }
        }
        Task::none()
    }

    fn take_overview(&mut self, overview: Overview) -> Task<Message> {
        self.damage_dismissed &= overview.damage == self.overview.damage;
        let before = std::mem::replace(&mut self.overview, overview);
        self.dock_new_commands(&before.inbox);
        let settings = self.refresh_settings(&before);
        self.refresh_workflows(&before);
        let inbox = self.overview.inbox.clone();
        let agent = self.update_agent(agent::Message::Overview(Box::new(self.overview.clone())));
        Task::batch([
            agent,
            self.refresh_builder(),
            settings,
            self.refresh_actions(&before),
            self.in_workspace(|workspace| workspace.show_reviews(&inbox)),
        ])
    }
}
