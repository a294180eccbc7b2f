//! All that a script can ask of the world.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Hosts;
use crate::limits::SOUGHT_TEXTS_MAX;

/// A call has checked the plugin's permissions before it asks. An `Err` is thrown in the script, which may
/// catch it. Text has `\n` line endings and no byte-order mark.
pub trait Host: Send {
    /// `folder` is empty for the whole vault.
    fn list_notes(&mut self, folder: String) -> impl Future<Output = Result<Vec<String>, String>> + Send;

    fn search_notes(&mut self, query: String) -> impl Future<Output = Result<Vec<Found>, String>> + Send;

    /// The next few notes with such lines, in the order of their paths. Empty once there are no more.
    fn find_lines(&mut self, sought: Sought) -> impl Future<Output = Result<Vec<Lines>, String>> + Send;

    fn read_note(&mut self, path: String) -> impl Future<Output = Result<String, String>> + Send;

    fn open_note(&mut self) -> impl Future<Output = Result<Option<OpenNote>, String>> + Send;

    /// Keeps the write aside, to be proposed if the call ends well.
    fn write_note(&mut self, path: String, text: String) -> impl Future<Output = Result<(), String>> + Send;

    /// `url` is at one of `hosts`, and so must every redirect be.
    fn fetch(&mut self, url: String, hosts: &Hosts) -> impl Future<Output = Result<String, String>> + Send;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Found {
    pub path: String,
    pub snippet: String,
}

/// The lines that hold any of `texts`, in the notes of `folder` whose paths come `after` this one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sought {
    pub texts: Vec<String>,
    pub folder: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Lines {
    pub path: String,
    pub lines: Vec<String>,
}

/// The open note, cut at the ends of its selection. Offsets would mean other things in JavaScript.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct OpenNote {
    pub path: String,
    pub before: String,
    pub selected: String,
    pub after: String,
}

/// Made-up notes and pages, for trying a plugin that nobody trusts yet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SampleHost {
    /// Text by path.
    pub notes: BTreeMap<String, String>,
    pub open_note: Option<OpenNote>,
    /// Text by URL.
    pub pages: BTreeMap<String, String>,
    /// What the script wrote, by path.
    pub written: BTreeMap<String, String>,
}

impl Sought {
    pub(crate) fn new(texts: &str, folder: String, after: String) -> Result<Self, String> {
        let texts: Vec<_> = texts.split('\n').take(SOUGHT_TEXTS_MAX + 1).map(str::to_owned).collect();
        if texts.len() > SOUGHT_TEXTS_MAX || texts.iter().any(String::is_empty) {
            return Err(format!("find: give from 1 to {SOUGHT_TEXTS_MAX} texts, none of them empty"));
        }
        Ok(Self { texts, folder, after })
    }
}

impl Host for SampleHost {
    async fn list_notes(&mut self, folder: String) -> Result<Vec<String>, String> {
        let prefix = format!("{}/", folder.trim_matches('/'));
        Ok(self.notes.keys().filter(|path| prefix == "/" || path.starts_with(&prefix)).cloned().collect())
    }

    async fn search_notes(&mut self, query: String) -> Result<Vec<Found>, String> {
        let query = query.to_lowercase().replace('"', " ");
        let matching = self.notes.iter().filter(|(path, text)| {
            let searched = format!("{path}\n{text}").to_lowercase();
            query.split_whitespace().all(|word| searched.contains(word))
        });
        let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
        Ok(matching.map(|(path, text)| Found { path: path.clone(), snippet: first_line(text) }).collect())
    }

    async fn find_lines(&mut self, Sought { texts, folder, after }: Sought) -> Result<Vec<Lines>, String> {
        let later = self.list_notes(folder).await?.into_iter().filter(|path| *path > after);
        let found = later.map(|path| {
            let lines = self.notes[&path].lines().filter(|line| texts.iter().any(|text| line.contains(text)));
            Lines { lines: lines.map(str::to_owned).collect(), path }
        });
        Ok(found.filter(|note| !note.lines.is_empty()).collect())
    }

    async fn read_note(&mut self, path: String) -> Result<String, String> {
        self.notes.get(&path).cloned().ok_or_else(|| format!("{path} does not exist."))
    }

    async fn open_note(&mut self) -> Result<Option<OpenNote>, String> {
        Ok(self.open_note.clone())
    }

    async fn write_note(&mut self, path: String, text: String) -> Result<(), String> {
        self.written.insert(path, text);
        Ok(())
    }

    async fn fetch(&mut self, url: String, _hosts: &Hosts) -> Result<String, String> {
        let missing = || format!("A trial has no network, and no sample page for {url}.");
        self.pages.get(&url).cloned().ok_or_else(missing)
    }
}
