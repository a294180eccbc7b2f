//! Taking a workflow as far as its first approval.

use std::sync::Arc;

use daybook_engine::StartRun;
use daybook_model::run::Mode;
use daybook_model::{ApprovalId, RunId};
use daybook_projections::RunView;

use super::Rig;

impl Rig {
    /// A Goal that says `text`, then `steps`, then a Final review.
    pub fn gated_run(&self, mode: Mode, text: &str, steps: &str) -> StartRun {
        let goal =
            format!("name = 'Workflow-marker'\n[[step]]\nid = 'goal'\nkind = 'goal'\ntext = '''{text}'''");
        let file = format!("{goal}\n{steps}\n[[step]]\nid = 'review'\nkind = 'final-review'");
        let shape = Arc::new(daybook_workflow::file::import(&file).unwrap());
        let variables = self.variables();
        StartRun {
            variables,
            ..self.engine.new_run(self.engine.new_workflow(), shape, self.vault.clone(), mode)
        }
    }

    pub async fn reach_gate(&self, start: StartRun) -> (RunId, ApprovalId) {
        let id = start.id;
        self.engine.start_run(start).await.unwrap();
        let run = self.advance_until(id, |run| run.gate().is_some()).await;
        (id, run.gate().unwrap_or_else(|| panic!("{run:#?}")))
    }

    pub async fn advance_to_end(&self, id: RunId) -> Arc<RunView> {
        self.advance_until(id, |_| false).await
    }

    async fn advance_until(&self, id: RunId, wanted: impl Fn(&RunView) -> bool) -> Arc<RunView> {
        loop {
            let run = self.engine.run_when(id, |run| run.next.is_some() || wanted(run)).await.unwrap();
            match run.next.filter(|_| run.is_busy) {
                Some(step) => self.engine.advance_run(id, step),
                None => return run,
            }
        }
    }
}
