//! An Action step, or a batch of Gmail drafts.

use daybook_model::approval::{Caller, Subject, Target};
use daybook_model::gmail::{Batch, GmailDraft, Snapshot};
use daybook_model::profile::Policy;
use daybook_model::run::{StepFailure, StepOutcome};
use daybook_model::{ApprovalId, Origin};
use daybook_plugins::Kind;
use daybook_projections::StepState;
use daybook_workflow::{Field, GMAIL_DESCRIPTION, GMAIL_DRAFT, GMAIL_LABEL, Workflow};

use super::step::{Context, Ending};
use crate::{Engine, Result};

/// An action that a step can use.
pub(crate) struct Usable {
    pub target: String,
    label: String,
    description: String,
}

impl Engine {
    /// Fills in the names of the actions that a file gives only by their targets.
    pub async fn name_actions(&self, mut workflow: Workflow) -> Workflow {
        for Usable { target, label, description } in self.usable_actions().await {
            workflow.steps.iter_mut().for_each(|step| step.name_action(&target, &label, &description));
        }
        workflow
    }

    /// Gmail is always among them, since it can be connected while its approval waits.
    pub(crate) async fn usable_actions(&self) -> Vec<Usable> {
        let custom = self.overview().settings.custom_actions().into_iter().filter(|action| action.enabled);
        let custom = custom.map(|action| Usable {
            target: action.id,
            label: action.name,
            description: action.description,
        });
        // If the plugins cannot be read, their actions are unavailable and the others still run.
        let plugins = self.plugins().await.unwrap_or_default();
        let of_plugins = plugins.entries(Kind::Action).flat_map(|action| {
            let description = &action.entry.description;
            action.targets().map(|target| Usable {
                target,
                label: action.label(),
                description: description.clone(),
            })
        });
        let gmail = Usable {
            target: GMAIL_DRAFT.into(),
            label: GMAIL_LABEL.into(),
            description: GMAIL_DESCRIPTION.into(),
        };
        custom.chain(of_plugins).chain([gmail]).collect()
    }
}

impl Context {
    pub async fn act(&self, steps: &[usize], origin: Origin) -> Ending {
        let decided =
            async { self.await_decision(steps, self.propose_action(steps, origin).await?, origin).await };
        let review = match decided.await {
            Ok(review) => review,
            Err(error) => return Ending::failed(StepFailure::Action, error),
        };
        let ending = self.ending_of(&review, StepFailure::Action);
        match self.engine.action_result(review.id) {
            Some(finished) if finished.ending.is_success() => Ending { output: finished.output, ..ending },
            Some(finished) => Ending::failed(
                StepFailure::Action,
                format!("{}\n{}", ending.detail, finished.output).trim_end(),
            ),
            None => ending,
        }
    }

    async fn propose_action(&self, steps: &[usize], origin: Origin) -> Result<ApprovalId> {
        let subject = |target: Target| Subject {
            caller: Caller::Run { run: self.start.id },
            vault: self.engine.vault_id(&self.start.vault),
            target,
            policy: Policy::Ask,
            person_only: true,
        };
        let (workflow, simulated) = (self.start.shape.name.clone(), self.is_simulated(steps));
        let target = self.text(steps[0], Field::Target);
        if target != GMAIL_DRAFT {
            let request = crate::action::Request { workflow, target, text: self.input(steps[0]), simulated };
            return self
                .engine
                .prepare_action(request, &self.start.vault, subject(Target::Action), origin)
                .await;
        }
        let draft = |&step: &usize| GmailDraft {
            to: self.text(step, Field::Recipient),
            subject: self.text(step, Field::Subject),
            body: self.input(step),
        };
        let batch = Batch {
            workflow,
            simulated,
            drafts: steps.iter().map(draft).collect(),
            snapshot: self.snapshot(),
        };
        let target = Target::Gmail { drafts: steps.len(), prepared: self.engine.now() };
        self.engine.prepare_drafts(batch, subject(target), origin).await
    }

    fn text(&self, step: usize, field: Field) -> String {
        self.step(step).text(field).unwrap_or_default().trim().to_owned()
    }

    /// Whether simulated text can have reached any of these steps.
    fn is_simulated(&self, steps: &[usize]) -> bool {
        let (view, mut reached) = (self.view(), steps.to_vec());
        let mut next = 0;
        while let Some(&step) = reached.get(next) {
            let earlier: Vec<_> = self.upstream[step].iter().filter(|step| !reached.contains(step)).collect();
            reached.extend(earlier);
            next += 1;
        }
        reached.iter().any(|&step| view.steps[step].state == StepState::Ended(StepOutcome::Simulated))
    }

    fn snapshot(&self) -> Snapshot {
        let (view, all): (_, Vec<_>) = (self.view(), (0..self.upstream.len()).collect());
        let outputs = view.artifacts(&all).map(|(step, text)| (step.title().to_owned(), text.to_owned()));
        Snapshot { definition: self.start.shape.to_stored(), outputs: outputs.collect() }
    }
}
