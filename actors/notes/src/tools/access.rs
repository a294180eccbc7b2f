//! What one caller may reach. Every note that a tool or a prompt reads passes through here.

use std::ops::Range;

use super::{CONTEXT_CHARS_MAX, ToolError};
use crate::path::{below, caseless, tidy};
use crate::{FolderPath, Note, NotePath, ReadOnly, Vault, VaultError};

const SUGGESTIONS_MAX: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// Folders that the user hides from the assistant. They stay hidden even if a note in one is attached.
    pub hidden: Vec<FolderPath>,
    pub selection: Option<Selection>,
    pub scope: Scope,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Vault,
    /// Only these notes and the selection's. Nothing tells the caller whether any other exists.
    Notes { paths: Vec<NotePath>, may_create: bool },
}

/// The text that the user had selected when sending the request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    pub path: NotePath,
    /// Bytes of the whole file, byte-order mark included.
    pub range: Range<usize>,
    pub text: String,
    /// How much of `text` the model was shown.
    pub characters_shown: usize,
}

impl Selection {
    /// A selection that is shown as [`Vault::selection_context`] gives it.
    pub fn new(path: NotePath, range: Range<usize>, text: String) -> Self {
        Self { characters_shown: text.chars().take(CONTEXT_CHARS_MAX).count(), path, range, text }
    }
}

impl Access {
    pub(super) fn check_browsing(&self) -> Result<(), ToolError> {
        self.attached().map_or(Ok(()), |paths| Err(ToolError::OutOfScope(paths)))
    }

    pub(super) fn check_creating(&self) -> Result<(), ToolError> {
        match self.scope {
            Scope::Notes { may_create: false, .. } => Err(ToolError::MayNotCreate),
            _ => Ok(()),
        }
    }

    pub(super) fn selected(&self) -> Result<&Selection, ToolError> {
        self.selection.as_ref().ok_or(ToolError::NoSelection)
    }

    /// The only notes in reach, if the scope is narrowed.
    fn attached(&self) -> Option<Vec<NotePath>> {
        let Scope::Notes { paths, .. } = &self.scope else { return None };
        let selected =
            self.selection.iter().map(|selection| &selection.path).filter(|path| !paths.contains(path));
        Some(paths.iter().chain(selected).cloned().collect())
    }
}

/// The hidden folders, as they are named and where they really lead. Letter case is ignored on every
/// system, since hiding too much is the safer mistake.
pub(super) struct Hidden(Vec<String>);

impl Hidden {
    pub fn new(vault: &Vault, access: &Access) -> Self {
        let places =
            access.hidden.iter().flat_map(|folder| [Some(folder.clone()), vault.resolve_folder(folder).ok()]);
        Self(places.flatten().map(|folder| caseless(folder.as_str())).collect())
    }

    pub fn covers(&self, path: &str) -> bool {
        !self.0.is_empty() && {
            let path = caseless(path);
            self.0.iter().any(|folder| below(folder, &path).is_some())
        }
    }

    /// Finds what `typed` names, unless its name or the place it leads to is hidden. The name is judged
    /// first, so that no other refusal tells what a hidden folder holds.
    pub fn locate<T>(
        &self,
        vault: &Vault,
        typed: &str,
        locate: impl FnOnce(&Vault, &str) -> Result<T, VaultError>,
        real_path: impl FnOnce(&T) -> &str,
    ) -> Result<T, ToolError> {
        let refusal = || ToolError::HiddenFolder(super::quote(typed));
        if tidy(vault.relative(typed)).is_ok_and(|path| self.covers(&path)) {
            return Err(refusal());
        }
        let found = locate(vault, typed)?;
        if self.covers(real_path(&found)) { Err(refusal()) } else { Ok(found) }
    }
}

impl Vault {
    /// Finds the place for a note that need not exist, unless that is in a hidden folder.
    pub fn locate_with_access(&self, typed: &str, access: &Access) -> Result<NotePath, ToolError> {
        Hidden::new(self, access).locate(self, typed, Self::locate, NotePath::as_str)
    }

    /// Reads a note on a model's behalf, if `access` reaches it.
    pub fn read_with_access(&self, typed: &str, access: &Access) -> Result<Note, ToolError> {
        let hidden = Hidden::new(self, access);
        let located = hidden.locate(self, typed, Self::locate, NotePath::as_str);
        if let Some(attached) = access.attached() {
            let is_attached =
                |path: &NotePath| attached.iter().any(|one| self.resolve(one).as_ref() == Ok(path));
            let is_named = attached.iter().any(|path| path.as_str() == typed);
            if !is_named && !located.as_ref().is_ok_and(is_attached) {
                return Err(ToolError::OutOfScope(attached));
            }
        }
        let path = located?;
        match self.read(&path) {
            Ok(note) if note.read_only == Some(ReadOnly::NotUtf8) => Err(ToolError::NotUtf8(path)),
            Err(VaultError::NotFound(_)) if access.scope == Scope::Vault => {
                let matches = self.tree().quick_open(path.title(), SUGGESTIONS_MAX).into_iter();
                let similar =
                    matches.map(|found| found.path).filter(|path| !hidden.covers(path.as_str())).collect();
                Err(ToolError::NoSuchNote { path, similar })
            }
            outcome => Ok(outcome?),
        }
    }

    /// The selection's note, if the selected text is still where it was.
    pub(super) fn read_selected(&self, selection: &Selection, access: &Access) -> Result<Note, ToolError> {
        let note = self.read_with_access(selection.path.as_str(), access)?;
        let is_intact = note.text.get(selection.range.clone()) == Some(&selection.text);
        if is_intact { Ok(note) } else { Err(ToolError::StaleSelection) }
    }
}
