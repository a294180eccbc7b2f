//! One module for each command, or family of them.

pub mod action;
pub mod agent;
pub mod ask;
pub mod automation;
pub mod dictate;
pub mod doctor;
pub mod gmail;
pub mod help;
pub mod key;
pub mod log;
pub mod mcp;
pub mod note;
mod permission;
pub mod plugin;
pub mod policy;
pub mod review;
pub mod scenario;
pub mod settings;
pub mod simulate;
pub mod storage;
mod terminal;
pub mod thread;
pub mod workflow;

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, bail};
use daybook_notes::{NotePath, Vault, VaultError};

/// Fewer characters than this are more likely a slip than an ID.
const PREFIX_CHARS_MIN: usize = 4;

/// The ID that was typed in full, or the one among `known` that starts with what was typed.
fn find_id<Id: FromStr + Display>(
    typed: &str,
    what: &str,
    known: impl IntoIterator<Item = Id>,
) -> anyhow::Result<Id> {
    if let Ok(id) = typed.parse() {
        return Ok(id);
    }
    let prefix = typed.trim().to_lowercase();
    let mut matches = known.into_iter().filter(|id| id.to_string().starts_with(&prefix));
    match (matches.next(), matches.next()) {
        (Some(id), None) if prefix.len() >= PREFIX_CHARS_MIN => Ok(id),
        (Some(_), _) => bail!("`{typed}` is too short to name one {what}. Give more of its ID."),
        (None, _) => bail!("There is no {what} with the ID `{typed}`."),
    }
}

/// Never replaces a file.
fn create_file(path: &Path, text: &str) -> anyhow::Result<()> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("Could not create {}", path.display()))
}

/// A path is relative to the vault, or else, as a shell completes it, to the working folder.
fn find_note(vault: &Vault, folder: &Path, typed: &str) -> Result<NotePath, VaultError> {
    let in_vault = vault.locate(typed);
    let exists = in_vault.as_ref().is_ok_and(|path| vault.root().join(path.as_str()).exists());
    match folder.join(typed).canonicalize() {
        Ok(file) if !exists => vault.locate(&file.to_string_lossy()),
        _ => in_vault,
    }
}
