//! Turns that go well, or that the user stops.

use daybook_model::chat::{self, FailureKind, Phase, Usage};
use daybook_scenario::Ending;

use super::*;
use crate::builtin::ROUNDS_MAX;

fn exchange(prompt: &str, replies: &[(&str, Option<Phase>)]) -> Exchange {
    let replies = replies.iter().map(|&(text, phase)| chat::Reply { text: text.to_owned(), phase }).collect();
    Exchange { prompt: prompt.to_owned(), pictures: Vec::new(), replies }
}

#[tokio::test]
async fn thoughts_text_and_usage_arrive_in_order() {
    on_every_wire(async |rig| {
        let turn = rig.given([Reply::new().thought("Hm").text("Hi ").text("there")]).ask().await;
        let phase = (rig.wire == Wire::Responses).then_some(Phase::FinalAnswer);
        let expected = [
            Update::Thought("Hm".into()),
            Update::Text { text: "Hi ".into(), phase },
            Update::Text { text: "there".into(), phase },
            Update::Usage(Usage { input_tokens: 10, output_tokens: 5 }),
        ];
        assert_eq!((turn.outcome, turn.updates), (Ok(Finish::Completed), expected.to_vec()));
    })
    .await;
}

#[tokio::test]
async fn a_request_carries_the_key_instructions_history_and_tools() {
    on_every_wire(async |rig| {
        let history = vec![exchange("One?", &[("Yes", None)])];
        rig.given([Reply::saying("Hi")]).run(request(history), Recorder::default()).await.then_said("Hi");
        let sent = &rig.provider.requests()[0];
        assert_eq!(sent.headers["authorization"], "Bearer sk-scripted-key");
        assert_eq!(sent.messages(), ["user: One?", "assistant: Yes", "user: Hello"]);
        assert_eq!(sent.tool_names(), ["read"]);
        assert!(sent.body.to_string().contains("Be brief."));
    })
    .await;
}

