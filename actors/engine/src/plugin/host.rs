//! What a plugin's call reaches: the notes that the assistant's tools do, and the web as Fetch does.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use daybook_connectors::fetch::fetch_among;
use daybook_model::Digest;
use daybook_model::edit::NoteEdit;
use daybook_notes::tools::{Access, SEARCH_RESULTS_MAX, ToolError};
use daybook_notes::{Note, NotePath, Vault, VaultError};
use daybook_plugins::{Found, Host, Hosts, Lines, OpenNote, Sought};

use crate::Engine;

/// How much `find` hands a script at a time, so that its memory does not grow with the vault.
const PAGE_BYTES: usize = 512 << 10;

#[derive(Clone, Debug)]
pub struct NoteInView {
    pub path: NotePath,
    /// Bytes of the saved file.
    pub selected: Option<Range<usize>>,
}

pub(super) struct VaultHost {
    engine: Engine,
    vault: Vault,
    in_view: Option<NoteInView>,
    /// Each note as the plugin first saw it, so that a write cannot undo what was typed since.
    seen: HashMap<String, Digest>,
    edits: BTreeMap<String, Option<NoteEdit>>,
    listing: Option<Arc<Listing>>,
}

/// Kept from one page of `find` to the next, which would otherwise each walk the vault.
struct Listing {
    folder: String,
    access: Access,
    notes: Vec<NotePath>,
}

impl VaultHost {
    pub fn new(engine: Engine, vault: Vault, in_view: Option<NoteInView>) -> Self {
        Self { engine, vault, in_view, seen: HashMap::new(), edits: BTreeMap::new(), listing: None }
    }

    pub fn into_edits(self) -> Vec<NoteEdit> {
        self.edits.into_values().flatten().collect()
    }

    async fn in_vault<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Vault, &Access) -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, String> {
        let (vault, access) = (self.vault.clone(), self.engine.overview().settings.access());
        let worked = self.engine.blocking(move |_| Ok(work(&vault, &access))).await;
        worked.map_err(|error| error.to_string())?.map_err(|error| match error {
            // The usual advice names tools that a plugin does not have.
            ToolError::NoSuchNote { path, .. } => format!("{path} does not exist."),
            ToolError::NoSuchFolder(folder) => format!("There is no folder {folder}."),
            other => other.to_string(),
        })
    }

    async fn read(&mut self, path: String) -> Result<Note, String> {
        let note = self.in_vault(move |vault, access| vault.read_with_access(&path, access)).await?;
        self.seen.entry(note.path.to_string()).or_insert_with(|| self.engine.hash(note.text.as_bytes()));
        Ok(note)
    }
}

impl Host for VaultHost {
    async fn list_notes(&mut self, folder: String) -> Result<Vec<String>, String> {
        self.in_vault(move |vault, access| {
            Ok(Listing::of(vault, access, folder)?.notes.iter().map(NotePath::to_string).collect())
        })
        .await
    }

    async fn search_notes(&mut self, query: String) -> Result<Vec<Found>, String> {
        self.in_vault(move |vault, access| {
            let hits = vault.search_with_access(&query, SEARCH_RESULTS_MAX, access)?.into_iter();
            Ok(hits.map(|hit| Found { path: hit.path.to_string(), snippet: hit.snippet }).collect())
        })
        .await
    }

    async fn find_lines(&mut self, Sought { texts, folder, after }: Sought) -> Result<Vec<Lines>, String> {
        let kept = self.listing.take();
        let finding = self.in_vault(move |vault, access| {
            let listing = match kept.filter(|kept| kept.folder == folder && kept.access == *access) {
                Some(kept) => kept,
                None => Arc::new(Listing::of(vault, access, folder)?),
            };
            let later =
                &listing.notes[listing.notes.partition_point(|path| path.as_str() <= after.as_str())..];
            let texts: Vec<_> = texts.iter().map(String::as_str).collect();
            Ok((vault.lines_holding(later, &texts, PAGE_BYTES), listing))
        });
        let (page, listing) = finding.await?;
        self.listing = Some(listing);
        Ok(page.into_iter().map(|(path, lines)| Lines { path: path.to_string(), lines }).collect())
    }

    async fn read_note(&mut self, path: String) -> Result<String, String> {
        Ok(plain(without_mark(&self.read(path).await?.text)))
    }

    async fn open_note(&mut self) -> Result<Option<OpenNote>, String> {
        let Some(NoteInView { path, selected }) = self.in_view.clone() else { return Ok(None) };
        // The refusal would tell the plugin the name of a hidden note.
        let Ok(Note { path, text, .. }) = self.read(path.to_string()).await else { return Ok(None) };
        let start = text.len() - without_mark(&text).len();
        let range = selected.filter(|range| range.start >= start && text.get(range.clone()).is_some());
        let range = range.unwrap_or(start..start);
        Ok(Some(OpenNote {
            path: path.to_string(),
            before: plain(&text[start..range.start]),
            selected: plain(&text[range.clone()]),
            after: plain(&text[range.end..]),
        }))
    }

    async fn write_note(&mut self, path: String, text: String) -> Result<(), String> {
        let (path, before, edit) =
            self.in_vault(move |vault, access| edit_of(vault, access, &path, &text)).await?;
        if self.seen.get(&path).is_some_and(|seen| Some(*seen) != self.engine.digest(before.as_deref())) {
            return Err(format!("{path} has changed since it was read. Try again."));
        }
        self.edits.insert(path, edit);
        Ok(())
    }

    async fn fetch(&mut self, url: String, hosts: &Hosts) -> Result<String, String> {
        let (world, transport) = (&self.engine.core.world, self.engine.transport());
        let fetched = match &world.outside {
            Some(outside) => outside.fetch(&url).await,
            None => fetch_among(&|url| hosts.allow(url), &*world.internet, &transport, &url).await,
        };
        fetched.map_err(|error| error.to_string())
    }
}

impl Listing {
    fn of(vault: &Vault, access: &Access, folder: String) -> Result<Self, ToolError> {
        let notes =
            vault.list_with_access(Some(folder.as_str()).filter(|folder| !folder.is_empty()), access)?;
        Ok(Self { folder, access: access.clone(), notes })
    }
}

/// The note's real path, its text if it exists, and the edit unless nothing would change.
fn edit_of(
    vault: &Vault,
    access: &Access,
    typed: &str,
    text: &str,
) -> Result<(String, Option<String>, Option<NoteEdit>), ToolError> {
    match vault.read_with_access(typed, access) {
        Ok(Note { path, read_only: Some(reason), .. }) => Err(VaultError::ReadOnly { path, reason }.into()),
        Ok(note) => {
            let edit = daybook_markdown::rewrite(note.path.as_str(), &note.text, text, |_| true)?;
            Ok((note.path.to_string(), Some(note.text), edit))
        }
        Err(ToolError::NoSuchNote { path, .. }) => {
            Ok((path.to_string(), None, Some(daybook_markdown::create(path.as_str(), text)?)))
        }
        Err(error) => Err(error),
    }
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn plain(text: &str) -> String {
    text.replace("\r\n", "\n")
}
