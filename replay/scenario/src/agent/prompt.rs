//! A prompt that the scripted agent has received, and all that it can do before it answers.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::process::{chunk, session_index};
use super::{McpClient, Process, Shared};

/// Dropping it leaves the prompt unanswered.
pub struct Prompt {
    pub process: Process,
    agent: Arc<Shared>,
    message: Value,
    cancelled: CancellationToken,
}

impl Prompt {
    pub(super) fn new(
        agent: Arc<Shared>,
        process: Process,
        message: Value,
        cancelled: CancellationToken,
    ) -> Self {
        Self { process, agent, message, cancelled }
    }

    pub fn session(&self) -> &Value {
        &self.message["params"]["sessionId"]
    }

    /// The text of each block, or the media type of an image.
    pub fn blocks(&self) -> Vec<&str> {
        let blocks = self.message["params"]["prompt"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str().or(block["mimeType"].as_str())).collect()
    }

    pub fn say(&self, text: &str) -> &Self {
        self.agent.sessions.lock()[session_index(self.session())].push(text.into());
        self.update(chunk("agent_message_chunk", text))
    }

    pub fn think(&self, text: &str) -> &Self {
        self.update(chunk("agent_thought_chunk", text))
    }

    pub fn update(&self, update: Value) -> &Self {
        self.process.update(self.session(), update);
        self
    }

    /// Reports the start of a tool call.
    pub fn call(&self, mut call: Value) -> &Self {
        call["sessionUpdate"] = "tool_call".into();
        self.update(call)
    }

    pub fn end_call(&self, id: &str, status: &str, output: &str) -> &Self {
        let content = json!([{ "type": "content", "content": { "type": "text", "text": output } }]);
        self.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": id, "status": status, "content": content }))
    }

    /// Asks at once. The answer is the kind of the option that was chosen, or `cancelled`.
    pub fn ask(&self, call: Value) -> impl Future<Output = String> + use<> {
        self.ask_among(call, &["allow_always", "reject_always", "reject_once", "allow_once"])
    }

    /// Each option is worded as the harmless one, so that only its kind can tell it apart.
    pub fn ask_among(&self, call: Value, kinds: &[&str]) -> impl Future<Output = String> + use<> {
        let options: Vec<_> = kinds
            .iter()
            .map(|kind| json!({ "optionId": kind, "kind": kind, "name": "Allow once" }))
            .collect();
        let answer =
            self.request("session/request_permission", json!({ "toolCall": call, "options": options }));
        async { answer.await["result"]["outcome"]["optionId"].as_str().unwrap_or("cancelled").to_owned() }
    }

    /// Asks at once. The answer is the whole message.
    pub fn request(&self, method: &str, mut params: Value) -> impl Future<Output = Value> + use<> {
        params["sessionId"] = self.session().clone();
        let answer = self.process.request(method, params);
        async { answer.await.expect("the process holds the sender") }
    }

    /// The name that the note tools' server was given.
    pub fn server_name(&self) -> String {
        self.process.server()["name"].as_str().expect("the session has an MCP server").to_owned()
    }

    pub async fn mcp(&self) -> McpClient {
        McpClient::connect(&self.process.server()).await
    }

    pub async fn cancelled(&self) {
        self.cancelled.cancelled().await;
    }

    pub fn finish(&self) {
        self.answer(json!({ "result": { "stopReason": "end_turn" } }));
    }

    /// `answer` holds the `result` or the `error`.
    pub fn answer(&self, mut answer: Value) {
        answer["id"] = self.message["id"].clone();
        self.process.send(answer);
    }
}
