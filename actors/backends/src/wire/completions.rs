//! Chat Completions, as local servers and gateways speak it.

use std::ops::ControlFlow;

use daybook_model::chat::Usage;
use serde_json::{Value, json};

use super::{
    Answer, Call, Ending, Wire, alternating_messages, arguments_text, data_url, list, message, read_usage,
    set_tools, show_text, show_thought, string,
};
use crate::{Host, ToolDefinition, ToolResult, TurnRequest};

#[derive(Default)]
pub(crate) struct Completions {
    text: String,
    reasoning: String,
    refused: bool,
    calls: Vec<PartialCall>,
    ending: Option<Ending>,
    usage: Option<Usage>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Wire for Completions {
    const PATH: &'static str = "chat/completions";
    const CONVERSATION: &'static str = "messages";

    fn encode_request(model: &str, request: &TurnRequest) -> Value {
        let system = (!request.instructions.is_empty()).then(|| message("system", &request.instructions));
        let mut body = json!({ "model": model, "stream": true, "stream_options": { "include_usage": true } });
        body[Self::CONVERSATION] = system.into_iter().chain(alternating_messages::<Self>(request)).collect();
        set_tools(&mut body, request.tools.iter().map(encode_tool));
        body
    }

    fn encode_image(media_type: &str, base64: &str) -> Value {
        json!({ "type": "image_url", "image_url": { "url": data_url(media_type, base64) } })
    }

    fn encode_results(results: Vec<(String, ToolResult)>) -> Vec<Value> {
        results
            .into_iter()
            .map(|(id, result)| json!({ "role": "tool", "tool_call_id": id, "content": result.text }))
            .collect()
    }

    fn decode(&mut self, event: &Value, host: &dyn Host) -> ControlFlow<()> {
        let choice = &event["choices"][0];
        let delta = &choice["delta"];
        // llama.cpp and LiteLLM use the first name and expect it back; Ollama uses the second.
        let reasoning = delta["reasoning_content"].as_str();
        self.reasoning.push_str(reasoning.unwrap_or_default());
        show_thought(host, reasoning.unwrap_or(string(&delta["reasoning"])));

        self.text.push_str(string(&delta["content"]));
        show_text(host, string(&delta["content"]), None);
        self.refused |= !string(&delta["refusal"]).is_empty();
        show_text(host, string(&delta["refusal"]), None);

        list(&delta["tool_calls"]).iter().for_each(|piece| self.extend_call(piece));
        self.usage = read_usage(&event["usage"], "prompt_tokens", "completion_tokens").or(self.usage);
        self.ending = match string(&choice["finish_reason"]) {
            "" => self.ending,
            "length" => Some(Ending::OutputLimit),
            "content_filter" => Some(Ending::Declined),
            "error" => Some(Ending::Invalid),
            _ if self.refused => Some(Ending::Declined),
            _ => Some(Ending::Finished),
        };
        // Usage follows the finish reason, so only the end of the stream ends the answer.
        ControlFlow::Continue(())
    }

    fn finish(self) -> Option<Answer> {
        let calls: Vec<_> =
            self.calls.iter().map(|call| Call::new(&call.id, &call.name, &call.arguments)).collect();
        let mut echo = message("assistant", &self.text);
        echo["tool_calls"] = calls.iter().map(encode_call).collect();
        if !self.reasoning.is_empty() {
            echo["reasoning_content"] = self.reasoning.into();
        }
        Some(Answer { ending: self.ending?, calls, echo: vec![echo], usage: self.usage })
    }
}

impl Completions {
    fn extend_call(&mut self, piece: &Value) {
        let (index, id) = (piece["index"].as_u64(), string(&piece["id"]));
        let name = string(&piece["function"]["name"]);
        // Some servers number every call 0, or none, so a name under another ID also starts a new call.
        let continues = |call: &PartialCall| match (index, id) {
            (Some(_), _) if call.index != index => false,
            _ if name.is_empty() || call.name.is_empty() => true,
            (_, "") => index.is_some(),
            _ => call.id == id,
        };
        let position = self.calls.iter().rposition(continues).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, id: id.to_owned(), ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        if call.name.is_empty() {
            call.name = name.to_owned();
        }
        call.arguments.push_str(&arguments_text(&piece["function"]["arguments"]));
    }
}

fn encode_tool(tool: &ToolDefinition) -> Value {
    json!({
        "type": "function",
        "function": { "name": tool.name, "description": tool.description, "parameters": tool.schema },
    })
}

fn encode_call(call: &Call) -> Value {
    json!({
        "type": "function",
        "id": call.id,
        "function": { "name": call.tool.name, "arguments": call.echoed_arguments().to_string() },
    })
}
