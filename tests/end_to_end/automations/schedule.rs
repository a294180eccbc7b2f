use daybook_engine::{CrashPoint, Error};
use daybook_model::Refusal;

use super::*;

#[tokio::test]
async fn daylight_saving_neither_drops_nor_doubles_a_run() {
    for (at, start, expected) in [
        ("02:30", "2027-03-14T04:00:00Z", "03-14 07:00 schedule completed"),
        ("01:30", "2027-11-07T04:00:00Z", "11-07 05:30 schedule completed"),
    ] {
        let rig = Rig::new().await;
        set_clock(&rig, start);
        let id = automate(&rig, IDLE, &format!("{at} daily America/New_York")).await;
        for _ in 0..6 * 60 {
            rig.advance(MINUTE);
            tick(&rig).await;
        }
        assert_eq!(history(&rig, id).await, [expected]);
    }
}

#[tokio::test]
async fn three_days_of_sleep_end_in_one_catch_up() {
    let (rig, id) = nearly_nine().await;
    rig.advance(3 * DAY);
    tick(&rig).await;
    tick(&rig).await;
    let expected = ["02-01 09:00 Missed", "02-02 09:00 Missed", "02-03 09:00 catch-up completed"];
    assert_eq!(history(&rig, id).await, expected);
    assert_eq!(rig.provider.requests().len(), 1);
}

#[tokio::test]
async fn sleep_just_after_a_claim_fails_visibly_and_the_next_day_still_runs() {
    let (rig, id) = nearly_nine().await;
    rig.provider.push(daybook_scenario::Reply::new().hang());
    rig.advance(MINUTE);
    let run = scan(&rig).await[0];
    requested(&rig, 1).await;
    rig.advance(DAY + 5 * MINUTE);
    tick(&rig).await;
    rig.engine.run_finished(run).await.unwrap();
    tick(&rig).await;
    assert_eq!(history(&rig, id).await, ["02-01 09:00 schedule timed-out", "02-02 09:00 catch-up completed"]);
    assert_eq!(rig.engine.automations().await.unwrap().failures, 1);
}

#[tokio::test]
async fn the_scheduler_wakes_for_a_new_automation_and_at_its_time() {
    let rig = Rig::new().await;
    set_clock(&rig, "2027-02-01T08:59:59.950Z");
    let (engine, vault) = (rig.engine.clone(), rig.vault.clone());
    let keeping = tokio::spawn(async move { engine.keep_schedules(&vault, &Default::default()).await });
    tokio::task::yield_now().await;
    let id = automate(&rig, IDLE, "09:00 daily UTC").await;
    tokio::time::sleep(Duration::from_millis(20)).await;
    rig.advance(Duration::from_millis(50));
    while history(&rig, id).await != ["02-01 09:00 schedule completed"] {
        patiently(rig.engine.watch_automations().await.unwrap().changed()).await.unwrap();
    }
    rig.engine.close().await;
    patiently(keeping).await.unwrap();
}

#[tokio::test]
async fn a_clock_set_back_repeats_nothing() {
    let (rig, id) = nearly_nine().await;
    for _ in 0..2 {
        set_clock(&rig, "2027-02-01T09:00:00Z");
        tick(&rig).await;
        set_clock(&rig, "2027-02-01T08:00:00Z");
        rig.engine.edit_trigger(id, &recurrence("09:00 daily UTC")).await.unwrap();
    }
    assert_eq!(history(&rig, id).await, ["02-01 09:00 schedule completed"]);
}

#[tokio::test]
async fn an_interrupted_run_catches_up_once_unless_it_had_begun_to_write() {
    let cases = [(CrashPoint::BeforeRequest, 2), (CrashPoint::AfterNoteWrite, 1)];
    for (point, attempts) in cases {
        let (mut rig, id) = nearly_nine().await;
        rig.advance(MINUTE);
        for _ in 0..attempts {
            rig.park_at(point);
            assert_eq!(scan(&rig).await.len(), 1);
            rig.sprung().await;
            rig.restart().await;
        }
        assert_eq!(scan(&rig).await, []);
        assert_eq!(history(&rig, id).await, vec!["02-01 09:00 schedule interrupted"; attempts]);
    }
}

#[tokio::test]
async fn it_runs_its_live_version_until_that_is_updated() {
    let (rig, id) = nearly_nine().await;
    let (engine, mut moved) = (&rig.engine, workflow(DAILY_PLAN));
    moved.steps[0].position.x += 40;
    assert!(!engine.automation(id).await.unwrap().has_drifted(&moved));

    let edited = workflow(&DAILY_PLAN.replace("notes/plan.md", "notes/new.md"));
    engine.save_workflow(id, &edited).await.unwrap();
    engine.edit_trigger(id, &recurrence("09:00 daily UTC")).await.unwrap();
    assert!(engine.automation(id).await.unwrap().has_drifted(&edited));
    let exists = |name| rig.vault.root().join("notes").join(name).exists();
    rig.advance(MINUTE);
    tick(&rig).await;
    assert!(exists("plan.md") && !exists("new.md"));

    engine.update_live_version(id, &edited, &rig.vault, &rig.variables()).await.unwrap();
    rig.advance(DAY);
    tick(&rig).await;
    assert!(exists("new.md"));
}

#[tokio::test]
async fn it_runs_only_in_its_own_vault() {
    let (rig, id) = nearly_nine().await;
    let folder = tempfile::tempdir().unwrap();
    let (engine, other) = (&rig.engine, rig.engine.open_vault(folder.path()).await.unwrap());
    rig.advance(MINUTE);
    assert_eq!(engine.start_due_automations(&other, &rig.variables()).await.unwrap(), []);
    let refused = engine.run_automation(id, &other, &rig.variables()).await;
    assert!(matches!(refused, Err(Error::Refused(Refusal::AutomationElsewhere))));
}

#[tokio::test]
async fn a_model_that_has_become_unavailable_fails_the_run_before_any_step() {
    let (rig, id) = nearly_nine().await;
    rig.advance(MINUTE);
    let run = rig.engine.start_due_automations(&rig.vault, &Default::default()).await.unwrap()[0];
    rig.engine.run_finished(run).await.unwrap();
    assert_eq!(history(&rig, id).await, ["02-01 09:00 schedule blocked"]);
    rig.engine.pause_automation(id).await.unwrap();
    let refusal = rig.engine.resume_automation(id, &Default::default()).await.unwrap_err().to_string();
    assert!(refusal.contains("is unavailable"), "{refusal}");
}

#[tokio::test]
async fn history_is_shown_for_ninety_days() {
    let (rig, id) = nearly_nine().await;
    rig.advance(MINUTE);
    tick(&rig).await;
    rig.advance(90 * DAY);
    assert_eq!(history(&rig, id).await.len(), 1);
    rig.advance(MINUTE);
    assert_eq!(history(&rig, id).await.len(), 0);
}
