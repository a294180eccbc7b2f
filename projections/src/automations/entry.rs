//! One line of an automation's history. It is made of facts alone.

use daybook_model::automation::{self, Skip};
use daybook_model::run::{self, Phase, StepOutcome, StepReport};
use daybook_model::{RunId, Timestamp};

/// An occurrence that is noticed later than this is a catch-up.
pub const ON_TIME_MS: u64 = 60_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunEntry {
    /// When the run was queued, or when the skipped occurrence fell.
    pub time: Timestamp,
    /// `None` for a Run now while nothing was due.
    pub occurrence: Option<Timestamp>,
    pub happening: Happening,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Happening {
    Ran(Execution),
    Skipped(Skip),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    pub run: RunId,
    pub is_run_now: bool,
    pub phase: Phase,
    /// In the order in which they ended.
    pub steps: Vec<StepReport>,
    /// From its beginning to its end, without its time in the queue.
    pub duration_ms: Option<u64>,
    began: Option<Timestamp>,
}

impl RunEntry {
    pub fn execution(&self) -> Option<&Execution> {
        match &self.happening {
            Happening::Ran(execution) => Some(execution),
            Happening::Skipped(_) => None,
        }
    }

    pub fn run(&self) -> Option<RunId> {
        self.execution().map(|execution| execution.run)
    }

    /// What started it, as an ID and as a label.
    pub fn trigger(&self) -> (&'static str, &'static str) {
        match (self.execution(), self.occurrence) {
            (Some(execution), _) if execution.is_run_now => ("run-now", "Run now"),
            (_, Some(occurrence)) if self.time.0 > occurrence.0 + ON_TIME_MS => ("catch-up", "Catch-up"),
            _ => ("schedule", "Scheduled"),
        }
    }

    /// How it stands, as an ID and as a label.
    pub fn state(&self) -> (&'static str, &'static str) {
        match self.execution().map(|execution| execution.phase) {
            None => ("skipped", "Skipped"),
            Some(Phase::Queued) => ("queued", "Queued"),
            Some(Phase::Running) => ("running", "Running"),
            Some(Phase::Ended(outcome)) => (outcome.id(), outcome.label()),
        }
    }

    /// Why it was skipped, or else its steps and how long they took.
    pub fn detail(&self) -> String {
        let execution = match &self.happening {
            Happening::Skipped(reason) => return reason.label().into(),
            Happening::Ran(execution) => execution,
        };
        let step = |report: &StepReport| match report.outcome {
            StepOutcome::Done => report.kind.label().to_owned(),
            outcome => format!("{} ({})", report.kind.label(), outcome.id()),
        };
        let steps = execution.steps.iter().map(step).collect::<Vec<_>>().join(", ");
        match execution.duration_ms {
            Some(ms @ ..1000) if !steps.is_empty() => format!("{steps} in {ms} ms"),
            Some(ms) if !steps.is_empty() => format!("{steps} in {} s", ms / 1000),
            _ => steps,
        }
    }

    pub(super) fn of(fact: automation::Fact, now: Timestamp) -> Option<Self> {
        let ran = |run, is_run_now| {
            let (phase, steps) = (Phase::Queued, Vec::new());
            Happening::Ran(Execution { run, is_run_now, phase, steps, duration_ms: None, began: None })
        };
        let (time, occurrence, happening) = match fact {
            automation::Fact::Claimed { run, occurrence } => (now, Some(occurrence), ran(run, false)),
            automation::Fact::RunRequested { run, reserved } => (now, reserved, ran(run, true)),
            automation::Fact::Skipped { occurrence, reason } => {
                (occurrence, Some(occurrence), Happening::Skipped(reason))
            }
            _ => return None,
        };
        Some(Self { time, occurrence, happening })
    }

    pub(super) fn execution_mut(&mut self) -> Option<&mut Execution> {
        match &mut self.happening {
            Happening::Ran(execution) => Some(execution),
            Happening::Skipped(_) => None,
        }
    }
}

impl Execution {
    /// Applying a fact again changes nothing.
    pub(super) fn apply(&mut self, fact: run::Fact, time: Timestamp) {
        match fact {
            run::Fact::Began if self.began.is_none() => {
                (self.phase, self.began) = (Phase::Running, Some(time))
            }
            run::Fact::StepEnded { report } if !self.steps.contains(&report) => self.steps.push(report),
            run::Fact::Ended { outcome, .. } => {
                self.phase = Phase::Ended(outcome);
                // An interruption is recorded at the next start, which says nothing of how long it ran.
                let began = self.began.filter(|_| outcome != run::Outcome::Interrupted);
                self.duration_ms = began.map(|began| time.0.saturating_sub(began.0));
            }
            _ => {}
        }
    }
}
