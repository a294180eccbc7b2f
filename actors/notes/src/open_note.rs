//! Keeps a note that is open in an editor in step with its file, without ever losing either side's text.
//!
//! [`OpenNote`] decides and touches no disk. It hands out one [`Job`] at a time, to be run off the
//! interface's thread, and the job's [`Outcome`] comes back to it.

use std::collections::HashSet;
use std::sync::Arc;

use daybook_markdown::diff::{self, Diff, Kind, Line};

use crate::{Conflict, Note, NotePath, ReadOnly, Vault, VaultError};

#[derive(Debug)]
pub struct OpenNote {
    path: NotePath,
    file: File,
    read_only: Option<ReadOnly>,
    typing: Typing,
    /// The file may have changed since it was last seen.
    stale: bool,
    running: Option<Running>,
    failure: Option<VaultError>,
}

/// The file as it was last seen. Every save is checked against this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum File {
    Unread,
    Absent,
    Holds(Arc<str>),
}

/// What the editor holds that no job has taken yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Typing {
    None,
    Waiting,
    Due,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Running {
    Read,
    Save,
}

/// Whether the editor's text is safely in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    Done,
    Underway,
    Failed,
}

/// One read or one save. `Text` is a snapshot of the editor, made into a string only when the job runs.
pub struct Job<Text> {
    path: NotePath,
    base: Option<Arc<str>>,
    typed: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Outcome(Result<Found, VaultError>);

#[derive(Clone, Debug)]
enum Found {
    Read(Option<Note>),
    Saved(Arc<str>),
    Recreated(Arc<str>),
    /// Nothing was written yet.
    Mergeable {
        outside: Arc<str>,
        merged: String,
    },
    Copied {
        copy: NotePath,
        text: Arc<str>,
    },
}

/// What the editor must do, or say, after a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    None,
    /// Show `text`. The editor held `previous`, unchanged.
    Reload {
        previous: File,
        text: Arc<str>,
    },
    /// Show this: the typing together with outside changes to other lines. It will be saved next.
    Merge(String),
    /// The file had gone, so the typing was saved in a new one at the same path.
    Recreated,
    /// The same lines were changed outside. `original` keeps that text; this note is now a copy beside it.
    Diverted {
        original: NotePath,
    },
}

impl OpenNote {
    /// A note whose first job reads it. Opening writes nothing.
    pub fn new(path: NotePath) -> Self {
        Self {
            path,
            file: File::Unread,
            read_only: None,
            typing: Typing::None,
            stale: true,
            running: None,
            failure: None,
        }
    }

