//! Takes a run through its steps, outside its actor's mailbox.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use daybook_model::run::{Command, Mode, Outcome, StepFailure, StepKind, StepOutcome, StepReport};
use daybook_model::{Refusal, Timestamp};
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::RUN_TIME_MAX;
use super::admission::Locks;
use super::journal::Journal;
use super::step::{Context, Ending};
use crate::{CrashPoint, Error, Result};

/// The time limit is read from the clock this often, since a timer stands still while the machine sleeps.
const CLOCK_CHECK_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Driver {
    context: Arc<Context>,
    journal: Journal,
    steps: Vec<Progress>,
    working: FuturesUnordered<BoxFuture<'static, Result<Worked>>>,
    /// Set by the first thing that ends the run. Nothing starts after that.
    outcome: Option<Outcome>,
    deadline: Option<Timestamp>,
    _locks: Locks,
}

/// Steps that were one piece of work, and how it ended.
type Worked = (Vec<usize>, Ending);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started(Timestamp),
    Ended,
}

impl Driver {
    pub fn new(context: Context, journal: Journal, locks: Locks) -> Self {
        let deadline = Timestamp(context.engine.now().0 + RUN_TIME_MAX.as_millis() as u64);
        Self {
            steps: vec![Progress::Waiting; context.upstream.len()],
            deadline: (context.start.mode == Mode::Run).then_some(deadline),
            context: Arc::new(context),
            journal,
            working: FuturesUnordered::new(),
            outcome: None,
            _locks: locks,
        }
    }

    /// Makes the run's first commit, which starts its first steps too, and leaves the rest to an effect.
    pub async fn start(mut self) -> Result<()> {
        let begun = self.begin().await;
        // Whatever reached the log has to be ended there.
        if self.context.view().state.plan.is_some() {
            self.context.engine.clone().spawn(self.finish(begun.clone()));
        }
        begun
    }

    async fn begin(&mut self) -> Result<()> {
        if self.context.start.mode == Mode::Run {
            self.take_ready().await?;
        }
        self.journal.save(Vec::new()).await
    }

    async fn finish(mut self, begun: Result<()>) -> Result<()> {
        let driven = match begun {
            Ok(()) => AssertUnwindSafe(self.drive()).catch_unwind().await.unwrap_or(Err(Error::Interrupted)),
            Err(error) => Err(error),
        };
        self.context.stop.cancel();
        while let Some(Ok((steps, ending))) = self.working.next().await {
            self.end_steps(&steps, ending);
        }
        let outcome = driven.unwrap_or_else(|error| {
            self.context.show(|run| run.problem = Some(error.to_string()));
            Outcome::Failed
        });
        let is_closing = self.context.engine.core.closing.is_cancelled();
        let was_stopped = self.context.view().state.is_stopping();
        let is_cut_off = outcome == Outcome::Stopped && is_closing && !was_stopped;
        let ended = self.journal.end(if is_cut_off { Outcome::Interrupted } else { outcome }).await;
        ended.inspect_err(|error| self.context.show(|run| run.problem = Some(error.to_string())))
    }

    async fn drive(&mut self) -> Result<Outcome> {
        loop {
            if self.context.start.mode == Mode::Run {
                self.take_ready().await?;
            } else if self.working.is_empty() {
                self.take_on_advance().await?;
            }
            if let Some(outcome) = self.verdict() {
                return Ok(outcome);
            }
            if !self.working.is_empty() {
                self.journal.save(Vec::new()).await?;
                self.await_work().await;
            }
        }
    }

    /// How the run ends, if it ends now.
    fn verdict(&self) -> Option<Outcome> {
        self.outcome.or(if self.steps.iter().all(|step| *step == Progress::Ended) {
            Some(Outcome::Completed)
        } else if self.context.stop.is_cancelled() {
            Some(Outcome::Stopped)
        } else {
            self.deadline.filter(|deadline| *deadline <= self.context.engine.now()).map(|_| Outcome::TimedOut)
        })
    }

    async fn await_work(&mut self) {
        tokio::select! {
            biased;
            Some(Ok((steps, ending))) = self.working.next() => self.end_steps(&steps, ending),
            () = self.context.engine.sleep(CLOCK_CHECK_EVERY), if self.deadline.is_some() => {}
            () = self.context.stop.cancelled() => {}
        }
    }

