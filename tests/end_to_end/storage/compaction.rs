use std::sync::Arc;

use daybook_engine::{Engine, World};
use daybook_model::approval::Status;
use daybook_model::{Draft, Timestamp};
use daybook_notes::NotePath;

use super::*;
use crate::support::{PLAN, Rig, script_proposal};

#[test]
fn a_deleted_conversation_is_counted_and_freed_and_the_rest_is_as_it_was() {
    let desk = busy_desk();
    desk.provider.push(Reply::saying(&"long ".repeat(20_000)));
    let doomed = desk.ask(&["Say a lot"]).exits(0).thread();
    assert!(desk.run(&["storage"]).exits(0).stdout.contains("nothing to remove"));
    desk.run(&["thread", "delete", &doomed]).exits(0);
    let state =
        || [["thread", "list"], ["workflow", "list"], ["automation", "list"]].map(|words| desk.json(&words));
    let (before, usage) = (state(), desk.json(&["storage"]));

    assert!(usage["freeable"]["bytes"].as_u64() > Some(100_000), "{usage}");
    assert_eq!(desk.json(&["storage", "compact"]), usage["freeable"]);
    assert!(desk.json(&["storage"])["shares"][0]["bytes"].as_u64() < Some(10_000));
    assert_eq!((state(), standing(&desk)), (before, ("pending".into(), "auto".into(), 0)));
    desk.run(&["log", "verify"]).exits(0);
    let shown = desk.run(&["log", "show"]).exits(0);
    assert!(!shown.stdout.contains(&doomed[..8]) && !shown.stderr.contains("missing"), "{shown:?}");
    desk.ask(&["--thread", &doomed, "Come back"]).fails_with("no such conversation");
}

#[tokio::test]
async fn after_ninety_days_history_goes_and_the_note_starts_a_new_one() {
    let mut rig = Rig::new().await;
    let plan = NotePath::new("Plan.md").unwrap();
    for round in 0..2 {
        rig.write("Plan.md", PLAN);
        script_edit(&rig.provider);
        rig.send("Move the date").await;
        rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();
        rig.ended().await;
        assert!(rig.engine.compact().await.unwrap().is_nothing());
        assert_eq!(rig.engine.note_history(&rig.vault, &plan).await.unwrap().entries.len(), 1);

        let transcript = rig.transcript().await;
        rig.advance(91 * DAY);
        assert_eq!(rig.engine.compact().await.unwrap().events, 1, "in round {round}");
        rig.restart().await;
        assert_eq!(rig.transcript().await, transcript);
    }
    assert!(daybook_inspect::verify(&rig.log.reader(), None).unwrap().is_whole());
}

#[tokio::test]
async fn a_proposal_and_the_latest_draft_outlast_any_time() {
    let mut rig = Rig::new().await;
    script_proposal(&rig.provider);
    rig.send("Move the date").await;
    let id = rig.review().await.id;
    for text in ["First", "Second", "Latest"] {
        let draft = Draft { text: text.into(), ..Draft::default() };
        rig.engine.save_draft(rig.conversation, &rig.vault, draft).await.unwrap();
    }
    rig.restart().await;
    rig.advance(1000 * DAY);
    let freed = rig.engine.compact().await.unwrap();
    assert!(freed.events == 0 && freed.contents >= 2, "{freed:?}");

    rig.restart().await;
    assert_eq!(rig.transcript().await.draft.text, "Latest");
    assert_eq!(rig.engine.accept(id, vec![]).await.unwrap().status(), Status::Applied);
}

#[tokio::test]
async fn unasked_it_runs_once_a_week_across_restarts() {
    let mut rig = Rig::new().await;
    rig.provider.otherwise(|_| Reply::saying("Fine."));
    rig.turn("One").await;
    assert_eq!(rig.engine.compact_if_due().await.unwrap(), None);
    rig.engine.delete_thread(rig.conversation).await.unwrap();
    rig.restart().await;
    rig.advance(6 * DAY);
    assert_eq!(rig.engine.compact_if_due().await.unwrap(), None);
    rig.advance(DAY);
    assert!(rig.engine.compact_if_due().await.unwrap().unwrap().events > 0);
    assert_eq!(rig.engine.compact_if_due().await.unwrap(), None);
}

#[tokio::test]
async fn a_clock_that_jumps_years_ahead_and_back_removes_no_event_and_stops_no_edit() {
    let rig = Rig::new().await;
    let today = rig.engine.now();
    let edit = async || {
        rig.write("Plan.md", PLAN);
        script_edit(&rig.provider);
        rig.send("Move the date").await;
        let review = rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();
        assert_eq!(review.status(), Status::Applied);
        rig.ended().await;
    };
    edit().await;
    rig.advance(3000 * DAY);
    rig.transcript().await;
    rig.engine.storage_usage().await.unwrap();
    rig.set_clock(today);
    edit().await;

    rig.advance(3000 * DAY);
    assert_eq!(rig.engine.compact_if_due().await.unwrap().unwrap().events, 0);
}

#[tokio::test]
async fn a_short_command_compacts_when_that_is_due() {
    let desk = Desk::new();
    let long_ago = World { clock: Arc::new(|| Timestamp(1)), ..World::default() };
    let engine = Engine::open(&desk.profile, long_ago).await.unwrap();
    engine.delete_workflow(engine.new_workflow()).await.unwrap();
    engine.close().await;
    assert_eq!(desk.events().len(), 1);
    desk.run(&["pending"]).exits(0);
    assert_eq!(desk.events().len(), 0);
}
