//! Atomic, durable writes that never overwrite what they did not expect.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;

use cap_std::fs::Dir;
use parking_lot::{Mutex, MutexGuard};

use super::staged::{Replacement, Staged};
use super::{leftover, platform};
use crate::path::join;
use crate::{Conflict, FolderPath, NOTE_BYTES_MAX, NotePath, ReadOnly, Vault, VaultError};

const WRITE_LOCK_COUNT: usize = 64;

/// Shared by every `Vault` in the process, since one folder can be opened twice.
static WRITE_LOCKS: [Mutex<()>; WRITE_LOCK_COUNT] = [const { Mutex::new(()) }; WRITE_LOCK_COUNT];

impl Vault {
    /// Makes the note hold `text`, if it now holds exactly `base`. With no base, creates the note and
    /// its folders, if nothing has that name. Anything else is a [`Conflict`].
    pub fn write(&self, path: &NotePath, base: Option<&str>, text: &str) -> Result<(), VaultError> {
        let path = self.resolve(path)?;
        check_size(&path, text)?;
        let _serialised = lock(&path);
        let outcome = match base {
            Some(base) => self.replace(&path, base, text),
            None => self.create(&path, text),
        };
        self.catalog().mark(path.as_str());
        outcome
    }

    /// Saves the losing side of a conflict beside the note, as `Title (conflicted copy).md`.
    pub fn keep_copy(&self, path: &NotePath, text: &str) -> Result<NotePath, VaultError> {
        // No size check: text too large to open here is still better kept than lost.
        self.create_first_free(&path.folder(), leftover::copy_names(path.name()), text)
    }

    /// Creates an empty `Untitled.md`, or `Untitled 2.md` if that is taken, and so on.
    pub fn create_untitled(&self, folder: &FolderPath) -> Result<NotePath, VaultError> {
        let numbered = (2_u32..).map(|number| format!("Untitled {number}.md"));
        self.create_first_free(folder, std::iter::once("Untitled.md".into()).chain(numbered), "")
    }

    fn create(&self, path: &NotePath, text: &str) -> Result<(), VaultError> {
        let folder = self.prepare_folder(&path.folder())?;
        Staged::new(&folder, text, None)
            .and_then(|staged| staged.create(path.name()))
            .map_err(|error| VaultError::io("create", path, error))
    }

    fn create_first_free(
        &self,
        folder: &FolderPath,
        names: impl Iterator<Item = String>,
        text: &str,
    ) -> Result<NotePath, VaultError> {
        let folder = self.resolve_folder(folder)?;
        let directory = self.prepare_folder(&folder)?;
        let name = Staged::new(&directory, text, None)
            .and_then(|staged| leftover::first_free(names, |name| staged.create(name)))
            .map_err(|error| VaultError::io("create a note in", &folder, error))?;
        let path = join(folder.as_str(), &name);
        self.catalog().mark(&path);
        NotePath::new(&path)
    }

    fn replace(&self, path: &NotePath, base: &str, text: &str) -> Result<(), VaultError> {
        let read_only = |reason| VaultError::ReadOnly { path: path.clone(), reason };
        let mut bytes = Vec::new();
        let (file, metadata) = self.read_resolved(path, &mut bytes).map_err(|error| match error {
            VaultError::NotFound(_) => Conflict::Removed(path.clone()).into(),
            VaultError::TooLarge(_) => Conflict::Changed(path.clone()).into(),
            other => other,
        })?;
        if bytes != base.as_bytes() {
            let shown_lossily = String::from_utf8_lossy(&bytes) == base;
            return Err(if shown_lossily {
                read_only(ReadOnly::NotUtf8)
            } else {
                Conflict::Changed(path.clone()).into()
            });
        }
        if text == base {
            return Ok(());
        }
        // Renaming needs no right to the file itself, so the system would not refuse for us.
        if self.is_protected(path, &metadata) {
            return Err(read_only(ReadOnly::Permissions));
        }
        let folder = self.prepare_folder(&path.folder())?;
        let staged = Staged::new(&folder, text, Some(&file));
        // Windows will not replace a file that is open.
        drop(file);
        match staged.and_then(|staged| staged.replace(path.name(), base)) {
            Ok(Replacement::Done) => Ok(()),
            Ok(Replacement::Stale) => Err(Conflict::Changed(path.clone()).into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Conflict::Removed(path.clone()).into())
            }
            Err(error) => Err(VaultError::io("write", path, error)),
        }
    }

    /// Opens a resolved folder for writing: durably created if need be, and cleared of leftovers.
    pub(super) fn prepare_folder(&self, path: &FolderPath) -> Result<Dir, VaultError> {
        let failed = |error| VaultError::system("write in", path, error);
        let folder = match self.open_folder(path.as_str()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_root() => {
                let parent = self.prepare_folder(&path.parent())?;
                parent.create_dir_all(path.name()).map_err(failed)?;
                self.catalog().mark(path.as_str());
                platform::sync_folder(&parent).and_then(|()| parent.open_dir(path.name()))
            }
            opened => opened,
        }
        .map_err(failed)?;
        if self.0.swept.lock().insert(path.clone()) {
            self.sweep(path);
        }
        Ok(folder)
    }

    /// Clears away what an interrupted write left in this folder. Displaced text becomes a note.
    pub fn sweep(&self, path: &FolderPath) {
        let Ok(folder) = self.open_folder(path.as_str()) else { return };
        let entries = folder.entries().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        for name in names.filter(|name| leftover::is_leftover(name)) {
            if let Some(kept) = leftover::sweep(&folder, &name) {
                self.catalog().mark(&join(path.as_str(), &kept));
            }
        }
    }
}

fn check_size(path: &NotePath, text: &str) -> Result<(), VaultError> {
    if text.len() > NOTE_BYTES_MAX { Err(VaultError::TooLarge(path.clone())) } else { Ok(()) }
}

fn lock(path: &NotePath) -> MutexGuard<'static, ()> {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(path.key());
    WRITE_LOCKS[hash as usize % WRITE_LOCK_COUNT].lock()
}
