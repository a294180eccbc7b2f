//! The handle to a vault, and reading from it.

mod arrange;
pub(crate) mod leftover;
mod locate;
mod platform;
mod scan;
pub(crate) mod staged;
mod write;

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::{Dir, File, Metadata};
use daybook_markdown::{NOTE_BYTES_MAX, Snapshots};
use parking_lot::Mutex;

use crate::catalog::Catalog;
use crate::{FolderPath, NotePath, VaultError};

/// A folder of notes. Clones share one tree and one search index.
#[derive(Clone)]
pub struct Vault(Arc<Shared>);

struct Shared {
    root: PathBuf,
    /// The root as it was given, which may pass through symlinks.
    opened_as: PathBuf,
    swept: Mutex<HashSet<FolderPath>>,
    catalog: Catalog,
    snapshots: Snapshots,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The note's own path: spelled as on disk, with symlinks followed.
    pub path: NotePath,
    /// The whole file, byte-order mark and line endings included.
    pub text: String,
    pub read_only: Option<ReadOnly>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadOnly {
    /// The text has U+FFFD in place of the bytes that could not be read.
    #[error("The file is not UTF-8 text. Save it as UTF-8 in another editor to edit it here.")]
    NotUtf8,
    #[error("The file is read-only. Change its permissions to edit it.")]
    Permissions,
}

impl Vault {
    /// Opens an existing folder without looking inside it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, VaultError> {
        let folder = folder.as_ref();
        let failed = |error| VaultError::io("open the vault", folder.display(), error);
        let root = folder.canonicalize().map_err(failed)?;
        root.read_dir().map_err(failed)?;
        Ok(Self(Arc::new(Shared {
            opened_as: std::path::absolute(folder).map_err(failed)?,
            root,
            swept: Mutex::default(),
            catalog: Catalog::default(),
            snapshots: Snapshots::default(),
        })))
    }

    /// The vault's canonical path.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    pub fn read(&self, path: &NotePath) -> Result<Note, VaultError> {
        let path = self.resolve(path)?;
        let mut bytes = Vec::new();
        let (_, metadata) = self.read_resolved(&path, &mut bytes)?;
        let (text, read_only) = match String::from_utf8(bytes) {
            Ok(text) => (text, self.is_protected(&path, &metadata).then_some(ReadOnly::Permissions)),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(ReadOnly::NotUtf8)),
        };
        Ok(Note { path, text, read_only })
    }

    /// Replaces `bytes` with the file at a path that has no symlinks left in it.
    fn read_resolved(&self, path: &NotePath, bytes: &mut Vec<u8>) -> Result<(File, Metadata), VaultError> {
        let folder = self.open_folder(path.folder().as_str());
        folder.and_then(|folder| read_file(&folder, path.name(), bytes)).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput => VaultError::NotANote(path.to_string()),
            io::ErrorKind::FileTooLarge => VaultError::TooLarge(path.clone()),
            _ => VaultError::io("read", path, error),
        })
    }

    fn is_protected(&self, path: &NotePath, metadata: &Metadata) -> bool {
        let folder = self.open_folder(path.folder().as_str());
        metadata.permissions().readonly()
            || folder.is_ok_and(|folder| platform::denies_writing(&folder, path.name()))
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    pub(crate) fn snapshots(&self) -> &Snapshots {
        &self.0.snapshots
    }

    /// Every file is opened through a handle from here, so no path can leave the vault even if a symlink
    /// appears after the path was checked. No handle is kept, since the vault's folder may be replaced.
    pub(crate) fn open_folder(&self, folder: &str) -> io::Result<Dir> {
        let root = Dir::open_ambient_dir(self.root(), cap_std::ambient_authority())?;
        if folder.is_empty() { Ok(root) } else { root.open_dir(folder) }
    }

    /// What is at a resolved path, without following a symlink there.
    fn metadata(&self, path: &str) -> io::Result<Metadata> {
        self.open_folder("")?.symlink_metadata(path)
    }
}

impl fmt::Debug for Vault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The root is left out because debug output may reach a trace.
        formatter.debug_struct("Vault").finish_non_exhaustive()
    }
}

/// Replaces `bytes` with a regular file of at most [`NOTE_BYTES_MAX`].
pub(crate) fn read_file(directory: &Dir, path: &str, bytes: &mut Vec<u8>) -> io::Result<(File, Metadata)> {
    let file = directory.open_with(path, platform::without_waiting().read(true))?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if metadata.len() > NOTE_BYTES_MAX as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // Asking for one byte more than the size shows, in a single call, that the file ends there.
    let size = metadata.len() as usize;
    bytes.resize(size + 1, 0);
    let count = (&file).read(bytes)?;
    bytes.truncate(count);
    if count != size {
        (&file).take((NOTE_BYTES_MAX + 1 - count) as u64).read_to_end(bytes)?;
    }
    if bytes.len() > NOTE_BYTES_MAX {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok((file, metadata))
}
