use daybook_scenario::Reply;

use super::{COMMAND_STEP, DAILY_PLAN, region};
use crate::support::{Desk, contains, files_under};

fn desk_with(text: &str) -> Desk {
    let desk = Desk::new();
    std::fs::write(desk.home.path().join("plan.toml"), text.replace("-{{year}}", "")).unwrap();
    desk
}

fn workflow<'a>(verb: &'a str, target: &'a str) -> [&'a str; 5] {
    ["workflow", verb, "--vault", "vault", target]
}

#[test]
fn a_file_runs_with_its_result_on_standard_output() {
    let desk = desk_with(DAILY_PLAN);
    desk.provider.push(Reply::saying("Rest."));
    let ran = desk.run(&workflow("run", "plan.toml")).exits(0);
    assert_eq!(ran.stdout, "Rest.\n");
    assert!(ran.stderr.contains("· Write note: done. Wrote notes/plan.md."), "{ran:#?}");
    assert_eq!(std::fs::read_to_string(desk.vault.join("notes/plan.md")).unwrap(), region("Rest."));
    assert_eq!(desk.run(&["workflow", "list", "--json"]).stdout, "[]\n");
}

#[test]
fn auto_never_uses_the_provider_variables() {
    let desk = desk_with(&DAILY_PLAN.replace("with = \"anthropic\"\n", ""));
    desk.run(&workflow("run", "plan.toml")).fails_with("The model auto is unavailable");
    let checked = desk.run(&[&workflow("check", "plan.toml")[..], &["--json"]].concat()).exits(1).json();
    assert_eq!(checked["problems"][0]["field"], "with");
    assert_eq!(checked["controls"]["dry-run"]["allowed"], true);
    assert_eq!(desk.json(&workflow("dry-run", "plan.toml"))["steps"][1]["status"], "simulated");
    assert_eq!(desk.provider.requests().len(), 0);
}

#[test]
fn a_mistake_in_a_file_is_refused_with_its_place() {
    let desk = desk_with(&DAILY_PLAN.replace("path =", "paht ="));
    for verb in ["check", "import", "run"] {
        desk.run(&workflow(verb, "plan.toml")).fails_with("Line 19, step `save`: Unknown field `paht`.");
    }
}

#[test]
fn an_import_never_replaces_a_different_workflow_unasked() {
    let desk = desk_with(DAILY_PLAN);
    desk.run(&workflow("import", "plan.toml")).exits(0);
    let exported = desk.run(&workflow("export", " daily PLAN")).exits(0).stdout;
    std::fs::write(desk.home.path().join("same.toml"), exported.replace("[0, 0]", "[-40, 8]")).unwrap();
    desk.run(&workflow("import", "same.toml")).exits(0);
    assert_eq!(desk.run(&workflow("export", "Daily plan")).stdout, exported);
    std::fs::write(desk.home.path().join("other.toml"), exported.replace("three", "five")).unwrap();
    desk.run(&workflow("import", "other.toml")).fails_with("--replace");
    desk.run(&["workflow", "import", "other.toml", "--replace"]).exits(0);
    let id = desk.only_id(&["workflow", "list"]);
    assert!(desk.run(&workflow("export", &id[..8])).stdout.contains("five"));
}

#[test]
fn the_log_keeps_no_artifact_and_forgets_a_deleted_workflow() {
    let desk = desk_with(
        &DAILY_PLAN.replace("after = [\"plan\"]", "after = [\"goal\"]").replace("Plan my day", "Written"),
    );
    desk.provider.push(Reply::saying("An artifact"));
    desk.run(&workflow("import", "plan.toml")).exits(0);
    assert!(desk.run(&workflow("run", "Daily plan")).exits(0).stdout.contains("An artifact"));
    let log = || desk.run(&["log", "show", "--content", "--json"]).exits(0).stdout;
    assert!(log().contains("three priorities") && !log().contains("An artifact"));
    assert!(
        !files_under(&desk.profile).iter().any(|file| contains(&std::fs::read(file).unwrap(), "Daily plan"))
    );

    desk.run(&workflow("delete", "Daily plan")).exits(0);
    assert!(!log().contains("three priorities"));
    desk.run(&["log", "verify"]).exits(0);
}

#[cfg(unix)]
#[test]
fn without_a_terminal_a_gate_is_left_pending() {
    let desk = desk_with(&[DAILY_PLAN, COMMAND_STEP].concat());
    desk.provider.push(Reply::saying("Rest."));
    let stepped = desk.run(&[&workflow("step", "plan.toml")[..], &["--json"]].concat()).exits(3).json();
    let id = desk.only_id(&["pending"]);
    assert_eq!((stepped["status"].as_str(), stepped["pending"][0].as_str()), (Some("pending"), Some(&*id)));
    assert!(!desk.vault.join("marked.txt").exists());
    desk.run(&["approve", &id]).exits(0);
    assert!(desk.vault.join("marked.txt").exists());
}

#[test]
fn a_second_command_is_served_by_the_first_and_refused_a_second_run() {
    let desk = desk_with(DAILY_PLAN);
    desk.provider.push(Reply::new().hang());
    let first = desk.start(&workflow("run", "plan.toml"));
    desk.provider.wait_for_request(0);
    desk.run(&workflow("dry-run", "plan.toml")).fails_with("still running in this vault");
    first.kill();
    desk.run(&workflow("dry-run", "plan.toml")).exits(0);
    assert!(desk.events_of("run.Ended")[0].to_string().contains("interrupted"));
}
