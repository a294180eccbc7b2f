//! The files in a vault that an agent loads by itself: hooks, MCP servers, skills and settings.

use std::fmt;
use std::fs::{self, Metadata};
use std::path::Path;

use walkdir::WalkDir;

use super::SetupError;

/// Gemini CLI takes variables from `.env`, some of which name a command or the address that it sends to.
const NAMES: [&str; 5] = [".claude", ".codex", ".env", ".gemini", ".mcp.json"];
const ENTRIES_MAX: usize = 20_000;
/// A larger file is known by its size and its time.
const HASHED_BYTES_MAX: u64 = 1 << 20;
const FILES_NAMED_MAX: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VaultConfiguration {
    /// Relative to the vault.
    pub files: Vec<String>,
    /// Changes when any of them does.
    pub digest: String,
}

impl VaultConfiguration {
    /// `None` if the vault has none. This waits for the disk.
    pub fn read(vault: &Path) -> Result<Option<Self>, SetupError> {
        let roots = NAMES.iter().map(|name| vault.join(name)).filter(|root| root.exists());
        // An agent follows links too. What cannot be opened, it cannot load either.
        let entries =
            roots.flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name()).flatten();
        let (mut files, mut digest) = (Vec::new(), blake3::Hasher::new());
        for (count, entry) in entries.enumerate() {
            if count == ENTRIES_MAX {
                return Err(SetupError::Uncheckable(format!("it has more than {ENTRIES_MAX} files")));
            }
            if let Some(metadata) = entry.metadata().ok().filter(|metadata| !metadata.is_dir()) {
                let name = entry.path().strip_prefix(vault).unwrap_or(entry.path());
                digest.update(blake3::hash(name.as_os_str().as_encoded_bytes()).as_bytes());
                digest.update(contents(entry.path(), &metadata).as_bytes());
                files.push(name.display().to_string());
            }
        }
        Ok((!files.is_empty()).then(|| Self { files, digest: digest.finalize().to_string() }))
    }
}

impl fmt::Display for VaultConfiguration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (named, others) = self.files.split_at(self.files.len().min(FILES_NAMED_MAX));
        out.write_str(&named.join(", "))?;
        if others.is_empty() { Ok(()) } else { write!(out, " and {} more", others.len()) }
    }
}

fn contents(file: &Path, metadata: &Metadata) -> blake3::Hash {
    let bytes =
        (metadata.is_file() && metadata.len() <= HASHED_BYTES_MAX).then(|| fs::read(file).ok()).flatten();
    blake3::hash(
        &bytes.unwrap_or_else(|| format!("{} {:?}", metadata.len(), metadata.modified().ok()).into()),
    )
}
