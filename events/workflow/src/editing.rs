//! The edits that a canvas makes. A refused edit changes nothing.

use crate::graph::ancestors;
use crate::limits::STEPS_MAX;
use crate::{Config, Point, Step, StepId, StepKind, Workflow};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditRefusal {
    #[error("That step is no longer in the workflow.")]
    NoStep,
    #[error("A workflow can have at most {STEPS_MAX} steps.")]
    TooManySteps,
    #[error("A workflow has only one {}.", .0.label())]
    OnlyOne(StepKind),
    #[error("That connection would make a cycle.")]
    Cycle,
    #[error("The Goal comes first: nothing leads into it.")]
    IntoGoal,
    #[error("Final review follows the last steps by itself.")]
    FinalReview,
    #[error("A workflow needs its Goal.")]
    GoalNeeded,
}

impl Workflow {
    /// Adds an empty, unconnected step.
    pub fn add(&mut self, kind: StepKind, position: Point) -> Result<StepId, EditRefusal> {
        if self.steps.len() >= STEPS_MAX {
            return Err(EditRefusal::TooManySteps);
        }
        if is_single(kind) && self.steps.iter().any(|step| step.kind() == kind) {
            return Err(EditRefusal::OnlyOne(kind));
        }
        let mut id = StepId::new(kind.id());
        let mut number = 1;
        while self.step(&id).is_some() {
            number += 1;
            id = StepId::new(&format!("{}-{number}", kind.id()));
        }
        let mut step = Step::new(id.clone(), Config::empty(kind));
        step.position = position;
        let review = self.steps.iter().position(|step| step.kind() == StepKind::FinalReview);
        self.steps.insert(review.unwrap_or(self.steps.len()), step);
        Ok(id)
    }

    /// What [`Workflow::connect`] would answer, for a connection that is still being dragged.
    pub fn can_connect(&self, from: &StepId, to: &StepId) -> Result<(), EditRefusal> {
        let (from, to) = (self.index(from)?, self.index(to)?);
        match (self.steps[from].kind(), self.steps[to].kind()) {
            (StepKind::FinalReview, _) | (_, StepKind::FinalReview) => Err(EditRefusal::FinalReview),
            (_, StepKind::Goal) => Err(EditRefusal::IntoGoal),
            _ if from == to || ancestors(&self.upstream(), from)[to] => Err(EditRefusal::Cycle),
            _ => Ok(()),
        }
    }

    pub fn connect(&mut self, from: &StepId, to: &StepId) -> Result<(), EditRefusal> {
        self.can_connect(from, to)?;
        let to = self.index(to)?;
        let after = &mut self.steps[to].after;
        if let Err(place) = after.binary_search(from) {
            after.insert(place, from.clone());
        }
        Ok(())
    }

    pub fn disconnect(&mut self, from: &StepId, to: &StepId) -> Result<(), EditRefusal> {
        let to = self.step_mut(to).ok_or(EditRefusal::NoStep)?;
        if to.kind() == StepKind::FinalReview {
            return Err(EditRefusal::FinalReview);
        }
        to.after.retain(|before| before != from);
        Ok(())
    }

    /// Removes a step with its connections. What followed it is not joined to what came before: that
    /// would send text to a step that the user never connected it to.
    pub fn delete(&mut self, id: &StepId) -> Result<(), EditRefusal> {
        let index = self.index(id)?;
        if self.steps[index].kind() == StepKind::Goal {
            return Err(EditRefusal::GoalNeeded);
        }
        self.steps.remove(index);
        self.steps.iter_mut().for_each(|step| step.after.retain(|before| before != id));
        Ok(())
    }

    fn index(&self, id: &StepId) -> Result<usize, EditRefusal> {
        self.steps.iter().position(|step| step.id == *id).ok_or(EditRefusal::NoStep)
    }
}

pub(crate) fn is_single(kind: StepKind) -> bool {
    matches!(kind, StepKind::Goal | StepKind::FinalReview)
}
