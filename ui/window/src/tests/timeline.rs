use daybook_inspect::{Bundle, Disclosure};
use daybook_model::Stream;
use daybook_scenario::Reply;
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;
use serde_json::json;

use super::desk::Desk;
use crate::agent::{self, transcript};
use crate::app::Message;
use crate::command::{Command, InWorkspace};
use crate::help::export;
use crate::page::Page;
use crate::shell;
use crate::timeline::{Anchor, InTimeline, Pane};

const BEFORE: &str = "# Plan\n\nShip on Monday.\n";
const PROMPT: &str = "Move the date";

/// With an edit that waits, from a conversation that is not the one in the assistant's pane.
async fn proposed() -> Desk {
    let mut desk = Desk::with(&[("Plan.md", BEFORE)]).await;
    desk.provider
        .push(Reply::new().call("read_note_blocks", json!({ "path": "Plan.md" })))
        .push(Reply::new().update_block("Plan.md", "Monday", "Ship on Friday."))
        .push(Reply::saying("Done."));
    desk.ask(PROMPT).await;
    desk.until(|desk| desk.shows("1 change proposed") && desk.engine.overview().running.is_empty()).await;
    desk
}

/// Follows the link on the card of the edit that waits.
async fn follow_link(desk: &mut Desk) {
    let id = desk.engine.overview().inbox.all()[0].id;
    let request = transcript::Request::Timeline(Anchor::Latest(Stream::Approval(id)));
    let pressed = agent::Message::Reader(transcript::Message::Asked(request));
    desk.send(Message::Shell(shell::Message::Agent(pressed)));
    desk.until(|desk| desk.shows("Read-only")).await;
}

fn tell_export(desk: &mut Desk, message: export::Message) {
    desk.send(Message::Shell(shell::Message::Help(shell::help::Message::Export(message))));
}

fn export(desk: &mut Desk, name: &str) {
    tell_export(desk, export::Message::Typed(desk.machine.path().join(name).display().to_string()));
    desk.tap(Named::Enter);
}

#[tokio::test]
async fn a_card_in_a_view_of_the_past_cannot_act() {
    let mut desk = proposed().await;
    follow_link(&mut desk).await;
    desk.click("Accept");
    assert!(desk.shows("Nothing in it can act"));
    desk.click("Reject");
    desk.tap(Named::Home);
    desk.command(InWorkspace::CloseTab);
    assert_eq!(desk.engine.overview().inbox.pending().count(), 1);
    assert_eq!(desk.file("Plan.md"), BEFORE);
}

#[tokio::test]
async fn a_write_leads_back_to_who_accepted_it() {
    let mut desk = proposed().await;
    desk.press(Modifiers::COMMAND, Named::Enter);
    desk.until(|desk| desk.editor().contains("Friday")).await;
    desk.command(Command::Open(Page::Timeline));
    desk.until(|desk| desk.shows("Read-only")).await;
    desk.command(Command::Timeline(InTimeline::Search));
    desk.types("note.Written");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("1 of ") && desk.shows("Decided by user via window")).await;
    desk.command(Command::Timeline(InTimeline::Show(Pane::Details)));
    assert!(desk.shows("Because of") && desk.shows(PROMPT));
}

#[tokio::test]
async fn the_open_tab_follows_new_events() {
    let mut desk = Desk::with(&[("Plan.md", BEFORE)]).await;
    desk.command(Command::Open(Page::Timeline));
    desk.until(|desk| desk.shows("Nothing has happened yet")).await;
    desk.provider.push(Reply::saying("Hello."));
    desk.ask("Are you there?").await;
    desk.until(|desk| desk.shows("Are you there?") && desk.shows("Hello.")).await;
}

#[tokio::test]
async fn an_export_holds_no_content_until_a_conversation_is_ticked() {
    let mut desk = proposed().await;
    desk.command(Command::ExportBundle);
    desk.until(|desk| desk.shows("None: no prompts") && desk.shows(PROMPT)).await;
    export(&mut desk, "free.zip");
    desk.until(|desk| desk.shows("The bundle is written")).await;
    desk.click("Look through it");
    desk.until(|desk| desk.shows("[not in bundle]")).await;
    assert!(!desk.shows(PROMPT));

    desk.command(Command::ExportBundle);
    desk.until(|desk| desk.shows("None: no prompts") && desk.shows(PROMPT)).await;
    export(&mut desk, "free.zip");
    desk.until(|desk| desk.shows("A file of that name exists")).await;
    desk.click(PROMPT);
    desk.until(|desk| desk.shows("Export with 1 conversation")).await;
    let chosen = desk.machine.path().join("free.zip");
    tell_export(&mut desk, export::Message::Chosen(Some(chosen)));
    desk.click("Export with 1 conversation");
    desk.until(|desk| desk.shows("The bundle is written")).await;
    let written = Bundle::open(&desk.machine.path().join("free.zip")).unwrap().manifest;
    assert!(matches!(written.disclosure, Disclosure::Conversations(ids) if ids.len() == 1));
}

#[tokio::test]
async fn a_file_that_is_no_bundle_is_refused_with_a_way_on() {
    let mut desk = Desk::with(&[("Plan.md", BEFORE)]).await;
    desk.command(Command::OpenBundle);
    desk.types(&desk.path("Plan.md").display().to_string());
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("could not be read")).await;
    desk.click("Show the live log");
    desk.until(|desk| desk.shows("Live log")).await;
}
