//! The running window: the parent of every screen, and the only part that talks to the engine.

mod actions;
mod assistant;
mod automations;
mod builder;
mod commands;
pub mod help;
mod layout;
mod leaving;
mod message;
mod pages;
mod palette;
mod plugins;
mod requests;
mod right_pane;
mod saving;
mod settings;
mod storage;
mod timeline;
mod vault;
mod view;
mod voice;
mod workflows;

use std::path::PathBuf;

use daybook_backends::routes::ProviderVariables;
use daybook_engine::{Engine, Overview};
use daybook_model::ApprovalId;
use daybook_notes::open_note::Saving;
use iced::futures::stream;
use iced::{Size, Task};

use crate::agent::Agent;
use crate::command::Command;
use crate::page::Page;
use crate::picker::Picker;
use crate::plugin_builder::Builder;
use crate::plugins::Plugins;
use crate::saved::{self, Saved};
use crate::settings::Settings;
use crate::settings::storage::Storage;
use crate::voice::Voice;
use crate::welcome::{Source, Welcome};
use crate::workflows::Workflows;
use crate::workflows::actions::Actions;
use crate::workspace::Workspace;
use crate::{Launch, zone};
use leaving::Leaving;
pub use message::Message;
use right_pane::RightPane;

pub struct Shell {
    engine: Engine,
    overview: Overview,
    profile: PathBuf,
    variables: ProviderVariables,
    pub screen: Screen,
    /// There for as long as a vault is open.
    agent: Option<Agent>,
    /// There from when its tab is first in view, for as long as that vault is open.
    builder: Option<Builder>,
    voice: Voice,
    plugins: Plugins,
    right: RightPane,
    saved: Saved,
    /// What the engine was last given, and whether a timer is running to give it more.
    remembered: Saved,
    remembering: bool,
    size: Size,
    palette: Option<Picker<Command>>,
    /// The commands last picked in the palette, latest first.
    picked: Vec<Command>,
    /// The highlighted row, while the menu is open.
    new_tab_menu: Option<usize>,
    page_in_view: Option<Page>,
    settings: Settings,
    storage: Storage,
    actions: Actions,
    last_reviewed: Option<ApprovalId>,
    /// Dropping it abandons a Gmail sign-in, and closes its port.
    signing_in: Option<iced::task::Handle>,
    help: help::Help,
    timeline: timeline::Tab,
    workflows: Workflows,
    workflow_feed: workflows::Feed,
    scheduler: automations::Scheduler,
    /// Dropping it abandons a look that a later one has overtaken.
    looking_at_models: Option<iced::task::Handle>,
    /// Why something that the user asked for did not happen.
    problem: Option<String>,
    damage_dismissed: bool,
    /// Sent once no note is waiting to be saved.
    after_saving: Vec<Message>,
    leaving: Option<Leaving>,
}

pub enum Screen {
    Opening,
    Welcome(Welcome),
    Workspace(Box<Workspace>),
    /// The engine is closing, and then the window will.
    Closed,
}

impl Shell {
    pub fn new(engine: Engine, launch: &Launch, size: Size) -> (Self, Task<Message>) {
        let mut changes = engine.watch_overview();
        let overview = changes.borrow_and_update().clone();
        let changes = stream::unfold(changes, async |mut changes| {
            changes.changed().await.ok()?;
            let overview = changes.borrow_and_update().clone();
            Some((overview, changes))
        });
        let saved: Saved = overview.settings.section(saved::SECTION);
        let mut shell = Self {
            voice: Voice::new(engine.clone(), launch.variables.clone()),
            engine,
            profile: launch.profile.clone(),
            variables: launch.variables.clone(),
            size: size * saved.scale.factor().recip(),
            remembered: saved.clone(),
            saved,
            overview,
            screen: Screen::Opening,
            agent: None,
            builder: None,
            plugins: Plugins::default(),
            right: RightPane::default(),
            remembering: false,
            palette: None,
            picked: Vec::new(),
            new_tab_menu: None,
            page_in_view: None,
            settings: Settings::default(),
            storage: Storage::default(),
            actions: Actions::default(),
            last_reviewed: None,
            signing_in: None,
            looking_at_models: None,
            help: help::Help::default(),
            timeline: timeline::Tab::default(),
            workflows: Workflows::default(),
            workflow_feed: workflows::Feed::default(),
            scheduler: automations::Scheduler::default(),
            problem: None,
            damage_dismissed: false,
            after_saving: Vec::new(),
            leaving: None,
        };
        let start = match launch.vault.clone().or_else(|| Some(shell.saved.vaults.first()?.root.clone())) {
            Some(folder) => shell.open_vault(Source::Folder(folder)),
            None => shell.show_welcome(None),
        };
        let (commands, failures) = (shell.follow_commands(), shell.follow_failures());
        let plugins = shell.follow_plugins();
        (
            shell,
            Task::batch([
                start,
                commands,
                failures,
                plugins,
                zone::look_up(),
                Task::run(changes, |overview| Message::Overview(Box::new(overview))),
            ]),
        )
    }

    pub fn update(&mut self, message: Message) -> Task<Message> {
        // The meter moves many times a second, and edits nothing.
        let may_edit = !matches!(message, Message::Voice(crate::voice::Message::Updated(..)));
        let panes = self.saved.panes;
        let handled = self.handle(message);
        // Fitting goes first, so that the keyboard ends where the message sent it.
        let tasks = Task::batch([self.fit_panes(panes), handled, self.settle()]);
        if may_edit {
            self.follow_dictated_text();
        }
        tasks
    }

    pub fn workspace(&self) -> Option<&Workspace> {
        match &self.screen {
            Screen::Workspace(workspace) => Some(workspace),
            _ => None,
        }
    }

    fn workspace_mut(&mut self) -> Option<&mut Workspace> {
        match &mut self.screen {
            Screen::Workspace(workspace) => Some(workspace),
            _ => None,
        }
    }

    /// Starts whatever the last message made due.
    fn settle(&mut self) -> Task<Message> {
        let actions = self.workspace_mut().map(Workspace::settle).unwrap_or_default();
        let mut tasks: Vec<_> = actions.into_iter().map(|action| self.perform(action)).collect();
        if self.saving() != Saving::Underway {
            tasks.extend(self.after_saving.drain(..).map(Task::done));
        }
        tasks.push(self.settle_pages());
        tasks.push(self.settle_timeline());
        tasks.push(self.try_leaving());
        tasks.push(self.settle_automations());
        tasks.push(self.settle_workflows());
        self.settle_agent();
        self.settle_builder();
        self.settle_voice();
        self.engine.select(self.workspace().and_then(Workspace::saved_selection));
        tasks.push(self.settle_right_pane());
        tasks.push(self.settle_panel());
        tasks.push(self.settle_layout());
        Task::batch(tasks)
    }
}
