//! `daybook log`: reading a log, verifying it, exporting it, and answering a ticket from the bundle alone.

mod bundles;
mod reading;
mod tickets;
mod verifying;

use serde_json::Value;

use crate::support::{Desk, Ran, script_edit};

/// A profile in which an edit was proposed, left pending and then approved. Returns the proposal's ID too.
fn approved_edit() -> (Desk, String) {
    let desk = Desk::new();
    let id = desk.propose_edit();
    desk.run(&["approve", &id]).exits(0);
    (desk, id)
}

/// Runs `daybook log` with the words of `line`.
fn log(desk: &Desk, line: &str) -> Ran {
    desk.run(&["log"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

fn log_json(desk: &Desk, line: &str) -> Value {
    log(desk, &format!("{line} --json")).exits(0).json()
}

fn kinds(events: &Value) -> Vec<&str> {
    events.as_array().unwrap().iter().map(|event| event["kind"].as_str().unwrap()).collect()
}

fn shown(desk: &Desk, filters: &str) -> Value {
    let lines = log(desk, &format!("show {filters} --json")).exits(0).stdout;
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}
