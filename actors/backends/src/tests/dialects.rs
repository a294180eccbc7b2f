//! Streams as servers other than the reference ones write them.

use daybook_model::chat::FailureKind;
use serde_json::Value;

use super::*;

/// Events without `event:` lines.
fn stream(events: &[Value]) -> Reply {
    Reply::raw(events.iter().map(|event| format!("data: {event}\n\n")))
}

/// The calls that `events` lead to, once the provider has accepted their results.
async fn calls_of(wire: Wire, events: &[Value]) -> Vec<String> {
    let turn = Rig::new(wire).await.given([stream(events), Reply::saying("Done")]).ask().await;
    turn.then_said("Done");
    turn.calls
}

fn text_events(wire: Wire, text: &str) -> Vec<Value> {
    match wire {
        Wire::Responses => vec![
            json!({ "type": "response.output_text.delta", "delta": text }),
            json!({ "type": "response.completed" }),
        ],
        Wire::Messages => vec![
            json!({ "type": "content_block_delta", "delta": { "text": text } }),
            json!({ "type": "message_stop" }),
        ],
        Wire::Completions => {
            vec![json!({ "choices": [{ "delta": { "content": text }, "finish_reason": "stop" }] })]
        }
    }
}

#[tokio::test]
async fn a_stream_gives_the_same_text_wherever_it_is_split() {
    on_every_wire(async |rig| {
        let events = text_events(rig.wire, "a 猫\r\n");
        let events = events.iter().map(|event| format!("data: {event}\r\n\r\n: 猫\r\n\r\n"));
        let bytes = format!("\u{feff}{}", events.collect::<String>()).into_bytes();
        let halves = (0..bytes.len()).map(|at| Reply::raw([&bytes[..at], &bytes[at..]]));
        for reply in halves.chain([Reply::raw(bytes.chunks(1))]) {
            rig.given([reply]).ask().await.then_said("a 猫\r\n");
        }
    })
    .await;
}

#[tokio::test]
async fn events_of_any_shape_end_a_turn_without_a_panic() {
    const KINDS: &[&str] = &[
        "response.output_item.added",
        "response.output_item.done",
        "response.output_text.delta",
        "response.function_call_arguments.done",
        "response.completed",
        "content_block_start",
        "content_block_delta",
        "message_delta",
        "message_stop",
        "function_call",
        "message",
        "tool_use",
    ];
    const FIELDS: &str =
        "item delta index content_block content text arguments choices tool_calls function usage";
    fn value(random: &mut fastrand::Rng, depth: u8) -> Value {
        match random.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => Value::Null,
            1 => random.u8(..2).into(),
            2 => "x".into(),
            3 => json!([value(random, depth - 1)]),
            _ => object(random, depth - 1),
        }
    }
    fn object(random: &mut fastrand::Rng, depth: u8) -> Value {
        let mut object: Value = FIELDS.split(' ').map(|field| (field, value(random, depth))).collect();
        object["type"] = json!(random.choice(KINDS));
        object
    }
    on_every_wire(async |rig| {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let events: Vec<_> = (0..8).map(|_| object(&mut random, 1)).collect();
            let reply = stream(&events);
            rig.provider.otherwise(move |request| {
                if request.tool_results().is_empty() { reply.clone() } else { Reply::saying("Done") }
            });
            let outcome = rig.ask().await.outcome.map_err(|failure| failure.kind);
            assert!(matches!(outcome, Ok(Finish::Completed) | Err(FailureKind::StreamBroke)), "seed {seed}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_responses_call_is_found_wherever_the_server_puts_it() {
    let call = |id: &str, arguments: &str| json!({ "type": "function_call", "call_id": id, "name": id, "arguments": arguments });
    let added = |id| json!({ "type": "response.output_item.added", "item": call(id, "") });
    let delta =
        |id, text| json!({ "type": "response.function_call_arguments.delta", "item_id": id, "delta": text });
    let done = |id, arguments| json!({ "type": "response.output_item.done", "item": call(id, arguments) });
    let (a, b) = (r#"{"n":1}"#, r#"{"n":2}"#);
    let summary =
        json!({ "type": "response.completed", "response": { "output": [call("a", a), call("b", b)] } });
    let end = json!({ "type": "response.completed" });
    let dialects = [
        vec![
            added("a"),
            delta("a", a),
            added("b"),
            delta("b", b),
            done("a", a),
            done("b", b),
            summary.clone(),
        ],
        vec![added("a"), added("b"), delta("a", a), delta("b", b), end.clone()],
        vec![added("a"), delta("a", a), done("a", ""), added("b"), delta("b", b), done("b", ""), end.clone()],
        vec![done("a", a), done("b", b), end],
        vec![summary],
    ];
    for events in dialects {
        assert_eq!(calls_of(Wire::Responses, &events).await, [format!("a {a}"), format!("b {b}")]);
    }
}

#[tokio::test]
async fn responses_text_sent_only_with_the_finished_item_is_shown_once() {
    let item = json!({ "type": "message", "content": [{ "type": "output_text", "text": "Hi" }] });
    let events = [
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "output": [item] } }),
    ];
    Rig::new(Wire::Responses).await.given([stream(&events)]).ask().await.then_said("Hi");
}

