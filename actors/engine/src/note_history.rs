//! A note's history: reading it, reverting from it, and keeping it through renames.

use std::sync::Arc;

use daybook_model::approval::{Caller, Status};
use daybook_model::note::{Command, Note};
use daybook_model::profile::Policy;
use daybook_model::{ApprovalId, Proposal};
use daybook_notes::{FolderPath, NotePath, Vault};
use daybook_projections::{NoteHistory, ReviewView};

use crate::approval::{text_of, whole_change};
use crate::{Engine, Error, Result};

impl Engine {
    pub async fn note_history(&self, vault: &Vault, path: &NotePath) -> Result<NoteHistory> {
        let (vault, path) = (vault.clone(), path.clone());
        // The history is worth having without the plugins' names.
        let plugins = self.plugins().await.unwrap_or_default();
        self.blocking(move |engine| {
            let note = engine.note_id(&vault, &vault.resolve(&path)?);
            let mut history =
                NoteHistory::load(note, |stream| engine.core.store.read(stream).map(|read| read.events))?;
            for entry in &mut history.entries {
                entry.plugin = plugins.name_of(entry.write.caller).map(str::to_owned);
            }
            Ok(history)
        })
        .await
    }

    /// Takes one write back and keeps the edits made since. It goes the way of any accepted edit, so it
    /// survives a crash, enters the history, and can itself be reverted.
    pub async fn revert(&self, vault: &Vault, path: &NotePath, of: ApprovalId) -> Result<Arc<ReviewView>> {
        let history = self.note_history(vault, path).await?;
        let entry = history.entries.into_iter().find(|entry| entry.write.approval == of);
        let entry = entry.ok_or_else(|| Error::Input(format!("The history of {path} has no such write.")))?;
        if entry.reverted {
            return Err(Error::input("That write has already been reverted."));
        }
        let (owned, path) = (vault.clone(), path.clone());
        let proposal =
            self.blocking(move |_| reversal(&owned, &owned.resolve(&path)?, &entry.written)).await?;
        let proposed = self.proposed_edit(vault, proposal)?;
        let (id, _) =
            self.propose(vault, proposed, Caller::Revert { of }, Policy::Ask, self.by_user()).await?;
        let review = self.accept(id, Vec::new()).await?;
        match (review.status(), &review.problem) {
            (Status::Applied, _) => Ok(review),
            (_, Some(problem)) => self.reject(id).await.and(Err(Error::input(problem))),
            (_, None) => Err(Error::Input(format!("The revert {}.", review.fate()))),
        }
    }

    /// Renames or moves a note, with its history. Returns its new path as spelled on disk.
    pub async fn move_note(&self, vault: &Vault, from: &NotePath, to: &NotePath) -> Result<NotePath> {
        let (owned, source, target) = (vault.clone(), from.clone(), to.clone());
        let moved = self.blocking(move |_| Ok(owned.move_note(&source, &target)?)).await?;
        self.move_history(vault, from, &moved).await?;
        Ok(moved)
    }

    /// Renames or moves a folder, with the history of each note in it. What was hidden from the
    /// assistant stays hidden.
    pub async fn move_folder(&self, vault: &Vault, from: &FolderPath, to: &FolderPath) -> Result<FolderPath> {
        let (owned, source, target) = (vault.clone(), from.clone(), to.clone());
        // First, so that neither a crash nor a tool call can come between the move and the hiding.
        let hidden = self.hide_ahead_of_move(from, to).await?;
        let moving = self.blocking(move |_| Ok((owned.tree(), owned.move_folder(&source, &target)?)));
        let (tree, moved) = match moving.await {
            Ok(done) => done,
            Err(error) => return self.unhide_folders(&hidden).await.and(Err(error)),
        };
        let notes: Vec<_> =
            tree.notes().iter().filter_map(|note| Some((note.clone(), note.moved(from, &moved)?))).collect();
        for (source, target) in notes {
            self.move_history(vault, &source, &target).await?;
        }
        Ok(moved)
    }

    async fn move_history(&self, vault: &Vault, from: &NotePath, to: &NotePath) -> Result<()> {
        let (from, to) = (self.note_id(vault, from), self.note_id(vault, to));
        if from == to || !self.transaction(self.by_user()).decide::<Note>(from, []).await?.has_history() {
            return Ok(());
        }
        let mut steps = [(from, Command::Leave { to }), (to, Command::Arrive { from })];
        steps.sort_by_key(|(note, _)| *note);
        let mut transaction = self.transaction(self.by_user());
        for (note, command) in steps {
            transaction.decide::<Note>(note, [command]).await?;
        }
        transaction.commit().await.map(drop)
    }
}

fn reversal(vault: &Vault, path: &NotePath, written: &Proposal) -> Result<Proposal> {
    let (before, after, current) =
        (written.edit.before.as_deref(), written.result(&[]), text_of(vault, path)?);
    let restored = match (after.as_deref(), current.as_deref()) {
        (after, current) if after == current => before.map(str::to_owned),
        (Some(after), Some(current)) => {
            Some(daybook_markdown::revert(before.unwrap_or_default(), after, current).map_err(Error::input)?)
        }
        (None, _) => return Err(Error::Input(format!("{path} exists again, so it was left as it is."))),
        (_, None) => return Err(Error::Input(format!("{path} no longer exists."))),
    };
    if restored == current {
        return Err(Error::Input(format!("{path} no longer holds anything of that write.")));
    }
    Ok(whole_change(crate::vaults::root_of(vault)?, path, current, restored))
}
