//! Reading many listed notes with as little work for each as possible.

use std::borrow::Cow;
use std::io::ErrorKind;

use cap_std::fs::Dir;

use crate::path::split;
use crate::vault::read_file;
use crate::{NotePath, Vault};

/// Keeps one buffer, and the folder of the last note, in which the next is likely to be.
#[derive(Default)]
pub struct Reader {
    folder: Option<(String, Dir)>,
    bytes: Vec<u8>,
}

impl Reader {
    /// The text as [`Vault::read`] gives it, or `None` if the note has gone. One that cannot be read
    /// is empty here, and so is found by its path alone.
    pub fn text(&mut self, vault: &Vault, path: &NotePath) -> Option<Cow<'_, str>> {
        let (folder, name) = split(path.as_str());
        let (_, directory) = match self.folder.take().filter(|(last, _)| last == folder) {
            Some(open) => self.folder.insert(open),
            None => self.folder.insert((folder.into(), vault.open_folder(folder).ok()?)),
        };
        match read_file(directory, name, &mut self.bytes) {
            Ok(_) => Some(
                simdutf8::basic::from_utf8(&self.bytes)
                    .map_or_else(|_| String::from_utf8_lossy(&self.bytes), Cow::from),
            ),
            Err(error) => (error.kind() != ErrorKind::NotFound).then_some(Cow::from("")),
        }
    }
}