#[tokio::test]
async fn a_failed_response_is_explained_by_its_own_error() {
    let error = json!({ "code": "insufficient_quota", "message": "Pay up" });
    let events = [json!({ "type": "response.failed", "response": { "error": error } })];
    let turn = Rig::new(Wire::Responses).await.given([stream(&events)]).ask().await;
    assert_eq!(turn.failure().kind, FailureKind::OutOfCredit);
}

#[tokio::test]
async fn completions_calls_are_told_apart_without_indexes_or_ids() {
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: Value| {
        let call = json!({ "index": index, "id": id, "function": { "name": name, "arguments": arguments } });
        json!({ "choices": [{ "delta": { "tool_calls": [call] } }] })
    };
    let (open, close, whole) = (|| json!("{"), || json!("}"), || json!({}));
    let dialects = [
        vec![piece(None, "1", "a", open()), piece(None, "", "", close()), piece(None, "2", "b", whole())],
        vec![piece(Some(0), "1", "a", whole()), piece(Some(0), "2", "b", whole())],
        vec![piece(None, "", "a", whole()), piece(None, "", "b", Value::Null)],
        vec![
            piece(Some(0), "1", "a", open()),
            piece(Some(1), "2", "b", whole()),
            piece(Some(0), "1", "a", close()),
        ],
    ];
    for mut events in dialects {
        events.push(json!({ "choices": [{ "finish_reason": "stop" }] }));
        assert_eq!(calls_of(Wire::Completions, &events).await, ["a {}", "b {}"]);
    }
}

fn message_with(block: &Value, stop_reason: &str) -> [Value; 3] {
    [
        json!({ "type": "content_block_start", "content_block": block }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason } }),
        json!({ "type": "message_stop" }),
    ]
}

#[tokio::test]
async fn a_messages_call_runs_from_its_opening_block_unless_anthropic_disowns_it() {
    let call = json!({ "type": "tool_use", "id": "1", "name": "a", "input": { "n": 1 } });
    assert_eq!(calls_of(Wire::Messages, &message_with(&call, "tool_use")).await, [r#"a {"n":1}"#]);

    let disowned = stream(&message_with(&call, "schema_enforcement_failed"));
    let turn = Rig::new(Wire::Messages).await.given([disowned]).ask().await;
    assert_eq!((turn.failure().kind, turn.calls.len()), (FailureKind::StreamBroke, 0));
}

#[tokio::test]
async fn a_paused_turn_is_sent_back_as_it_came() {
    let block = json!({ "type": "redacted_thinking", "data": "opaque" });
    let rig = Rig::new(Wire::Messages).await;
    rig.given([stream(&message_with(&block, "pause_turn")), Reply::saying("Hi")]).ask().await.then_said("Hi");
    let expected =
        json!([{ "role": "user", "content": "Hello" }, { "role": "assistant", "content": [block] }]);
    assert_eq!(rig.provider.requests()[1].body["messages"], expected);
}
