//! Keeps the open vault's schedules, and carries out what is asked about automations.

use daybook_engine::Error;
use daybook_model::{VaultId, WorkflowId};
use daybook_projections::Automations;
use iced::futures::stream;
use iced::{Task, task};
use tokio::sync::watch;

use super::requests::for_user;
use super::{Message as Outer, Shell};
use crate::agent::notify;
use crate::workflows::{self, automation};

const FAILED: &str = "An automation has failed. Its history is in Workflows.";

#[derive(Default)]
pub struct Scheduler {
    stored: Option<watch::Receiver<Automations>>,
    /// Dropping the handle stops the vault's schedules. Runs that were claimed go on.
    keeping: Option<(VaultId, task::Handle)>,
}

#[derive(Clone)]
pub enum Message {
    Loaded(Result<watch::Receiver<Automations>, String>),
    Changed,
    Failed,
    /// Sent once the notes and the draft are saved.
    Carry(WorkflowId, automation::Request),
}

impl Shell {
    pub(super) fn follow_failures(&self) -> Task<Outer> {
        let failures = stream::unfold(self.engine.clone(), async |engine| {
            engine.automation_failed().await;
            Some((Message::Failed, engine))
        });
        Task::run(failures, Outer::Automations)
    }

    pub(super) fn load_automations(&self) -> Task<Outer> {
        let engine = self.engine.clone();
        let loading = async move { Message::Loaded(for_user(engine.watch_automations().await)) };
        Task::perform(loading, Outer::Automations)
    }

    pub(super) fn update_automations(&mut self, message: Message) -> Task<Outer> {
        match message {
            Message::Loaded(Ok(stored)) if self.scheduler.stored.is_none() => {
                self.scheduler.stored = Some(stored.clone());
                let changes = stream::unfold(stored, async |mut stored| {
                    stored.changed().await.ok().map(|()| (Message::Changed, stored))
                });
                return Task::run(changes, Outer::Automations);
            }
            Message::Loaded(Err(cause)) => self.workflows.schedules.not_loaded(cause),
            Message::Loaded(Ok(_)) | Message::Changed => {}
            Message::Failed => {
                self.problem = Some(FAILED.into());
                return notify::show(FAILED);
            }
            Message::Carry(id, request) => return self.carry(id, request),
        }
        Task::none()
    }

    /// Schedules run for whichever vault is open.
    pub(super) fn settle_automations(&mut self) -> Task<Outer> {
        let Some(vault) = self.workspace().map(|workspace| workspace.vault().clone()) else {
            self.scheduler.keeping = None;
            return Task::none();
        };
        let id = self.engine.vault_id(&vault);
        if let Some(stored) = &self.scheduler.stored {
            self.workflows.schedules.show(stored.borrow().clone(), id, self.engine.now());
        }
        if self.scheduler.keeping.as_ref().is_some_and(|(kept, _)| *kept == id) {
            return Task::none();
        }
        let (engine, variables) = (self.engine.clone(), self.variables.clone());
        let keeping = Task::future(async move { engine.keep_schedules(&vault, &variables).await });
        let (keeping, handle) = keeping.discard().abortable();
        self.scheduler.keeping = Some((id, handle.abort_on_drop()));
        keeping
    }

    fn carry(&self, id: WorkflowId, request: automation::Request) -> Task<Outer> {
        use automation::Request::*;
        let Some(vault) = self.workspace().map(|workspace| workspace.vault().clone()) else {
            return Task::none();
        };
        let (engine, variables) = (self.engine.clone(), self.variables.clone());
        let is_from_form = matches!(request, Create(..) | EditTrigger(_));
        let carrying = async move {
            match request {
                Create(draft, when) => engine.create_automation(id, &draft, &vault, &when, &variables).await,
                EditTrigger(when) => engine.edit_trigger(id, &when).await,
                UpdateLive(draft) => engine.update_live_version(id, &draft, &vault, &variables).await,
                RunNow => engine.run_automation(id, &vault, &variables).await.map(drop),
                Pause => engine.pause_automation(id).await,
                Resume => engine.resume_automation(id, &variables).await,
                Delete => engine.delete_automation(id).await,
            }
        };
        Task::perform(carrying, move |outcome: Result<(), Error>| match for_user(outcome) {
            outcome if is_from_form => {
                super::workflows::to_tab(workflows::Message::Automation(automation::Message::Saved(outcome)))
            }
            outcome => Outer::Problem(outcome.err()),
        })
    }
}
