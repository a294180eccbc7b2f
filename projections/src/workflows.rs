//! The saved workflows, and this session's runs.

use std::sync::Arc;

use daybook_model::words::is_same_name;
use daybook_model::{Fact, Position, Recorded, RunId, Stream, Timestamp, WorkflowId, workflow};
use daybook_workflow::Workflow;

use crate::RunView;

/// Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workflows {
    /// By name.
    pub drafts: Vec<Arc<SavedWorkflow>>,
    /// Saved, but their key is missing or a newer Daybook wrote them. They can still be deleted.
    pub unreadable: Vec<WorkflowId>,
    /// Oldest first.
    pub runs: Vec<Arc<RunView>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedWorkflow {
    pub id: WorkflowId,
    pub workflow: Arc<Workflow>,
    pub saved_at: Timestamp,
    position: Position,
}

impl Workflows {
    /// Returns whether anything changed.
    pub fn apply(&mut self, event: &Recorded) -> bool {
        match (event.stream, event.fact) {
            (Stream::Workflow(id), Fact::Workflow(fact)) => self.apply_to_draft(id, fact, event),
            (Stream::Run(id), Fact::Run(fact)) => {
                self.run_mut(id).map(|run| run.apply(fact, event)).is_some()
            }
            _ => false,
        }
    }

    pub fn draft(&self, id: WorkflowId) -> Option<&Arc<SavedWorkflow>> {
        self.drafts.iter().find(|draft| draft.id == id)
    }

    /// The drafts that go by a name as it was typed.
    pub fn named(&self, name: &str) -> Vec<&SavedWorkflow> {
        self.drafts.iter().map(Arc::as_ref).filter(|draft| is_same_name(&draft.workflow.name, name)).collect()
    }

    pub fn run(&self, id: RunId) -> Option<&Arc<RunView>> {
        self.runs.iter().find(|run| run.id == id)
    }

    pub fn run_mut(&mut self, id: RunId) -> Option<&mut RunView> {
        self.runs.iter_mut().find(|run| run.id == id).map(Arc::make_mut)
    }

    pub fn latest_run(&self, workflow: WorkflowId) -> Option<&Arc<RunView>> {
        self.runs.iter().rfind(|run| run.plan.workflow == workflow)
    }

    /// Whether it can be neither edited nor deleted, because a run that the user started is not cleaned up.
    pub fn is_locked(&self, workflow: WorkflowId) -> bool {
        self.runs
            .iter()
            .any(|run| run.is_busy && run.plan.workflow == workflow && run.plan.trigger.is_by_user())
    }

    fn apply_to_draft(&mut self, id: WorkflowId, fact: workflow::Fact, event: &Recorded) -> bool {
        if self.draft(id).is_some_and(|draft| draft.position >= event.position) {
            return false;
        }
        self.drafts.retain(|draft| draft.id != id);
        self.unreadable.retain(|unreadable| *unreadable != id);
        match (fact, Workflow::from_stored(event.text()).map(Arc::new)) {
            (workflow::Fact::Erased, _) => self.runs.retain(|run| run.is_busy || run.plan.workflow != id),
            (workflow::Fact::Saved { .. }, None) => self.unreadable.push(id),
            (workflow::Fact::Saved { .. }, Some(workflow)) => {
                let saved = SavedWorkflow { id, workflow, saved_at: event.time, position: event.position };
                self.drafts.push(Arc::new(saved));
                self.drafts.sort_by_cached_key(|draft| (draft.workflow.name.to_lowercase(), draft.id));
            }
        }
        true
    }
}