    pub fn path(&self) -> &NotePath {
        &self.path
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn read_only(&self) -> Option<ReadOnly> {
        self.read_only
    }

    /// Why the last job failed.
    pub fn failure(&self) -> Option<&VaultError> {
        self.failure.as_ref()
    }

    pub fn saving(&self) -> Saving {
        match (self.typing, self.running) {
            (_, Some(Running::Save)) | (Typing::Due, _) => Saving::Underway,
            (Typing::None, _) => Saving::Done,
            (Typing::Waiting, _) if self.failure.is_some() => Saving::Failed,
            (Typing::Waiting, _) => Saving::Underway,
        }
    }

    /// Whether a job is running or about to, so that the file must not be moved yet.
    pub fn is_busy(&self) -> bool {
        self.running.is_some() || self.typing == Typing::Due
    }

    /// Whether the editor and the file hold the same text, as far as anyone has heard.
    pub fn is_in_step(&self) -> bool {
        !self.stale && self.running.is_none() && self.typing == Typing::None
    }

    /// The editor's text changed. It is saved at the next [`Self::flush`].
    pub fn edited(&mut self) {
        if self.typing == Typing::None {
            self.typing = Typing::Waiting;
        }
    }

    /// Asks for a save, if there is anything to save. This is also how a failed one is retried.
    pub fn flush(&mut self) {
        if self.typing == Typing::Waiting {
            self.typing = Typing::Due;
        }
    }

    /// The file may have changed. Content decides whether it has, so our own saves may be reported too.
    pub fn touched(&mut self) {
        self.stale = true;
    }

    /// The file was moved while no job was running.
    pub fn moved(&mut self, to: NotePath) {
        self.path = to;
        self.stale = true;
    }

    /// The job to run now, if any. `snapshot` is asked for the editor's text only for a save.
    pub fn start<Text>(&mut self, snapshot: impl FnOnce() -> Text) -> Option<Job<Text>> {
        let running = match self.typing {
            _ if self.running.is_some() => return None,
            Typing::Due => Running::Save,
            Typing::None if self.stale => Running::Read,
            // The coming save checks the file anyway.
            Typing::None | Typing::Waiting => return None,
        };
        (self.running, self.typing, self.stale) = (Some(running), Typing::None, false);
        let typed = (running == Running::Save).then(snapshot);
        Some(Job { path: self.path.clone(), base: self.file.text().cloned(), typed })
    }

    pub fn finish(&mut self, Outcome(outcome): Outcome) -> Update {
        let was_saving = self.running.take() == Some(Running::Save);
        let typed_meanwhile = self.typing != Typing::None;
        self.failure = None;
        match outcome {
            Err(error) => {
                self.failure = Some(error);
                if was_saving {
                    self.edited();
                }
                Update::None
            }
            // The old base stays, so the next save meets the outside text and keeps both.
            Ok(Found::Read(_)) if typed_meanwhile => Update::None,
            Ok(Found::Read(note)) => self.adopt(note),
            Ok(Found::Saved(text)) => {
                self.file = File::Holds(text);
                Update::None
            }
            Ok(Found::Recreated(text)) => {
                self.file = File::Holds(text);
                Update::Recreated
            }
            Ok(Found::Mergeable { outside, merged }) => {
                self.typing = Typing::Due;
                if typed_meanwhile {
                    // The merge lacks the latest typing, so it is made again.
                    return Update::None;
                }
                self.file = File::Holds(outside);
                Update::Merge(merged)
            }
            Ok(Found::Copied { copy, text }) => {
                self.file = File::Holds(text);
                Update::Diverted { original: std::mem::replace(&mut self.path, copy) }
            }
        }
    }

    fn adopt(&mut self, note: Option<Note>) -> Update {
        self.read_only = note.as_ref().and_then(|note| note.read_only);
        let Some(note) = note else {
            // The editor keeps the text, which may now be the only copy.
            self.file = File::Absent;
            return Update::None;
        };
        if self.file.text().is_some_and(|base| **base == note.text) {
            return Update::None;
        }
        let text: Arc<str> = note.text.into();
        Update::Reload { previous: std::mem::replace(&mut self.file, File::Holds(text.clone())), text }
    }
}

impl File {
    pub fn text(&self) -> Option<&Arc<str>> {
        match self {
            Self::Holds(text) => Some(text),
            Self::Unread | Self::Absent => None,
        }
    }
}

impl<Text: ToString> Job<Text> {
    /// Blocks on the disk.
    pub fn run(self, vault: &Vault) -> Outcome {
        Outcome(match &self.typed {
            Some(typed) => self.save(vault, typed.to_string().into()),
            None => self.read(vault).map(Found::Read),
        })
    }

    fn read(&self, vault: &Vault) -> Result<Option<Note>, VaultError> {
        match vault.read(&self.path) {
            Err(VaultError::NotFound(_)) => Ok(None),
            read => read.map(Some),
        }
    }

    fn save(&self, vault: &Vault, text: Arc<str>) -> Result<Found, VaultError> {
        let written = match vault.write(&self.path, self.base.as_deref(), &text) {
            Ok(()) => Ok(Found::Saved(text.clone())),
            Err(VaultError::Conflict(Conflict::Removed(_))) => {
                vault.write(&self.path, None, &text).map(|()| Found::Recreated(text.clone()))
            }
            Err(error) => Err(error),
        };
        match written {
            Err(VaultError::Conflict(_)) => self.keep_both(vault, text),
            written => written,
        }
    }

    fn keep_both(&self, vault: &Vault, text: Arc<str>) -> Result<Found, VaultError> {
        // A file that cannot be read or written cannot be merged either, and the copy needs neither.
        if let Ok(Note { text: outside, read_only: None, .. }) = vault.read(&self.path) {
            if outside == *text {
                return Ok(Found::Saved(text));
            }
            if let Some(merged) = self.base.as_deref().and_then(|base| merge(base, &text, &outside)) {
                return Ok(Found::Mergeable { outside: outside.into(), merged });
            }
        }
        Ok(Found::Copied { copy: vault.keep_copy(&self.path, &text)?, text })
    }
}

/// Both sets of changes, unless either side rewrote a line near the other's: nobody has reviewed the result,
/// so a merge is made only where it cannot change what a passage says.
fn merge(base: &str, typed: &str, outside: &str) -> Option<String> {
    let (ours, theirs) = (diff::lines(base, typed), diff::lines(base, outside));
    let collides = |one: &Diff, other: &Diff| {
        let near: HashSet<usize> = lines_of(one).filter_map(|line| line.before).collect();
        lines_of(other)
            .any(|line| line.kind == Kind::Removed && line.before.is_some_and(|at| near.contains(&at)))
    };
    if collides(&ours, &theirs) || collides(&theirs, &ours) {
        return None;
    }
    // Taking back the step from the typed text to its base makes the typing over again.
    daybook_markdown::revert(typed, base, outside).ok()
}

fn lines_of(diff: &Diff) -> impl Iterator<Item = &Line> {
    diff.hunks.iter().flat_map(|hunk| &hunk.lines)
}

#[cfg(test)]
mod tests;
