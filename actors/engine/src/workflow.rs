//! Saved workflows, and what their preflight needs to know.

use daybook_backends::routes::{ProviderVariables, Resolved};
use daybook_model::automation::{self, Automation};
use daybook_model::route::Route;
use daybook_model::workflow::{Command, WorkflowDraft};
use daybook_model::{Refusal, Stream, WorkflowId};
use daybook_projections::Workflows;
use daybook_workflow::limits::FILE_BYTES_MAX;
use daybook_workflow::{Availability, Workflow};
use tokio::sync::watch;

use crate::{Engine, Error, Result};

impl Engine {
    /// Nothing is saved under it until a draft is.
    pub fn new_workflow(&self) -> WorkflowId {
        self.new_id()
    }

    /// The drafts are read on first use, so that start-up does not pay for them. After a failure, calling
    /// this again tries again.
    pub async fn watch_workflows(&self) -> Result<watch::Receiver<Workflows>> {
        let feeds = &self.core.feeds;
        feeds.drafts_loaded.get_or_try_init(|| self.blocking(Self::load_drafts)).await?;
        Ok(feeds.workflows.subscribe())
    }

    pub async fn workflows(&self) -> Result<Workflows> {
        Ok(self.watch_workflows().await?.borrow().clone())
    }

    /// Saves a draft however incomplete it is, and nothing if it has not changed.
    pub async fn save_workflow(&self, id: WorkflowId, workflow: &Workflow) -> Result<()> {
        self.check_unlocked(id)?;
        let stored = workflow.to_stored();
        if stored.len() > FILE_BYTES_MAX {
            return Err(Error::Input(format!("A workflow can be at most {} MiB.", FILE_BYTES_MAX >> 20)));
        }
        let save = Command::Save { digest: self.hash(stored.as_bytes()), stored };
        self.execute::<WorkflowDraft>(self.by_user(), id, [save]).await.map(drop)
    }

    /// Deletes its automation too, and destroys its key and with it every version that was saved or pinned.
    pub async fn delete_workflow(&self, id: WorkflowId) -> Result<()> {
        self.check_unlocked(id)?;
        let mut transaction = self.transaction(self.by_user());
        transaction.decide::<WorkflowDraft>(id, [Command::Erase]).await?;
        transaction.decide::<Automation>(id, [automation::Command::Delete]).await?;
        transaction.commit().await.map(drop)
    }

    /// The argument of [`Workflow::preflight`]. It stays true until the workflow's routes, the keys or the
    /// settings change. Nothing leaves this machine.
    pub async fn availability(&self, workflow: &Workflow, variables: &ProviderVariables) -> Availability {
        self.resolve_models(workflow.routes(), variables).await.0
    }

    pub(crate) async fn resolve_models(
        &self,
        routes: Vec<&Route>,
        variables: &ProviderVariables,
    ) -> (Availability, Vec<(Route, Resolved)>) {
        let actions = self.usable_actions().await.into_iter().map(|action| action.target).collect();
        let mut availability = Availability { actions, ..Availability::default() };
        let mut models = Vec::new();
        for route in routes {
            match self.resolve_route(route, variables).await {
                Ok(resolved) => models.push((route.clone(), resolved)),
                Err(reason) => availability.unavailable_routes.push((route.clone(), reason.to_string())),
            }
        }
        (availability, models)
    }

    /// Reads inside the channel's lock, so that no event published meanwhile is overwritten.
    pub(crate) fn load_drafts(&self) -> Result<()> {
        let store = &self.core.store;
        let load = |workflows: &mut Workflows| {
            for stream in store.streams_like(Stream::Workflow(WorkflowId::default()))? {
                if let Some(latest) = store.latest(stream, |_| true)? {
                    workflows.apply(&latest);
                }
            }
            Ok(())
        };
        let mut outcome = Ok(());
        self.core.feeds.workflows.send_modify(|workflows| outcome = load(workflows));
        outcome
    }

    fn check_unlocked(&self, id: WorkflowId) -> Result<()> {
        let is_locked = self.core.feeds.workflows.borrow().is_locked(id);
        if is_locked { Err(Refusal::WorkflowLocked.into()) } else { Ok(()) }
    }
}
