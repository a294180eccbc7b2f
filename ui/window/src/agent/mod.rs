//! The assistant: the Agent panel and Inline Assist, which share one conversation.
//!
//! [`Agent`] is the parent of their screens, and the only one of them that talks to the engine. Plugin
//! Builder has a second one, with conversations and a route of its own.

mod chip;
mod commands;
mod composer;
mod conversation;
mod dialogs;
mod external;
mod images;
mod inline;
mod links;
pub mod notify;
mod routes;
pub mod terminal_card;
mod threads;
pub mod transcript;
mod turns;
mod view;
mod voice;

use std::path::PathBuf;

use daybook_backends::routes::{LocalServer, ProviderVariables};
use daybook_connectors::terminal::Session;
use daybook_editor::Link;
use daybook_engine::{Engine, Error, Overview};
use daybook_model::build::Purpose;
use daybook_model::{ApprovalId, ConversationId, Draft, TurnId};
use daybook_notes::Vault;
use daybook_projections::Transcript;
use iced::Task;

use crate::command::InAssistant;
use crate::settings::Section;
use crate::workspace::Workspace;
use composer::{Composer, Destination};
use conversation::{Drafts, Open};
use dialogs::Dialog;
use external::External;
use inline::Inline;
use routes::Routing;
use threads::Threads;
use transcript::Reader;

pub struct Agent {
    purpose: Purpose,
    engine: Engine,
    vault: Vault,
    variables: ProviderVariables,
    overview: Overview,
    open: Open,
    reader: Reader,
    composer: Composer,
    inline: Option<Inline>,
    /// Shown in place of the conversation.
    threads: Option<Threads>,
    dialog: Option<Dialog>,
    routing: Routing,
    external: External,
    destination: Destination,
    /// The highlighted row of the header's menu, while that is open.
    menu: Option<usize>,
    is_window_focused: bool,
}

/// Which composer something is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Panel,
    Inline,
}

#[derive(Clone)]
pub enum Message {
    Command(InAssistant),
    Overview(Box<Overview>),
    Transcript(Box<Transcript>),
    Reader(transcript::Message),
    Composer(Surface, composer::Message),
    Threads(threads::Message),
    Dialog(dialogs::Message),
    Inline(inline::Message),
    External(external::Message),
    /// The notes are saved, so the model will read what the user sees.
    Submit(Surface, Draft),
    Resubmit(TurnId),
    /// Asks again for an edit that is under review in its note.
    RetryEdit(ApprovalId),
    /// With the prompt whose place in the queue it took.
    Sent(Surface, Box<Draft>, Result<Option<Draft>, Error>),
    /// The engine has answered what a composer asked.
    Answered(Surface, Result<(), Error>),
    Resolved(routes::Outcome),
    LocalServers(Vec<LocalServer>),
    DraftDue(ConversationId),
    DraftSaved(ConversationId, Box<Drafts>, Result<(), Error>),
    /// Inline Assist has closed in favour of this review.
    HandedOver(ApprovalId),
    Open(ConversationId),
    Suggested(&'static str),
    Menu(Option<usize>),
    FileDropped(PathBuf),
    WindowFocused(bool),
    Failed(String),
}

/// What only the shell can do.
pub enum Action {
    Run(Task<Message>),
    /// Sends the message once no note has unsaved typing.
    AfterSaving(Message),
    ShowPanel(Task<Message>),
    FocusNote(Task<Message>),
    Follow(Link),
    Accept(ApprovalId),
    Reject(ApprovalId),
    Review(ApprovalId),
    Card(terminal_card::Request),
    Settings(Section),
    Timeline(crate::timeline::Anchor),
    OpenSignIn(Session),
    ShowSignIn,
    Voice(crate::voice::Message, Task<Message>),
    Problem(String),
}

impl Agent {
    /// Reopens the conversation that was last open in this vault.
    pub fn new(
        purpose: Purpose,
        engine: Engine,
        vault: Vault,
        variables: ProviderVariables,
    ) -> (Self, Task<Message>) {
        let overview = engine.overview();
        let (open, following) = Open::resume(purpose, &engine, &vault);
        let mut agent = Self {
            purpose,
            engine,
            vault,
            variables,
            overview,
            open,
            reader: Reader::default(),
            composer: Composer::new(Draft::default()),
            inline: None,
            threads: None,
            dialog: None,
            routing: Routing::default(),
            external: External::default(),
            destination: Destination { purpose, ..Destination::default() },
            menu: None,
            is_window_focused: true,
        };
        let resolving = agent.resolve();
        (agent, Task::batch([following, resolving]))
    }

    fn show_overview(&mut self, overview: Overview) -> Task<Message> {
        let before = std::mem::replace(&mut self.overview, overview);
        let routes_changed =
            self.overview.routes_differ(&before) || self.route() != before.settings.route_for(self.purpose);
        // The overview is the whole profile's, so one of the two speaks for both.
        let calls_back = self.purpose == Purpose::Assistant && !self.is_window_focused;
        let notice = notify::notice(&before, &self.overview).filter(|_| calls_back);
        Task::batch([
            if routes_changed { self.reconsider() } else { Task::none() },
            if before.threads_version == self.overview.threads_version {
                Task::none()
            } else {
                self.list_threads()
            },
            notice.map_or_else(Task::none, notify::show),
            self.follow_route(),
            self.notice_readiness(),
        ])
    }

