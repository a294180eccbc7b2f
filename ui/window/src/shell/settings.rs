//! Carries out what the Settings tab asks for.

use daybook_engine::Overview;
use daybook_model::profile::Policy;
use daybook_model::route::Provider;
use iced::{Element, Task};

use super::{Message, Screen, Shell};
use crate::page::Page;
use crate::settings::{self, Action, Context, Request, Section};

impl Shell {
    pub(super) fn open_settings(&mut self, section: Section) -> Task<Message> {
        self.open_page(Page::Settings);
        self.update_settings(settings::Message::Show(section))
    }

    pub(super) fn pause_full_auto(&mut self) -> Task<Message> {
        self.update_settings(settings::Message::Asked(Request::Ceiling {
            policy: Policy::Ask,
            confirmed: false,
        }))
    }

    /// The question follows the page, which takes the keyboard as it opens.
    pub(super) fn ask_to_hide_folder(&mut self) -> Task<Message> {
        self.open_settings(Section::Privacy)
            .chain(Task::done(Message::Settings(settings::Message::AskToHide)))
    }

    pub(super) fn enter_settings(&mut self) -> Task<Message> {
        Task::batch([
            self.settings.focus().map(Message::Settings),
            self.look_at_models(),
            self.look_at_dictation(),
            self.look_at_storage(),
        ])
    }

    pub(super) fn update_settings(&mut self, message: settings::Message) -> Task<Message> {
        let mut settings = std::mem::take(&mut self.settings);
        let section = settings.section();
        let action = settings.update(message, self.settings_context());
        self.settings = settings;
        let looking = if self.settings.section() == section {
            Task::none()
        } else {
            Task::batch([self.look_at_models(), self.look_at_dictation(), self.look_at_storage()])
        };
        let acting = match action {
            Action::None => Task::none(),
            Action::Run(task) => task.map(Message::Settings),
            Action::Voice(message) => self.update_voice(message),
            Action::Plugins(message) => self.update_plugins(message),
            Action::Command(command) => self.run(command),
            Action::Ask(task, request) => Task::batch([task, self.grant(request)]).map(Message::Settings),
            Action::Look(task) => Task::batch([task.map(Message::Settings), self.look_at_models()]),
        };
        Task::batch([looking, acting])
    }

    /// Looks again if the overview has changed in a way that bears on who answers.
    pub(super) fn refresh_settings(&mut self, before: &Overview) -> Task<Message> {
        if self.overview.routes_differ(before) { self.look_at_models() } else { Task::none() }
    }

    pub(super) fn settings_view(&self) -> Element<'_, Message> {
        let (sidebar, assistant) = self.saved.panes.widths(self.size.width);
        self.settings
            .view(self.settings_context(), self.size.width - sidebar - assistant)
            .map(Message::Settings)
    }

    pub(super) fn settings_reminder(&self) -> Option<Element<'_, Message>> {
        let is_hidden =
            matches!(self.screen, Screen::Workspace(_)) && self.page_in_view != Some(Page::Settings);
        Some(self.settings.reminder().filter(|_| is_hidden)?.map(Message::Settings))
    }

    fn settings_context(&self) -> Context<'_> {
        Context {
            overview: &self.overview,
            saved: &self.saved,
            dictation: &self.voice.setup,
            plugins: self.plugins.list.as_ref(),
            variables: &self.variables,
            profile: &self.profile,
            storage: &self.storage,
            tree: self.workspace().and_then(|workspace| workspace.tree()).map(|tree| &**tree),
        }
    }

    fn grant(&self, request: Request) -> Task<settings::Message> {
        let Some(vault) = self.workspace().map(|workspace| workspace.vault().clone()) else {
            return Task::none();
        };
        let engine = self.engine.clone();
        Task::future(async move {
            let outcome = match request.clone() {
                Request::Setup(change) => change.apply(engine).await,
                Request::Ceiling { policy, confirmed } => engine.set_ceiling(policy, confirmed).await,
                Request::AddAgent(agent) => engine.add_agent(agent).await,
                Request::RemoveAgent(agent) => engine.remove_agent(agent).await,
                Request::Hide(typed) => engine.hide_folder(&vault, &typed).await,
                Request::Unhide(name) => engine.unhide_folders(&[name]).await,
            };
            settings::Message::Answered(request, outcome)
        })
    }

    /// Only while Models is in view, since reading a key can bring up the keychain's unlock dialog.
    fn look_at_models(&mut self) -> Task<Message> {
        use settings::Message::{FoundKey, FoundRoute, FoundServers};
        if self.page_in_view != Some(Page::Settings) || self.settings.section() != Section::Models {
            return Task::none();
        }
        let keys = [Provider::OpenAi, Provider::Anthropic, Provider::Gateway].map(|provider| {
            let engine = self.engine.clone();
            Task::future(async move { FoundKey(provider, engine.key_status(provider).await) })
        });
        let (engine, variables) = (self.engine.clone(), self.variables.clone());
        let servers = Task::future(async move { FoundServers(engine.local_servers(&variables).await) });
        let (engine, variables) = (self.engine.clone(), self.variables.clone());
        let route = Task::future(async move {
            let resolved = engine.resolve_route(&engine.overview().settings.route(), &variables).await;
            FoundRoute(resolved.map(|resolved| (resolved.provider, resolved.model)))
        });
        let (looking, handle) = Task::batch(keys.into_iter().chain([servers, route])).abortable();
        self.looking_at_models = Some(handle.abort_on_drop());
        looking.map(Message::Settings)
    }
}
