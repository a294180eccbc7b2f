//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Ending, INPUT_TOKENS, Kind, Moment, OUTPUT_TOKENS, Part, call_count};

pub(super) fn events(moment: Moment, parts: &[Part], model: &Value) -> Vec<Value> {
    match (moment, parts.split_last()) {
        (Moment::Begin, _) => {
            let message = json!({
                "id": "msg_scripted",
                "type": "message",
                "role": "assistant",
                "model": model,
                "content": [],
                "stop_reason": null,
                "usage": { "input_tokens": INPUT_TOKENS, "output_tokens": 1 },
            });
            vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })]
        }
        (Moment::End(ending), _) => {
            let reason = match ending {
                Ending::Completed if call_count(parts) > 0 => "tool_use",
                Ending::Completed => "end_turn",
                Ending::OutputLimit => "max_tokens",
                Ending::Declined => "refusal",
            };
            let delta = json!({ "stop_reason": reason, "stop_sequence": null });
            vec![
                json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": OUTPUT_TOKENS } }),
                json!({ "type": "message_stop" }),
            ]
        }
        (_, Some((part, earlier))) => block_events(moment, part, earlier.len()),
        (_, None) => Vec::new(),
    }
}

fn block_events(moment: Moment, part: &Part, index: usize) -> Vec<Value> {
    let start =
        |block: Value| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let delta = |delta: Value| json!({ "type": "content_block_delta", "index": index, "delta": delta });
    let stop = || json!({ "type": "content_block_stop", "index": index });
    let event = match (moment, &part.kind) {
        (Moment::Open, Kind::Text { .. }) => start(json!({ "type": "text", "text": "" })),
        (Moment::Open, Kind::Thought) => {
            start(json!({ "type": "thinking", "thinking": "", "signature": "" }))
        }
        (Moment::Open, Kind::Call { name }) => start(
            json!({ "type": "tool_use", "id": format!("toolu_{}", part.id), "name": name, "input": {} }),
        ),
        (Moment::Delta(text), Kind::Text { .. }) => delta(json!({ "type": "text_delta", "text": text })),
        (Moment::Delta(text), Kind::Thought) => delta(json!({ "type": "thinking_delta", "thinking": text })),
        (Moment::Delta(text), _) => delta(json!({ "type": "input_json_delta", "partial_json": text })),
        (_, Kind::Thought) => {
            let signature = format!("signed_{}", part.id);
            return vec![delta(json!({ "type": "signature_delta", "signature": signature })), stop()];
        }
        _ => stop(),
    };
    vec![event]
}
