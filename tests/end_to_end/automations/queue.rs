use daybook_engine::{ADMITTED_RUNS_MAX, Error, HEAVY_RUNS_MAX, QUEUE_TIME_MAX};
use daybook_model::Refusal;
use daybook_model::run::Outcome;
use daybook_scenario::Reply;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn run_now_and_the_scheduler_never_both_take_an_occurrence() {
    let (rig, id) = nearly_nine().await;
    rig.provider.otherwise(|_| Reply::new().hang());
    rig.advance(MINUTE);
    let variables = rig.variables();
    for _ in 0..8 {
        let (by_hand, scheduled) =
            tokio::join!(rig.engine.run_automation(id, &rig.vault, &variables), scan(&rig));
        let runs: Vec<_> = by_hand.into_iter().chain(scheduled).collect();
        assert_eq!(runs.len(), 1);
        rig.engine.stop_run(runs[0]).await.unwrap();
        rig.engine.run_finished(runs[0]).await.unwrap();
        assert_eq!(scan(&rig).await, []);
        rig.advance(DAY);
    }
    assert_eq!(history(&rig, id).await.len(), 8);
}

#[tokio::test]
async fn an_occurrence_that_meets_its_own_automation_is_skipped() {
    let (rig, id) = nearly_nine().await;
    rig.provider.push(Reply::new().hang());
    rig.engine.run_automation(id, &rig.vault, &rig.variables()).await.unwrap();
    requested(&rig, 1).await;
    rig.advance(MINUTE);
    assert_eq!(scan(&rig).await, []);
    assert_eq!(history(&rig, id).await, ["- run-now running", "02-01 09:00 Overlap"]);
}

#[tokio::test]
async fn a_full_queue_leaves_an_occurrence_due_and_a_long_wait_fails() {
    let (rig, _) = nearly_nine().await;
    rig.provider.otherwise(|_| Reply::new().hang());
    for _ in 1..ADMITTED_RUNS_MAX {
        automate(&rig, DAILY_PLAN, "09:00 daily UTC").await;
    }
    let last = automate(&rig, IDLE, "09:00 daily UTC").await;
    rig.advance(MINUTE);
    let runs = scan(&rig).await;
    assert_eq!(runs.len(), ADMITTED_RUNS_MAX);
    let refused = rig.engine.run_automation(last, &rig.vault, &rig.variables()).await;
    assert!(matches!(refused, Err(Error::Refused(Refusal::QueueFull))));
    assert_eq!(history(&rig, last).await, [""; 0]);

    requested(&rig, HEAVY_RUNS_MAX).await;
    rig.advance(QUEUE_TIME_MAX);
    let (running, queued) = runs.split_at(HEAVY_RUNS_MAX);
    for run in queued {
        assert_eq!(rig.engine.run_finished(*run).await.unwrap().outcome(), Some(Outcome::NoCapacity));
    }
    rig.engine.stop_run(running[0]).await.unwrap();
    tick(&rig).await;
    assert_eq!(history(&rig, last).await, ["02-01 09:00 catch-up completed"]);
}
