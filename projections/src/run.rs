//! A run in detail: its facts, with the outputs and error text that exist only in memory.

mod past;

use std::sync::Arc;

use daybook_model::run::{Fact, Outcome, Phase, Plan, Run, StepOutcome};
use daybook_model::{Aggregate, ApprovalId, Recorded, RunId, Timestamp};
use daybook_workflow::{Step, StepId, Workflow};

#[derive(Clone, Debug, PartialEq)]
pub struct RunView {
    pub id: RunId,
    pub plan: Plan,
    /// The workflow as it was when the run started.
    pub shape: Arc<Workflow>,
    /// One for each step of `shape`, in its order.
    pub steps: Vec<Arc<StepView>>,
    pub state: Run,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// The step that Advance would start, while the run waits for that.
    pub next: Option<usize>,
    /// What went wrong outside any step.
    pub problem: Option<String>,
    /// It holds its locks until its end is recorded and its work has drained.
    pub is_busy: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepView {
    pub state: StepState,
    /// Its artifact. An AI step's grows as the model answers.
    pub output: String,
    /// A sentence on what it did, or on why it failed.
    pub detail: String,
    /// The proposal that a gated step has put to a person.
    pub approval: Option<ApprovalId>,
    /// The note that it wrote.
    pub note: Option<String>,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepState {
    #[default]
    NotStarted,
    Active,
    Ended(StepOutcome),
}

impl StepState {
    pub fn id(self) -> &'static str {
        match self {
            Self::NotStarted => "not-started",
            Self::Active => "active",
            Self::Ended(outcome) => outcome.id(),
        }
    }
}

impl RunView {
    pub fn new(id: RunId, plan: Plan, shape: Arc<Workflow>, now: Timestamp) -> Self {
        Self {
            id,
            plan,
            steps: vec![Arc::default(); shape.steps.len()],
            shape,
            state: Run::default(),
            started_at: now,
            ended_at: None,
            next: None,
            problem: None,
            is_busy: true,
        }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.state.outcome()
    }

    pub fn step(&self, id: &StepId) -> Option<&StepView> {
        self.each_step().find(|(step, _)| step.id == *id).map(|(_, view)| view)
    }

    pub fn step_mut(&mut self, index: usize) -> &mut StepView {
        Arc::make_mut(&mut self.steps[index])
    }

    pub fn each_step(&self) -> impl Iterator<Item = (&Step, &StepView)> {
        self.shape.steps.iter().zip(self.steps.iter().map(Arc::as_ref))
    }

    /// The proposal that the run is waiting on.
    pub fn gate(&self) -> Option<ApprovalId> {
        self.steps.iter().filter(|step| step.state == StepState::Active).find_map(|step| step.approval)
    }

    /// What the steps at `indexes` hand on, as they produced it.
    pub fn artifacts<'a>(&'a self, indexes: &'a [usize]) -> impl Iterator<Item = (&'a Step, &'a str)> {
        let all = indexes.iter().map(|&index| (&self.shape.steps[index], self.steps[index].output.as_str()));
        all.filter(|(step, _)| step.hands_on())
    }

    /// The outputs of the last steps, under their names if there are several.
    pub fn result(&self) -> String {
        let leaves = self.shape.leaves();
        let section = |&leaf: &usize| {
            let (step, text) = (&self.shape.steps[leaf], &self.steps[leaf].output);
            if leaves.len() == 1 { text.clone() } else { format!("## {}\n\n{}", step.title(), text.trim()) }
        };
        leaves.iter().map(section).collect::<Vec<_>>().join("\n\n")
    }

    /// How it stands, as a sentence or two.
    pub fn account(&self) -> String {
        let failed =
            |(_, view): &(_, &StepView)| matches!(view.state, StepState::Ended(StepOutcome::Failed(_)));
        match (self.outcome(), self.each_step().find(failed), &self.problem) {
            (_, _, Some(problem)) => problem.clone(),
            (Some(_), Some((step, view)), _) => format!("“{}” failed. {}", step.title(), view.detail),
            (Some(outcome), ..) => outcome.label().into(),
            (None, ..) if self.state.is_stopping() => "Stopping".into(),
            (None, ..) if self.gate().is_some() => "Waiting for a decision".into(),
            (None, ..) if self.next.is_some() => "Waiting for Advance".into(),
            (None, ..) if self.state.phase == Phase::Queued => "Queued".into(),
            (None, ..) => "Running".into(),
        }
    }

    pub(crate) fn apply(&mut self, fact: Fact, event: &Recorded) {
        self.state.apply(fact);
        match fact {
            Fact::StepStarted { step, .. } | Fact::WriteBegan { step, .. } => {
                self.step_mut(step).state = StepState::Active;
            }
            Fact::StepEnded { report } => {
                let step = self.step_mut(report.step);
                (step.state, step.duration_ms) = (StepState::Ended(report.outcome), report.duration_ms);
            }
            Fact::Ended { .. } => (self.ended_at, self.next) = (Some(event.time), None),
            Fact::Queued { .. } | Fact::Began | Fact::StopRequested => {}
        }
    }
}
