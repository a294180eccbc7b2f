//! What an agent's own tools write to notes. Daybook cannot review that, but reads each note before and after,
//! so that the write enters its history.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use daybook_model::Origin;
use daybook_model::agent::{FileDiff, OwnCall};
use daybook_model::approval::{Approval, Caller, Command, Subject};
use daybook_model::note::{self, Note, Write};
use daybook_model::profile::Policy;
use daybook_notes::{NotePath, ReadOnly, Tree, Vault, VaultError};
use parking_lot::Mutex;

use crate::approval::whole_change;
use crate::vaults::root_of;
use crate::{Engine, Result};

/// The notes that one turn's calls are about to change.
pub(crate) struct OwnWrites {
    vault: Vault,
    /// The vault as it was when the turn began.
    began: Mutex<Option<Arc<Tree>>>,
    /// By the number of the call.
    open: Mutex<HashMap<usize, BTreeMap<NotePath, Reading>>>,
}

struct Reading {
    /// `None` if there was no such note.
    text: Option<String>,
    /// An agent that need not ask does not wait, so it may have written already.
    may_be_late: bool,
}

pub(crate) struct Written {
    path: NotePath,
    before: Option<String>,
    after: Option<String>,
}

/// Everything here waits for the disk.
impl OwnWrites {
    pub fn new(vault: Vault) -> Self {
        Self { vault, began: Mutex::default(), open: Mutex::default() }
    }

    pub fn begin(&self) {
        *self.began.lock() = Some(self.vault.tree());
    }

    /// Reads the notes that `call` names. If it `is_waiting` for leave they are read afresh, since the user may
    /// have typed meanwhile.
    pub fn expect(&self, number: usize, call: &OwnCall, is_waiting: bool) {
        let mut open = self.open.lock();
        let readings = open.entry(number).or_default();
        let named = call.paths.iter().chain(call.diffs.iter().map(|diff| &diff.path));
        for path in named.filter_map(|typed| self.vault.locate(typed).ok()) {
            if (is_waiting || !readings.contains_key(&path))
                && let Some(text) = self.read(&path)
            {
                readings.insert(path, Reading { text, may_be_late: !is_waiting });
            }
        }
    }

    /// The file goes through a review after all, which records it.
    pub fn leave_to_review(&self, typed: &str) {
        let Ok(path) = self.vault.locate(typed) else { return };
        self.open.lock().values_mut().for_each(|readings| drop(readings.remove(&path)));
    }

    /// What a call that has completed has changed.
    pub fn complete(&self, number: usize, call: &OwnCall) -> Vec<Written> {
        let mut open = self.open.lock();
        let readings = open.remove(&number).unwrap_or_default();
        let compare = |(path, reading): (NotePath, Reading)| {
            let after = self.read(&path)?;
            let before = if reading.text != after {
                // The calls that are still open must not claim this change too.
                for other in open.values_mut().filter_map(|readings| readings.get_mut(&path)) {
                    *other = Reading { text: after.clone(), may_be_late: false };
                }
                reading.text
            } else if reading.may_be_late {
                self.as_reported(&path, call, after.as_deref())?
            } else {
                return None;
            };
            (before != after).then_some(Written { path, before, after })
        };
        readings.into_iter().filter_map(compare).collect()
    }

    /// The note before the call, if what the agent says that it changed leaves no doubt.
    fn as_reported(&self, path: &NotePath, call: &OwnCall, after: Option<&str>) -> Option<Option<String>> {
        let is_about_it = |diff: &&FileDiff| self.vault.locate(&diff.path).as_ref() == Ok(path);
        let diffs: Vec<_> = call.diffs.iter().filter(is_about_it).collect();
        let existed = self.began.lock().as_ref()?.notes().contains(path);
        match (diffs.as_slice(), after) {
            // An agent reports a note that it overwrites in the same way as a new one.
            ([FileDiff { before: None, .. }], _) => (!existed).then_some(None),
            ([FileDiff { before, after, .. }], None) if existed && after.is_empty() => Some(before.clone()),
            (_, None) => None,
            (diffs, Some(after)) => diffs.iter().copied().try_rfold(after.to_owned(), undo).map(Some),
        }
    }

    /// `None` unless it is text or is missing.
    fn read(&self, path: &NotePath) -> Option<Option<String>> {
        match self.vault.read(path) {
            Ok(note) if note.read_only == Some(ReadOnly::NotUtf8) => None,
            Ok(note) => Some(Some(note.text)),
            Err(VaultError::NotFound(_)) => Some(None),
            Err(_) => None,
        }
    }
}

impl Engine {
    /// One commit, so that it is never pending and starts no write of Daybook's.
    pub(crate) async fn witness(
        &self,
        vault: &Vault,
        Written { path, before, after }: Written,
        caller: Caller,
        origin: Origin,
    ) -> Result<()> {
        let written = whole_change(root_of(vault)?, &path, before, after);
        let proposed = self.proposed_edit(vault, written.clone())?;
        let (vault_id, target) = (self.vault_id(vault), proposed.target);
        let subject = Subject { caller, vault: vault_id, target, policy: Policy::Ask, person_only: false };
        let write = Write { approval: self.new_id(), caller, accepted: origin };
        let propose = Command::Propose { subject, content: proposed.content.into() };
        let record = note::Command::Record { write, written: Arc::new(written) };

        let mut transaction = self.transaction(origin);
        transaction.decide::<Approval>(write.approval, [propose, Command::Witness]).await?;
        transaction.decide::<Note>(self.note_id(vault, &path), [record]).await?;
        transaction.commit().await.map(drop)
    }
}

/// Puts the old words back where the new ones are, if they are in just one place.
fn undo(text: String, diff: &FileDiff) -> Option<String> {
    let as_in_note = |words: &str| match text.contains("\r\n") {
        true => words.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => words.to_owned(),
    };
    let (old, new) = (as_in_note(diff.before.as_deref()?), as_in_note(&diff.after));
    let start = text.find(&new).filter(|&start| text.rfind(&new) == Some(start))?;
    Some([&text[..start], &old, &text[start + new.len()..]].concat())
}
