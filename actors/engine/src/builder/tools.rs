//! Builder's tools: one implementation for built-in chat and MCP. None of them reaches the vault.

use daybook_backends::{ToolCall, ToolDefinition};
use daybook_model::build::DraftFile;
use daybook_model::conversation::{Command, Conversation};
use daybook_model::words::count;
use daybook_model::{Origin, Refusal};
use daybook_plugins::{API, Files, check_file, check_totals};
use serde::Deserialize;
use serde_json::{Value, json};

use super::trial::Trial;
use super::validate_draft;
use crate::tools::{Answer, Asker};
use crate::{Engine, Error, Result, TranscriptFeed};

#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
enum Call {
    ReadApi {},
    ListFiles {},
    ReadFile { path: String },
    WriteFile { path: String, content: String },
    DeleteFile { path: String },
    Validate {},
    TryAction(Trial),
}

pub fn definitions() -> Vec<ToolDefinition> {
    let path = json!({ "type": "string", "description": "Relative to the plugin's folder" });
    let text = json!({ "type": "string" });
    let tool = |name, description, properties: Value, required: &[&str], read_only| ToolDefinition {
        name,
        description,
        schema: json!({ "type": "object", "properties": properties, "required": required }),
        read_only,
    };
    vec![
        tool("read_api", "Describes the manifest and all that a plugin can call.", json!({}), &[], true),
        tool("list_files", "Lists the draft's files.", json!({}), &[], true),
        tool("read_file", "Reads one file of the draft.", json!({ "path": path }), &["path"], true),
        tool(
            "write_file",
            "Creates a file of the draft, or replaces all of it.",
            json!({ "path": path, "content": text }),
            &["path", "content"],
            false,
        ),
        tool("delete_file", "Removes a file from the draft.", json!({ "path": path }), &["path"], false),
        tool("validate", "Checks the draft's manifest, and that its code loads.", json!({}), &[], true),
        tool(
            "try_action",
            "Runs one action, command or panel of the draft on sample notes. It reaches no real note and no network, and changes nothing.",
            Trial::properties(),
            &["id"],
            true,
        ),
    ]
}

/// A title for a call's card.
pub fn describe(call: &ToolCall) -> String {
    match Call::parse(call) {
        Ok(Call::ReadApi {}) => "Read the plugin API".into(),
        Ok(Call::ListFiles {}) => "List the draft's files".into(),
        Ok(Call::ReadFile { path }) => format!("Read {path}"),
        Ok(Call::WriteFile { path, .. }) => format!("Write {path}"),
        Ok(Call::DeleteFile { path }) => format!("Delete {path}"),
        Ok(Call::Validate {}) => "Validate the draft".into(),
        Ok(Call::TryAction(trial)) => format!("Try {}", trial.id),
        Err(_) => call.name.clone(),
    }
}

impl Call {
    fn parse(ToolCall { name, arguments }: &ToolCall) -> Result<Self> {
        let unusable = |cause: serde_json::Error| Error::Input(format!("This call cannot be used: {cause}."));
        // Some models send nothing at all for a tool without arguments.
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let arguments: Value = serde_json::from_str(arguments).map_err(unusable)?;
        Self::deserialize(json!({ "tool": name, "arguments": arguments })).map_err(unusable)
    }
}

impl Engine {
    pub(crate) async fn call_builder_tool(
        &self,
        feed: &TranscriptFeed,
        call: ToolCall,
        asker: Asker,
    ) -> Answer {
        let answered = async { self.answer_in_builder(feed, Call::parse(&call)?, asker).await };
        answered.await.unwrap_or_else(Answer::failed)
    }

    async fn answer_in_builder(&self, feed: &TranscriptFeed, call: Call, asker: Asker) -> Result<Answer> {
        let files = feed.live.sender.borrow().files.clone();
        let text_of = |path: &str| {
            files.get(path).ok_or_else(|| Error::Input(format!("The draft has no file `{path}`.")))
        };
        Ok(match call {
            Call::ReadApi {} => Answer::new(API.into(), count(API.lines().count(), "line")),
            Call::ListFiles {} => {
                let listed: Vec<_> =
                    files.iter().map(|(path, text)| json!({ "path": path, "bytes": text.len() })).collect();
                Answer::new(json!({ "files": listed }).to_string(), count(files.len(), "file"))
            }
            Call::ReadFile { path } => {
                let text = text_of(&path)?;
                Answer::new(json!({ "text": text }).to_string(), count(text.lines().count(), "line"))
            }
            Call::WriteFile { path, content } => {
                let summary = count(content.lines().count(), "line");
                self.write_draft_file(feed, DraftFile { path, text: content }, asker.origin).await?;
                Answer::new(json!({ "status": "written" }).to_string(), summary)
            }
            Call::DeleteFile { path } => {
                text_of(&path)?;
                let id = feed.live.sender.borrow().id;
                self.execute::<Conversation>(asker.origin, id, [Command::RemoveFile(path)]).await?;
                Answer::new(json!({ "status": "deleted" }).to_string(), "Deleted")
            }
            Call::Validate {} => {
                let plugin = until_stopped(&asker, validate_draft(&files)).await?.map_err(Error::input)?;
                Answer::new(
                    json!({ "status": "valid", "it_may": plugin.manifest().abilities() }).to_string(),
                    "Valid",
                )
            }
            Call::TryAction(trial) => until_stopped(&asker, trial.run(&files)).await??,
        })
    }

    async fn write_draft_file(&self, feed: &TranscriptFeed, file: DraftFile, origin: Origin) -> Result<()> {
        check_file(&file.path, &file.text).map_err(Error::input)?;
        let (id, path, bytes) = (feed.live.sender.borrow().id, file.path.clone(), file.text.len());
        let mut transaction = self.transaction(origin);
        transaction.decide::<Conversation>(id, [Command::WriteFile(file)]).await?;
        // While the conversation is held, since an agent's calls overlap.
        check_room(&feed.live.sender.borrow().files, &path, bytes)?;
        transaction.commit().await.map(drop)
    }
}

fn check_room(files: &Files, path: &str, bytes: usize) -> Result<()> {
    let others = files.iter().filter(|(other, _)| *other != path).map(|(_, text)| text.len());
    check_totals(others.clone().count() + 1, others.sum::<usize>() + bytes).map_err(Error::input)
}

async fn until_stopped<T>(asker: &Asker, script: impl Future<Output = T>) -> Result<T> {
    Ok(asker.stop.run_until_cancelled(script).await.ok_or(Refusal::TurnStopping)?)
}
