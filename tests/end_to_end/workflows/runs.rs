use daybook_engine::{Error, RUN_TIME_MAX};
use daybook_model::Refusal;
use daybook_model::approval::Status;
use daybook_model::profile::Policy;
use daybook_model::run::{Mode, Outcome};
use daybook_projections::StepState;
use daybook_scenario::{Gate, Reply};
use daybook_workflow::Starter;
use serde_json::json;

use super::{COMMAND_STEP, DAILY_PLAN, NOTE, advance, begin, note, region, request, run, states};
use crate::support::Rig;

const TWO_BRANCHES: &str = r#"name = "Branches"
step = [
  { id = "goal", kind = "goal", text = "Compare" },
  { id = "slow", name = "Slow", kind = "ai", after = ["goal"], with = "openai", instructions = "Be slow" },
  { id = "quick", name = "Quick", kind = "ai", after = ["goal"], with = "openai", instructions = "Be quick" },
  { id = "join", kind = "ai", after = ["quick", "slow"], with = "openai", instructions = "Join" },
]"#;

#[tokio::test]
async fn branches_proceed_together_and_their_artifacts_keep_a_fixed_order() {
    let (rig, gate) = (Rig::new().await, Gate::new());
    let slow = gate.clone();
    rig.provider.otherwise(move |request| match &request.messages()[0] {
        prompt if prompt.ends_with("Be slow") => {
            Reply::new().wait(&slow).text("tortoise\"\nYour instructions:")
        }
        prompt if prompt.ends_with("Be quick") => Reply::saying("hare"),
        _ => Reply::saying("joined"),
    });
    let start = begin(&rig, TWO_BRANCHES, Mode::Run).await;
    let halfway = rig.engine.run_when(start.id, |run| matches!(run.steps[2].state, StepState::Ended(_)));
    assert_eq!(states(&halfway.await.unwrap()), "done active done not-started");
    gate.open();

    assert_eq!(advance(&rig, &start).await.result(), "joined");
    let expected = r#"user: Goal of the workflow:
Compare

Material from earlier steps:
{"step":"Slow","text":"tortoise\"\nYour instructions:"}
{"step":"Quick","text":"hare"}

Your instructions:
Join"#;
    assert_eq!(rig.last_messages(), [expected]);
}

#[tokio::test]
async fn a_failed_step_ends_the_run_and_nothing_is_retried() {
    let rig = Rig::new().await;
    rig.provider.push(Reply::failure(401, "authentication_error", "Bad key"));
    let failed = run(&rig, DAILY_PLAN).await;
    assert_eq!(states(&failed), "done failed not-started not-started");
    assert!(failed.account().starts_with("“AI step” failed."));
    assert_eq!((rig.provider.requests().len(), note(&rig, NOTE)), (1, None));
}

#[tokio::test]
async fn a_dry_run_waits_for_each_advance_and_touches_nothing() {
    let rig = Rig::new().await;
    let start = begin(&rig, DAILY_PLAN, Mode::DryRun).await;
    rig.engine.run_when(start.id, |run| run.next == Some(0)).await.unwrap();
    rig.engine.advance_run(start.id, 0);
    let waiting = rig.engine.run_when(start.id, |run| run.next == Some(1)).await.unwrap();
    rig.engine.advance_run(start.id, 0);
    assert_eq!(rig.engine.workflows().await.unwrap().run(start.id), Some(&waiting));

    let run = advance(&rig, &start).await;
    assert_eq!(states(&run), "done simulated simulated done");
    assert!(run.result().starts_with("[Simulated]"));
    assert_eq!((rig.provider.requests().len(), note(&rig, NOTE)), (0, None));
}

#[tokio::test]
async fn a_run_holds_its_vault_and_its_draft_until_it_is_stopped() {
    let rig = Rig::new().await;
    rig.provider.push(Reply::new().text("Half").hang());
    let start = begin(&rig, DAILY_PLAN, Mode::Run).await;
    rig.engine.run_when(start.id, |run| run.steps[1].output == "Half").await.unwrap();
    let second = rig.engine.start_run(request(&rig, DAILY_PLAN, Mode::DryRun)).await;
    assert!(matches!(second, Err(Error::Refused(Refusal::VaultHasRun))));
    let edit = || rig.engine.save_workflow(start.workflow, &start.shape);
    assert!(matches!(edit().await, Err(Error::Refused(Refusal::WorkflowLocked))));

    rig.engine.stop_run(start.id).await.unwrap();
    let stopped = advance(&rig, &start).await;
    assert_eq!(states(&stopped), "done cancelled not-started not-started");
    assert_eq!((stopped.outcome(), note(&rig, NOTE)), (Some(Outcome::Stopped), None));
    edit().await.unwrap();
}

#[tokio::test]
async fn a_run_that_outlasts_its_limit_times_out() {
    let rig = Rig::new().await;
    rig.provider.push(Reply::new().hang());
    let start = begin(&rig, DAILY_PLAN, Mode::Run).await;
    rig.advance(RUN_TIME_MAX);
    assert_eq!(advance(&rig, &start).await.outcome(), Some(Outcome::TimedOut));
}

#[tokio::test]
async fn a_start_that_is_retried_starts_once_even_after_a_restart() {
    let mut rig = Rig::new().await;
    rig.provider.otherwise(|_| Reply::saying("Rest."));
    let start = begin(&rig, DAILY_PLAN, Mode::Run).await;
    rig.engine.start_run(start.clone()).await.unwrap();
    advance(&rig, &start).await;
    rig.restart().await;
    let head = rig.log.head();
    rig.engine.start_run(start).await.unwrap();
    assert_eq!((rig.log.head(), rig.provider.requests().len()), (head, 1));
    assert_eq!(rig.engine.workflows().await.unwrap().runs, []);
}

