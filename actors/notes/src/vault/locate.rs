//! From a path as it was written to the place it really names.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::path::{caseless, join};
use crate::{FolderPath, NotePath, Vault, VaultError};

impl Vault {
    /// The note that a person or a model means by `typed`, which may also be an absolute path inside
    /// the vault. The note need not exist.
    pub fn locate(&self, typed: &str) -> Result<NotePath, VaultError> {
        // A real name may hold the very blanks and backslashes that tidying would take out.
        let exact = NotePath::new(typed).ok().filter(|path| self.exists(path.as_str()));
        self.resolve(&exact.map_or_else(|| NotePath::parse(self.relative(typed)), Ok)?)
    }

    /// The folder that a person or a model means by `typed`. It need not exist.
    pub fn locate_folder(&self, typed: &str) -> Result<FolderPath, VaultError> {
        let exact = FolderPath::new(typed).ok().filter(|path| self.exists(path.as_str()));
        self.resolve_folder(&exact.map_or_else(|| FolderPath::parse(self.relative(typed)), Ok)?)
    }

    /// The note's own path: spelled as on disk, with symlinks followed. The note need not exist.
    pub fn resolve(&self, path: &NotePath) -> Result<NotePath, VaultError> {
        NotePath::new(&self.follow(path.as_str())?).map_err(|error| blame(error, path.as_str()))
    }

    /// A note's `path` with each folder spelled like one that exists and differs only in letter case.
    pub fn match_folder_case(&self, path: &str) -> String {
        let Some((folders, name)) = path.rsplit_once('/') else { return path.to_owned() };
        let mut matched = String::new();
        for folder in folders.split('/') {
            let exists = self.exists(&join(&matched, folder));
            let twin = (!exists).then(|| self.open_folder(&matched).ok()?.entries().ok()).flatten().and_then(
                |entries| {
                    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
                    names.filter(|name| caseless(name) == caseless(folder)).min()
                },
            );
            matched = join(&matched, twin.as_deref().unwrap_or(folder));
        }
        join(&matched, name)
    }

    pub(crate) fn resolve_folder(&self, path: &FolderPath) -> Result<FolderPath, VaultError> {
        FolderPath::new(&self.follow(path.as_str())?).map_err(|error| blame(error, path.as_str()))
    }

    /// Whether anything is at a resolved path.
    pub(crate) fn exists(&self, path: &str) -> bool {
        path.is_empty() || self.metadata(path).is_ok()
    }

    /// `typed` without the vault's root, if it starts with that.
    pub(crate) fn relative<'a>(&self, typed: &'a str) -> &'a str {
        [&self.0.root, &self.0.opened_as]
            .into_iter()
            .find_map(|root| Path::new(typed.trim()).strip_prefix(root).ok()?.to_str())
            .unwrap_or(typed)
    }

    /// Follows the part of the path that exists, and keeps the rest as it is.
    pub(super) fn follow(&self, path: &str) -> Result<String, VaultError> {
        // A dangling link gets the same answer as one that leaves, so neither tells what is outside.
        let outside = || VaultError::Outside(path.into());
        let mut real = self.0.root.clone();
        let mut names = path.split('/').filter(|name| !name.is_empty());
        for name in names.by_ref() {
            let Some(entry) = entry_named(&real, name) else {
                real.push(name);
                break;
            };
            real =
                entry.canonicalize().ok().filter(|real| real.starts_with(self.root())).ok_or_else(outside)?;
        }
        real.extend(names);
        self.within(&real).ok_or_else(outside)
    }

    /// A canonical path as a relative one with `/` between folders.
    pub(crate) fn within(&self, absolute: &Path) -> Option<String> {
        let names = absolute.strip_prefix(self.root()).ok()?.iter().map(|name| name.to_str());
        Some(names.collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// The folder's entry of this name, in whichever Unicode form it was saved.
pub(super) fn entry_named(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return Some(exact);
    }
    if name.is_ascii() {
        return None;
    }
    let same = |other: &str| !other.is_ascii() && other.nfc().eq(name.nfc());
    let mut entries = folder.read_dir().ok()?.flatten();
    entries.find(|entry| entry.file_name().to_str().is_some_and(same)).map(|entry| entry.path())
}

/// Names the path that was asked for in place of the one it leads to, which may be private.
fn blame(error: VaultError, asked: &str) -> VaultError {
    match error {
        VaultError::Hidden(_) => VaultError::Hidden(asked.into()),
        VaultError::NotANote(_) => VaultError::NotANote(asked.into()),
        other => other,
    }
}
