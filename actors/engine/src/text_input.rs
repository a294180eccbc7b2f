//! Text that a user hands over in a file or a pipe. Everything here may wait for the disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use daybook_workflow::limits::FILE_BYTES_MAX;
use daybook_workflow::{Workflow, file};

use crate::{Error, Result};

#[derive(Debug, thiserror::Error)]
pub enum UnreadableText {
    #[error("It is not a file.")]
    NotAFile,
    #[error("It is over the limit of {}.", limit(*.0))]
    TooLarge(usize),
    #[error("It is not UTF-8 text. Save it as UTF-8.")]
    NotUtf8,
    #[error("{0}.")]
    Io(io::Error),
}

/// Without its byte order mark. It reads just far enough to tell that there is too much.
pub fn read_text(source: impl Read, bytes_max: usize) -> Result<String, UnreadableText> {
    let mut bytes = Vec::new();
    source.take(bytes_max as u64 + 1).read_to_end(&mut bytes).map_err(UnreadableText::Io)?;
    if bytes.len() > bytes_max {
        return Err(UnreadableText::TooLarge(bytes_max));
    }
    let text = str::from_utf8(&bytes).map_err(|_| UnreadableText::NotUtf8)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn read_workflow_file(path: &Path) -> Result<Workflow> {
    let text = open(path).and_then(|file| read_text(file, FILE_BYTES_MAX));
    let text = text.map_err(|cause| Error::Input(format!("Cannot read {}: {cause}", path.display())))?;
    file::import(&text)
        .map_err(|mistakes| Error::Input(format!("{} is not a valid workflow.\n{mistakes}", path.display())))
}

/// Opening a pipe or a device could hold up the profile's owner for ever.
fn open(path: &Path) -> Result<File, UnreadableText> {
    if !path.metadata().map_err(UnreadableText::Io)?.is_file() {
        return Err(UnreadableText::NotAFile);
    }
    File::open(path).map_err(UnreadableText::Io)
}

fn limit(bytes: usize) -> String {
    if bytes >= 1 << 20 { format!("{} MiB", bytes >> 20) } else { format!("{} KiB", bytes >> 10) }
}
