use std::fs;

use daybook_model::profile::Policy;
use daybook_scenario::Reply;
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};
use serde_json::json;

use super::desk::Desk;
use crate::command::InWorkspace;

const BEFORE: &str = "# Plan\n\nShip on Monday.\n";
const AFTER: &str = "# Plan\n\nShip on Friday.\n";
const NOTES: [(&str, &str); 2] = [("Plan.md", BEFORE), ("Diary.md", "Dear diary\n")];

async fn propose_friday(desk: &mut Desk) {
    desk.provider
        .push(Reply::new().call("read_note_blocks", json!({ "path": "Plan.md" })))
        .push(Reply::new().update_block("Plan.md", "Monday", "Ship on Friday."))
        .push(Reply::saying("Done."));
    desk.ask("Move the date").await;
}

async fn in_review() -> Desk {
    let mut desk = Desk::with(&NOTES).await;
    propose_friday(&mut desk).await;
    desk.until(|desk| desk.shows("1 change proposed")).await;
    desk
}

async fn undo_gives_the_old_text(desk: &mut Desk) {
    desk.until(|desk| desk.editor() == AFTER).await;
    desk.press(Modifiers::COMMAND, Key::Character("z".into()));
    desk.until(|desk| desk.file("Plan.md") == BEFORE).await;
}

#[tokio::test]
async fn an_accepted_edit_is_written_and_is_one_undo_step() {
    let mut desk = in_review().await;
    assert_eq!(desk.file("Plan.md"), BEFORE);
    desk.press(Modifiers::COMMAND, Named::Enter);
    undo_gives_the_old_text(&mut desk).await;
}

#[tokio::test]
async fn an_edit_that_a_policy_accepted_is_one_undo_step_too() {
    let mut desk = Desk::with(&NOTES).await;
    desk.engine.set_ceiling(Policy::Auto, true).await.unwrap();
    propose_friday(&mut desk).await;
    undo_gives_the_old_text(&mut desk).await;
}

#[tokio::test]
async fn a_proposal_comes_back_after_a_kill() {
    let mut desk = in_review().await;
    desk.restart().await;
    desk.until(|desk| desk.shows("1 change proposed")).await;
    desk.click("Accept");
    desk.until(|desk| desk.editor() == AFTER).await;
    assert_eq!(desk.file("Plan.md"), AFTER);
}

#[tokio::test]
async fn a_proposal_does_not_interrupt_typing() {
    let mut desk = Desk::with(&NOTES).await;
    desk.open("Diary.md").await;
    desk.types("My ");
    propose_friday(&mut desk).await;
    desk.until(|desk| desk.shows("An edit to Plan.md awaits your review")).await;
    desk.types("own ");
    assert_eq!(desk.editor(), "My own Dear diary\n");

    desk.command(InWorkspace::NextReview);
    assert!(desk.shows("1 change proposed"));
}

#[tokio::test]
async fn a_note_that_changes_under_its_review_shows_the_newer_version() {
    let mut desk = in_review().await;
    fs::write(desk.path("Plan.md"), "Outside\n").unwrap();
    desk.until(|desk| desk.shows("no longer fits")).await;
    desk.command(InWorkspace::Reject);
    desk.until(|desk| !desk.shows("no longer fits")).await;
    assert_eq!([desk.editor(), desk.file("Plan.md")], ["Outside\n"; 2]);
}

#[tokio::test]
async fn a_rejected_new_note_leaves_neither_file_nor_tab() {
    let mut desk = Desk::with(&NOTES).await;
    let create = Reply::new().call("write_note", json!({ "path": "New.md", "content": "Hello\n" }));
    desk.provider.push(create).push(Reply::saying("Done."));
    desk.ask("Start a note").await;
    desk.until(|desk| desk.shows("New note proposed")).await;
    desk.command(InWorkspace::Reject);
    desk.until(|desk| desk.active().as_deref() == Some("Plan.md")).await;
    assert!(!desk.path("New.md").exists());
}

#[tokio::test]
async fn the_history_says_why_and_reverts() {
    let mut desk = in_review().await;
    desk.command(InWorkspace::Accept);
    desk.until(|desk| desk.editor() == AFTER).await;
    desk.command(InWorkspace::History);
    desk.until(|desk| desk.shows("You asked: “Move the date”")).await;
    desk.click("Revert");
    desk.until(|desk| desk.shows("Reverted") && desk.editor() == BEFORE).await;
    assert_eq!(desk.file("Plan.md"), BEFORE);
}

#[tokio::test]
async fn the_note_has_the_keyboard_after_a_click_on_accept() {
    let mut desk = in_review().await;
    desk.click("Accept");
    undo_gives_the_old_text(&mut desk).await;
}
