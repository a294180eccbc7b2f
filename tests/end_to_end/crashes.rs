//! The built program, really killed.

use std::time::Duration;

use daybook_scenario::Reply;

use crate::support::{Desk, PLAN, PLAN_EDITED, files_under, script_proposal, wait_for};

#[test]
fn killed_mid_reply_the_partial_text_is_shown_and_kept_from_the_model() {
    let desk = Desk::new();
    desk.provider.push(Reply::saying("Kept.")).push(Reply::saying("The first half").hang());
    let thread = desk.ask(&["One"]).exits(0).thread();
    let asking = desk.start_ask(&["--thread", &thread, "Two"]);
    wait_for(|| (desk.events_of("turn.Said").len() == 2).then_some(()));
    asking.kill();

    let shown = desk.run(&["thread", "show", &thread]).exits(0).stdout;
    assert!(shown.ends_with("The first half\n[Interrupted]\n"), "{shown}");
    desk.provider.push(Reply::saying("Fine."));
    desk.ask(&["--thread", &thread, "Three"]).exits(0);
    assert_eq!(desk.provider.requests()[2].messages(), ["user: One", "assistant: Kept.", "user: Three"]);
}

#[test]
fn killed_while_an_edit_waits_the_same_preview_returns_and_is_written_once() {
    let desk = Desk::new();
    script_proposal(&desk.provider);
    desk.provider.push(Reply::new().hang());
    let asking = desk.start_ask(&["Move the date"]);
    desk.provider.wait_for_request(2);
    let before = desk.json(&["pending"]);
    asking.kill();

    assert_eq!((desk.json(&["pending"]), desk.plan().as_str()), (before, PLAN));
    let id = desk.only_id(&["pending"]);
    desk.run(&["approve", &id]).exits(0);
    desk.run(&["approve", &id]).fails_with("was applied");
    assert_eq!((desk.plan().as_str(), desk.events_of("note.Written").len()), (PLAN_EDITED, 1));
}

#[test]
fn killed_at_any_moment_no_acknowledged_turn_is_lost_and_no_note_is_torn() {
    const KILLS: u32 = 40;
    let desk = Desk::new();
    desk.run(&["policy", "auto", "--yes"]).exits(0);
    desk.provider.otherwise(|request| match request.tool_results().len() {
        0 => Reply::new().call("read_note_blocks", serde_json::json!({ "path": "Plan.md" })),
        1 if request.block_containing("Monday").is_some() => {
            Reply::new().update_block("Plan.md", "Ship", "Ship on Friday.")
        }
        1 => Reply::new().update_block("Plan.md", "Ship", "Ship on Monday."),
        _ => Reply::saying("Done."),
    });
    let started = std::time::Instant::now();
    let thread = desk.ask(&["Start"]).exits(0).thread();
    let (whole_run, mut acknowledged): (Duration, Vec<String>) = (started.elapsed(), Vec::new());

    for number in 0..KILLS {
        let prompt = format!("Turn {number}");
        let asking = desk.start_ask(&["--thread", &thread, &prompt]);
        std::thread::sleep(whole_run * number / KILLS);
        if asking.kill().stdout.contains(r#""status":"completed""#) {
            acknowledged.push(prompt);
        }
        assert!([PLAN, PLAN_EDITED].contains(&desk.plan().as_str()));
        // Left waiting, it would be the answer to every later proposal, and nothing more would be written.
        if let Some(id) = desk.json(&["pending"])[0]["id"].as_str() {
            assert_eq!(files_under(&desk.vault).len(), 1, "recovery clears an interrupted write away");
            desk.run(&["approve", id]).exits(0);
        }
    }

    desk.ask(&["--thread", &thread, "Last"]);
    let shown = desk.json(&["thread", "show", &thread]);
    let turns = shown["turns"].as_array().unwrap();
    assert!(
        turns.iter().all(|turn| turn["status"] == "completed" || turn["status"] == "interrupted"),
        "{shown}"
    );
    for prompt in acknowledged.iter().map(String::as_str).chain(["Start", "Last"]) {
        assert!(turns.iter().any(|turn| turn["prompt"] == prompt && turn["text"] == "Done."), "{prompt}");
    }
    // Every write flips the note, so a repeated or an unrecorded one would show.
    let writes = desk.events_of("note.Written").len();
    assert_eq!(desk.plan(), if writes % 2 == 1 { PLAN_EDITED } else { PLAN });
    assert_eq!(files_under(&desk.vault).len(), 1);
    desk.run(&["log", "verify"]).exits(0);
}
