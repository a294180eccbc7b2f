//! File callbacks, for an agent without MCP.

use daybook_model::edit::Caution;
use daybook_model::profile::Policy;
use daybook_scenario::Prompt;

use super::*;
use crate::support::{PLAN, PLAN_EDITED};

async fn rig_under(policy: Policy) -> AgentRig {
    let rig = AgentRig::with(|manner| manner.takes_mcp = false).await;
    rig.engine.set_ceiling(policy, true).await.unwrap();
    rig
}

async fn read(prompt: &Prompt, request: Value) -> Option<String> {
    prompt.request("fs/read_text_file", request).await["result"]["content"].as_str().map(str::to_owned)
}

/// Resolves to the error's message, if there is one.
fn write(prompt: &Prompt, path: String, content: &str) -> impl Future<Output = Option<String>> + use<> {
    let answer = prompt.request("fs/write_text_file", json!({ "path": path, "content": content }));
    async { answer.await["error"]["message"].as_str().map(str::to_owned) }
}

#[tokio::test]
async fn a_whole_file_is_reviewed_and_the_agent_hears_how_that_ended() {
    let rig = rig_under(Policy::Ask).await;
    let prompt = rig.prompt("Go.").await;
    assert!(!prompt.blocks()[0].contains("edit_blocks"));
    assert_eq!(read(&prompt, json!({ "path": rig.path("Plan.md") })).await.unwrap(), PLAN);
    assert_eq!(
        read(&prompt, json!({ "path": rig.path("Plan.md"), "line": 3, "limit": 1 })).await.unwrap(),
        "Ship on Monday.\n"
    );

    let written = write(&prompt, rig.path("Plan.md"), PLAN_EDITED);
    rig.engine.reject(rig.review().await.id).await.unwrap();
    assert_eq!((written.await.unwrap().as_str(), rig.plan().as_str()), ("The edit was rejected", PLAN));
    let written = write(&prompt, rig.path("Plan.md"), PLAN_EDITED);
    rig.engine.accept(rig.review().await.id, Vec::new()).await.unwrap();
    assert_eq!((written.await, rig.plan().as_str()), (None, PLAN_EDITED));
    assert_eq!(rig.cards().await[1], "Write Plan.md: The edit was applied");
}

/// How Gemini CLI asks for leave to use one of its own tools on a file.
fn edit(tool: &str, path: &str) -> Value {
    let diff = json!({ "type": "diff", "path": path, "oldText": PLAN, "newText": PLAN_EDITED });
    json!({ "toolCallId": format!("{tool}__{path}"), "title": "Writing", "kind": "edit", "content": [diff] })
}

#[tokio::test]
async fn a_write_tool_that_uses_the_callback_asks_once_under_ask_and_under_auto() {
    for policy in [Policy::Ask, Policy::Auto] {
        let mut rig = rig_under(policy).await;
        rig.route = "gemini";
        let (prompt, path) = (rig.prompt("Go.").await, rig.path("Plan.md"));
        read(&prompt, json!({ "path": path })).await;
        let asked = prompt.ask(edit("write_file", &path));
        let written = async {
            assert_eq!(asked.await, "allow_once");
            write(&prompt, path.clone(), PLAN_EDITED).await
        };
        let answered = async {
            let review = rig.review().await;
            assert_eq!((review.permission.is_some(), rig.plan().as_str()), (false, PLAN));
            rig.engine.accept(review.id, Vec::new()).await.unwrap();
        };
        assert_eq!(patiently(async { tokio::join!(written, answered) }).await.0, None);
        assert_eq!((rig.plan().as_str(), rig.cards().await.len()), (PLAN_EDITED, 1));
    }
}

