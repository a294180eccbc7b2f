use daybook_engine::{CrashPoint, StartRun};
use daybook_model::approval::{Lapse, Status};
use daybook_model::profile::Policy;
use daybook_model::run::{Mode, Outcome};

use super::*;
use crate::support::contains;

const TARGET: &str = "plugin:trial/act";

fn using(rig: &Rig, target: &str) -> StartRun {
    let step = format!("[[step]]\nid = 'act'\nkind = 'action'\nafter = ['goal']\ntarget = '{target}'");
    rig.gated_run(Mode::StepThrough, "text-marker", &step)
}

#[tokio::test]
async fn an_action_waits_for_a_person_under_any_policy_and_so_does_what_it_writes() {
    let rig = Rig::new().await;
    rig.engine.set_ceiling(Policy::FullAuto, true).await.unwrap();
    install(
        &rig,
        "permissions = ['propose-edits']",
        "daybook.notes.write('New.md', 'Hello'); return input + '!'",
    )
    .await;
    let (run, id) = rig.reach_gate(using(&rig, TARGET)).await;
    assert_eq!(rig.engine.overview().inbox.pending().map(|review| review.id).collect::<Vec<_>>(), [id]);
    assert!(rig.engine.accept(id, vec![]).await.unwrap().has_succeeded());
    assert_eq!(rig.advance_to_end(run).await.steps[1].output, "text-marker!");

    let edit = rig.engine.overview().inbox.pending().next().unwrap().clone();
    assert!(edit.needs_person() && edit.path() == "New.md" && !rig.vault.root().join("New.md").exists());
    assert!(rig.storage.files().values().all(|bytes| !contains(bytes, "-marker")));
}

#[tokio::test]
async fn a_stopped_plugin_fails_its_step_with_the_cause_and_the_engine_carries_on() {
    let rig = Rig::new().await;
    for (body, cause) in [
        ("const kept = []; for (;;) kept.push(new ArrayBuffer(1 << 20))", "MiB of memory"),
        ("const deeper = () => deeper() + 1; deeper()", "out of stack"),
        ("throw new Error('no luck')", "Error: no luck"),
        ("try { daybook.notes.list() } catch {}", "without the permission \"read-notes\""),
    ] {
        install(
            &rig,
            "permissions = ['propose-edits']",
            &format!("daybook.notes.write('New.md', 'Hello'); {body}"),
        )
        .await;
        let (run, id) = rig.reach_gate(using(&rig, TARGET)).await;
        assert!(!rig.engine.accept(id, vec![]).await.unwrap().has_succeeded());
        let run = rig.advance_to_end(run).await;
        assert!(run.steps[1].detail.contains(cause), "{}", run.steps[1].detail);
        assert_eq!(
            (run.outcome(), rig.engine.overview().inbox.pending().count()),
            (Some(Outcome::Failed), 0)
        );
    }
}

#[tokio::test]
async fn an_approval_for_old_code_never_runs_new_code() {
    let rig = Rig::new().await;
    install(&rig, "", "return 'old'").await;
    let (run, id) = rig.reach_gate(using(&rig, TARGET)).await;
    install(&rig, "", "return 'new'").await;
    let review = rig.engine.accept(id, vec![]).await.unwrap();
    assert!(
        review.status() == Status::Pending && review.problem.as_ref().unwrap().contains("has been changed")
    );
    rig.engine.reject(id).await.unwrap();
    assert!(!rig.advance_to_end(run).await.steps[1].output.contains("new"));
}

#[tokio::test]
async fn a_changed_disabled_or_removed_action_is_unavailable() {
    let rig = Rig::new().await;
    let is_unavailable = async |target: &str| {
        rig.engine.start_run(using(&rig, target)).await.unwrap_err().to_string().contains("unavailable")
    };
    let id = install(&rig, "", "return 'old'").await;
    let picked = rig.engine.plugins().await.unwrap().installed[0].entries().next().unwrap().pinned_target();
    install(&rig, "", "return 'new'").await;
    assert!(is_unavailable(&picked).await && is_unavailable("plugin:trial/do").await);
    rig.engine.enable_plugin(id, false).await.unwrap();
    assert!(is_unavailable(TARGET).await);
    rig.engine.remove_plugin(id).await.unwrap();
    assert!(is_unavailable(TARGET).await);
}

#[tokio::test]
async fn after_a_crash_a_waiting_action_has_lapsed_and_a_started_one_is_unknown() {
    for (point, status) in [
        (CrashPoint::AfterCommit, Status::Lapsed(Lapse::Closed)),
        (CrashPoint::BeforeDispatch, Status::OutcomeUnknown),
        (CrashPoint::AfterDispatch, Status::OutcomeUnknown),
    ] {
        let mut rig = Rig::new().await;
        install(&rig, "", "").await;
        let (_, id) = rig.reach_gate(using(&rig, TARGET)).await;
        rig.crash_while_accepting(id, point).await;
        assert!(rig.engine.accept(id, vec![]).await.is_err());
        assert_eq!(rig.engine.review(id).await.unwrap().status(), status, "{point:?}");
    }
}

#[tokio::test]
async fn stop_ends_an_action_that_loops() {
    let rig = Rig::new().await;
    install(&rig, "", "for (;;) {}").await;
    let (run, id) = rig.reach_gate(using(&rig, TARGET)).await;
    let stopped = async {
        rig.engine.review_when(id, |review| review.action_effect != Default::default()).await.unwrap();
        rig.engine.stop_run(run).await.unwrap();
    };
    let (review, ()) = tokio::join!(rig.engine.accept(id, vec![]), stopped);
    assert!(review.unwrap().problem.as_ref().unwrap().starts_with("It was stopped before"));
    assert_eq!(rig.advance_to_end(run).await.outcome(), Some(Outcome::Stopped));
}

#[tokio::test]
async fn what_an_action_returns_reaches_the_next_step() {
    let rig = Rig::new().await;
    install(&rig, "", "return input + '!'").await;
    let steps = format!(
        "[[step]]\nid = 'act'\nkind = 'action'\nafter = ['goal']\ntarget = '{TARGET}'\n\
         [[step]]\nid = 'save'\nkind = 'write-note'\nafter = ['act']\npath = 'notes/Out.md'"
    );
    let (run, id) = rig.reach_gate(rig.gated_run(Mode::StepThrough, "Hello", &steps)).await;
    rig.engine.accept(id, vec![]).await.unwrap();
    rig.advance_to_end(run).await;
    assert!(std::fs::read_to_string(rig.vault.root().join("notes/Out.md")).unwrap().contains("\nHello!\n"));
}

#[tokio::test]
async fn an_action_that_a_file_gives_only_by_its_target_is_named_once_it_exists() {
    let rig = Rig::new().await;
    let named = async || rig.engine.name_actions((*using(&rig, TARGET).shape).clone()).await;
    assert_eq!(named().await.steps[1].title(), "Action");
    install(&rig, "", "").await;
    let step = named().await.steps.remove(1);
    assert_eq!((step.title(), step.text(daybook_workflow::Field::Target)), ("Trial → Act", Some(TARGET)));
}
