//! Writing a backup beside a running engine, and restoring one in place of a closed one.

use std::io;
use std::path::{Path, PathBuf};

use daybook_inspect::{ReplayError, Source};
use daybook_log::archive;
use daybook_log::backup::{self, Refusal, Restore};
use daybook_model::{Position, Scope, Timestamp};
use serde::Serialize;

use super::when_alone;
use crate::{Engine, Error, Result};

pub const BACKUP_WARNING: &str = "A backup holds the keys to your conversations and note history: whoever has the file \
    can read them, even after you delete them here. It holds no notes, API keys or Gmail drafts.";
pub const RESTORE_WARNING: &str = "Conversations, workflows, note history and settings go back to how they were then, \
    and the present ones are set aside. Your notes are not changed. What was waiting for a decision may have happened \
    since, so it is marked as outcome unknown. Automations pause, plugins are disabled, and the approval ceiling \
    returns to Ask.";

/// A backup file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Backup {
    pub file: PathBuf,
    pub bytes: u64,
    pub made: Timestamp,
    pub head: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Restored {
    pub backup: Backup,
    /// A profile of its own, with the log and keys that were replaced. `None` if there were none.
    pub set_aside: Option<PathBuf>,
}

impl Engine {
    /// The file appears whole or not at all, and only its owner can read it.
    pub async fn back_up(&self, file: PathBuf, replace: bool) -> Result<Backup> {
        self.looking_for_damage(move |engine| {
            let saved = archive::save(&file, replace, |draft| engine.core.store.log.back_up(draft, is_gmail));
            let (manifest, bytes) = saved.map_err(|error| match error {
                daybook_log::Error::Io(cause) => unwritten(&file, &cause),
                error => error.into(),
            })?;
            Ok(Backup { file, bytes, made: Timestamp(manifest.made), head: manifest.head })
        })
        .await
    }
}

impl Backup {
    /// Reads what a file says of itself, and refuses one that plainly cannot be restored.
    pub fn read(file: &Path) -> Result<Self> {
        open(file).map(|(described, _)| described)
    }
}

impl Restored {
    pub fn report(&self) -> String {
        let aside = self.set_aside.as_ref().map(|folder| {
            format!(" What it replaced stays readable in {} until you discard it.", folder.display())
        });
        format!("The backup is restored.{}", aside.unwrap_or_default())
    }
}

/// Verifies all of a backup, and only then puts it in the place of the profile's log. It waits for the disk.
pub fn restore(profile: &Path, file: &Path) -> Result<Restored> {
    let (backup, archive) = open(file)?;
    let restore = Restore::prepare(profile, archive).map_err(|refusal| refused(file, refusal))?;
    restore.reader.each(1, true, |_| {}).map_err(|error| match error {
        ReplayError::Unknown(unknown) => {
            Error::Input(format!("{} cannot be restored. {unknown}", file.display()))
        }
        error => error.into(),
    })?;
    Ok(Restored { backup, set_aside: restore.commit()? })
}

fn open(file: &Path) -> Result<(Backup, backup::Backup)> {
    let archive = backup::Backup::open(file).map_err(|refusal| refused(file, refusal))?;
    let (made, head) = (Timestamp(archive.manifest.made), archive.manifest.head);
    Ok((Backup { file: file.to_owned(), bytes: archive.bytes, made, head }, archive))
}

fn unwritten(file: &Path, cause: &io::Error) -> Error {
    Error::Input(match cause.kind() {
        io::ErrorKind::AlreadyExists => format!("{} exists. Choose another name.", file.display()),
        _ => format!("{} could not be written: {cause}.", file.display()),
    })
}

fn refused(file: &Path, refusal: Refusal) -> Error {
    match refusal {
        Refusal::Profile(error) => when_alone(error),
        refusal => Error::Input(format!("{} cannot be restored: {refusal}.", file.display())),
    }
}

/// Only the days of history and Gmail batches expire.
fn is_gmail(scope: daybook_log::Scope) -> bool {
    let (_, day) = scope.id.as_u64_pair();
    scope.expires.is_some() && scope.id != Scope::Day(day).key_id()
}