    pub fn update(&mut self, message: Message, workspace: &Workspace) -> Action {
        Action::Run(match message {
            Message::Command(command) => return self.run(command, workspace),
            Message::Reader(message) => return self.update_reader(message),
            Message::Composer(surface, message) => return self.update_composer(surface, message, workspace),
            Message::Threads(message) => return self.update_threads(message, workspace),
            Message::Inline(message) => return self.update_inline(message, workspace),
            Message::External(message) => return self.update_external(message),
            Message::FileDropped(path) => return self.drop_file(path, workspace),
            Message::RetryEdit(id) => return self.retry_edit(id),
            Message::HandedOver(id) => return Action::Review(id),
            Message::Failed(problem) => return Action::Problem(problem),
            Message::Transcript(transcript) => self.show_transcript(*transcript, workspace),
            Message::Overview(overview) => self.show_overview(*overview),
            Message::Dialog(message) => self.update_dialog(message, workspace),
            Message::Submit(surface, draft) => self.submit(surface, draft),
            Message::Resubmit(turn) => self.resubmit(turn),
            Message::Sent(surface, draft, outcome) => self.sent(surface, *draft, outcome),
            Message::Answered(surface, outcome) => self.answered(surface, outcome),
            Message::Resolved(outcome) => self.resolved(outcome),
            Message::DraftDue(id) => self.save_draft(id),
            Message::DraftSaved(id, drafts, outcome) => self.draft_saved(id, *drafts, outcome),
            Message::Open(id) => self.switch_to(id),
            Message::Suggested(prompt) => {
                self.composer.insert(prompt);
                Task::batch([self.composer.focus(), self.draft_edited()])
            }
            Message::LocalServers(servers) => self.found_local_servers(servers),
            Message::Menu(highlighted) => {
                self.menu = highlighted;
                Task::none()
            }
            Message::WindowFocused(is_focused) => {
                self.is_window_focused = is_focused;
                Task::none()
            }
        })
    }

    /// Brings what is derived into line with the last message, whoever it was for.
    pub fn settle(&mut self, workspace: &Workspace) {
        self.describe_destination();
        self.reader.leases = self.destination.leases.clone();
        self.inline.take_if(|inline| inline.is_abandoned(workspace, self.reader.transcript()));
    }

    pub fn conversation_id(&self) -> ConversationId {
        self.open.id
    }

    pub fn transcript(&self) -> &Transcript {
        self.reader.transcript()
    }

    /// The commands whose terminals can be shown, and whether a sign-in's can.
    pub fn set_terminals(&mut self, terminals: impl Iterator<Item = ApprovalId>, has_sign_in: bool) {
        self.destination.has_sign_in_terminal = has_sign_in;
        self.reader.terminals = terminals.collect();
    }

    fn update_reader(&mut self, message: transcript::Message) -> Action {
        use transcript::Request;
        let request = match self.reader.update(message) {
            transcript::Action::Run(task) => return Action::Run(task.map(Message::Reader)),
            transcript::Action::Ask(request) => request,
        };
        match request {
            Request::Open(link) => Action::Follow(link),
            Request::Accept(id) => Action::Accept(id),
            Request::Reject(id) => Action::Reject(id),
            Request::Timeline(anchor) => Action::Timeline(anchor),
            Request::Card(request) => Action::Card(request),
            Request::Review(id) => Action::Review(id),
            Request::Retry(turn) => Action::AfterSaving(Message::Resubmit(turn)),
            Request::Resolve(id) => {
                Action::Run(self.attempt(|engine| async move { engine.resolve(id).await }))
            }
            Request::Fork(turn) => self.fork(self.open.id, Some(turn)),
        }
    }

    fn update_composer(
        &mut self,
        surface: Surface,
        message: composer::Message,
        workspace: &Workspace,
    ) -> Action {
        let composer = match (surface, &mut self.inline) {
            (Surface::Inline, Some(inline)) => &mut inline.composer,
            (Surface::Inline, None) => return Action::Run(Task::none()),
            (Surface::Panel, _) => &mut self.composer,
        };
        match composer.update(message, &self.destination) {
            composer::Action::Run(task) => {
                Action::Run(task.map(move |message| Message::Composer(surface, message)))
            }
            composer::Action::Edited => Action::Run(self.draft_edited()),
            composer::Action::Images(message) => Action::Run(self.update_images(surface, message)),
            composer::Action::Ask(request) => self.grant(surface, request, workspace),
        }
    }

    fn composer(&self, surface: Surface) -> &Composer {
        match &self.inline {
            Some(inline) if surface == Surface::Inline => &inline.composer,
            _ => &self.composer,
        }
    }

    fn composer_mut(&mut self, surface: Surface) -> &mut Composer {
        match &mut self.inline {
            Some(inline) if surface == Surface::Inline => &mut inline.composer,
            _ => &mut self.composer,
        }
    }

    /// Has the engine do something whose success shows by itself, in the projections.
    fn attempt<Work>(&self, work: impl FnOnce(Engine) -> Work) -> Task<Message>
    where
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        Task::future(work(self.engine.clone())).then(|outcome| match outcome {
            Ok(()) => Task::none(),
            Err(error) => Task::done(Message::Failed(error.to_string())),
        })
    }
}
