//! An agent's requests to use its own tools.

use daybook_model::preset::Preset;
use daybook_model::profile::Policy;

use super::*;

#[tokio::test]
async fn a_person_allows_once_or_rejects_by_the_option_s_kind() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    let asked = prompt.call(command("a")).ask(json!({ "toolCallId": "a" }));
    let review = rig.review().await;
    assert_eq!(review.permission.as_ref().unwrap().call.input, r#"{"command":"ls"}"#);
    rig.engine.accept(review.id, Vec::new()).await.unwrap();
    assert_eq!(asked.await, "allow_once");

    let asked = prompt.end_call("a", "completed", "").ask(command("b"));
    rig.engine.reject(rig.review().await.id).await.unwrap();
    assert_eq!(asked.await, "reject_once");
    assert_eq!(prompt.ask_among(command("c"), &["allow_always", "reject_always"]).await, "cancelled");
    prompt.finish();
    rig.ended().await;
    assert_eq!(
        rig.cards().await,
        [
            "Run ls: The request was allowed once. Done",
            "Run ls: The request was rejected",
            "Run ls: Refused: the agent offered no way to allow this just once"
        ]
    );
}

#[tokio::test]
async fn auto_allows_only_the_reading_of_notes_and_full_auto_anything_once() {
    for policy in Policy::ALL {
        let rig = AgentRig::new().await;
        std::fs::create_dir(rig.path("Private")).unwrap();
        for name in ["Private/Diary.md", "data.txt", "../Outside.md"] {
            rig.write(name, "Text");
        }
        rig.engine.update_settings(|settings| settings.hidden_folders.push("Private".into())).await.unwrap();
        rig.engine.set_ceiling(policy, true).await.unwrap();
        let ask = rig.ask("Go.");
        ask.unattended.cancel();
        let prompt = rig.deliver(ask).await;
        let cases: [(_, &[_], _); 8] = [
            ("read", &["Plan.md"], Policy::Auto),
            ("read", &["Plan.md", "../Outside.md"], Policy::FullAuto),
            ("read", &["Private/Diary.md"], Policy::FullAuto),
            ("read", &["data.txt"], Policy::FullAuto),
            ("read", &[], Policy::FullAuto),
            ("search", &[""], Policy::FullAuto),
            ("edit", &["Plan.md"], Policy::FullAuto),
            ("execute", &[], Policy::FullAuto),
        ];
        for (id, (kind, paths, least)) in cases.into_iter().enumerate() {
            let locations: Vec<_> = paths.iter().map(|path| json!({ "path": rig.path(path) })).collect();
            let call =
                json!({ "toolCallId": id.to_string(), "title": "Use", "kind": kind, "locations": locations });
            let (answer, card) = match policy >= least {
                true => ("allow_once", "Use: Auto-approved"),
                false => ("reject_once", "Use: The request was rejected"),
            };
            assert_eq!(prompt.ask(call).await, answer, "{policy} {kind} {paths:?}");
            assert_eq!(rig.cards().await[id], card);
        }
    }
}

#[tokio::test]
async fn with_nobody_there_a_request_is_rejected_and_the_card_says_why() {
    let rig = AgentRig::new().await;
    let ask = rig.ask("Go.");
    ask.unattended.cancel();
    let prompt = rig.deliver(ask).await;
    assert_eq!(prompt.ask(command("a")).await, "reject_once");
    prompt.end_call("a", "failed", "Denied").finish();
    let turn = rig.ended().await;
    assert!(turn.tools().next().unwrap().answer.as_ref().unwrap().summary.contains("nobody was there"));
}

#[tokio::test]
async fn two_equal_requests_each_need_their_own_answer() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    let first = prompt.ask(command("a"));
    let review = rig.review().await;
    let second = prompt.ask(command("b"));
    rig.overview_when(|overview| overview.inbox.pending().count() == 2).await;
    rig.engine.accept(review.id, Vec::new()).await.unwrap();
    assert_eq!(first.await, "allow_once");
    rig.engine.stop(rig.conversation).await.unwrap();
    assert_eq!(second.await, "cancelled");
}

#[tokio::test]
async fn a_request_lapses_with_its_turn_its_connection_or_the_app() {
    for ending in ["turn", "connection", "app"] {
        let mut rig = AgentRig::new().await;
        let prompt = rig.prompt("Go.").await;
        drop(prompt.ask(command("a")));
        let review = rig.review().await;
        match ending {
            "turn" => prompt.finish(),
            "connection" => prompt.process.die(),
            _ => rig.restart().await,
        }
        rig.ended().await;
        assert!(rig.cards().await[0].contains("The request lapsed"), "{ending}");
        assert!(rig.engine.accept(review.id, Vec::new()).await.is_err());
    }
}

#[tokio::test]
async fn plan_only_refuses_every_way_of_changing_a_note() {
    let rig = AgentRig::new().await;
    rig.choose(Preset::PlanOnly).await;
    let prompt = rig.prompt("Go.").await;
    let mcp = prompt.mcp().await;
    assert!(mcp.call("read_note", json!({ "path": "Plan.md" })).await.contains("Monday"));
    assert!(mcp.call("write_note", json!({ "path": "New.md", "content": "x" })).await.contains("Plan only"));
    assert!(mcp.call("propose_terminal_command", json!({ "command": "ls" })).await.contains("Plan only"));
    let written =
        prompt.request("fs/write_text_file", json!({ "path": rig.path("Plan.md"), "content": "x" })).await;
    assert!(written["error"]["message"].as_str().unwrap().contains("Plan only"));
    for kind in ["edit", "switch_mode"] {
        assert_eq!(prompt.ask(json!({ "toolCallId": kind, "kind": kind })).await, "reject_once");
    }
    assert!(rig.engine.overview().inbox.all().is_empty());
}
