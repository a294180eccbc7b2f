//! An agent that dies, hangs, floods or sends nonsense.

use daybook_backends::acp::{MESSAGE_BYTES_MAX, TURN_BYTES_MAX};
use daybook_model::agent::Notice;
use daybook_scenario::Prompt;

use super::*;

#[tokio::test]
async fn a_banner_and_stray_lines_are_passed_over() {
    let rig = AgentRig::with(|manner| manner.banner = b"Welcome \xff!\r\n\n{ tips: 3 }\n[1]\n").await;
    let prompt = rig.prompt("Go.").await;
    prompt.process.print("warning: old cache\n");
    prompt.say("Hello").finish();
    let turn = rig.ended().await;
    assert_eq!((turn.status(), turn.reply().as_str()), (COMPLETED, "Hello"));
}

#[tokio::test]
async fn a_broken_agent_leaves_the_transcript_and_can_be_reconnected() {
    type Fault = fn(&Prompt);
    let faults: [(Fault, &str); 6] = [
        (|prompt| prompt.process.die(), "has stopped"),
        (|prompt| prompt.process.print("{\"jsonrpc\":\"2.0\",\"id\":\n"), "makes no sense"),
        (|prompt| prompt.answer(json!({ "result": [] })), "makes no sense"),
        (|prompt| prompt.process.print(vec![b'x'; MESSAGE_BYTES_MAX + 1]), "a message of more than"),
        (|prompt| prompt.process.print("chatter\n".repeat(100_000)), "keeps printing"),
        (|prompt| (0..TURN_BYTES_MAX >> 11).for_each(|_| _ = prompt.think("a").say("b")), "more in one turn"),
    ];
    for (fault, cause) in faults {
        let rig = AgentRig::new().await;
        let prompt = rig.prompt("Go.").await;
        fault(prompt.say("Kept"));
        let turn = rig.ended().await;
        assert_eq!(turn.status(), failed(FailureKind::Disconnected), "{cause}");
        assert!(
            turn.reply().starts_with("Kept") && turn.detail.as_ref().unwrap().contains(cause),
            "{:?}",
            turn.detail
        );
        assert_eq!(rig.settled().await.status, AgentStatus::Disconnected(turn.detail.clone().unwrap()));
        assert!(prompt.process.was_killed());

        let state = rig.connect().await;
        assert_eq!((&state.status, state.notice), (&AgentStatus::Ready, Some(Notice::Interrupted)));
    }
}

#[tokio::test]
async fn an_error_ends_the_turn_and_not_the_connection() {
    let rig = AgentRig::new().await;
    let error =
        json!({ "code": -32603, "message": "Internal error", "data": { "details": "Quota used up" } });
    rig.prompt("Go.").await.answer(json!({ "error": error }));
    assert!(rig.ended().await.detail.as_ref().unwrap().contains("Quota used up"));
    assert_eq!((rig.exchange("Fine").await.status(), rig.agent.processes().len()), (COMPLETED, 1));
}

#[tokio::test]
async fn force_stop_ends_an_agent_that_ignores_stop() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    drop(prompt.say("Half").ask(command("a")));
    rig.review().await;
    rig.engine.stop(rig.conversation).await.unwrap();
    patiently(prompt.cancelled()).await;
    assert_eq!(rig.transcript().await.turns[0].status(), Status::Stopping);

    rig.engine.force_stop(rig.conversation).await.unwrap();
    assert!(prompt.process.was_killed());
    let turn = rig.ended().await;
    assert_eq!((turn.status(), turn.reply().as_str()), (Status::Ended(Outcome::ForceStopped), "Half"));
    assert_eq!(rig.engine.overview().inbox.unsettled().count(), 0);
    assert_eq!(rig.exchange("Back").await.notice, Some(Notice::Interrupted));
}

#[tokio::test]
async fn an_opening_that_hangs_is_abandoned_by_stop_or_cancel() {
    let rig = AgentRig::with(|manner| manner.hangs_at = Some("session/new")).await;
    let launched = async |count| {
        while rig.agent.processes().len() < count {
            tokio::task::yield_now().await;
        }
        rig.agent.processes().remove(count - 1)
    };
    rig.engine.send(rig.ask("Go.")).await.unwrap();
    let process = patiently(launched(1)).await;
    rig.engine.stop(rig.conversation).await.unwrap();
    assert_eq!(rig.ended().await.status(), Status::Ended(Outcome::Stopped));
    patiently(process.killed()).await;

    rig.engine
        .connect_agent(rig.conversation, &rig.vault, daybook_model::agent::Agent::ClaudeCode)
        .await
        .unwrap();
    let process = patiently(launched(2)).await;
    rig.engine.disconnect_agent(rig.conversation).await;
    assert!(process.was_killed() && rig.engine.overview().agent(rig.conversation).is_none());
}

#[tokio::test]
async fn nothing_is_done_for_an_agent_between_turns() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    let mcp = prompt.mcp().await;
    prompt.finish();
    let turn = rig.ended().await;

    assert_eq!(prompt.say("Late").ask(command("a")).await, "cancelled");
    assert!(mcp.call("list_notes", json!({})).await.contains("No turn is running"));
    assert!(
        prompt.request("fs/read_text_file", json!({ "path": rig.path("Plan.md") })).await["error"]
            .is_object()
    );
    assert!(
        patiently(prompt.request("terminal/create", json!({ "command": "ls" }))).await["error"].is_object()
    );
    assert_eq!(rig.ended().await, turn);
}
