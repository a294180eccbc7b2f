//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Ending, INPUT_TOKENS, Kind, Moment, OUTPUT_TOKENS, Part};

pub(super) fn events(moment: Moment, parts: &[Part], model: &Value) -> Vec<Value> {
    let response = |status: &str| {
        json!({
            "id": "resp_scripted",
            "object": "response",
            "created_at": 0,
            "model": model,
            "status": status,
            "error": null,
            "output": parts.iter().map(finished_item).collect::<Value>(),
            "parallel_tool_calls": true,
            "tool_choice": "auto",
            "tools": [],
        })
    };
    match (moment, parts.split_last()) {
        (Moment::Begin, _) => {
            vec![json!({ "type": "response.created", "response": response("in_progress") })]
        }
        (Moment::End(ending), _) => {
            let (status, details) = match ending {
                Ending::Completed => ("completed", Value::Null),
                Ending::OutputLimit => ("incomplete", json!({ "reason": "max_output_tokens" })),
                Ending::Declined => ("incomplete", json!({ "reason": "content_filter" })),
            };
            let mut response = response(status);
            response["incomplete_details"] = details;
            response["usage"] = json!({
                "input_tokens": INPUT_TOKENS,
                "output_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            });
            vec![json!({ "type": format!("response.{status}"), "response": response })]
        }
        (_, Some((part, earlier))) => item_events(moment, part, earlier.len()),
        (_, None) => Vec::new(),
    }
}

fn item_events(moment: Moment, part: &Part, index: usize) -> Vec<Value> {
    let event = |name: &str, mut fields: Value| {
        fields["type"] = format!("response.{name}").into();
        fields["output_index"] = index.into();
        if !name.starts_with("output_item") {
            fields["item_id"] = item_id(part).into();
        }
        fields
    };
    let added = || event("output_item.added", json!({ "item": opened_item(part) }));
    let done = || event("output_item.done", json!({ "item": finished_item(part) }));
    match (moment, &part.kind) {
        (Moment::Open, Kind::Text { .. }) => {
            vec![added(), event("content_part.added", json!({ "content_index": 0, "part": output_text("") }))]
        }
        (Moment::Open, _) => vec![added()],
        (Moment::Delta(text), Kind::Text { .. }) => {
            vec![event("output_text.delta", json!({ "content_index": 0, "delta": text, "logprobs": [] }))]
        }
        (Moment::Delta(text), Kind::Thought) => {
            vec![event("reasoning_summary_text.delta", json!({ "summary_index": 0, "delta": text }))]
        }
        (Moment::Delta(text), _) => vec![event("function_call_arguments.delta", json!({ "delta": text }))],
        (_, Kind::Call { name }) => {
            vec![
                event("function_call_arguments.done", json!({ "name": name, "arguments": part.text })),
                done(),
            ]
        }
        _ => vec![done()],
    }
}

fn opened_item(part: &Part) -> Value {
    let mut item = match &part.kind {
        Kind::Text { phase } => {
            json!({ "type": "message", "role": "assistant", "phase": phase, "content": [] })
        }
        Kind::Thought => json!({ "type": "reasoning", "summary": [] }),
        Kind::Call { name } => {
            json!({ "type": "function_call", "call_id": format!("call_{}", part.id), "name": name, "arguments": "" })
        }
    };
    item["id"] = item_id(part).into();
    item["status"] = "in_progress".into();
    item
}

fn finished_item(part: &Part) -> Value {
    let mut item = opened_item(part);
    item["status"] = "completed".into();
    match part.kind {
        Kind::Text { .. } => item["content"] = json!([output_text(&part.text)]),
        Kind::Thought => {
            item["summary"] = json!([{ "type": "summary_text", "text": part.text }]);
            item["encrypted_content"] = format!("encrypted_{}", part.id).into();
        }
        Kind::Call { .. } => item["arguments"] = part.text.as_str().into(),
    }
    item
}

fn item_id(part: &Part) -> String {
    format!("item_{}", part.id)
}

fn output_text(text: &str) -> Value {
    json!({ "type": "output_text", "text": text, "annotations": [] })
}
