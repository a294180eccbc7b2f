//! The effect of an accepted edit: one checked write, and its confirmation.

use std::sync::Arc;

use daybook_model::approval::{Approval, Command, NoteTarget, Status, Target};
use daybook_model::edit::{Change, NoteEdit, Review, Unit};
use daybook_model::note::{self, Note, Write};
use daybook_model::{Content, Digest, Origin, Proposal, Who};
use daybook_notes::{Conflict, NotePath, Vault, VaultError};
use daybook_projections::ReviewView;

use super::Proposed;
use crate::actor::Transaction;
use crate::{CrashPoint, Engine, Error, Result};

impl Engine {
    pub(crate) fn proposed_edit(&self, vault: &Vault, proposal: Proposal) -> Result<Proposed> {
        let target = Target::NoteEdit(NoteTarget {
            note: self.note_id(vault, &NotePath::new(&proposal.edit.path)?),
            before: self.digest(proposal.edit.before.as_deref()),
            after: self.digest(proposal.result(&[]).as_deref()),
        });
        let person_only = proposal.edit.caution.is_some();
        Ok(Proposed { target, content: Content::Proposal(Arc::new(proposal)), person_only })
    }

    pub(crate) async fn write_note(self, review: Arc<ReviewView>) -> Result<()> {
        let command = self.attempt_write(&review).await;
        self.report_write(&review, command, Self::caused(Who::Effect, review.position)).await
    }

    /// Returns what to report.
    pub(crate) async fn attempt_write(&self, review: &Arc<ReviewView>) -> Command {
        self.crash_point(CrashPoint::BeforeNoteWrite).await;
        let accepted = review.clone();
        let written = self.blocking(move |engine| {
            let (vault, proposal) = engine.target(&accepted)?;
            Ok((engine.core.world.write_note)(&vault, proposal, &accepted.skipped)?)
        });
        let written = written.await;
        self.crash_point(CrashPoint::AfterNoteWrite).await;
        match written {
            Ok(()) => Command::Confirm,
            Err(Error::Vault(VaultError::Conflict(_))) => Command::ReportConflict,
            // The failure may have come after the new text was in place.
            Err(error) => match self.judge_write(review).await {
                Command::Confirm => Command::Confirm,
                _ => Command::Reopen(error.to_string()),
            },
        }
    }

    /// Tells from the file what became of a write whose end nobody saw.
    pub(crate) async fn judge_write(&self, review: &Arc<ReviewView>) -> Command {
        let (Status::Accepted { part }, Some(note)) = (review.status(), review.subject.note()) else {
            return Command::Detach;
        };
        // Its key has expired, and with it the path of the note that would tell.
        if review.proposal.is_none() {
            return Command::Doubt;
        }
        let unconfirmed = review.clone();
        match self.blocking(move |engine| engine.digest_on_disk(&unconfirmed)).await {
            Ok(found) => note.settle(part, found),
            // Accept checks the note again, so asking once more can never write twice.
            Err(error) => Command::Reopen(error.to_string()),
        }
    }

    pub(crate) async fn report_write(
        &self,
        review: &ReviewView,
        command: Command,
        origin: Origin,
    ) -> Result<()> {
        match self.report_write_once(review, command.clone(), origin).await {
            // Its day's key may have expired while the commit waited. A fresh decision takes today's.
            Err(Error::Log(_)) => self.report_write_once(review, command, origin).await,
            reported => reported,
        }
    }

    async fn report_write_once(&self, review: &ReviewView, command: Command, origin: Origin) -> Result<()> {
        let mut transaction = self.transaction(origin);
        transaction.report_write(review, vec![command]).await?;
        transaction.commit().await.map(drop)
    }

    fn digest_on_disk(&self, review: &ReviewView) -> Result<Option<Digest>> {
        let (vault, proposal) = self.target(review)?;
        let path = NotePath::new(&proposal.edit.path)?;
        vault.sweep(&path.folder());
        Ok(self.digest(text_of(&vault, &path)?.as_deref()))
    }

    fn target<'a>(&self, review: &'a ReviewView) -> Result<(Vault, &'a Proposal)> {
        let proposal =
            review.proposal.as_deref().ok_or_else(|| Error::input("The proposal cannot be read."))?;
        Ok((self.bound_vault(&proposal.root, review.subject.vault)?, proposal))
    }
}

impl Transaction {
    /// A confirmed write enters the note's history in the same commit.
    pub async fn report_write(&mut self, review: &ReviewView, report: Vec<Command>) -> Result<()> {
        let confirmed = report.iter().any(|command| matches!(command, Command::Confirm));
        self.decide::<Approval>(review.id, report).await?;
        if confirmed
            && let (Some(proposal), Some(accepted), Some(target)) =
                (&review.proposal, review.decided, review.subject.note())
        {
            let write = Write { approval: review.id, caller: review.subject.caller, accepted };
            let edit = proposal.edit.without(&review.skipped);
            let written = Arc::new(Proposal { root: proposal.root.clone(), edit, removes: proposal.removes });
            self.decide::<Note>(target.note, [note::Command::Record { write, written }]).await?;
        }
        Ok(())
    }
}

pub(crate) fn write_to_vault(
    vault: &Vault,
    proposal: &Proposal,
    skipped: &[usize],
) -> Result<(), VaultError> {
    let (path, before) = (NotePath::new(&proposal.edit.path)?, proposal.edit.before.as_deref());
    match proposal.result(skipped) {
        Some(after) => vault.write(&path, before, &after),
        None if text_of(vault, &path)?.as_deref() == before => vault.trash_note(&path),
        None => Err(Conflict::Changed(path).into()),
    }
}

/// One change from the whole of one text to another. `None` stands for no note.
pub(crate) fn whole_change(
    root: String,
    path: &NotePath,
    before: Option<String>,
    after: Option<String>,
) -> Proposal {
    let (end, removes) = (before.as_ref().map_or(0, String::len), after.is_none());
    let changes = vec![Change { start: 0, end, text: after.unwrap_or_default(), unit: Unit::Block }];
    let edit = NoteEdit { path: path.to_string(), before, changes, review: Review::Whole, caution: None };
    Proposal { root, edit, removes }
}

/// `None` if there is no such note.
pub(crate) fn text_of(vault: &Vault, path: &NotePath) -> Result<Option<String>, VaultError> {
    match vault.read(path) {
        Ok(note) => Ok(Some(note.text)),
        Err(VaultError::NotFound(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
