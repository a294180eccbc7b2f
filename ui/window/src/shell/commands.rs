//! When each named command is on offer, and the part that carries it out.

use daybook_model::profile::Policy;
use iced::Task;

use super::leaving::Destination;
use super::{Message, Shell};
use crate::command::{Command, InTerminal, InWorkspace};
use crate::workflows::actions::InActions;
use crate::workspace::Workspace;
use crate::{agent, plugin_builder};

impl Shell {
    /// Whether the command would do anything now. If not, its keys are left to the widget that has the focus.
    pub(super) fn offers(&self, command: Command) -> bool {
        let workspace = self.workspace();
        match command {
            Command::Palette | Command::Quit | Command::Appearance(_) | Command::Zoom(_) => true,
            Command::NewTab | Command::Open(_) | Command::Settings(_) | Command::HideFolder => {
                workspace.is_some()
            }
            Command::PauseFullAuto => workspace.is_some() && self.overview.ceiling == Policy::FullAuto,
            Command::SwitchRightPane | Command::Terminal(InTerminal::Focus | InTerminal::New) => {
                workspace.is_some()
            }
            Command::Terminal(command) => self.is_terminal_showing() && self.right.terminals.offers(command),
            Command::NextProposal => workspace.is_some() && self.waiting_commands().next().is_some(),
            Command::Workflows(command) => self.offers_in_workflows(command),
            Command::Actions(InActions::Review) => !self.waiting_actions().is_empty(),
            Command::Actions(_) => workspace.is_some(),
            Command::Builder(command) => self.offers_in_builder(command),
            Command::Voice(command) => workspace.is_some() && self.voice.offers(command),
            Command::Help | Command::ExportBundle | Command::OpenBundle => true,
            Command::Timeline(command) => self.offers_in_timeline(command),
            Command::Plugins(command) => workspace.is_some() && self.plugins.offers(command),
            Command::Storage(command) => self.offers_in_storage(command),
            Command::RetryLog => self.overview.unsaved.is_some(),
            Command::OpenVault | Command::ToggleSidebar | Command::ToggleAssistant => workspace.is_some(),
            Command::Resize(step) => workspace.is_some() && self.saved.panes.can_step(step, self.size.width),
            Command::Workspace(command) => workspace.is_some_and(|workspace| workspace.offers(command)),
            Command::Assistant(command) => workspace
                .zip(self.agent.as_ref())
                .is_some_and(|(workspace, agent)| agent.offers(command, workspace)),
            Command::Editor(command) => {
                workspace.is_some_and(|workspace| workspace.offers_in_editor(command))
            }
        }
    }

    pub(super) fn run(&mut self, command: Command) -> Task<Message> {
        self.new_tab_menu = (command == Command::NewTab).then_some(0);
        self.help.menu = (command == Command::Help).then_some(0);
        let panes = &mut self.saved.panes;
        match command {
            Command::Palette => return self.open_palette(),
            Command::NewTab | Command::Help => {}
            Command::ExportBundle => return self.start_export(),
            Command::OpenBundle => return self.ask_for_bundle(),
            Command::Timeline(command) => return self.run_in_timeline(command),
            Command::Open(page) => self.open_page(page),
            Command::Settings(section) => return self.open_settings(section),
            Command::PauseFullAuto => return self.pause_full_auto(),
            Command::HideFolder => return self.ask_to_hide_folder(),
            Command::Assistant(command) => return self.deliver_to_agent(agent::Message::Command(command)),
            Command::Builder(command) => {
                return self.update_builder(plugin_builder::Message::Command(command));
            }
            Command::Terminal(command) => {
                return self.update_terminals(crate::terminal::Message::Command(command));
            }
            Command::Workflows(command) => return self.run_in_workflows(command),
            Command::Voice(command) => return self.run_in_voice(command),
            Command::Plugins(command) => return self.run_in_plugins(command),
            Command::SwitchRightPane => return self.switch_right_pane(),
            Command::NextProposal => return self.review_next_command(),
            Command::Actions(command) => return self.run_in_actions(command),
            Command::OpenVault => match self.agents_lock() {
                Some(reason) => self.problem = Some(reason.into()),
                None => return self.leave(Destination::Welcome),
            },
            Command::Quit => return self.leave(Destination::Exit),
            Command::Editor(command) => {
                return self.in_workspace(|workspace| workspace.run_in_editor(command));
            }
            Command::Workspace(command) => {
                panes.sidebar.open |= matches!(command, InWorkspace::Search | InWorkspace::FocusFiles);
                return self.in_workspace(|workspace| workspace.run(command));
            }
            Command::ToggleSidebar => {
                panes.sidebar.open ^= true;
                return self.in_workspace(Workspace::leave_sidebar);
            }
            Command::ToggleAssistant => panes.assistant.open ^= true,
            Command::Resize(step) => panes.step(step, self.size.width),
            Command::Appearance(appearance) => {
                self.saved.appearance = appearance;
                return Task::done(Message::Remember);
            }
            Command::Zoom(zoom) => {
                let before = self.scale();
                self.saved.scale = self.saved.scale.zoomed(zoom);
                // The window keeps its pixels, so nothing else reports that it holds more or less.
                self.resized(self.size * (before / self.scale()));
            }
            Command::Storage(command) => return self.run_in_storage(command),
            Command::RetryLog => self.engine.retry_save(),
        }
        Task::none()
    }
}
