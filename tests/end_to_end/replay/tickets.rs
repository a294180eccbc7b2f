//! The questions of `docs/support.md`, asked of a content-free bundle on another machine.

use std::collections::BTreeSet;

use daybook_model::Timestamp;
use daybook_model::profile::Policy;
use daybook_scenario::Reply;
use daybook_workflow::{Recurrence, file};

use super::*;
use crate::automations::DAILY_PLAN;
use crate::support::{Rig, script_update};

/// Sets the clock to a day and time in February 2027, such as `01T09:00`.
fn at(rig: &Rig, time: &str) {
    let instant: jiff::Timestamp = format!("2027-02-{time}:00Z").parse().unwrap();
    rig.set_clock(Timestamp(instant.as_millisecond() as u64));
}

async fn keep_schedule(rig: &Rig) {
    for run in rig.engine.start_due_automations(&rig.vault, &rig.variables()).await.unwrap() {
        rig.engine.run_finished(run).await.unwrap();
    }
}

async fn sent_to_support(rig: &Rig) -> Desk {
    let (desk, bundle) =
        (Desk::new(), rig.engine.prepare_bundle(BTreeSet::new(), &rig.variables()).await.unwrap());
    rig.engine.save_bundle(bundle, desk.home.path().join("ticket.zip")).await.unwrap();
    desk
}

#[tokio::test]
async fn support_finds_what_changed_a_note_on_a_day_and_who_approved_it() {
    let rig = Rig::new().await;
    at(&rig, "01T10:00");
    script_edit(&rig.provider);
    rig.send("Move the date").await;
    rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();
    rig.ended().await;
    at(&rig, "02T08:15");
    rig.engine.set_ceiling(Policy::Auto, true).await.unwrap();
    at(&rig, "03T14:30");
    script_update(&rig.provider, "Friday", "Ship on Sunday.");
    rig.provider.push(Reply::saying("Done."));
    rig.turn("Move it again").await;
    let desk = sent_to_support(&rig).await;

    let written =
        |day| shown(&desk, &format!("--bundle ticket.zip --zone UTC --kind note.Written --on {day}"));
    assert!(written("2027-02-01")[0]["summary"].as_str().unwrap().ends_with("approved by user via window"));
    assert_eq!(written("2027-02-02"), serde_json::json!([]));
    let why = log_json(&desk, &format!("why --bundle ticket.zip {}", written("2027-02-03")[0]["position"]));
    assert_eq!(
        kinds(&why["events"]),
        [
            "profile.CeilingSet",
            "turn.Started",
            "turn.ToolCalled",
            "approval.Proposed",
            "approval.Accepted",
            "approval.Applied",
            "note.Written"
        ]
    );
    assert_eq!([&why["events"][0]["by"], &why["events"][4]["by"]], ["user", "policy"]);
}

#[tokio::test]
async fn support_finds_why_an_automation_did_not_run() {
    let rig = Rig::new().await;
    at(&rig, "01T08:00");
    let (id, draft) = (rig.engine.new_workflow(), file::import(DAILY_PLAN).unwrap());
    let daily = Recurrence::from_stored("09:00 daily UTC", jiff::tz::db()).unwrap();
    rig.engine.save_workflow(id, &draft).await.unwrap();
    rig.engine.create_automation(id, &draft, &rig.vault, &daily, &rig.variables()).await.unwrap();
    rig.provider
        .push(Reply::failure(401, "authentication_error", "Bad key"))
        .otherwise(|_| Reply::saying("Ship it."));
    for time in ["01T09:00", "03T11:20"] {
        at(&rig, time);
        keep_schedule(&rig).await;
    }
    at(&rig, "03T17:45");
    rig.engine.pause_automation(id).await.unwrap();
    at(&rig, "04T12:00");
    let while_paused = sent_to_support(&rig).await;
    rig.engine.resume_automation(id, &rig.variables()).await.unwrap();
    at(&rig, "06T10:30");
    let desk = sent_to_support(&rig).await;

    for (desk, day, answers) in [
        (&desk, "2027-01-31", &["did not exist yet"][..]),
        (&desk, "2027-02-01", &["its run ended: Failed", "failed (unauthorized)"]),
        (&desk, "2027-02-02", &["did not run. Daybook or its vault was closed"]),
        (&desk, "2027-02-03", &["its run ended: Completed"]),
        (&desk, "2027-02-04", &["did not run. The automation was paused", "17:45:00", "user via window"]),
        (&while_paused, "2027-02-04", &["is paused", "did not run. The automation was paused", "17:45:00"]),
        (&desk, "2027-02-05", &["did not run. Since then no window"]),
        (&desk, "2027-02-06", &["has not run", "catches up in the next window"]),
        (&desk, "2027-02-07", &["had not come yet"]),
    ] {
        let why =
            log(desk, &format!("why automation --bundle ticket.zip --zone UTC --on {day}")).exits(0).stdout;
        assert!(answers.iter().all(|answer| why.contains(answer)), "{day}: {why}");
    }
}