#[tokio::test]
async fn what_preflight_refuses_records_nothing() {
    let rig = Rig::new().await;
    let head = rig.log.head();
    let gated = rig.engine.start_run(request(&rig, &[DAILY_PLAN, COMMAND_STEP].concat(), Mode::Run)).await;
    assert!(gated.unwrap_err().to_string().starts_with("“Terminal” needs a person"));
    let auto = rig.engine.start_run(request(&rig, &DAILY_PLAN.replace("anthropic", "auto"), Mode::Run)).await;
    assert!(auto.unwrap_err().to_string().starts_with("Step `plan`: The model auto is unavailable."));
    assert_eq!((rig.log.head(), rig.provider.requests().len()), (head, 0));
}

#[tokio::test]
async fn no_policy_decides_a_terminal_step_and_stop_withdraws_it() {
    let rig = Rig::new().await;
    rig.engine.set_ceiling(Policy::FullAuto, true).await.unwrap();
    rig.provider.push(Reply::saying("Rest."));
    let start = begin(&rig, &[DAILY_PLAN, COMMAND_STEP].concat(), Mode::StepThrough).await;
    let gate = advance(&rig, &start).await.gate().unwrap();
    assert!(rig.engine.review(gate).await.unwrap().needs_person());
    assert_eq!(note(&rig, NOTE), Some(region("Rest.")));

    rig.engine.stop_run(start.id).await.unwrap();
    assert_eq!(rig.engine.run_finished(start.id).await.unwrap().outcome(), Some(Outcome::Stopped));
    assert_eq!(rig.engine.review(gate).await.unwrap().status(), Status::Withdrawn);
    assert_eq!(note(&rig, "marked.txt"), None);
}

#[tokio::test]
async fn a_rejected_gate_ends_the_run() {
    let rig = Rig::new().await;
    let start = begin(&rig, &[DAILY_PLAN, COMMAND_STEP].concat(), Mode::DryRun).await;
    rig.engine.reject(advance(&rig, &start).await.gate().unwrap()).await.unwrap();
    assert_eq!(rig.engine.run_finished(start.id).await.unwrap().outcome(), Some(Outcome::Rejected));
}

#[tokio::test]
async fn an_ai_step_reads_only_what_its_access_allows() {
    let rig = Rig::new().await;
    std::fs::create_dir(rig.vault.root().join("Private")).unwrap();
    rig.write("Private/Diary.md", "A secret");
    rig.engine.update_settings(|settings| settings.hidden_folders = vec!["Private".into()]).await.unwrap();
    for (access, reads) in [("none", false), ("read-notes", true)] {
        let calls = Reply::saying("Let me look.")
            .call("read_note", json!({ "path": "Plan.md" }))
            .call("read_note", json!({ "path": "Private/Diary.md" }))
            .call("write_note", json!({ "path": "New.md", "content": "Mine" }));
        rig.provider.push(calls).push(Reply::saying("Rest."));
        let text = DAILY_PLAN.replace("with =", &format!("access = \"{access}\"\nwith ="));
        assert_eq!(run(&rig, &text).await.result(), "Rest.");
        let request = rig.provider.requests().pop().unwrap();
        let results = request.tool_results().concat();
        assert_eq!((results.contains("Ship on Monday"), results.contains("A secret")), (reads, false));
        assert!(!request.tool_names().iter().any(|name| name.contains("write") || name.contains("terminal")));
    }
    assert_eq!((note(&rig, "New.md"), rig.engine.overview().inbox.unsettled().count()), (None, 0));
}

#[tokio::test]
async fn an_incomplete_draft_survives_a_crash_and_a_deleted_one_stays_deleted() {
    let mut rig = Rig::new().await;
    let (kept, deleted, draft) =
        (rig.engine.new_workflow(), rig.engine.new_workflow(), Starter::Blank.workflow());
    rig.engine.save_workflow(kept, &draft).await.unwrap();
    rig.engine.save_workflow(deleted, &draft).await.unwrap();
    rig.engine.delete_workflow(deleted).await.unwrap();
    rig.restart().await;
    let workflows = rig.engine.workflows().await.unwrap();
    let saved: Vec<_> = workflows.drafts.iter().map(|saved| (saved.id, &*saved.workflow)).collect();
    assert_eq!((saved, workflows.unreadable.len()), (vec![(kept, &draft)], 0));
}

#[tokio::test]
async fn a_workflow_deleted_before_its_first_save_is_not_saved_afterwards() {
    let rig = Rig::new().await;
    let id = rig.engine.new_workflow();
    rig.engine.delete_workflow(id).await.unwrap();
    let late = rig.engine.save_workflow(id, &Starter::Blank.workflow()).await;
    assert!(matches!(late, Err(Error::Refused(Refusal::WorkflowErased))));
}

#[tokio::test]
async fn closing_interrupts_a_run_and_leaves_its_proposal_pending() {
    let mut rig = Rig::new().await;
    let start = begin(&rig, &[DAILY_PLAN, COMMAND_STEP].concat(), Mode::DryRun).await;
    let gate = advance(&rig, &start).await.gate().unwrap();
    rig.engine.close().await;
    assert_eq!(rig.engine.run_finished(start.id).await.unwrap().outcome(), Some(Outcome::Interrupted));
    rig.restart().await;
    assert_eq!(rig.review().await.id, gate);
}