#[tokio::test]
async fn a_write_tool_and_its_review_share_a_card_that_never_calls_a_pending_write_failed() {
    let mut rig = rig_under(Policy::Ask).await;
    rig.route = "gemini";
    let ask = rig.ask("Go.");
    ask.unattended.cancel();
    let (prompt, path) = (rig.deliver(ask).await, rig.path("Trips/Rome/Day.md"));
    let call = edit("write_file", &path);
    read(&prompt, json!({ "path": path })).await;
    assert_eq!(prompt.call(call.clone()).ask(call.clone()).await, "allow_once");
    std::fs::create_dir_all(rig.path("Trips/Rome")).unwrap();
    assert!(write(&prompt, path.clone(), "Walk.\n").await.is_some());
    prompt.end_call(call["toolCallId"].as_str().unwrap(), "failed", "Not written").finish();
    rig.ended().await;

    let review = rig.review().await;
    assert_eq!(rig.cards().await, [format!("Writing: {}", review.account())]);
    assert!(!std::path::Path::new(&rig.path("Trips")).exists(), "its folders wait for the review too");
    rig.engine.accept(review.id, Vec::new()).await.unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap(), "Walk.\n");
}

#[tokio::test]
async fn a_write_that_could_pass_the_review_by_still_asks_for_leave() {
    let cases = [
        ("gemini", "replace", "Plan.md", true, "allow_once"),
        ("gemini", "write_file", "New.md", true, "allow_once"),
        ("gemini", "write_file", "Plan.md", false, "reject_once"),
        ("gemini", "write_file", "../Outside.md", true, "reject_once"),
        ("gemini", "write_file", ".gemini/GEMINI.md", true, "reject_once"),
        ("gemini", "write_file", "Unmade/New.md", true, "allow_once"),
        ("gemini", "run_shell_command__write_file", "Plan.md", true, "reject_once"),
        ("claude-code", "write_file", "Plan.md", true, "reject_once"),
    ];
    for (route, tool, name, is_read, answer) in cases {
        let mut rig = rig_under(Policy::Ask).await;
        rig.route = route;
        let ask = rig.ask("Go.");
        ask.unattended.cancel();
        let (prompt, path) = (rig.deliver(ask).await, rig.path(name));
        if is_read {
            read(&prompt, json!({ "path": path })).await;
        }
        assert_eq!(prompt.ask(edit(tool, &path)).await, answer, "{route} {tool} {name}");
    }
}

#[tokio::test]
async fn callbacks_reach_only_notes_and_leave_frontmatter_alone() {
    let rig = rig_under(Policy::FullAuto).await;
    rig.write("Plan.md", "---\ntags: [a\n---\nOld\n");
    let prompt = rig.prompt("Go.").await;
    for name in ["../Outside.md", "data.txt", ".Hidden/Note.md"] {
        std::fs::create_dir_all(rig.path(".Hidden")).unwrap();
        rig.write(name, "Secret");
        assert_eq!(read(&prompt, json!({ "path": rig.path(name) })).await, None);
        assert!(write(&prompt, rig.path(name), "x").await.is_some());
    }
    assert!(
        write(&prompt, rig.path("Plan.md"), "---\ntags: [a]\n---\nNew\n")
            .await
            .unwrap()
            .contains("frontmatter")
    );

    assert_eq!(read(&prompt, json!({ "path": rig.path("New.md") })).await.unwrap(), "");
    assert_eq!(write(&prompt, rig.path("New.md"), "Hello\n").await, None);
    assert_eq!(std::fs::read_to_string(rig.path("New.md")).unwrap(), "Hello\n");
}

#[tokio::test]
async fn after_a_partial_read_no_policy_accepts_the_loss_of_the_tail() {
    let lines: Vec<_> = (0..300).map(|number| format!("This is line {number:03} of the note.\n\n")).collect();
    let (whole, head) = (lines.concat(), lines[..190].concat());
    for (attached, limit, caution) in [(false, 380, true), (true, 600, true), (false, 600, false)] {
        let rig = rig_under(Policy::FullAuto).await;
        rig.write("Plan.md", &whole);
        let mut ask = rig.ask("Go.");
        ask.draft.notes.extend(attached.then(|| "Plan.md".into()));
        let prompt = rig.deliver(ask).await;
        read(&prompt, json!({ "path": rig.path("Plan.md"), "limit": limit })).await;
        let written = write(&prompt, rig.path("Plan.md"), &head);
        if caution {
            let edit = rig.review().await.proposal.clone().unwrap().edit.clone();
            assert_eq!(
                (edit.caution, edit.after(), rig.plan()),
                (Some(Caution::RemovesUnseen), head.clone(), whole.clone())
            );
        } else {
            assert_eq!((patiently(written).await, rig.plan()), (None, head.clone()));
        }
    }
}
