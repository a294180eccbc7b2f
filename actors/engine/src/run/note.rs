//! A Write note step. It goes the way of any accepted edit, so it is checked against its base, survives a
//! crash, enters the note's history and can be reverted.

use daybook_model::approval::{self, Caller, Subject};
use daybook_model::edit::NoteEdit;
use daybook_model::profile::Policy;
use daybook_model::run::{Command, Mode, StepFailure, StepOutcome};
use daybook_model::{Proposal, Refusal};
use daybook_notes::tools::Access;
use daybook_notes::{NotePath, Vault};
use daybook_workflow::{Field, template};

use super::journal::Journal;
use super::step::{Context, Ending};
use crate::approval::{Proposed, text_of};
use crate::vaults::root_of;
use crate::{Error, Result};

impl Context {
    /// An error is the log's. What goes wrong with the note is the step's ending.
    pub async fn write_note(&self, step: usize, journal: &mut Journal) -> Result<Ending> {
        let engine = &self.engine;
        let _one_at_a_time = engine.core.runs.writing.lock().await;
        let text = self.input(step);
        let (path, proposed) = match self.prepare(step, text.clone()).await {
            Ok(prepared) => prepared,
            Err(error) => return Ok(Ending::failed(StepFailure::Note, error)),
        };
        if self.start.mode == Mode::DryRun {
            return Ok(Ending::new(
                StepOutcome::Simulated,
                text,
                format!("Would write {path}. Nothing was written."),
            ));
        }
        let Some(Proposed { target, content, .. }) = proposed else {
            self.show(|run| run.step_mut(step).note = Some(path.to_string()));
            return Ok(Ending::done(text, format!("{path} already holds this.")));
        };

        let (id, vault) = (engine.new_id(), engine.vault_id(&self.start.vault));
        let caller = Caller::Run { run: self.start.id };
        let subject = Subject { caller, vault, target, policy: Policy::Ask, person_only: true };
        let reason = format!("{}: {}", self.start.shape.name, self.step(step).title());
        let intent = Command::BeginWrite { step, approval: id, reason };
        match journal
            .begin_write(intent, id, approval::Command::Propose { subject, content: content.into() })
            .await
        {
            Err(Error::Refused(Refusal::RunStopping)) => return Ok(StepOutcome::Cancelled.into()),
            begun => begun?,
        }
        let review = engine.review(id).await?;
        let report = engine.attempt_write(&review).await;
        let ending = match &report {
            approval::Command::Confirm => Ending::done(text, format!("Wrote {path}.")),
            approval::Command::Reopen(cause) => Ending::failed(StepFailure::Note, cause),
            _ => {
                Ending::failed(StepFailure::Note, format!("{path} changed just then, and was left as it is."))
            }
        };
        if ending.outcome == StepOutcome::Done {
            self.show(|run| run.step_mut(step).note = Some(path.to_string()));
        }
        // A write that failed is not left for a person to find: the run says why, and the next one writes afresh.
        journal.note_written(review, vec![report, approval::Command::Withdraw]);
        Ok(ending)
    }

    async fn prepare(&self, step: usize, text: String) -> Result<(NotePath, Option<Proposed>)> {
        if text.trim().is_empty() {
            return Err(Error::input("No text leads into this step. Connect an AI step or a Fetch to it."));
        }
        let template = self.step(step).text(Field::Path).unwrap_or_default();
        let path = template::expand(template, self.local_time).map_err(Error::input)?;
        let (vault, access) = (self.start.vault.clone(), self.engine.overview().settings.access());
        self.engine
            .blocking(move |engine| {
                let (path, edit) = edit_for(&vault, &access, &path, &text)?;
                let root = root_of(&vault)?;
                let proposed =
                    edit.map(|edit| engine.proposed_edit(&vault, Proposal { root, edit, removes: false }));
                Ok((path, proposed.transpose()?))
            })
            .await
    }
}

fn edit_for(vault: &Vault, access: &Access, typed: &str, text: &str) -> Result<(NotePath, Option<NoteEdit>)> {
    let path = vault.locate_with_access(&vault.match_folder_case(typed), access).map_err(Error::input)?;
    if !template::is_under_root(path.as_str()) {
        return Err(Error::Input(format!(
            "{typed} is a link that leads out of the folders a workflow may write."
        )));
    }
    let edit = daybook_markdown::fill_region(path.as_str(), text_of(vault, &path)?.as_deref(), text)
        .map_err(|cause| Error::Input(format!("{path} was left as it is: {cause}.")))?;
    Ok((path, edit))
}
