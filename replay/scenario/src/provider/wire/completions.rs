//! Chat Completions.

use serde_json::{Value, json};

use super::{Ending, INPUT_TOKENS, Kind, Moment, OUTPUT_TOKENS, Part, call_count};

pub(super) fn events(moment: Moment, parts: &[Part], model: &Value) -> Vec<Value> {
    let chunk = |choices: Value| {
        let object = "chat.completion.chunk";
        json!({ "id": "chatcmpl-scripted", "object": object, "created": 0, "model": model, "choices": choices })
    };
    let choice =
        |delta: Value, reason| chunk(json!([{ "index": 0, "delta": delta, "finish_reason": reason }]));
    let call = |mut call: Value| {
        call["index"] = (call_count(parts) - 1).into();
        json!({ "tool_calls": [call] })
    };
    let delta = match (moment, parts.last().map(|part| (&part.kind, &part.id))) {
        (Moment::Begin, _) => json!({ "role": "assistant", "content": null }),
        (Moment::Open, Some((Kind::Call { name }, id))) => call(json!({
            "id": format!("call_{id}"),
            "type": "function",
            "function": { "name": name, "arguments": "" },
        })),
        (Moment::Delta(text), Some((Kind::Call { .. }, _))) => {
            call(json!({ "function": { "arguments": text } }))
        }
        (Moment::Delta(text), Some((Kind::Thought, _))) => json!({ "reasoning_content": text }),
        (Moment::Delta(text), _) => json!({ "content": text }),
        (Moment::End(ending), _) => {
            let reason = match ending {
                Ending::Completed if call_count(parts) > 0 => "tool_calls",
                Ending::Completed => "stop",
                Ending::OutputLimit => "length",
                Ending::Declined => "content_filter",
            };
            let mut usage = chunk(json!([]));
            usage["usage"] = json!({
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            });
            return vec![choice(json!({}), Some(reason)), usage];
        }
        _ => return Vec::new(),
    };
    vec![choice(delta, None)]
}
