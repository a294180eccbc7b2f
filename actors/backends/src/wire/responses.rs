//! OpenAI's Responses API.

use std::ops::ControlFlow;

use daybook_model::chat::{Phase, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Call, Ending, Wire, arguments_text, data_url, list, read_usage, set_tools, show_text,
    show_thought, string, user_message,
};
use crate::{Host, ToolDefinition, ToolResult, TurnRequest};

#[derive(Default)]
pub(crate) struct Responses {
    items: Vec<Item>,
    ending: Option<Ending>,
    usage: Option<Usage>,
}

struct Item {
    index: Option<u64>,
    /// The latest copy that the server sent; the one that opens an item may be incomplete.
    content: Value,
    /// The text or arguments that arrived as deltas.
    streamed: String,
    done: bool,
}

impl Wire for Responses {
    const PATH: &'static str = "responses";
    const CONVERSATION: &'static str = "input";
    const TEXT_PART: &'static str = "input_text";

    fn encode_request(model: &str, request: &TurnRequest) -> Value {
        let mut input = Vec::new();
        for exchange in &request.history {
            input.push(user_message::<Self>(&exchange.prompt, &exchange.pictures));
            let replies = exchange.replies.iter().filter(|reply| !reply.text.is_empty());
            input.extend(replies.map(|reply| encode_reply(&reply.text, reply.phase)));
        }
        input.push(user_message::<Self>(&request.prompt, &request.pictures));
        // Unless told otherwise OpenAI keeps the conversation. As it must not, reasoning travels with us.
        let mut body = json!({
            "model": model,
            "stream": true,
            "store": false,
            "include": ["reasoning.encrypted_content"],
        });
        if !request.instructions.is_empty() {
            body["instructions"] = request.instructions.as_str().into();
        }
        body[Self::CONVERSATION] = input.into();
        set_tools(&mut body, request.tools.iter().map(encode_tool));
        body
    }

    fn encode_image(media_type: &str, base64: &str) -> Value {
        json!({ "type": "input_image", "image_url": data_url(media_type, base64), "detail": "auto" })
    }

    fn encode_results(results: Vec<(String, ToolResult)>) -> Vec<Value> {
        results
            .into_iter()
            .map(|(id, result)| json!({ "type": "function_call_output", "call_id": id, "output": result.text }))
            .collect()
    }

    fn decode(&mut self, event: &Value, host: &dyn Host) -> ControlFlow<()> {
        let index = event["output_index"].as_u64();
        let delta = string(&event["delta"]);
        match string(&event["type"]).trim_start_matches("response.") {
            "output_item.added" if event["item"].is_object() => {
                self.open(index, event["item"].clone());
            }
            "output_item.done" => self.close(index, &event["item"], host),
            "output_text.delta" | "refusal.delta" => {
                let item = self.item(index, string(&event["item_id"]), "message");
                item.streamed.push_str(delta);
                show_text(host, delta, item.phase());
            }
            "function_call_arguments.delta" => {
                self.item(index, string(&event["item_id"]), "function_call").streamed.push_str(delta);
            }
            "function_call_arguments.done" => {
                let item = self.item(index, string(&event["item_id"]), "function_call");
                item.content["arguments"] = event["arguments"].clone();
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => show_thought(host, delta),
            kind @ ("completed" | "incomplete" | "failed") => {
                self.end(kind, &event["response"], host);
                return ControlFlow::Break(());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn finish(self) -> Option<Answer> {
        let mut ending = self.ending?;
        let (mut calls, mut echo) = (Vec::new(), Vec::new());
        for item in self.items {
            let phase = item.phase();
            let Item { mut content, streamed, done, .. } = item;
            if list(&content["content"]).iter().any(|part| part["type"] == "refusal") {
                ending = Ending::Declined;
            } else if content["status"] == "incomplete" && ending == Ending::Finished {
                ending = Ending::OutputLimit;
            }
            match string(&content["type"]) {
                "function_call" => {
                    let whole = arguments_text(&content["arguments"]);
                    let arguments = if whole.is_empty() { &streamed } else { &whole };
                    let call = Call::new(string(&content["call_id"]), string(&content["name"]), arguments);
                    content["call_id"] = call.id.as_str().into();
                    content["arguments"] = call.echoed_arguments().to_string().into();
                    calls.push(call);
                }
                "message" if !done => content = encode_reply(&streamed, phase),
                // Without its encrypted content, the item refers to something that was never stored.
                "reasoning" if !content["encrypted_content"].is_string() => continue,
                _ => {}
            }
            echo.push(content);
        }
        Some(Answer { ending, calls, echo, usage: self.usage })
    }
}

impl Responses {
    fn open(&mut self, index: Option<u64>, content: Value) -> usize {
        self.items.push(Item { index, content, streamed: String::new(), done: false });
        self.items.len() - 1
    }

    /// The item that an event is about. llama.cpp sends no index, and other servers no opening event.
    fn item(&mut self, index: Option<u64>, id: &str, kind: &str) -> &mut Item {
        let last = |test: &dyn Fn(&Item) -> bool| {
            self.items.iter().rposition(|item| item.content["type"] == kind && test(item))
        };
        let found = last(&|item| item.is_named(id))
            .or_else(|| last(&|item| !item.done && (index.is_none() || item.index == index)));
        let position = found.unwrap_or_else(|| self.open(index, json!({ "type": kind })));
        &mut self.items[position]
    }

    fn close(&mut self, index: Option<u64>, content: &Value, host: &dyn Host) {
        let Some(kind) = content["type"].as_str() else { return };
        let item = self.item(index, item_name(content), kind);
        item.content = content.clone();
        if kind == "message" && !item.done && item.streamed.is_empty() {
            for part in list(&content["content"]) {
                show_text(host, part["text"].as_str().unwrap_or(string(&part["refusal"])), item.phase());
            }
        }
        item.done = true;
    }

    fn end(&mut self, kind: &str, response: &Value, host: &dyn Host) {
        // The summary repeats every item, so it counts only from a server that closed none itself.
        if !self.items.iter().any(|item| item.done) {
            list(&response["output"]).iter().for_each(|content| self.close(None, content, host));
        }
        self.usage = read_usage(&response["usage"], "input_tokens", "output_tokens");
        self.ending = Some(match (kind, string(&response["incomplete_details"]["reason"])) {
            ("failed", _) => Ending::Invalid,
            (_, "content_filter") => Ending::Declined,
            ("completed", "") => Ending::Finished,
            _ => Ending::OutputLimit,
        });
    }
}

impl Item {
    fn is_named(&self, id: &str) -> bool {
        !id.is_empty() && (self.content["id"] == id || self.content["call_id"] == id)
    }

    fn phase(&self) -> Option<Phase> {
        Phase::deserialize(&self.content["phase"]).ok()
    }
}

fn item_name(content: &Value) -> &str {
    content["call_id"].as_str().unwrap_or(string(&content["id"]))
}

fn encode_reply(text: &str, phase: Option<Phase>) -> Value {
    let mut reply = json!({ "type": "message", "role": "assistant", "content": text });
    if let Some(phase) = phase {
        reply["phase"] = json!(phase);
    }
    reply
}

fn encode_tool(tool: &ToolDefinition) -> Value {
    // Strict mode would make every optional argument required.
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.schema,
        "strict": false,
    })
}
