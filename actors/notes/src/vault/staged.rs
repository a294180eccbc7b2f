//! New text, written and synced under a hidden name beside its note, then put in place in one step.

use std::io::{self, Write};

use cap_std::fs::{Dir, File, OpenOptions};

use super::leftover::{self, DraftName, SwapName};
use super::{platform, read_file};

pub struct Staged<'a> {
    folder: &'a Dir,
    name: DraftName,
    text: &'a str,
    /// Tells a sweep, in any process, that the hidden files in this folder are still in use.
    _folder_in_use: Option<std::fs::File>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Replacement {
    Done,
    /// The note no longer held the base, and keeps what it held.
    Stale,
}

impl<'a> Staged<'a> {
    /// Writes `text` to a draft that has the permissions of `like`.
    pub fn new(folder: &'a Dir, text: &'a str, like: Option<&File>) -> io::Result<Self> {
        let staged = Self { _folder_in_use: leftover::hold(folder), folder, name: DraftName::random(), text };
        let mut file =
            folder.open_with(staged.name.as_str(), OpenOptions::new().write(true).create_new(true))?;
        if let Some(like) = like {
            platform::inherit(&file, like)?;
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok(staged)
    }

    /// Becomes the file `name`, unless that exists.
    pub fn create(&self, name: &str) -> io::Result<()> {
        platform::rename_new(self.folder, self.name.as_str(), self.folder, name)?;
        platform::sync_folder(self.folder)
    }

    /// Takes the place of the file `name`, if that still holds `base`.
    pub fn replace(self, name: &str, base: &str) -> io::Result<Replacement> {
        let swap = SwapName::new(&self.name, name, base, self.text);
        self.folder.rename(self.name.as_str(), self.folder, swap.as_str())?;
        let outcome = self.swap_in(swap.as_str(), name, base);
        let synced = platform::sync_folder(self.folder);
        // If this fails the file stays for a later sweep, and the write has still happened.
        let _ = swap.settle(self.folder);
        synced.and(outcome)
    }

    fn swap_in(&self, swap: &str, name: &str, base: &str) -> io::Result<Replacement> {
        let holds_base = |name| {
            let mut bytes = Vec::new();
            read_file(self.folder, name, &mut bytes).map(|_| bytes == base.as_bytes())
        };
        if platform::swap(self.folder, swap, name)? {
            // Checking what came out leaves no moment in which another program's save could be lost.
            if holds_base(swap).unwrap_or(false) {
                return Ok(Replacement::Done);
            }
            platform::swap(self.folder, swap, name)?;
        } else if holds_base(name)? {
            self.folder.rename(swap, self.folder, name)?;
            return Ok(Replacement::Done);
        }
        Ok(Replacement::Stale)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // The draft is only still there if the write failed.
        let _ = self.folder.remove_file(self.name.as_str());
    }
}
