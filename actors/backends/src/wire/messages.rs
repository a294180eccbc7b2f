//! Anthropic's Messages API.

use std::ops::ControlFlow;

use daybook_model::chat::Usage;
use serde_json::{Map, Value, json};

use super::{
    Answer, Call, Ending, Wire, alternating_messages, arguments_text, set_tools, show_text, show_thought,
    string,
};
use crate::{Host, ToolDefinition, ToolResult, TurnRequest};

/// The API requires a figure, and refuses one above the model's own limit.
const OUTPUT_TOKENS_MAX: u32 = 32_000;

#[derive(Default)]
pub(crate) struct Messages {
    blocks: Vec<Block>,
    stop_reason: String,
    stopped: bool,
    /// Running totals, each replaced by a later one of the same name.
    counts: Map<String, Value>,
}

struct Block {
    index: Option<u64>,
    /// Kept as JSON, so that fields and kinds we do not know go back unchanged.
    content: Value,
    arguments: String,
}

impl Wire for Messages {
    const PATH: &'static str = "v1/messages";
    const HEADERS: &'static [(&'static str, &'static str)] = &[("anthropic-version", "2026-10-21")];
    const CONVERSATION: &'static str = "messages";
    const BODY_BYTES_MAX: usize = 32_000_000;
    /// With more, every image must be far smaller.
    const IMAGES_MAX: usize = 20;

    fn encode_request(model: &str, request: &TurnRequest) -> Value {
        let mut body = json!({
            "model": model,
            "stream": true,
            "max_tokens": OUTPUT_TOKENS_MAX,
            // Each round repeats the one before it, and a cached prefix costs a fraction.
            "cache_control": { "type": "ephemeral" },
        });
        if !request.instructions.is_empty() {
            body["system"] = request.instructions.as_str().into();
        }
        body[Self::CONVERSATION] = alternating_messages::<Self>(request).collect();
        set_tools(&mut body, request.tools.iter().map(encode_tool));
        body
    }

    fn encode_image(media_type: &str, base64: &str) -> Value {
        json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": base64 } })
    }

    fn encode_results(results: Vec<(String, ToolResult)>) -> Vec<Value> {
        let encode = |(id, result): (String, ToolResult)| {
            let ToolResult { text, is_error } = result;
            json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error })
        };
        let content: Vec<_> = results.into_iter().map(encode).collect();
        if content.is_empty() { Vec::new() } else { vec![json!({ "role": "user", "content": content })] }
    }

    fn decode(&mut self, event: &Value, host: &dyn Host) -> ControlFlow<()> {
        let index = event["index"].as_u64();
        match string(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" if event["content_block"].is_object() => {
                show(&event["content_block"], host);
                self.start_block(index, event["content_block"].clone());
            }
            "content_block_delta" => {
                show(&event["delta"], host);
                self.extend_block(index, &event["delta"]);
            }
            "message_delta" => {
                if let Some(reason) = event["delta"]["stop_reason"].as_str() {
                    self.stop_reason = reason.to_owned();
                }
                self.count(&event["usage"]);
            }
            "message_stop" => {
                self.stopped = true;
                return ControlFlow::Break(());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn finish(self) -> Option<Answer> {
        let ending = match self.stop_reason.as_str() {
            _ if !self.stopped => return None,
            "max_tokens" | "model_context_window_exceeded" => Ending::OutputLimit,
            "pause_turn" => Ending::Paused,
            "refusal" => Ending::Declined,
            "schema_enforcement_failed" => Ending::Invalid,
            _ => Ending::Finished,
        };
        let usage = self.usage();
        let (mut calls, mut blocks) = (Vec::new(), Vec::new());
        for Block { mut content, mut arguments, .. } in self.blocks {
            match string(&content["type"]) {
                // The API sends blank text blocks, yet refuses them in a request.
                "text" if string(&content["text"]).trim().is_empty() => continue,
                "tool_use" => {
                    if arguments.is_empty() {
                        arguments = arguments_text(&content["input"]);
                    }
                    let call = Call::new(string(&content["id"]), string(&content["name"]), &arguments);
                    content["id"] = call.id.as_str().into();
                    content["input"] = call.echoed_arguments();
                    calls.push(call);
                }
                _ => {}
            }
            blocks.push(content);
        }
        let echo = (!blocks.is_empty()).then(|| json!({ "role": "assistant", "content": blocks }));
        Some(Answer { ending, calls, echo: echo.into_iter().collect(), usage })
    }
}

impl Messages {
    fn start_block(&mut self, index: Option<u64>, content: Value) {
        self.blocks.push(Block { index, content, arguments: String::new() });
    }

    fn extend_block(&mut self, index: Option<u64>, delta: &Value) {
        let Some(block) = self.blocks.iter_mut().rfind(|block| index.is_none() || block.index == index)
        else {
            return;
        };
        block.arguments.push_str(string(&delta["partial_json"]));
        for field in ["text", "thinking", "signature"] {
            let Some(more) = delta[field].as_str() else { continue };
            match &mut block.content[field] {
                Value::String(text) => text.push_str(more),
                absent => *absent = more.into(),
            }
        }
    }

    fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten().filter(|(_, count)| count.is_u64());
        self.counts.extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }

    fn usage(&self) -> Option<Usage> {
        let count = |name: &str| self.counts.get(name).and_then(Value::as_u64);
        let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let input_tokens = inputs.into_iter().filter_map(count).fold(0, u64::saturating_add);
        Some(Usage { input_tokens, output_tokens: count("output_tokens")? })
    }
}

/// A block and its deltas carry their words under the same names.
fn show(piece: &Value, host: &dyn Host) {
    show_thought(host, string(&piece["thinking"]));
    show_text(host, string(&piece["text"]), None);
}

fn encode_tool(tool: &ToolDefinition) -> Value {
    json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema })
}
