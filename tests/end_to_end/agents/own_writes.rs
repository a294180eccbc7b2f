//! What an agent's own tools write to notes enters their history.

use daybook_notes::NotePath;
use daybook_projections::HistoryEntry;

use super::*;
use crate::support::{PLAN, PLAN_EDITED};

fn edit(id: &str, path: &str, before: Option<&str>, after: &str) -> Value {
    let diff = json!({ "type": "diff", "path": path, "oldText": before, "newText": after });
    json!({ "toolCallId": id, "title": "Edit", "kind": "edit", "content": [diff] })
}

async fn history(rig: &AgentRig, name: &str) -> Vec<HistoryEntry> {
    rig.engine.note_history(&rig.vault, &NotePath::new(name).unwrap()).await.unwrap().entries
}

#[tokio::test]
async fn an_allowed_write_is_reverted_after_a_restart_and_the_users_typing_stays() {
    let mut rig = AgentRig::new().await;
    let prompt = rig.prompt("Move the date").await;
    let call = edit("1", &rig.path("Plan.md"), Some("Monday"), "Friday");
    let asked = prompt.call(call.clone()).ask(call);
    let request = rig.review().await;
    rig.write("Plan.md", &format!("{PLAN}\nTyped meanwhile.\n"));
    rig.engine.accept(request.id, Vec::new()).await.unwrap();
    assert_eq!(asked.await, "allow_once");
    rig.write("Plan.md", &format!("{PLAN_EDITED}\nTyped meanwhile.\n"));
    prompt.end_call("1", "completed", "").finish();
    rig.ended().await;

    rig.restart().await;
    let [entry] = &history(&rig, "Plan.md").await[..] else { panic!("one write") };
    assert!(entry.account().ends_with("with a tool of its own"), "{}", entry.account());
    assert_eq!(entry.prompt.as_deref(), Some("Move the date"));
    rig.engine.revert(&rig.vault, &NotePath::new("Plan.md").unwrap(), entry.write.approval).await.unwrap();
    assert_eq!(rig.plan(), format!("{PLAN}\nTyped meanwhile.\n"));
}

#[tokio::test]
async fn a_write_that_is_made_before_it_is_announced_is_recorded_only_if_its_report_leaves_no_doubt() {
    let cases = [
        ("Plan.md", Some(PLAN_EDITED), Some("Monday"), "Friday", Some(Some(PLAN))),
        ("Plan.md", Some("a\r\nb\r\n"), Some("x\ny"), "a\nb", Some(Some("x\r\ny\r\n"))),
        ("Plan.md", None, Some(PLAN), "", Some(Some(PLAN))),
        ("New.md", Some("Hello\n"), None, "Hello\n", Some(None)),
        ("Plan.md", Some("Hello\n"), None, "Hello\n", None),
        ("Plan.md", Some("Friday or Friday\n"), Some("Monday"), "Friday", None),
    ];
    for (name, file, before, after, recorded) in cases {
        let rig = AgentRig::new().await;
        let prompt = rig.prompt("Go.").await;
        match file {
            Some(text) => rig.write(name, text),
            None => std::fs::remove_file(rig.path(name)).unwrap(),
        }
        prompt.call(edit("1", &rig.path(name), before, after)).end_call("1", "completed", "").finish();
        rig.ended().await;
        let entries = history(&rig, name).await;
        let found = entries.first().map(|entry| entry.written.edit.before.as_deref());
        assert_eq!(found, recorded, "{name} {file:?}");
    }
}

#[tokio::test]
async fn what_the_user_writes_beside_a_rejected_call_is_not_laid_to_the_agent() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    let asked = prompt.ask(edit("1", &rig.path("Plan.md"), Some("Monday"), "Friday"));
    let request = rig.review().await;
    rig.write("Plan.md", PLAN_EDITED);
    rig.engine.reject(request.id).await.unwrap();
    assert_eq!(asked.await, "reject_once");
    prompt.end_call("1", "completed", "").finish();
    rig.ended().await;
    assert_eq!(history(&rig, "Plan.md").await, []);
}

#[tokio::test]
async fn a_request_shows_all_that_would_change_in_the_note() {
    const NOTE: &str = "One day, one night.\n";
    let cases = [
        (None, false, (NOTE, "x")),
        (Some("day"), false, (NOTE, "One x, one night.\n")),
        (Some("ne"), true, (NOTE, "Ox day, ox night.\n")),
        (Some("ne"), false, ("ne", "x")),
    ];
    for (before, replace_all, shown) in cases {
        let rig = AgentRig::new().await;
        rig.write("Plan.md", NOTE);
        let mut call = edit("1", &rig.path("Plan.md"), before, "x");
        call["rawInput"] = json!({ "replace_all": replace_all });
        let prompt = rig.prompt("Go.").await;
        let _asked = prompt.ask(call);
        let diff = rig.review().await.permission.as_ref().unwrap().call.diffs[0].clone();
        assert_eq!((diff.before.unwrap().as_str(), diff.after.as_str()), shown);
    }
}