#[tokio::test]
async fn tools_run_in_order_and_the_model_hears_their_results() {
    on_every_wire(async |rig| {
        let replies = [
            Reply::new().text("Looking. ").call("read", json!({ "path": "猫.md" })).call("list", json!({})),
            Reply::new().call_verbatim("search", ""),
            Reply::saying("Done."),
        ];
        let turn = rig.given(replies).ask().await;
        turn.then_said("Looking. Done.");
        assert_eq!(turn.calls, [r#"read {"path":"猫.md"}"#, "list {}", "search {}"]);
        let last = &rig.provider.requests()[2];
        assert_eq!(last.tool_results(), ["ran read", "ran list", "ran search"]);
        assert_eq!(last.messages(), ["user: Hello", "assistant: Looking. "]);
    })
    .await;
}

#[tokio::test]
async fn malformed_arguments_reach_the_host_as_written_and_spoil_no_later_request() {
    on_every_wire(async |rig| {
        let replies = [Reply::new().call_verbatim("read", r#"{"path": "a"#), Reply::saying("Sorry.")];
        let turn = rig.given(replies).ask().await;
        turn.then_said("Sorry.");
        assert_eq!(turn.calls, [r#"read {"path": "a"#]);
        assert_eq!(rig.provider.requests()[1].tool_results(), ["not JSON"]);
    })
    .await;
}

#[tokio::test]
async fn a_call_cut_off_by_the_output_limit_never_runs() {
    on_every_wire(async |rig| {
        let reply = Reply::new().text("So").call_verbatim("read", "").ending(Ending::OutputLimit);
        let turn = rig.given([reply]).ask().await;
        assert_eq!((turn.text(), turn.outcome, turn.calls), ("So".into(), Ok(Finish::CutShort), vec![]));
    })
    .await;
}

#[tokio::test]
async fn a_model_that_calls_tools_for_ever_is_stopped() {
    let rig = Rig::new(Wire::Completions).await;
    rig.provider.otherwise(|_| Reply::new().call("read", json!({})));
    let turn = rig.ask().await;
    assert_eq!(turn.failure().kind, FailureKind::ToolLimit);
    assert_eq!((rig.request_count(), turn.calls.len()), (ROUNDS_MAX, ROUNDS_MAX - 1));
    assert!(rig.provider.connection_count() < ROUNDS_MAX / 2, "connections are reused");
}

#[tokio::test]
async fn after_stop_the_second_tool_never_runs_and_the_next_turn_is_whole() {
    on_every_wire(async |rig| {
        let replies = [Reply::new().call("first", json!({})).call("second", json!({})), Reply::saying("Hi")];
        let turn = rig.given(replies).ask_and_stop_at(StopAt::ToolCall).await;
        assert_eq!((turn.outcome, turn.calls), (Ok(Finish::Stopped), vec!["first {}".to_owned()]));
        assert_eq!(rig.request_count(), 1);
        rig.ask().await.then_said("Hi");
    })
    .await;
}

#[tokio::test]
async fn stop_during_the_last_tool_starts_no_request() {
    on_every_wire(async |rig| {
        let turn = rig.given([Reply::new().call("only", json!({}))]).ask_and_stop_at(StopAt::ToolCall).await;
        assert_eq!((turn.outcome, rig.request_count()), (Ok(Finish::Stopped), 1));
    })
    .await;
}

#[tokio::test]
async fn stop_interrupts_a_stream_and_a_back_off() {
    on_every_wire(async |rig| {
        let turn = rig.given([Reply::new().text("Once").hang()]).ask_and_stop_at(StopAt::Text).await;
        assert_eq!((turn.text(), turn.outcome), ("Once".into(), Ok(Finish::Stopped)));

        let busy = Reply::failure(429, "", "Busy").header("retry-after", "100");
        let turn = rig.given([busy]).ask_and_stop_at(StopAt::Retry).await;
        assert_eq!((turn.outcome, rig.request_count()), (Ok(Finish::Stopped), 2));
    })
    .await;
}

#[tokio::test]
async fn stop_interrupts_the_wait_for_a_status() {
    on_every_wire(async |rig| {
        let host = Recorder::default();
        let stop = host.stop.clone();
        rig.provider.otherwise(move |_| {
            stop.cancel();
            Reply::new().hang()
        });
        assert_eq!(rig.run(request(Vec::new()), host).await.outcome, Ok(Finish::Stopped));
    })
    .await;
}

#[tokio::test]
async fn openai_stores_nothing_and_gets_its_reasoning_and_phases_back() {
    let rig = Rig::new(Wire::Responses).await;
    let history =
        vec![exchange("One?", &[("Wait", Some(Phase::Commentary)), ("Yes", Some(Phase::FinalAnswer))])];
    let replies = [Reply::new().thought("Hm").commentary("So").call("read", json!({})), Reply::saying("!")];
    rig.given(replies).run(request(history), Recorder::default()).await.then_said("So!");

    let body = &rig.provider.requests()[1].body;
    assert_eq!((&body["store"], &body["include"]), (&json!(false), &json!(["reasoning.encrypted_content"])));
    let phases = [1, 2, 5].map(|index| body["input"][index]["phase"].as_str().unwrap());
    assert_eq!(phases, ["commentary", "final_answer", "commentary"]);
    assert_eq!(body["input"][4]["encrypted_content"], "encrypted_0_0");
}

#[tokio::test]
async fn anthropic_gets_its_thinking_back_unchanged_and_no_blank_text() {
    let rig = Rig::new(Wire::Messages).await;
    let history = vec![exchange("One?", &[(" ", None)])];
    let first = Reply::new().thought("H").thought("m").text("\n").call("read", json!({ "path": "a" }));
    rig.given([first, Reply::saying("!")]).run(request(history), Recorder::default()).await.then_said("\n!");

    let sent = &rig.provider.requests()[1];
    assert_eq!(sent.headers["anthropic-version"], "2026-10-21");
    assert_eq!(sent.messages(), ["user: One?", "assistant: (no reply)", "user: Hello"]);
    let expected = json!([
        { "type": "thinking", "thinking": "Hm", "signature": "signed_0_0" },
        { "type": "tool_use", "id": "toolu_0_2", "name": "read", "input": { "path": "a" } },
    ]);
    assert_eq!(sent.body["messages"][3]["content"], expected);
}
