//! Carries out what the Workflows tab asks for.

use std::sync::Arc;
use std::time::Duration;

use daybook_engine::{Overview, StartRun};
use daybook_model::WorkflowId;
use daybook_model::approval::Caller;
use daybook_notes::NotePath;
use daybook_projections::{ReviewView, Workflows as Stored};
use daybook_workflow::{Mode, Workflow};
use iced::futures::stream;
use iced::{Element, Task, task};
use tokio::sync::watch;

use super::requests::for_user;
use super::{Message as Outer, Shell};
use crate::page::Page;
use crate::workflows::actions::Purpose;
use crate::workflows::{self, Action, Context, InWorkflows, Request};
use crate::workspace::Arrival;

/// A run changes with each word that a model streams, and the eye needs far fewer frames.
const REFRESH_PAUSE: Duration = Duration::from_millis(40);
const CANVAS_WIDTH_MIN: f32 = 560.0;

/// The tab's ties to the engine.
#[derive(Default)]
pub struct Feed {
    stored: Option<watch::Receiver<Stored>>,
    /// Dropping it abandons a check that a later one has overtaken.
    _checking: Option<task::Handle>,
}

#[derive(Clone)]
pub enum Message {
    Tab(workflows::Message),
    Loaded(watch::Receiver<Stored>),
    Changed,
    /// Sent once the notes and the draft are saved.
    Start(WorkflowId, Arc<Workflow>, Mode),
}

impl Shell {
    pub(super) fn enter_workflows(&mut self) -> Task<Outer> {
        self.workflows.recheck();
        let entering = match self.workflow_feed.stored {
            Some(_) => self.workflows.focus().map(to_tab),
            None => self.grant_to_workflows(Request::Load),
        };
        Task::batch([entering, self.load_automations()])
    }

    pub(super) fn refresh_workflows(&mut self, before: &Overview) {
        if self.overview.routes_differ(before) {
            self.workflows.recheck();
        }
    }

    /// Whether the proposal's card is in view, beside the step that made it.
    pub(super) fn is_in_workflows(&self, review: &ReviewView) -> bool {
        let Caller::Run { run } = review.subject.caller else { return false };
        self.page_in_view == Some(Page::Workflows) && self.workflows.shows(run)
    }

    pub(super) fn offers_in_workflows(&self, command: InWorkflows) -> bool {
        self.page_in_view == Some(Page::Workflows) && self.workflows.offers(command)
    }

    pub(super) fn run_in_workflows(&mut self, command: InWorkflows) -> Task<Outer> {
        self.update_workflows(Message::Tab(workflows::Message::Command(command)))
    }

    pub(super) fn update_workflows(&mut self, message: Message) -> Task<Outer> {
        // Read first, so that the answer to a save or a start never gets ahead of what it changed.
        if let Some(stored) = &self.workflow_feed.stored {
            self.workflows.show(stored.borrow().clone());
        }
        match message {
            Message::Tab(message) => {
                self.workflows.assistant_route = self.overview.settings.route();
                // The Assistant gives way to a canvas that would be too narrow to read.
                if matches!(message, workflows::Message::Open(_) | workflows::Message::Created(..))
                    && self.workflows_width() < CANVAS_WIDTH_MIN
                    && !self.right.shows_terminal
                {
                    self.saved.panes.assistant.open = false;
                }
                let action = self.workflows.update(message);
                self.act(action)
            }
            Message::Loaded(_) if self.workflow_feed.stored.is_some() => Task::none(),
            Message::Loaded(stored) => {
                self.workflows.show(stored.borrow().clone());
                self.workflow_feed.stored = Some(stored.clone());
                let changes = stream::unfold(stored, async |mut stored| {
                    tokio::time::sleep(REFRESH_PAUSE).await;
                    stored.changed().await.ok().map(|()| (Message::Changed, stored))
                });
                Task::batch([Task::run(changes, Outer::Workflows), self.workflows.focus().map(to_tab)])
            }
            Message::Changed => Task::none(),
            Message::Start(id, shape, mode) => self.start_workflow(id, shape, mode),
        }
    }

    pub(super) fn settle_workflows(&mut self) -> Task<Outer> {
        Task::batch(self.workflows.settle().into_iter().map(|action| self.act(action)).collect::<Vec<_>>())
    }

