//! An Action step, or a batch of Gmail drafts.

use daybook_model::Origin;
use daybook_model::run::StepFailure;

use super::step::{Context, Ending};
use crate::Engine;

impl Engine {
    /// The targets that preflight finds available.
    pub(crate) fn action_targets(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Context {
    pub async fn act(&self, steps: &[usize], _origin: Origin) -> Ending {
        Ending::failed(StepFailure::Action, format!("“{}” is unavailable.", self.step(steps[0]).title()))
    }
}
