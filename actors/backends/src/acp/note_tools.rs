//! Daybook's own tools as an agent meets them: served over MCP, and told apart from the agent's others.

use std::path::Path;
use std::sync::Arc;

use agent_client_protocol::v1::schema::{
    HttpHeader, McpServer, McpServerHttp, Meta, ToolCallContent, ToolCallUpdate,
};
use daybook_model::agent::Agent;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::link::{Incoming, NO_TURN, Shared};
use crate::mcp::{HttpServer, ToolRunner};
use crate::{ToolCall, ToolResult};

const SECRET_VARIABLE: &str = "DAYBOOK_NOTE_TOOLS";
/// How the IDs begin of Gemini CLI's own tools that write through the file callback.
const CALLBACK_WRITERS: [&str; 2] = ["write_file__", "replace__"];

pub(super) struct NoteTools {
    pub agent: Agent,
    /// The MCP server's name, which no configuration of the agent can know beforehand.
    pub server: String,
    pub names: Vec<&'static str>,
}

impl NoteTools {
    /// Goes only by what the adapter itself writes. A title or arguments alone could come from the model.
    /// `request` is the metadata of the permission request that carries `call`, if one does.
    pub fn include(&self, call: &ToolCallUpdate, request: Option<&Meta>) -> bool {
        let server = self.server.as_str();
        let input = call.fields.raw_input.as_ref().unwrap_or(&Value::Null);
        let marked =
            |meta: Option<&Meta>, mark| meta.and_then(|meta| meta.get(mark)) == Some(&Value::Bool(true));
        self.names.iter().any(|tool| match self.agent {
            Agent::ClaudeCode => call
                .meta
                .as_ref()
                .and_then(|meta| meta.get("claudeCode"))
                .is_some_and(|own| own["toolName"] == format!("mcp__{server}__{tool}")),
            // Codex cannot always say which of several calls an approval is for, only which server.
            Agent::Codex => {
                (marked(call.meta.as_ref(), "is_mcp_tool_call")
                    && input["server"] == server
                    && input["tool"] == *tool)
                    || (marked(request, "is_mcp_tool_approval") && input["serverName"] == server)
            }
            // It puts the name of the tool that will run in front of every ID.
            Agent::Gemini => call.tool_call_id.0.starts_with(&format!("mcp_{server}_{tool}__")),
        })
    }

    /// The one file that `call` changes, if its tool is known to write in the same way as it reads.
    pub fn callback_target<'c>(&self, call: &'c ToolCallUpdate) -> Option<&'c Path> {
        let is_writer = self.agent == Agent::Gemini
            && CALLBACK_WRITERS.iter().any(|tool| call.tool_call_id.0.starts_with(tool));
        match (call.fields.content.as_deref().unwrap_or_default(), call.fields.locations.as_deref()) {
            ([ToolCallContent::Diff(diff)], _) if is_writer => Some(&diff.path),
            // It shows no change when it need not ask.
            ([], Some([location])) if is_writer => Some(&location.path),
            _ => None,
        }
    }
}

/// How a session is told of the server.
#[derive(Default)]
pub(super) struct Handover {
    pub servers: Vec<McpServer>,
    pub meta: Option<Meta>,
}

impl Handover {
    pub fn new(agent: Agent, name: &str, server: &HttpServer) -> Self {
        let (authorization, meta) = match agent {
            // Its adapter puts the headers on a command line, which every user of the machine can read.
            Agent::ClaudeCode => {
                let env = json!({ SECRET_VARIABLE: server.authorization() });
                // Otherwise a second model decides its calls while it plans, and Daybook is not asked.
                let settings = json!({ "useAutoModeDuringPlan": false });
                let options = json!({ "options": { "env": env, "settings": settings } });
                (format!("${{{SECRET_VARIABLE}}}"), Some(Meta::from_iter([("claudeCode".into(), options)])))
            }
            Agent::Codex | Agent::Gemini => (server.authorization().to_owned(), None),
        };
        let entry = McpServerHttp::new(name, server.url())
            .headers(vec![HttpHeader::new("Authorization", authorization)]);
        Self { servers: vec![McpServer::Http(entry)], meta }
    }
}

/// Passes each call to the running turn.
pub(super) struct Relay(pub Arc<Shared>);

impl ToolRunner for Relay {
    fn run(&self, call: ToolCall, gave_up: CancellationToken) -> BoxFuture<'_, ToolResult> {
        let (reply, answer) = oneshot::channel();
        self.0.deliver(Incoming::NoteTool { call, gave_up, reply });
        answer
            .map(|answer| answer.unwrap_or_else(|_| ToolResult { text: NO_TURN.into(), is_error: true }))
            .boxed()
    }
}
