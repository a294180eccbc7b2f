//! What comes back after a power cut at each boundary.

use daybook_engine::CrashPoint;
use daybook_model::approval::Status;
use daybook_model::profile::Policy;
use daybook_model::turn::{self, Outcome};
use daybook_model::{ApprovalId, Draft};
use daybook_notes::NotePath;
use daybook_scenario::Reply;

use crate::support::{PLAN, PLAN_EDITED, Rig, script_proposal};

async fn cut_while_accepting(point: CrashPoint, meanwhile: Option<&str>) -> (Rig, ApprovalId) {
    let mut rig = Rig::new().await;
    script_proposal(&rig.provider);
    rig.send("Move the date").await;
    let (id, engine) = (rig.review().await.id, rig.engine.clone());
    rig.park_at(point);
    tokio::spawn(async move { engine.accept(id, vec![]).await });
    rig.sprung().await;
    meanwhile.inspect(|text| rig.write("Plan.md", text));
    rig.restart().await;
    (rig, id)
}

async fn writes_in_history(rig: &Rig) -> usize {
    rig.engine.note_history(&rig.vault, &NotePath::new("Plan.md").unwrap()).await.unwrap().entries.len()
}

#[tokio::test]
async fn a_waiting_edit_comes_back_the_same_and_no_policy_decides_it() {
    let mut rig = Rig::new().await;
    script_proposal(&rig.provider);
    rig.send("Move the date").await;
    let before = rig.review().await;
    rig.engine.set_ceiling(Policy::FullAuto, true).await.unwrap();
    rig.restart().await;

    let after = rig.review().await;
    assert_eq!((after.id, &after.proposal, rig.plan().as_str()), (before.id, &before.proposal, PLAN));
    assert_eq!(rig.ended().await.status(), turn::Status::Ended(Outcome::Interrupted));
    rig.engine.accept(after.id, vec![]).await.unwrap();
    assert!(rig.engine.accept(after.id, vec![]).await.is_err());
    assert_eq!((rig.plan().as_str(), writes_in_history(&rig).await), (PLAN_EDITED, 1));
}

#[tokio::test]
async fn an_accepted_edit_that_was_not_written_is_pending_again() {
    for point in [CrashPoint::BeforeCommit, CrashPoint::AfterCommit, CrashPoint::BeforeNoteWrite] {
        let (rig, id) = cut_while_accepting(point, None).await;
        assert_eq!((rig.review().await.id, rig.plan().as_str()), (id, PLAN), "{point:?}");
        rig.engine.accept(id, vec![]).await.unwrap();
        assert_eq!((rig.plan().as_str(), writes_in_history(&rig).await), (PLAN_EDITED, 1));
    }
}

#[tokio::test]
async fn an_edit_that_was_written_but_not_confirmed_is_applied() {
    let (rig, id) = cut_while_accepting(CrashPoint::AfterNoteWrite, None).await;
    assert_eq!(rig.engine.review(id).await.unwrap().status(), Status::Applied);
    assert_eq!((rig.plan().as_str(), writes_in_history(&rig).await), (PLAN_EDITED, 1));
}

#[tokio::test]
async fn an_unconfirmed_edit_to_a_note_that_holds_neither_text_is_a_conflict() {
    let (rig, id) = cut_while_accepting(CrashPoint::BeforeNoteWrite, Some("Something else\n")).await;
    assert_eq!(rig.engine.review(id).await.unwrap().status(), Status::Conflict);
    assert_eq!((rig.plan().as_str(), writes_in_history(&rig).await), ("Something else\n", 0));
}

#[tokio::test]
async fn a_turn_that_was_saved_but_not_sent_is_never_sent() {
    let mut rig = Rig::new().await;
    rig.park_at(CrashPoint::BeforeRequest);
    rig.send("Hello").await;
    rig.sprung().await;
    rig.restart().await;
    let turn = rig.ended().await;
    assert_eq!((turn.status().id(), turn.prompt.draft.text.as_str()), ("interrupted", "Hello"));
    assert!(rig.provider.requests().is_empty());
}

#[tokio::test]
async fn a_draft_and_a_queued_prompt_come_back_unsent() {
    let mut rig = Rig::new().await;
    rig.provider.push(Reply::new().hang());
    rig.send("First").await;
    assert_eq!(rig.engine.send_or_queue(rig.ask("Queued")).await.unwrap(), None);
    let draft = Draft { text: "Half typed".into(), notes: vec!["Plan.md".into()], ..Draft::default() };
    rig.engine.save_draft(rig.conversation, &rig.vault, draft.clone()).await.unwrap();
    rig.restart().await;

    let transcript = rig.transcript().await;
    let queued = transcript.queued.unwrap();
    assert_eq!((transcript.draft, queued.draft.text.as_str(), queued.returned), (draft, "Queued", true));
    assert_eq!(transcript.turns.len(), 1);
}

#[tokio::test]
async fn a_start_wakes_nothing_that_had_finished() {
    let mut rig = Rig::new().await;
    rig.provider.otherwise(|_| Reply::saying("Yes."));
    for _ in 0..40 {
        rig.turn("Again?").await;
    }
    let (live, head) = (rig.transcript().await, rig.log.head());
    rig.restart().await;
    assert_eq!((rig.engine.awake(), rig.log.head()), (vec![], head));
    assert_eq!(rig.transcript().await, live);
}
