use std::ops::ControlFlow;
use std::sync::Arc;

use daybook_engine::CrashPoint;
use daybook_inspect::Source;
use daybook_model::run::{self, Mode, Outcome};
use daybook_model::{Fact, Recorded};
use daybook_notes::NotePath;
use daybook_scenario::Reply;

use super::{DAILY_PLAN, NOTE, advance, begin, note, region, run};
use crate::support::Rig;

async fn rig_with_note(text: &str) -> Rig {
    let rig = Rig::new().await;
    std::fs::create_dir(rig.vault.root().join("notes")).unwrap();
    rig.write(NOTE, text);
    rig.provider.otherwise(|_| Reply::saying("New"));
    rig
}

fn events(rig: &Rig) -> Vec<Recorded> {
    let mut events = Vec::new();
    let keep = |event: &Recorded| {
        events.push(event.clone());
        ControlFlow::Continue(())
    };
    rig.log.replay(1, true, keep).unwrap();
    events
}

#[tokio::test]
async fn a_write_keeps_the_users_text_enters_the_history_and_can_be_reverted() {
    let around = |text: &str| format!("# Mine\n\n{}\nAlso mine", region(text)).replace('\n', "\r\n");
    let mut rig = rig_with_note(&around("Old")).await;
    assert_eq!(run(&rig, DAILY_PLAN).await.steps[2].note.as_deref(), Some(NOTE));
    assert_eq!(note(&rig, NOTE), Some(around("New")));

    rig.restart().await;
    rig.write(NOTE, &format!("Later\r\n{}", around("New")));
    let path = NotePath::new(NOTE).unwrap();
    let entry = rig.engine.note_history(&rig.vault, &path).await.unwrap().entries.remove(0);
    assert_eq!(entry.account(), "Workflow, run by you, via window");
    assert_eq!(entry.prompt.as_deref(), Some("Daily plan: Write note"));
    rig.engine.revert(&rig.vault, &path, entry.write.approval).await.unwrap();
    assert_eq!(note(&rig, NOTE), Some(format!("Later\r\n{}", around("Old"))));
}

#[tokio::test]
async fn a_run_commits_only_around_its_outside_work() {
    let rig = rig_with_note("").await;
    run(&rig, DAILY_PLAN).await;
    let commits = events(&rig).chunk_by(|one, next| one.command == next.command).count();
    assert_eq!(commits, 3, "before the request, before the write, and at the end");
}

#[tokio::test]
async fn an_existing_folder_lends_its_spelling() {
    let rig = Rig::new().await;
    std::fs::create_dir(rig.vault.root().join("Notes")).unwrap();
    rig.provider.push(Reply::saying("New"));
    assert_eq!(run(&rig, DAILY_PLAN).await.steps[2].note.as_deref(), Some("Notes/plan-2027.md"));
}

#[tokio::test]
async fn a_broken_region_or_a_hidden_folder_leaves_the_note_alone() {
    let half = "Mine\n<!-- daybook:begin -->\nAlso mine\n";
    let rig = rig_with_note(half).await;
    assert!(run(&rig, DAILY_PLAN).await.account().contains("was left as it is: line 2 has"));
    assert_eq!(note(&rig, NOTE).as_deref(), Some(half));

    rig.write(NOTE, "Mine");
    rig.engine.update_settings(|settings| settings.hidden_folders = vec!["NOTES".into()]).await.unwrap();
    assert_eq!(run(&rig, DAILY_PLAN).await.outcome(), Some(Outcome::Failed));
    assert_eq!(note(&rig, NOTE).as_deref(), Some("Mine"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_does_not_lead_a_write_out_of_the_allowed_folders() {
    let rig = Rig::new().await;
    std::fs::create_dir(rig.vault.root().join("notes")).unwrap();
    std::os::unix::fs::symlink("../Plan.md", rig.vault.root().join(NOTE)).unwrap();
    rig.provider.push(Reply::saying("New"));
    assert_eq!(run(&rig, DAILY_PLAN).await.outcome(), Some(Outcome::Failed));
    assert_eq!(rig.plan(), crate::support::PLAN);
}

#[tokio::test]
async fn a_save_that_races_the_write_wins() {
    let mut rig = rig_with_note("Mine").await;
    let write = rig.world.write_note.clone();
    rig.world.write_note = Arc::new(move |vault, proposal, skipped| {
        std::fs::write(vault.root().join(NOTE), "Just typed").unwrap();
        write(vault, proposal, skipped)
    });
    rig.restart().await;
    assert!(run(&rig, DAILY_PLAN).await.account().contains("changed just then"));
    assert_eq!(note(&rig, NOTE).as_deref(), Some("Just typed"));
    assert_eq!(rig.engine.overview().inbox.unsettled().count(), 0);
}

#[tokio::test]
async fn stop_just_before_the_write_prevents_it() {
    let rig = rig_with_note("Mine").await;
    let start = begin(&rig, DAILY_PLAN, Mode::StepThrough).await;
    for step in 0..2 {
        rig.engine.run_when(start.id, |run| run.next == Some(step)).await.unwrap();
        rig.engine.advance_run(start.id, step);
    }
    rig.engine.run_when(start.id, |run| run.next == Some(2)).await.unwrap();
    rig.engine.stop_run(start.id).await.unwrap();
    assert_eq!(advance(&rig, &start).await.outcome(), Some(Outcome::Stopped));
    assert_eq!(note(&rig, NOTE).as_deref(), Some("Mine"));
}

#[tokio::test]
async fn a_crash_leaves_the_run_interrupted_and_repeats_nothing() {
    // The point, whether it had begun to write, the writes in the history, and the proposals pending.
    let cases = [
        (CrashPoint::BeforeRequest, false, 0, 0),
        (CrashPoint::BeforeNoteWrite, true, 0, 1),
        (CrashPoint::AfterNoteWrite, true, 1, 0),
    ];
    for (point, began_writing, writes, pending) in cases {
        let mut rig = rig_with_note("").await;
        rig.park_at(point);
        begin(&rig, DAILY_PLAN, Mode::Run).await;
        rig.sprung().await;
        rig.restart().await;

        let interrupted = Fact::Run(run::Fact::Ended { outcome: Outcome::Interrupted, began_writing });
        assert!(events(&rig).iter().any(|event| event.fact == interrupted), "{point:?}");
        let history = rig.engine.note_history(&rig.vault, &NotePath::new(NOTE).unwrap()).await.unwrap();
        assert_eq!((history.entries.len(), rig.engine.overview().inbox.pending().count()), (writes, pending));
        assert_eq!(note(&rig, NOTE), Some(region("New").repeat(writes)));
        assert_eq!(rig.provider.requests().len(), usize::from(began_writing));
    }
}
