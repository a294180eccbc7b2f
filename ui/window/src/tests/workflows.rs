use std::fs;

use daybook_scenario::Reply;
use daybook_workflow::{Mode, Workflow};
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};

use super::desk::Desk;
use crate::app::Message;
use crate::command::Command;
use crate::page::Page;
use crate::workflows::InWorkflows;

const PLAN: &str = r#"name = "Planner"
[[step]]
id = "goal"
kind = "goal"
text = "Plan the day"
[[step]]
id = "think"
kind = "ai"
name = "Think"
after = ["goal"]
with = "local"
instructions = "List priorities"
[[step]]
id = "save"
kind = "write-note"
name = "Save"
after = ["think"]
path = "notes/Plan.md"
"#;

async fn in_workflows() -> Desk {
    let mut desk = Desk::with(&[("notes/Plan.md", "Mine\n")]).await;
    desk.types("All ");
    desk.command(Command::Open(Page::Workflows));
    desk.until(|desk| desk.shows("No workflows yet")).await;
    desk
}

fn import(desk: &mut Desk, text: &str) {
    let path = desk.path("plan.toml");
    fs::write(&path, text).unwrap();
    desk.command(Command::Workflows(InWorkflows::Import));
    desk.types(path.to_str().unwrap());
    desk.tap(Named::Enter);
}

async fn with_open(text: &str) -> Desk {
    let mut desk = in_workflows().await;
    import(&mut desk, text);
    desk.until(|desk| desk.shows("Add step")).await;
    desk
}

async fn saved_on_closing(desk: &mut Desk) -> Workflow {
    desk.send(Message::CloseRequested);
    desk.until(|desk| desk.exited).await;
    desk.restart().await;
    Workflow::clone(&desk.engine.workflows().await.unwrap().drafts[0].workflow)
}

fn connections(workflow: &Workflow) -> Vec<String> {
    workflow.connections().iter().map(|(from, to)| format!("{}>{}", from.id, to.id)).collect()
}

#[tokio::test]
async fn an_imported_action_is_shown_by_its_name() {
    let mail = "[[step]]\nid = 'mail'\nkind = 'action'\nafter = ['think']\ntarget = 'gmail:create-draft'";
    assert!(with_open(&format!("{PLAN}{mail}")).await.shows("Gmail → Create draft"));
}

#[tokio::test]
async fn a_workflow_built_by_keyboard_is_saved_before_closing() {
    let mut desk = in_workflows().await;
    desk.tap(Named::Enter);
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Add step")).await;
    desk.tap(Named::ArrowRight);
    desk.types("a");
    desk.tap(Named::ArrowDown);
    desk.tap(Named::Enter);
    assert!(desk.shows("Fill in “URL”."));
    desk.types("https://example.org/news");
    desk.tap(Named::Escape);
    desk.tap(Named::Delete);
    assert!(!desk.shows("https://example.org/news"));
    desk.press(Modifiers::COMMAND, Key::Character("z".into()));

    let workflow = saved_on_closing(&mut desk).await;
    assert!(connections(&workflow).contains(&"goal>fetch".to_owned()));
    assert!(workflow.to_stored().contains("https://example.org/news"));
}

#[tokio::test]
async fn a_refused_import_says_where_the_mistake_is() {
    let mut desk = in_workflows().await;
    import(&mut desk, &PLAN.replace("instructions", "instrutcions"));
    desk.until(|desk| desk.shows("Line 12, step `think`")).await;
    assert!(desk.engine.workflows().await.unwrap().drafts.is_empty());
}

#[tokio::test]
async fn a_run_writes_beside_unsaved_typing_and_its_rails_go_with_the_next_edit() {
    let mut desk = with_open(PLAN).await;
    desk.provider.push(Reply::saying("Rest"));
    desk.click("Run");
    desk.until(|desk| desk.shows("Run: completed") && !desk.shows("Locked")).await;
    let note = desk.file("notes/Plan.md");
    assert!(note.starts_with("All Mine\n") && note.contains("Rest"), "{note}");

    desk.command(Command::Workflows(InWorkflows::EditStep));
    desk.types("x");
    assert!(desk.shows("The draft differs from what ran."));
}

#[tokio::test]
async fn a_dry_run_locks_editing_survives_its_tab_and_holds_the_window_open() {
    let mut desk = with_open(PLAN).await;
    desk.command(Command::Workflows(InWorkflows::Start(Mode::DryRun)));
    while !desk.shows("Next: Save") {
        desk.until(|desk| desk.shows("Next: ")).await;
        let was_goal = desk.shows("Next: Goal");
        desk.click("Advance");
        desk.until(|desk| desk.shows(if was_goal { "Next: Think" } else { "Next: Save" })).await;
    }
    assert!(desk.shows("Simulated") && desk.provider.requests().is_empty());
    desk.tap(Named::Delete);

    desk.press(Modifiers::COMMAND, Key::Character("w".into()));
    desk.command(Command::Open(Page::Workflows));
    assert!(desk.shows("Next: Save"));
    desk.send(Message::CloseRequested);
    desk.until(|desk| desk.shows("A workflow is still running")).await;
    desk.click("Stop and close");
    desk.until(|desk| desk.exited).await;
    desk.restart().await;
    let stored = desk.engine.workflows().await.unwrap();
    assert_eq!(connections(&stored.drafts[0].workflow), ["goal>think", "think>save"]);
    assert_eq!(desk.file("notes/Plan.md"), "All Mine\n");
}
