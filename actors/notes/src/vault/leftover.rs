//! The hidden files of a write in progress, and what becomes of them if the process dies.
//!
//! A draft only ever holds our own text, so it can be deleted. Just before it is swapped with the
//! note it takes a name that records the digests of the base and of the new text. Whatever else is
//! later found under that name was saved by another program, and becomes a visible note.

use std::fs::TryLockError;
use std::io;
use std::time::Duration;

use cap_std::fs::Dir;

use super::{platform, read_file};
use crate::path::without_extension;

const PREFIX: &str = ".daybook-";
const DRAFT_SUFFIX: &str = ".draft";
const SWAP_SUFFIX: &str = ".swap";
const DIGEST_DIGITS: usize = 24;
/// Leaves room in a file name for what is added to a note's title.
const TITLE_BYTES_MAX: usize = 150;
/// Where folders cannot be locked, a file this old belongs to no running write.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub struct DraftName(String);

pub struct SwapName(String);

impl DraftName {
    pub fn random() -> Self {
        Self(format!("{PREFIX}{}{DRAFT_SUFFIX}", uuid::Uuid::new_v4().simple()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl SwapName {
    pub fn new(draft: &DraftName, note_name: &str, base: &str, text: &str) -> Self {
        let unique = draft.0.trim_end_matches(DRAFT_SUFFIX);
        let (base, text) = (digest(base.as_bytes()), digest(text.as_bytes()));
        Self(format!("{unique}-{base}-{text}-{}{SWAP_SUFFIX}", short_title(note_name)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Deletes the file if it holds the base or the new text. Otherwise keeps it, under the name returned.
    pub fn settle(&self, folder: &Dir) -> io::Result<Option<String>> {
        let parts: Vec<_> = self.0[PREFIX.len()..self.0.len() - SWAP_SUFFIX.len()].splitn(4, '-').collect();
        let [_, base, text, title] = parts[..] else { return Ok(None) };
        let mut bytes = Vec::new();
        if read_file(folder, &self.0, &mut bytes).is_ok() && [base, text].contains(&&*digest(&bytes)) {
            return folder.remove_file(&self.0).map(|()| None);
        }
        let name = first_free(copy_names(title), |name| platform::rename_new(folder, &self.0, folder, name))?;
        platform::sync_folder(folder).map(|()| Some(name))
    }
}

pub fn is_leftover(name: &str) -> bool {
    name.starts_with(PREFIX) && (name.ends_with(DRAFT_SUFFIX) || name.ends_with(SWAP_SUFFIX))
}

/// Keeps sweeps out of the folder for as long as the result lives, where folders can be locked.
pub fn hold(folder: &Dir) -> Option<std::fs::File> {
    let handle = folder.open(".").ok()?.into_std();
    handle.try_lock_shared().ok().map(|()| handle)
}

/// Clears away a leftover unless a write is under way. Returns the name of the note it became, if any.
pub fn sweep(folder: &Dir, name: &str) -> Option<String> {
    let handle = folder.open(".").map(cap_std::fs::File::into_std);
    let abandoned = match handle.as_ref().map(std::fs::File::try_lock) {
        Ok(Ok(())) => true,
        Ok(Err(TryLockError::WouldBlock)) => false,
        Ok(Err(TryLockError::Error(_))) | Err(_) => {
            let modified = folder.symlink_metadata(name).ok()?.modified().ok()?;
            modified.into_std().elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
        }
    };
    if !abandoned {
        return None;
    }
    // A leftover that cannot be cleared, as in a read-only vault, harms nothing and waits for next time.
    if name.ends_with(DRAFT_SUFFIX) {
        let _ = folder.remove_file(name);
        return None;
    }
    SwapName(name.into()).settle(folder).ok()?
}

/// `Plan (conflicted copy).md`, `Plan (conflicted copy 2).md` and so on.
pub fn copy_names(note_name: &str) -> impl Iterator<Item = String> {
    let title = short_title(note_name);
    (1_u32..).map(move |number| match number {
        1 => format!("{title} (conflicted copy).md"),
        _ => format!("{title} (conflicted copy {number}).md"),
    })
}

/// The first of the names that `claim` does not find taken.
pub fn first_free(
    names: impl Iterator<Item = String>,
    mut claim: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<String> {
    for name in names {
        match claim(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|()| name),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

fn short_title(note_name: &str) -> &str {
    let title = without_extension(note_name);
    &title[..title.floor_char_boundary(TITLE_BYTES_MAX)]
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..DIGEST_DIGITS].into()
}
