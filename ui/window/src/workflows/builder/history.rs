//! Undo and redo, by whole versions of the workflow.

use std::collections::VecDeque;
use std::sync::Arc;

use daybook_workflow::Workflow;

const UNDOS_MAX: usize = 200;

pub struct History<Burst> {
    current: Arc<Workflow>,
    past: VecDeque<Arc<Workflow>>,
    future: Vec<Arc<Workflow>>,
    /// Edits in a row with the same one, such as typing in one field, are undone together.
    burst: Option<Burst>,
}

impl<Burst: PartialEq> History<Burst> {
    pub fn new(current: Arc<Workflow>) -> Self {
        Self { current, past: VecDeque::new(), future: Vec::new(), burst: None }
    }

    pub fn current(&self) -> &Arc<Workflow> {
        &self.current
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn record(&mut self, next: Arc<Workflow>, burst: Option<Burst>) {
        if next == self.current {
            return;
        }
        let before = std::mem::replace(&mut self.current, next);
        if burst.is_none() || burst != self.burst {
            self.past.push_back(before);
        }
        if self.past.len() > UNDOS_MAX {
            self.past.pop_front();
        }
        self.burst = burst;
        self.future.clear();
    }

    pub fn undo(&mut self) {
        self.burst = None;
        if let Some(before) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.current, before));
        }
    }

    pub fn redo(&mut self) {
        if let Some(after) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.current, after));
        }
    }
}
