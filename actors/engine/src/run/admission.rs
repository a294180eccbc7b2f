//! Letting a run in: its locks, its place in the queue and its preflight.

use std::sync::Arc;

use daybook_model::run::{Command, Mode, Outcome, Plan, Run, Trigger};
use daybook_model::{Origin, Refusal, RunId};
use daybook_projections::{RunView, Workflows};
use daybook_workflow::Control;
use tokio_util::sync::CancellationToken;

use super::StartRun;
use super::driver::Driver;
use super::journal::Journal;
use super::step::Context;
use crate::actor::Transaction;
use crate::{Engine, Error, Result};

/// So many runs that are over keep their outputs in memory.
const FINISHED_KEPT: usize = 20;

/// A run that holds its locks and has not begun.
pub(crate) struct Admitted {
    start: StartRun,
    plan: Plan,
    locks: Locks,
    is_queued: bool,
}

/// The run's hold on its vault, its automation and the editing of its workflow. Dropping it lets go.
pub(super) struct Locks {
    engine: Engine,
    id: RunId,
    stop: CancellationToken,
}

impl Engine {
    /// Refuses a second user-started run in a vault, and a second run of an automation. Records nothing.
    pub(crate) fn admit_run(&self, start: StartRun, trigger: Trigger) -> Result<Admitted> {
        let (id, mode) = (start.id, start.mode);
        let plan = Plan { workflow: start.workflow, vault: self.vault_id(&start.vault), mode, trigger };
        let mut refusal = None;
        self.core.feeds.workflows.send_if_modified(|workflows| {
            let mut busy = workflows.runs.iter().filter(|run| run.is_busy);
            refusal = workflows
                .run(id)
                .map(|_| Refusal::AlreadyExists)
                .or_else(|| busy.find_map(|run| plan.clash(&run.plan)));
            if refusal.is_none() {
                forget_oldest(workflows);
                workflows.runs.push(Arc::new(RunView::new(id, plan, start.shape.clone(), self.now())));
            }
            refusal.is_none()
        });
        refusal.map_or(Ok(()), Err)?;
        let stop = self.core.closing.child_token();
        self.core.runs.stops.lock().insert(id, stop.clone());
        Ok(Admitted { start, plan, locks: Locks { engine: self.clone(), id, stop }, is_queued: false })
    }
}

impl Admitted {
    /// Records the run as queued in the caller's transaction, for it to begin later. Once that is committed,
    /// call `begin` or `give_up`.
    pub async fn queue(&mut self, transaction: &mut Transaction) -> Result<()> {
        transaction.decide::<Run>(self.start.id, [Command::Queue(self.plan)]).await?;
        self.is_queued = true;
        Ok(())
    }

    /// Cancelled by Stop, and when Daybook closes.
    pub fn stop(&self) -> &CancellationToken {
        &self.locks.stop
    }

    /// Ends a queued run that is not to begin.
    pub async fn give_up(self, origin: Origin, outcome: Outcome) -> Result<()> {
        Journal::new(self.locks.engine.clone(), self.start.id, origin).end(outcome).await
    }

    /// Returns once the beginning is durable. What preflight refuses is recorded only if it was queued.
    pub async fn begin(self, origin: Origin) -> Result<()> {
        let (engine, start) = (self.locks.engine.clone(), &self.start);
        let routes = if start.mode == Mode::DryRun { Vec::new() } else { start.shape.routes() };
        let (availability, models) = engine.resolve_models(routes, &start.variables).await;
        if let Err(blocked) = start.shape.preflight(&availability).allows(Control::Start(start.mode)) {
            if self.is_queued {
                engine.show_run(start.id, |run| run.problem = Some(blocked.to_string()));
                self.give_up(origin, Outcome::Blocked).await?;
            }
            return Err(Error::input(blocked));
        }
        let mut journal = Journal::new(engine.clone(), start.id, origin);
        if !self.is_queued {
            journal.note(Command::Queue(self.plan));
        }
        journal.note(Command::Begin);
        let context = Context::new(engine, self.start, models, self.locks.stop.clone());
        Driver::new(context, journal, self.locks).start().await
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        self.engine.core.runs.stops.lock().remove(&self.id);
        self.engine.core.feeds.workflows.send_modify(|workflows| {
            workflows.runs.retain(|run| run.id != self.id || run.state.plan.is_some());
            if let Some(run) = workflows.run_mut(self.id) {
                (run.is_busy, run.next) = (false, None);
                if run.outcome().is_none() {
                    run.problem.get_or_insert_with(|| Error::Interrupted.to_string());
                }
            }
        });
    }
}

fn forget_oldest(workflows: &mut Workflows) {
    let mut finished = workflows.runs.iter().filter(|run| !run.is_busy);
    if let Some(oldest) = finished.nth_back(FINISHED_KEPT).map(|run| run.id) {
        workflows.runs.retain(|run| run.id != oldest);
    }
}