    pub(super) fn workflows_view(&self) -> Element<'_, Outer> {
        let context = Context {
            width: self.workflows_width(),
            inbox: &self.overview.inbox,
            terminals: &self.right.terminals,
        };
        self.workflows.view(context).map(to_tab)
    }

    pub(super) fn workflows_dialog(&self) -> Option<Element<'_, Outer>> {
        let dialog = self.workflows.dialog().filter(|_| self.page_in_view == Some(Page::Workflows));
        dialog.map(|dialog| dialog.map(to_tab))
    }

    fn workflows_width(&self) -> f32 {
        let (left, right) = self.saved.panes.widths(self.size.width);
        self.size.width - left - right
    }

    fn act(&mut self, action: Action) -> Task<Outer> {
        match action {
            Action::Run(task) => task.map(to_tab),
            Action::Ask(request) => self.grant_to_workflows(request),
            Action::Refocus(request) => {
                Task::batch([self.grant_to_workflows(request), self.workflows.focus().map(to_tab)])
            }
        }
    }

    fn grant_to_workflows(&mut self, request: Request) -> Task<Outer> {
        use workflows::Message::{Checked, Created, LoadFailed, LocalServers, Saved};
        let (engine, variables) = (self.engine.clone(), self.variables.clone());
        let report = |outcome: daybook_engine::Result<()>| Outer::Problem(for_user(outcome).err());
        match request {
            Request::Load => Task::future(async move {
                match for_user(engine.watch_workflows().await) {
                    Ok(stored) => Outer::Workflows(Message::Loaded(stored)),
                    Err(cause) => to_tab(LoadFailed(cause)),
                }
            }),
            Request::LoadAutomations => self.load_automations(),
            Request::Automation(id, request) => {
                self.after_saving(Outer::Automations(super::automations::Message::Carry(id, request)))
            }
            Request::Create(workflow) => Task::future(async move {
                let named = engine.name_actions(Arc::unwrap_or_clone(workflow)).await;
                to_tab(Created(engine.new_workflow(), named.into()))
            }),
            Request::Save(id, workflow) => {
                Task::future(
                    async move { to_tab(Saved(for_user(engine.save_workflow(id, &workflow).await))) },
                )
            }
            Request::Delete(id) => Task::perform(async move { engine.delete_workflow(id).await }, report),
            Request::Check(workflow) => {
                let checking =
                    async move { to_tab(Checked(engine.availability(&workflow, &variables).await)) };
                let (checking, handle) = Task::future(checking).abortable();
                self.workflow_feed._checking = Some(handle.abort_on_drop());
                checking
            }
            // A bad local address is explained beside the step that chooses the Local route.
            Request::FindLocalServers => Task::future(async move {
                to_tab(LocalServers(engine.local_servers(&variables).await.unwrap_or_default()))
            }),
            Request::Start(id, shape, mode) => {
                self.after_saving(Outer::Workflows(Message::Start(id, shape, mode)))
            }
            Request::Advance(run, step) => {
                engine.advance_run(run, step);
                Task::none()
            }
            Request::Stop(run) => Task::perform(async move { engine.stop_run(run).await }, report),
            Request::Hide(run) => {
                engine.hide_run(run);
                Task::none()
            }
            Request::ChooseAction => self.pick_action(Purpose::Choose),
            Request::Review(id) => self.review_action(id),
            Request::Terminal(request) => self.answer_card(request),
            Request::OpenNote(path) => match (NotePath::new(&path), self.workspace_mut()) {
                (Ok(path), Some(workspace)) => {
                    workspace.open_note(path, Arrival::FOCUSED).map(Outer::Workspace)
                }
                _ => Task::none(),
            },
            Request::Timeline(anchor) => self.show_in_timeline(anchor),
            Request::Widen => {
                self.saved.panes.widen();
                Task::none()
            }
        }
    }

    fn start_workflow(&self, id: WorkflowId, shape: Arc<Workflow>, mode: Mode) -> Task<Outer> {
        let (engine, vault) =
            (self.engine.clone(), self.workspace().map(|workspace| workspace.vault().clone()));
        let variables = self.variables.clone();
        let starting = async move {
            let start = engine.new_run(id, shape, vault.ok_or("No vault is open.")?, mode);
            for_user(engine.start_run(StartRun { variables, ..start }).await)
        };
        Task::perform(starting, |outcome| to_tab(workflows::Message::Started(outcome)))
    }
}

pub(super) fn to_tab(message: workflows::Message) -> Outer {
    Outer::Workflows(Message::Tab(message))
}
