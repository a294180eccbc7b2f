//! Listing what is on disk now.
//!
//! Symlinks are left out: one that stays in the vault leads to something listed under its own path,
//! and any other cannot be opened.

use rayon::prelude::*;

use super::leftover;
use crate::path::{is_note_name, join};
use crate::{FolderPath, NotePath, Vault};

/// Fewer folders than this are not worth handing to another thread.
const BATCH_FOLDERS: usize = 4;

#[derive(Default)]
pub struct Scan {
    pub folders: Vec<FolderPath>,
    pub notes: Vec<NotePath>,
}

impl Vault {
    /// The note or folder at `path`, and all below it. What cannot be read is passed over.
    pub(crate) fn scan(&self, path: &str) -> Scan {
        let mut scan = Scan::default();
        if path.is_empty() {
            scan.folders.push(FolderPath::default());
        } else if self.follow(path).is_ok_and(|real| real == path)
            && let Ok(metadata) = self.metadata(path)
        {
            scan.add(path, metadata.file_type());
        }
        let mut next = 0;
        while next < scan.folders.len() {
            let level = scan.folders[next..].par_iter().with_min_len(BATCH_FOLDERS);
            let found: Vec<_> = level.map(|folder| self.scan_folder(folder.as_str())).collect();
            next = scan.folders.len();
            for Scan { folders, notes } in found {
                scan.folders.extend(folders);
                scan.notes.extend(notes);
            }
        }
        scan
    }

    fn scan_folder(&self, folder: &str) -> Scan {
        let mut scan = Scan::default();
        let Ok(directory) = self.open_folder(folder) else { return scan };
        let mut leftovers = Vec::new();
        for entry in directory.entries().into_iter().flatten().flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            let path = join(folder, &name);
            if leftover::is_leftover(&name) {
                leftovers.push(name);
            } else if let Ok(kind) = entry.file_type() {
                // Some network file systems do not say what kind an entry is.
                let known = kind.is_file() || kind.is_dir() || kind.is_symlink();
                scan.add(
                    &path,
                    if known { kind } else { entry.metadata().map_or(kind, |full| full.file_type()) },
                );
            }
        }
        for name in leftovers {
            let kept = leftover::sweep(&directory, &name);
            scan.notes.extend(kept.and_then(|name| NotePath::new(&join(folder, &name)).ok()));
        }
        scan
    }
}

impl Scan {
    fn add(&mut self, path: &str, kind: cap_std::fs::FileType) {
        if kind.is_dir() {
            self.folders.extend(FolderPath::new(path));
        } else if kind.is_file() && is_note_name(path) {
            self.notes.extend(NotePath::new(path));
        }
    }
}
