//! Trying a draft. Nobody trusts its code yet, so all that it can reach is made up.

use std::collections::BTreeMap;

use daybook_model::words::count;
use daybook_plugins::{Files, Kind, OpenNote, Plugin, SampleHost};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tools::Answer;
use crate::{Error, Result};

/// Of each text that is reported. All of it would go to the model and into the log.
const SHOWN_CHARS_MAX: usize = 8_000;
const SAMPLE_NOTES: [(&str, &str); 2] = [
    (
        "Plan.md",
        "---\ntags: [work]\n---\n# Plan\n\nShip on Monday. See [[Garden]].\n\n## Tasks\n\n- [ ] Write the announcement\n- [x] Fix the last bug\n",
    ),
    ("Home/Garden.md", "# Garden\n\nSow beans in May. #home\n\n- [ ] Buy seeds\n"),
];

#[derive(Deserialize)]
pub(super) struct Trial {
    pub id: String,
    input: Option<String>,
    notes: Option<BTreeMap<String, String>>,
    open_note: Option<String>,
    selected: Option<String>,
    pages: Option<BTreeMap<String, String>>,
}

impl Trial {
    pub fn properties() -> Value {
        let text = |description: &str| json!({ "type": "string", "description": description });
        let texts = |description: &str| json!({ "type": "object", "additionalProperties": { "type": "string" }, "description": description });
        json!({
            "id": text("The `id` of its table in plugin.toml"),
            "input": text("For an action: the text from the steps before"),
            "notes": texts("Markdown by path. Without it there are two, Plan.md and Home/Garden.md"),
            "open_note": text("The path of the note that is open. The default is the first"),
            "selected": text("Text in the open note that is selected"),
            "pages": texts("What daybook.fetch returns, by URL"),
        })
    }

    pub async fn run(self, files: &Files) -> Result<Answer> {
        let plugin = Plugin::new(files.clone()).map_err(Error::input)?;
        let (kind, entry) = plugin.manifest().entry(&self.id).ok_or_else(|| {
            let known: Vec<_> = plugin.manifest().entries().map(|(_, entry)| entry.id.as_str()).collect();
            Error::Input(format!("The manifest has no id `{}`. It has: {}.", self.id, known.join(", ")))
        })?;
        let input = self.input.clone().filter(|_| kind == Kind::Action).unwrap_or_default();
        let mut host = self.into_host(kind)?;
        let outcome = plugin.call(entry, &input, &mut host).await;
        let console = clipped(&outcome.log);
        Ok(match outcome.result {
            Ok(output) => {
                let proposed: BTreeMap<_, _> =
                    host.written.iter().map(|(path, text)| (path, clipped(text))).collect();
                let summary = match proposed.len() {
                    0 => "It ran".into(),
                    edits => format!("Proposes {}", count(edits, "edit")),
                };
                let report =
                    json!({ "returned": clipped(&output), "would_propose": proposed, "console": console });
                Answer::new(report.to_string(), summary)
            }
            Err(fault) => {
                let report = json!({ "stopped": fault.to_string(), "console": console });
                Answer { summary: fault.to_string(), ..Answer::failed(report) }
            }
        })
    }

    fn into_host(self, kind: Kind) -> Result<SampleHost> {
        let notes =
            self.notes.unwrap_or_else(|| SAMPLE_NOTES.map(|(path, text)| (path.into(), text.into())).into());
        // As in a real run, no note is open for an action.
        let open = self.open_note.or_else(|| notes.keys().next().cloned()).filter(|_| kind != Kind::Action);
        let open_note =
            open.map(|path| opened(path, &notes, self.selected.unwrap_or_default())).transpose()?;
        Ok(SampleHost { notes, open_note, pages: self.pages.unwrap_or_default(), ..SampleHost::default() })
    }
}

fn opened(path: String, notes: &BTreeMap<String, String>, selected: String) -> Result<OpenNote> {
    let text =
        notes.get(&path).ok_or_else(|| Error::Input(format!("`{path}` is not among the sample notes.")))?;
    let (before, after) =
        text.split_once(&selected).ok_or_else(|| Error::Input(format!("`selected` is not in {path}.")))?;
    Ok(OpenNote { path, before: before.into(), selected, after: after.into() })
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS_MAX) {
        Some((cut, _)) => format!("{}\n[{} bytes in all]", &text[..cut], text.len()),
        None => text.into(),
    }
}
