//! External agents, played by a scripted one.

mod continuing;
mod faults;
mod files;
mod modes;
mod note_tools;
mod own_writes;
mod permissions;

use daybook_engine::{AgentStatus, ImageSource};
use daybook_model::agent::{PlanEntry, Progress};
use daybook_model::chat::FailureKind;
use daybook_model::turn::{Outcome, Status, Voice};
use daybook_projections::Part;
use serde_json::{Value, json};

use crate::support::{AgentRig, patiently};

const COMPLETED: Status = Status::Ended(Outcome::Completed);

fn failed(kind: FailureKind) -> Status {
    Status::Ended(Outcome::Failed(kind))
}

fn command(id: &str) -> Value {
    json!({ "toolCallId": id, "kind": "execute", "title": "Run ls", "rawInput": { "command": "ls" } })
}

#[tokio::test]
async fn words_thoughts_plans_and_overlapping_calls_read_the_same_after_a_restart() {
    let mut rig = AgentRig::new().await;
    let prompt = rig.prompt("Tidy up.").await;
    let diff = json!({ "type": "diff", "path": "/a.txt", "oldText": "one", "newText": "two" });
    let plan = |status| json!({ "sessionUpdate": "plan", "entries": [{ "content": "Look", "priority": "low", "status": status }] });
    prompt.think("Hm.").say("Look").say("ing.").update(plan("pending")).call(command("a"));
    prompt.call(json!({ "toolCallId": "b", "title": "Edit", "kind": "edit" })).say("Meanwhile.");
    prompt.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": "b", "title": "Edit a.txt", "content": [diff] }));
    prompt.update(json!({ "sessionUpdate": "not_invented_yet" })).update(plan("completed"));
    prompt.end_call("b", "completed", "").end_call("a", "failed", "No such folder").end_call(
        "a",
        "completed",
        "",
    );
    prompt.finish();

    let turn = rig.ended().await;
    assert_eq!((turn.status(), turn.reply().as_str()), (COMPLETED, "Looking.\n\nMeanwhile."));
    assert_eq!(turn.parts[0], Part::Said { voice: Voice::Thought, text: "Hm.".into() });
    assert_eq!(turn.plan, [PlanEntry { text: "Look".into(), progress: Progress::Completed }]);
    assert_eq!(rig.cards().await, ["Run ls: Failed", "Edit a.txt: Done"]);
    let cards: Vec<_> = turn.tools().collect();
    assert_eq!(&*cards[0].answer.as_ref().unwrap().text, "No such folder");
    assert_eq!(cards[1].own.as_ref().unwrap().diffs[0].after, "two");
    rig.restart().await;
    assert_eq!(rig.ended().await, turn);
}

#[tokio::test]
async fn one_connection_serves_a_conversation_until_it_is_left() {
    let mut rig = AgentRig::new().await;
    let first = rig.prompt("One").await;
    assert!(first.blocks()[0].contains("read_note_blocks"));
    first.finish();
    rig.ended().await;
    let second = rig.prompt("Two").await;
    assert_eq!((second.blocks(), rig.agent.processes().len()), (vec!["Two"], 1));
    second.finish();
    rig.ended().await;

    rig.open = None;
    patiently(second.process.killed()).await;
    rig.overview_when(|overview| overview.agent(rig.conversation).is_none()).await;
}

#[tokio::test]
async fn closing_does_not_wait_for_an_agent_that_hangs() {
    let mut rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    patiently(rig.engine.close()).await;
    assert!(prompt.process.was_killed());
    rig.restart().await;
    assert_eq!(rig.ended().await.status(), Status::Ended(Outcome::Interrupted));
}

#[tokio::test]
async fn stop_asks_the_agent_and_keeps_the_connection() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    prompt.say("Half");
    rig.engine.stop(rig.conversation).await.unwrap();
    patiently(prompt.cancelled()).await;
    prompt.say(" more").answer(json!({ "result": { "stopReason": "cancelled" } }));
    let turn = rig.ended().await;
    assert_eq!((turn.status(), turn.reply().as_str()), (Status::Ended(Outcome::Stopped), "Half more"));
    assert_eq!((rig.exchange("Next").await.notice, rig.agent.processes().len()), (None, 1));
}

#[tokio::test]
async fn a_model_is_picked_from_those_offered_and_a_blocked_one_never() {
    let mut rig = AgentRig::new().await;
    let offered = rig.connect().await.offer.clone().unwrap().models.choices;
    assert_eq!(offered.iter().map(|model| model.id.as_str()).collect::<Vec<_>>(), ["quick", "deep"]);
    for (route, request) in
        [("claude-code:deep", "set_config_option deep"), ("claude-code", "set_config_option quick")]
    {
        rig.route = route;
        rig.agent.take_requests();
        rig.exchange("Hello").await;
        assert_eq!(rig.agent.take_requests(), [request, "set_mode default", "prompt"]);
    }
    for route in ["claude-code:fable", "claude-code:unheard-of"] {
        rig.route = route;
        assert_eq!(rig.undelivered().await.status(), failed(FailureKind::ModelUnavailable));
    }
}

#[tokio::test]
async fn a_slash_command_is_sent_alone() {
    let rig = AgentRig::new().await;
    assert_eq!(rig.prompt("/compact now").await.blocks(), ["/compact now"]);
}

#[tokio::test]
async fn images_go_only_to_an_agent_that_advertises_them() {
    for takes_images in [true, false] {
        let rig = AgentRig::with(|manner| manner.takes_images = takes_images).await;
        let source = ImageSource::Rgba { width: 1, height: 1, pixels: vec![255; 4] };
        let mut ask = rig.ask("Look");
        ask.draft.images.push(rig.engine.attach_image(rig.conversation, &[], source).await.unwrap());
        if takes_images {
            let prompt = rig.deliver(ask).await;
            assert_eq!(prompt.blocks()[1..], ["image/png", "Look"]);
            assert!(prompt.blocks()[0].contains("When you transcribe an image"));
        } else {
            rig.engine.send(ask.clone()).await.unwrap();
            assert!(rig.ended().await.detail.as_ref().unwrap().contains("does not take images"));
            assert!(rig.engine.send(ask).await.unwrap_err().to_string().contains("does not take images"));
        }
    }
}

#[tokio::test]
async fn a_need_to_sign_in_saves_the_turn_and_nothing_is_sent_again() {
    for method in ["session/new", "session/prompt"] {
        let rig = AgentRig::with(|manner| manner.signed_out_at = Some(method)).await;
        assert_eq!(rig.undelivered().await.status(), failed(FailureKind::SignInRequired));
        let AgentStatus::NeedsSignIn(methods) = rig.settled().await.status.clone() else { panic!("no card") };
        assert_eq!(methods[0].terminal.as_ref().unwrap().arguments, ["login"]);

        rig.agent.take_requests();
        rig.agent.adjust(|manner| manner.signed_out_at = None);
        let state = rig.connect().await;
        assert_eq!((&state.status, state.notice), (&AgentStatus::Ready, None));
        assert!(!rig.agent.take_requests().contains(&"prompt".into()));
    }
}
