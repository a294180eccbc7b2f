//! Automations: their schedule, their queue, a simulated year, and the command line.

mod commands;
mod queue;
mod schedule;
mod year;

use std::time::Duration;

use daybook_model::{RunId, Timestamp, WorkflowId};
use daybook_projections::{Happening, RunEntry};
use daybook_workflow::{Recurrence, Workflow, file};

use crate::support::{Rig, patiently};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub const DAILY_PLAN: &str = r#"name = "Daily plan"
step = [
  { id = "goal", kind = "goal", text = "Plan my day" },
  { id = "plan", kind = "ai", after = ["goal"], with = "anthropic", instructions = "Three priorities." },
  { id = "save", kind = "write-note", after = ["plan"], path = "notes/plan.md" },
  { id = "review", kind = "final-review" },
]
"#;

/// It reaches nothing outside the log.
const IDLE: &str = r#"name = "Idle"
step = [{ id = "goal", kind = "goal", text = "Nothing" }, { id = "review", kind = "final-review" }]
"#;

fn workflow(text: &str) -> Workflow {
    file::import(text).unwrap()
}

/// Such as `09:00 mon,fri UTC`.
fn recurrence(text: &str) -> Recurrence {
    Recurrence::from_stored(text, jiff::tz::db()).unwrap()
}

fn set_clock(rig: &Rig, instant: &str) {
    rig.set_clock(Timestamp(instant.parse::<jiff::Timestamp>().unwrap().as_millisecond() as u64));
}

async fn automate(rig: &Rig, text: &str, when: &str) -> WorkflowId {
    let (id, draft) = (rig.engine.new_workflow(), workflow(text));
    rig.engine.save_workflow(id, &draft).await.unwrap();
    rig.engine.create_automation(id, &draft, &rig.vault, &recurrence(when), &rig.variables()).await.unwrap();
    id
}

async fn scan(rig: &Rig) -> Vec<RunId> {
    rig.engine.start_due_automations(&rig.vault, &rig.variables()).await.unwrap()
}

/// Scans, and waits for what that started.
async fn tick(rig: &Rig) {
    for run in scan(rig).await {
        rig.engine.run_finished(run).await.unwrap();
    }
}

/// Oldest first, each as its occurrence, its trigger and how it went.
async fn history(rig: &Rig, id: WorkflowId) -> Vec<String> {
    let line = |entry: &RunEntry| {
        let instant = |time: Timestamp| jiff::Timestamp::from_millisecond(time.0 as i64).unwrap();
        let at =
            entry.occurrence.map_or("-".into(), |time| instant(time).strftime("%m-%d %H:%M").to_string());
        match entry.happening {
            Happening::Skipped(reason) => format!("{at} {reason:?}"),
            Happening::Ran(_) => format!("{at} {} {}", entry.trigger().0, entry.state().0),
        }
    };
    let automation = rig.engine.automation(id).await.unwrap();
    let mut lines: Vec<_> = automation.history(rig.engine.now()).map(line).collect();
    lines.reverse();
    lines
}

/// A rig one minute before 09:00 on 1 February, with [`DAILY_PLAN`] due then.
async fn nearly_nine() -> (Rig, WorkflowId) {
    let rig = Rig::new().await;
    rig.provider.otherwise(|_| daybook_scenario::Reply::saying("Ship it."));
    set_clock(&rig, "2027-02-01T08:59:00Z");
    let id = automate(&rig, DAILY_PLAN, "09:00 daily UTC").await;
    (rig, id)
}

/// Waits until the model has been asked `count` times.
async fn requested(rig: &Rig, count: usize) {
    patiently(async {
        while rig.provider.requests().len() < count {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    })
    .await;
}
