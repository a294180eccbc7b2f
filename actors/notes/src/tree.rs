//! The vault's folders and notes at one moment, in the order people expect.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::path::{caseless, split};
use crate::search::fold;
use crate::{FolderPath, NotePath, Vault};

/// A snapshot: none of its methods touches the disk.
#[derive(Debug, Default)]
pub struct Tree {
    root: Folder,
    notes: Vec<NotePath>,
    by_path: OnceLock<Vec<NotePath>>,
    by_title: OnceLock<HashMap<String, Vec<NotePath>>>,
}

/// A folder's contents, each kind in natural order: `Day 2` comes before `day 10`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Folder {
    pub path: FolderPath,
    pub folders: Vec<Folder>,
    pub notes: Vec<NotePath>,
}

impl Vault {
    /// The folders and notes as they are now. Hidden ones and symlinks are left out.
    pub fn tree(&self) -> Arc<Tree> {
        match self.catalog().memory() {
            Some(memory) => memory.tree(self),
            None => {
                let scan = self.scan("");
                Arc::new(Tree::new(scan.folders, scan.notes))
            }
        }
    }
}

impl Tree {
    pub(crate) fn new(
        folders: impl IntoIterator<Item = FolderPath>,
        notes: impl IntoIterator<Item = NotePath>,
    ) -> Self {
        let mut contents = Contents::new();
        for folder in folders.into_iter().filter(|folder| !folder.is_root()) {
            contents.entry(folder.parent().as_str().into()).or_default().0.push(folder);
        }
        for note in notes {
            contents.entry(split(note.as_str()).0.into()).or_default().1.push(note);
        }
        let mut notes = Vec::new();
        let root = assemble(FolderPath::default(), &mut contents, &mut notes);
        Self { root, notes, ..Self::default() }
    }

    pub fn root(&self) -> &Folder {
        &self.root
    }

    /// Every note: a folder's own notes, then those of each folder in it.
    pub fn notes(&self) -> &[NotePath] {
        &self.notes
    }

    /// The notes whose paths sort after `after` byte by byte, in that order.
    pub(crate) fn notes_after(&self, after: &str) -> &[NotePath] {
        let by_path = self.by_path.get_or_init(|| {
            let mut by_path = self.notes.clone();
            by_path.sort();
            by_path
        });
        &by_path[by_path.partition_point(|path| path.as_str() <= after)..]
    }

    /// The notes with this title in any letter case, in any folder.
    pub(crate) fn titled(&self, title: &str) -> &[NotePath] {
        let by_title = self.by_title.get_or_init(|| {
            let mut by_title = HashMap::<_, Vec<_>>::with_capacity(self.notes.len());
            for note in &self.notes {
                by_title.entry(caseless(note.title())).or_default().push(note.clone());
            }
            by_title
        });
        by_title.get(&caseless(title)).map_or(&[], Vec::as_slice)
    }
}

type Contents = HashMap<String, (Vec<FolderPath>, Vec<NotePath>)>;

fn assemble(path: FolderPath, contents: &mut Contents, all_notes: &mut Vec<NotePath>) -> Folder {
    let (mut folders, mut notes) = contents.remove(path.as_str()).unwrap_or_default();
    folders.sort_by_cached_key(|folder| (natural_key(folder.name()), folder.clone()));
    notes.sort_by_cached_key(|note| (natural_key(note.title()), note.clone()));
    all_notes.extend_from_slice(&notes);
    let folders = folders.into_iter().map(|folder| assemble(folder, contents, all_notes)).collect();
    Folder { path, folders, notes }
}

/// Sorts without regard to case or accents, and numbers by their value.
fn natural_key(name: &str) -> Vec<u8> {
    let folded = fold(name);
    let mut key = Vec::with_capacity(folded.len() + 8);
    for run in folded.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            // A longer number is a larger one, so its length goes first.
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
            key.extend(digits);
        } else {
            key.extend(run);
        }
    }
    key
}
