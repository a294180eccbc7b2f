use std::fs;
use std::sync::Arc;

use daybook_connectors::Keychain;
use daybook_engine::{Engine, Error, World};
use daybook_scenario::Reply;
use serde_json::json;

use super::*;
use crate::support::{Desk, contains, files_under};

/// With [`DAILY_PLAN`] imported and automated.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.provider.otherwise(|_| Reply::saying("Ship it."));
    import(&desk, DAILY_PLAN);
    desk.json(&words("automation create --vault vault --at 9am --zone utc", "daily PLAN"));
    desk
}

fn import(desk: &Desk, text: &str) {
    fs::write(desk.home.path().join("plan.toml"), text).unwrap();
    desk.json(&words("workflow import --replace", "plan.toml"));
}

fn words<'a>(line: &'a str, last: &'a str) -> Vec<&'a str> {
    line.split(' ').chain([last]).collect()
}

#[test]
fn next_prints_instants_and_needs_no_profile() {
    let desk = Desk::new();
    let line =
        "automation next --at 2:30 --zone america/new_york --from 2027-03-13T12:00:00Z --count 2 --days";
    let printed = desk.run(&words(line, "Sunday, MON")).exits(0).stdout;
    assert_eq!(printed, "2027-03-14T07:00:00Z\n2027-03-15T06:30:00Z\n");
    assert!(!desk.profile.exists());
}

#[test]
fn a_slip_in_a_trigger_is_wrong_usage_and_is_named() {
    let desk = Desk::new();
    for (line, slip, cause) in [
        ("automation next --at", "25:00", "not a time of day"),
        ("automation next --at 9:00 --zone", "Mars/Olympus", "not a known time zone"),
        ("automation next --at 9:00 --days", "mon,fry", "“fry” is not a day"),
        ("automation next --at 9:00 --from", "soon", "not an instant"),
        ("automation create --vault vault", "Plan", "--at"),
        ("automation edit", "Plan", "--at"),
    ] {
        let stderr = desk.run(&words(line, slip)).exits(2).stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn an_automation_is_set_up_run_and_deleted_without_the_window() {
    let desk = desk();
    let of_plan = |line| desk.json(&words(line, "Daily plan"));
    assert_eq!(of_plan("automation pause")["next"], json!(null));
    assert_eq!(of_plan("automation resume")["status"], "active");
    import(&desk, &DAILY_PLAN.replace("plan.md", "new.md"));
    let edited = of_plan("automation edit --days weekends");
    assert_eq!(
        [&edited["at"], &edited["days"], &edited["draft"]],
        [&json!("09:00"), &json!(["sat", "sun"]), &json!("drifted")]
    );
    desk.run(&words("automation update", "Daily plan")).fails_with("--yes");
    assert_eq!(of_plan("automation update --yes")["draft"], "live");

    assert_eq!(of_plan("automation run")["status"], "completed");
    assert!(fs::read_to_string(desk.vault.join("notes/new.md")).unwrap().contains("Ship it."));
    let run = &of_plan("automation history")[0];
    assert_eq!(
        [&run["trigger"], &run["status"], &run["steps"][2]["kind"]],
        ["run-now", "completed", "write-note"]
    );
    for file in files_under(&desk.profile) {
        assert!(!contains(&fs::read(file).unwrap(), "Three priorities"));
    }

    of_plan("workflow delete");
    assert_eq!(desk.json(&["automation", "list"]), json!([]));
    let commit = |kind| desk.events_of(kind)[0]["command"].as_str().unwrap().to_owned();
    assert_eq!(commit("automation.Deleted"), commit("workflow.Erased"));
}

#[test]
fn damage_to_the_log_pauses_it_until_a_person_resumes_it() {
    let desk = desk();
    let segment = files_under(&desk.profile.join("log")).pop().unwrap();
    let start = fs::read(&segment).unwrap().iter().rposition(|byte| *byte != 0).unwrap();
    desk.json(&words("automation run", "Daily plan"));
    let mut bytes = fs::read(&segment).unwrap();
    bytes[start + 60..start + 90].fill(0xff);
    fs::write(&segment, bytes).unwrap();
    fs::remove_dir_all(desk.profile.join("index")).unwrap();

    let listed = &desk.json(&["automation", "list"])[0];
    assert_eq!(listed["status"], "paused");
    assert!(listed["problem"].as_str().unwrap().contains("damaged"));
    desk.json(&words("automation resume", "Daily plan"));
    desk.json(&words("automation run", "Daily plan"));
    assert_eq!(desk.json(&["automation", "list"])[0]["status"], "active");
}

#[tokio::test]
async fn two_instances_on_one_profile_run_a_due_occurrence_once() {
    let desk = desk();
    let tomorrow = Timestamp((World::default().clock)().0 + DAY.as_millis() as u64);
    let keychain = Arc::new(Keychain::in_memory());
    let world = World { clock: Arc::new(move || tomorrow), keychain, ..World::default() };
    let variables = desk.provider.variables().into_iter().collect();
    for expected in [1, 0] {
        let engine = Engine::open(&desk.profile, world.clone()).await.unwrap();
        assert!(matches!(Engine::open(&desk.profile, world.clone()).await, Err(Error::Locked)));
        let vault = engine.open_vault(&desk.vault).await.unwrap();
        let runs = engine.start_due_automations(&vault, &variables).await.unwrap();
        assert_eq!(runs.len(), expected);
        for run in runs {
            engine.run_finished(run).await.unwrap();
        }
        engine.close().await;
    }
    assert_eq!(desk.provider.requests().len(), 1);
}
