//! A profile whose files have been harmed.

use std::fs;
use std::path::PathBuf;

use daybook_scenario::Reply;

use crate::support::{Desk, PLAN, files_under, script_edit};

fn segment(desk: &Desk) -> PathBuf {
    files_under(&desk.profile.join("log")).pop().unwrap()
}

/// Zeroes 256 bytes in the middle of the longest stretch of sealed content.
fn zero_inside_content(desk: &Desk) {
    let mut bytes = fs::read(segment(desk)).unwrap();
    let zeros = |at: &usize| bytes[*at..*at + 2] == [0, 0];
    let marks: Vec<usize> = (0..bytes.len() - 1).filter(zeros).collect();
    let widest = marks.windows(2).max_by_key(|pair| pair[1] - pair[0]).unwrap();
    let middle = usize::midpoint(widest[0], widest[1]);
    bytes[middle - 128..middle + 128].fill(0);
    fs::write(segment(desk), bytes).unwrap();
}

#[test]
fn everything_opens_with_the_index_deleted_or_garbled() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    let thread = desk.ask(&["Move the date"]).exits(3).thread();
    let state =
        || [desk.json(&["thread", "list"]), desk.json(&["thread", "show", &thread]), desk.json(&["pending"])];
    let whole = state();

    let index = desk.profile.join("index");
    for file in files_under(&index) {
        fs::write(&file, fs::read(&file).unwrap().iter().map(|byte| byte ^ 0x5a).collect::<Vec<_>>())
            .unwrap();
    }
    assert_eq!(state(), whole);
    fs::remove_dir_all(&index).unwrap();
    assert_eq!(state(), whole);
    desk.run(&["log", "verify"]).exits(0);
}

#[test]
fn a_damaged_conversation_is_reported_and_never_continued_while_the_others_go_on() {
    let desk = Desk::new();
    desk.provider.push(Reply::saying("Before.")).push(Reply::saying(&"long ".repeat(2_000)));
    desk.provider.otherwise(|_| Reply::saying("Fine."));
    let [before, harmed, after] = ["One", "Two", "Three"].map(|prompt| desk.ask(&[prompt]).exits(0).thread());
    zero_inside_content(&desk);

    let verdict = desk.run(&["log", "verify"]).exits(1).stdout;
    assert!(verdict.contains("offset") && verdict.contains(&harmed), "{verdict}");
    desk.run(&["doctor"]).exits(1);
    desk.ask(&["--thread", &harmed, "More"]).fails_with("damaged");
    assert_eq!(desk.json(&["thread", "show", &harmed])["damaged"], true);
    for intact in [&before, &after] {
        desk.ask(&["--thread", intact, "More"]).exits(0);
    }
    desk.run(&["thread", "delete", &harmed]).exits(0);
    assert_eq!(desk.json(&["thread", "list"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_proposal_whose_decision_may_be_lost_cannot_be_approved() {
    let desk = Desk::new();
    let id = desk.propose_edit();
    let end = |bytes: &[u8]| bytes.iter().rposition(|byte| *byte != 0).unwrap() + 1;
    let start = end(&fs::read(segment(&desk)).unwrap());
    desk.run(&["reject", &id]).exits(0);
    desk.run(&["policy", "auto", "--yes"]).exits(0);
    let mut bytes = fs::read(segment(&desk)).unwrap();
    bytes[start + 40..start + 60].fill(0xff);
    fs::write(segment(&desk), bytes).unwrap();
    fs::remove_dir_all(desk.profile.join("index")).unwrap();

    assert_eq!(desk.json(&["pending"])[0]["state"], "outcome-unknown");
    desk.run(&["approve", &id]).fails_with("may or may not");
    desk.run(&["resolve", &id]).exits(0);
    assert_eq!((desk.json(&["pending"]).to_string().as_str(), desk.plan().as_str()), ("[]", PLAN));
}

#[test]
fn a_lost_key_is_damage_and_is_not_made_again() {
    let desk = Desk::new();
    desk.provider.otherwise(|_| Reply::saying("Fine."));
    let thread = desk.ask(&["One"]).exits(0).thread();
    let keys = || files_under(&desk.profile.join("keys"));
    let is_its_key =
        |key: &PathBuf| key.to_str().unwrap().replace('-', "").contains(&thread.replace('-', ""));
    fs::remove_file(keys().into_iter().find(is_its_key).unwrap()).unwrap();

    desk.ask(&["--thread", &thread, "Two"]).fails_with("damaged");
    desk.run(&["log", "verify"]).exits(1);
    assert!(!keys().iter().any(is_its_key));
}
