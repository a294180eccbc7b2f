//! The tool calls that an agent reports during one turn.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agent_client_protocol::v1::schema::{
    Content, ContentBlock, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use daybook_model::agent::{FileDiff, OwnCall};
use parking_lot::Mutex;
use serde_json::Value;

use super::turn::Room;
use super::{AgentHost, AgentUpdate};

/// Of a tool's output, an error or a description. What a person is asked to allow is never cut.
const QUOTED_BYTES_MAX: usize = 16 << 10;
const UNTITLED: &str = "Use a tool";
const HANDED_OVER: &str = "Handed to Daybook";

pub(super) struct Calls<'a> {
    host: &'a dyn AgentHost,
    room: &'a Room,
    known: Mutex<HashMap<ToolCallId, Call>>,
    /// The open calls that are expected to write through the file callback, oldest first.
    writers: Mutex<Vec<Writer>>,
}

struct Writer {
    id: ToolCallId,
    path: PathBuf,
    /// Its card shows a request for leave, and so has no room for a review.
    was_asked_about: bool,
}

#[derive(Clone)]
pub(super) enum Call {
    /// It gets its card when it reaches the MCP server.
    NoteTool,
    Own {
        number: usize,
        description: Arc<OwnCall>,
        output: String,
    },
    Ended,
}

impl<'a> Calls<'a> {
    pub fn new(host: &'a dyn AgentHost, room: &'a Room) -> Self {
        Self { host, room, known: Mutex::default(), writers: Mutex::default() }
    }

    /// Takes in what the agent says of a call, and returns how that call now stands. `anew` starts the
    /// call again if it had ended, since some agents use one ID twice.
    pub async fn take(&self, update: ToolCallUpdate, is_note_tool: bool, anew: bool) -> Call {
        let (id, fields) = (update.tool_call_id, update.fields);
        let known = self.known.lock().get(&id).cloned().filter(|call| !(anew && matches!(call, Call::Ended)));
        let call = match known {
            Some(Call::Own { number, description, output }) => {
                let described = Arc::new(describe(OwnCall::clone(&description), &fields));
                if described != description && self.room.take_record(size(&described)) {
                    self.host
                        .record(AgentUpdate::CallDescribed { call: number, description: described.clone() });
                }
                Call::Own { number, description: described, output: output_of(&fields).unwrap_or(output) }
            }
            Some(other) => other,
            None if is_note_tool => Call::NoteTool,
            None => self.begin(&fields).await,
        };
        self.known.lock().insert(id.clone(), call.clone());
        if let Call::Own { number, description, .. } = &call
            && description.changes_files()
        {
            self.host.expect_change(*number, description.clone()).await;
            if fields.status == Some(ToolCallStatus::Completed) {
                self.host.record_change(*number, description.clone()).await;
            }
        }
        match fields.status {
            Some(ToolCallStatus::Completed) => self.end(&id, false, "Done"),
            Some(ToolCallStatus::Failed) => self.end(&id, true, "Failed"),
            _ => return call,
        }
        Call::Ended
    }

    pub fn expect_write(&self, id: &ToolCallId, path: &Path, was_asked_about: bool) {
        let mut writers = self.writers.lock();
        writers.retain(|writer| writer.id != *id);
        writers.push(Writer { id: id.clone(), path: path.to_owned(), was_asked_about });
    }

    /// Gives up the call behind a write of `path`, and returns its card if the write can have that. From here on
    /// the review says how it stands: to the agent, a write that is still pending has failed.
    pub fn hand_over(&self, path: &Path) -> Option<usize> {
        let Writer { id, was_asked_about, .. } =
            self.writers.lock().extract_if(.., |writer| writer.path == path).next()?;
        if was_asked_about {
            self.end(&id, false, HANDED_OVER);
        }
        let Call::Own { number, .. } = self.forget(&id)? else { return None };
        Some(number)
    }

    pub fn end(&self, id: &ToolCallId, failed: bool, summary: &str) {
        if let Some(Call::Own { number, output, .. }) = self.forget(id)
            && self.room.take_record(output.len())
        {
            self.host.record(AgentUpdate::CallEnded {
                call: number,
                failed,
                summary: summary.into(),
                output,
            });
        }
    }

    /// Returns how the call stood. Whatever the agent says of it afterwards is passed over.
    fn forget(&self, id: &ToolCallId) -> Option<Call> {
        self.writers.lock().retain(|writer| writer.id != *id);
        self.known.lock().insert(id.clone(), Call::Ended)
    }

    async fn begin(&self, fields: &ToolCallUpdateFields) -> Call {
        let blank = OwnCall { kind: "other".into(), title: UNTITLED.into(), ..OwnCall::default() };
        let description = Arc::new(describe(blank, fields));
        if !self.room.take_record(size(&description)) {
            return Call::Ended;
        }
        let output = output_of(fields).unwrap_or_default();
        let number = self.host.begin_call(description.clone()).await;
        number.map_or(Call::Ended, |number| Call::Own { number, description, output })
    }
}

pub(super) fn size(call: &OwnCall) -> usize {
    let diff =
        |diff: &FileDiff| diff.path.len() + diff.before.as_ref().map_or(0, String::len) + diff.after.len();
    call.title.len()
        + call.input.len()
        + call.paths.iter().map(String::len).chain(call.diffs.iter().map(diff)).sum::<usize>()
}

pub(super) fn clip(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(QUOTED_BYTES_MAX)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}

fn describe(mut call: OwnCall, fields: &ToolCallUpdateFields) -> OwnCall {
    if let Some(Ok(Value::String(kind))) = fields.kind.map(serde_json::to_value) {
        call.kind = kind;
    }
    if let Some(title) = fields.title.as_ref().filter(|title| !title.trim().is_empty()) {
        call.title = title.clone();
    }
    if let Some(input) =
        fields.raw_input.as_ref().filter(|input| input.as_object().is_none_or(|all| !all.is_empty()))
    {
        call.input = input.to_string();
    }
    if let Some(locations) = &fields.locations {
        call.paths = locations.iter().map(|location| location.path.display().to_string()).collect();
    }
    let diffs = fields.content.iter().flatten().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(FileDiff {
            path: diff.path.display().to_string(),
            before: diff.old_text.clone(),
            after: diff.new_text.clone(),
        }),
        _ => None,
    });
    // A result replaces the content, and the change is still worth seeing then.
    call.diffs = Some(diffs.collect::<Vec<_>>()).filter(|diffs| !diffs.is_empty()).unwrap_or(call.diffs);
    call
}

fn output_of(fields: &ToolCallUpdateFields) -> Option<String> {
    let texts = fields.content.iter().flatten().filter_map(|content| match content {
        ToolCallContent::Content(Content { content: ContentBlock::Text(block), .. }) => {
            Some(block.text.as_str())
        }
        _ => None,
    });
    let text = Some(texts.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty());
    let raw =
        || fields.raw_output.as_ref().map(|raw| raw.as_str().map_or_else(|| raw.to_string(), str::to_owned));
    text.or_else(raw).map(|text| clip(&text))
}