    /// Starts every step that can start, so that independent branches proceed together.
    async fn take_ready(&mut self) -> Result<()> {
        while self.verdict().is_none() {
            let ready = self.ready();
            let (writes, others): (Vec<_>, Vec<_>) =
                ready.into_iter().partition(|&step| self.kind(step) == StepKind::WriteNote);
            match writes.first() {
                _ if !others.is_empty() => {
                    self.take(others.into_iter().map(|step| vec![step]).collect()).await?
                }
                Some(&write) => self.take(vec![vec![write]]).await?,
                None => break,
            }
        }
        Ok(())
    }

    /// Offers the next step, and takes it once a person says so. Gated steps come as late as they can, which
    /// lets Gmail drafts gather into one approval.
    async fn take_on_advance(&mut self) -> Result<()> {
        let ready = self.ready();
        let next = ready.iter().copied().min_by_key(|&step| self.kind(step).is_gated());
        let Some(next) = next.filter(|_| self.verdict().is_none()) else { return Ok(()) };
        self.journal.save(Vec::new()).await?;
        let context = self.context.clone();
        context.show(|run| run.next = Some(next));
        let advanced = context.engine.run_when(context.start.id, |run| run.next.is_none());
        if context.stop.run_until_cancelled(advanced).await.is_none() {
            return Ok(());
        }
        let is_gmail = |step: &usize| context.step(*step).is_gmail_draft();
        let batch = if is_gmail(&next) { ready.into_iter().filter(is_gmail).collect() } else { vec![next] };
        self.take(vec![batch]).await
    }

    /// Each batch is one piece of work.
    async fn take(&mut self, batches: Vec<Vec<usize>>) -> Result<()> {
        let now = self.context.engine.now();
        let mut outside = Vec::new();
        for batch in batches {
            batch.iter().for_each(|&step| self.steps[step] = Progress::Started(now));
            let ending = match self.kind(batch[0]) {
                StepKind::WriteNote => Some(self.context.write_note(batch[0], &mut self.journal).await?),
                _ => self.context.at_once(batch[0]),
            };
            match ending {
                Some(ending) => self.end_steps(&batch, ending),
                None => outside.push(batch),
            }
        }
        if outside.is_empty() {
            return Ok(());
        }
        let intents =
            outside.iter().flatten().map(|&step| Command::StartStep { step, kind: self.kind(step) });
        match self.journal.save(intents.collect()).await {
            Ok(()) => outside.into_iter().for_each(|batch| self.spawn(batch)),
            Err(Error::Refused(Refusal::RunStopping)) => {
                self.outcome = self.outcome.or(Some(Outcome::Stopped))
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn spawn(&mut self, steps: Vec<usize>) {
        let (context, origin) = (self.context.clone(), self.journal.origin);
        let working = self.context.engine.detached(async move {
            let work = async {
                context.engine.crash_point(CrashPoint::BeforeRequest).await;
                context.reach_out(steps.clone(), origin).await
            };
            let ending = AssertUnwindSafe(work).catch_unwind().await;
            Ok((
                steps,
                ending.unwrap_or_else(|_panic| Ending::failed(StepFailure::Internal, Error::Interrupted)),
            ))
        });
        self.working.push(working.boxed());
    }

    fn end_steps(&mut self, steps: &[usize], Ending { outcome, output, detail }: Ending) {
        let now = self.context.engine.now();
        self.outcome = self.outcome.or(outcome.ends_run());
        for &step in steps {
            let Progress::Started(started) = std::mem::replace(&mut self.steps[step], Progress::Ended) else {
                unreachable!("a step ends once, after it has started");
            };
            let (kind, duration_ms) = (self.kind(step), now.0.saturating_sub(started.0));
            self.journal.note(Command::EndStep(StepReport { step, kind, started, duration_ms, outcome }));
            self.context.show(|run| {
                let view = run.step_mut(step);
                view.detail.clone_from(&detail);
                // What a model had said before it failed or was stopped stays to be read.
                if matches!(outcome, StepOutcome::Done | StepOutcome::Simulated) {
                    view.output.clone_from(&output);
                }
            });
        }
    }

    fn ready(&self) -> Vec<usize> {
        let has_input = |step: usize| {
            self.context.upstream[step].iter().all(|&before| self.steps[before] == Progress::Ended)
        };
        (0..self.steps.len())
            .filter(|&step| self.steps[step] == Progress::Waiting && has_input(step))
            .collect()
    }

    fn kind(&self, step: usize) -> StepKind {
        self.context.step(step).kind()
    }
}
