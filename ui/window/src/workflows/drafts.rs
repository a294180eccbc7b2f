//! The drafts as the user last left them, and the saving of those that the engine does not have yet.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use daybook_model::WorkflowId;
use daybook_notes::open_note::Saving;
use daybook_workflow::Workflow;

/// Edits are gathered for this long, since each save is an event in the log.
pub const SAVE_DELAY: Duration = Duration::from_millis(1500);

pub type Draft = (WorkflowId, Arc<Workflow>);

#[derive(Default)]
pub struct Drafts {
    stored: BTreeMap<WorkflowId, Arc<Workflow>>,
    unsaved: BTreeMap<WorkflowId, Arc<Workflow>>,
    is_timed: bool,
    is_due: bool,
    /// One at a time, so that an older version can never be stored over a newer one.
    in_flight: Option<Draft>,
    failure: Option<String>,
}

impl Drafts {
    pub fn get(&self, id: WorkflowId) -> Option<&Arc<Workflow>> {
        self.unsaved.get(&id).or(self.stored.get(&id))
    }

    /// In the order of their names.
    pub fn all(&self) -> Vec<(WorkflowId, &Workflow)> {
        let saved = self.stored.iter().filter(|(id, _)| !self.unsaved.contains_key(id));
        let mut all: Vec<_> = saved.chain(&self.unsaved).map(|(id, draft)| (*id, &**draft)).collect();
        all.sort_by_cached_key(|(id, draft)| (draft.name.to_lowercase(), *id));
        all
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub fn saving(&self) -> Saving {
        match &self.failure {
            _ if self.unsaved.is_empty() => Saving::Done,
            Some(_) => Saving::Failed,
            None => Saving::Underway,
        }
    }

    pub fn show(&mut self, stored: impl Iterator<Item = Draft>) {
        self.stored = stored.collect();
    }

    pub fn put(&mut self, id: WorkflowId, draft: Arc<Workflow>) {
        self.unsaved.insert(id, draft);
        self.failure = None;
    }

    pub fn flush(&mut self) {
        (self.is_due, self.failure) = (!self.unsaved.is_empty(), None);
    }

    /// Whether a timer of [`SAVE_DELAY`] must be started, which ends in [`Drafts::time_is_up`].
    pub fn wants_timer(&mut self) -> bool {
        let wanted = self.saving() == Saving::Underway && !self.is_timed && !self.is_due;
        self.is_timed |= wanted;
        wanted
    }

    pub fn time_is_up(&mut self) {
        self.is_timed = false;
        self.flush();
    }

    /// The draft to save now. The answer goes to [`Drafts::saved`].
    pub fn take_due(&mut self) -> Option<Draft> {
        if !self.is_due || self.in_flight.is_some() {
            return None;
        }
        self.in_flight = self.unsaved.first_key_value().map(|(id, draft)| (*id, draft.clone()));
        self.is_due = self.in_flight.is_some();
        self.in_flight.clone()
    }

    pub fn saved(&mut self, outcome: Result<(), String>) {
        let Some((id, draft)) = self.in_flight.take() else { return };
        self.failure = outcome.err();
        let is_current = self.unsaved.get(&id) == Some(&draft);
        if self.failure.is_none() && is_current {
            self.unsaved.remove(&id);
        }
        self.is_due &= self.failure.is_none();
    }

    /// Gives up the edits to a workflow that is being deleted, which would otherwise bring it back.
    pub fn forget(&mut self, id: WorkflowId) {
        self.unsaved.remove(&id);
    }
}
