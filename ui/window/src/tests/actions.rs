use std::path::Path;

use daybook_engine::{CustomAction, Invocation};
use daybook_scenario::ScriptedGoogle;
use daybook_workflow::Mode;
use iced::keyboard::key::Named;

use super::desk::Desk;
use crate::command::Command;
use crate::page::Page;
use crate::workflows::InWorkflows;
use crate::workflows::actions::InActions;

const MAILER: &str = r#"name = "Mailer"
[[step]]
id = "goal"
kind = "goal"
text = "See you at noon"
[[step]]
id = "mail"
kind = "action"
after = ["goal"]
[[step]]
id = "review"
kind = "final-review"
"#;

async fn with_picker_open() -> Desk {
    let mut desk = Desk::with(&[("Plan.md", "Mine\n"), ("mailer.toml", MAILER)]).await;
    desk.command(Command::Open(Page::Workflows));
    desk.until(|desk| desk.shows("No workflows yet")).await;
    desk.command(Command::Workflows(InWorkflows::Import));
    desk.types(desk.path("mailer.toml").to_str().unwrap());
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Add step")).await;
    desk.command(Command::Workflows(InWorkflows::Widen));
    desk.command(Command::Workflows(InWorkflows::GoToStep));
    desk.types("action");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Choose an action…")).await;
    desk.click("Choose an action…");
    desk
}

async fn start_waiting_action(desk: &Desk, vault: &Path) {
    let engine = desk.engine.clone();
    let invocation = Invocation::Program { program: "wc".into(), arguments: Vec::new() };
    let action = CustomAction {
        name: format!("Count {}", engine.overview().settings.custom_actions().len()),
        ..engine.new_action(invocation)
    };
    engine.save_action(action.clone(), None).await.unwrap();
    let file = MAILER.replace("after =", &format!("target = '{}'\nafter =", action.id));
    let shape = daybook_workflow::file::import(&file).unwrap().into();
    let vault = engine.open_vault(vault).await.unwrap();
    let start = engine.new_run(engine.new_workflow(), shape, vault, Mode::DryRun);
    engine.start_run(start.clone()).await.unwrap();
    for step in 0..2 {
        engine.run_when(start.id, |run| run.next == Some(step)).await.unwrap();
        engine.advance_run(start.id, step);
    }
    engine.run_when(start.id, |run| run.gate().is_some()).await.unwrap();
}

#[tokio::test]
async fn a_draft_prepared_before_a_restart_is_approved_after_it() {
    let (mut desk, google) = (with_picker_open().await, ScriptedGoogle::start());
    desk.types("create draft");
    desk.tap(Named::Enter);
    desk.types("z@example.com");
    desk.tap(Named::Tab);
    desk.types("Lunch");
    desk.until(|desk| !desk.shows("available")).await;
    desk.click("Dry run");
    for step in ["Next: Goal", "Next: Gmail"] {
        desk.until(|desk| desk.shows(step)).await;
        desk.click("Advance");
    }
    desk.until(|desk| desk.shows("Create in Gmail") && desk.shows("Approve by")).await;
    desk.until(|desk| desk.shows("Connect Gmail…")).await;
    desk.click("Connect Gmail…");
    desk.until(|desk| desk.shows("Not connected")).await;
    std::fs::write(desk.path("client.json"), google.client_file()).unwrap();
    let sign_in = desk.engine.begin_gmail_sign_in(Some(desk.path("client.json"))).await.unwrap();
    let back = google.consent(&sign_in.url()).unwrap();
    std::thread::spawn(move || ScriptedGoogle::browse(&back));
    desk.engine.finish_gmail_sign_in(sign_in).await.unwrap();
    desk.click("Check Gmail");
    desk.until(|desk| desk.shows("Disconnect")).await;
    // The first closes Gmail's dialog, and the second must find nothing to press.
    desk.tap(Named::Enter);
    desk.tap(Named::Enter);
    desk.click("Later");
    desk.until(|desk| desk.shows("The Gmail request awaits review")).await;

    desk.restart().await;
    desk.until(|desk| desk.shows("Gmail request awaits your review")).await;
    desk.command(Command::Actions(InActions::Review));
    desk.until(|desk| desk.shows("Approve by")).await;
    desk.click_last("Create draft");
    desk.until(|desk| desk.shows("created its draft")).await;
    assert_eq!(google.drafts().iter().map(|draft| &draft.body).collect::<Vec<_>>(), ["See you at noon"]);
}

#[tokio::test]
async fn a_new_action_becomes_the_target_and_is_unavailable_once_removed() {
    let mut desk = with_picker_open().await;
    desk.types("new custom");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("JSON field")).await;
    desk.types("Post");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("starts with https://")).await;
    (0..4).for_each(|_| desk.tap(Named::Tab));
    desk.types("https://hook.invalid/");
    desk.tap(Named::Enter);
    desk.until(|desk| !desk.shows("JSON field") && !desk.shows("unavailable")).await;

    desk.command(Command::Actions(InActions::Manage));
    desk.types("edit post");
    desk.tap(Named::Enter);
    desk.click_last("Remove");
    desk.click_last("Remove for good");
    desk.until(|desk| desk.shows("Post (unavailable)")).await;
}

#[tokio::test]
async fn an_action_that_was_waiting_is_shown_as_lapsed_after_each_restart_until_it_is_seen() {
    let mut desk = Desk::with(&[("Plan.md", "Mine\n")]).await;
    start_waiting_action(&desk, &desk.path("")).await;
    desk.until(|desk| desk.shows("action awaits your review")).await;

    for _ in 0..2 {
        desk.restart().await;
        desk.until(|desk| desk.shows("action lapsed when Daybook closed")).await;
    }
    desk.command(Command::Actions(InActions::Review));
    desk.until(|desk| desk.shows("It did not run")).await;
    desk.click_last("Close");
    desk.until(|desk| !desk.shows("lapsed")).await;
    desk.restart().await;
    assert_eq!(desk.engine.overview().inbox.lapsed_steps().count(), 0);
}

#[tokio::test]
async fn an_approval_shows_only_in_its_own_vault() {
    let (mut desk, other) = (Desk::with(&[("Plan.md", "Mine\n")]).await, tempfile::tempdir().unwrap());
    start_waiting_action(&desk, other.path()).await;
    start_waiting_action(&desk, &desk.path("")).await;
    desk.until(|desk| desk.shows("A workflow's action awaits your review")).await;
    assert_eq!(desk.engine.overview().inbox.pending().count(), 2);
    desk.command(Command::Actions(InActions::Review));
    desk.until(|desk| desk.shows("It runs in")).await;
    assert!(!desk.shows(other.path().to_str().unwrap()));
}
