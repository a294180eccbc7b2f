use daybook_backends::routes::Unavailable;
use daybook_engine::{Error, KeyStatus};
use daybook_model::profile::Policy;
use daybook_model::route::Provider;
use daybook_scenario::Reply;
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};

use super::desk::Desk;
use crate::app::Message;
use crate::command::{Command, InWorkspace};
use crate::settings::Section;

async fn open(section: Section) -> Desk {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n"), ("Private/Diary.md", "Dear diary\n")]).await;
    desk.command(Command::Settings(section));
    desk
}

fn enter(desk: &mut Desk, text: &str) {
    desk.types(text);
    desk.tap(Named::Enter);
}

#[tokio::test]
async fn the_tab_and_the_scale_come_back_after_a_restart() {
    let mut desk = open(Section::Appearance).await;
    desk.press(Modifiers::COMMAND, Key::Character("=".into()));
    desk.send(Message::CloseRequested);
    desk.until(|desk| desk.exited).await;
    desk.restart().await;
    desk.until(|desk| desk.shows("Assistant model")).await;
    assert_eq!((desk.app.scale(), desk.active()), (1.1, None));
    desk.command(InWorkspace::CloseTab);
    assert_eq!(desk.active().as_deref(), Some("Plan.md"));
}

#[tokio::test]
async fn a_folder_is_hidden_from_the_palette() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n"), ("Private/Diary.md", "Dear diary\n")]).await;
    desk.command(Command::HideFolder);
    desk.until(|desk| desk.shows("Private") && !desk.shows("Plan")).await;
    enter(&mut desk, "priv");
    desk.until(|desk| desk.shows("Remove")).await;
    assert!(desk.engine.overview().settings.hidden_folders.iter().eq(["Private"]));
}

#[tokio::test]
async fn full_auto_is_confirmed_first_and_can_be_paused() {
    let mut desk = open(Section::Agents).await;
    desk.click("Full Auto");
    desk.until(|desk| desk.shows("Turn on Full Auto?")).await;
    assert_eq!(desk.engine.overview().ceiling, Policy::Ask);
    desk.click("Turn on");
    desk.until(|desk| desk.shows("Full Auto is on")).await;
    desk.click("Pause");
    desk.until(|desk| !desk.shows("Full Auto is on")).await;
    assert_eq!(desk.engine.overview().ceiling, Policy::Ask);
}

#[tokio::test]
async fn a_refused_value_is_neither_saved_nor_dropped_unasked() {
    let mut desk = open(Section::Network).await;
    desk.tap(Named::Tab);
    enter(&mut desk, "me:secret@proxy.invalid");
    desk.until(|desk| desk.shows("never hold a user name or password")).await;
    desk.command(InWorkspace::CloseTab);
    assert!(desk.shows("Settings → Network is not saved"));
    desk.send(Message::CloseRequested);
    assert!(desk.shows("A setting is not saved"));
    assert_eq!(desk.engine.overview().settings.routes.proxy, None);
}

#[tokio::test]
async fn folders_are_completed_and_a_stray_name_is_flagged() {
    let mut desk = open(Section::Privacy).await;
    desk.click("Hide a folder…");
    enter(&mut desk, "priv");
    desk.until(|desk| desk.shows("Remove")).await;
    assert!(!desk.shows("Not in this vault"));
    desk.click("Hide a folder…");
    enter(&mut desk, " Old/ ");
    desk.until(|desk| desk.shows("Not in this vault")).await;
    assert_eq!(desk.engine.overview().settings.hidden_folders, ["Private", "Old"]);
}

#[tokio::test]
async fn a_gateways_key_stays_behind_when_its_host_changes() {
    let mut desk = open(Section::Models).await;
    let (engine, field) = (desk.engine.clone(), daybook_backends::routes::Field::GatewayUrl);
    engine.enter_setting(field, "one.invalid".into()).await.unwrap();
    engine.save_key(Provider::Gateway, "sk-one".into()).await.unwrap();
    desk.until(|desk| desk.shows("Saved in the keychain")).await;
    engine.enter_setting(field, "two.invalid".into()).await.unwrap();
    desk.until(|desk| desk.shows("entered for https://one.invalid")).await;
    assert_eq!(engine.find_key(Provider::Gateway).await.unwrap(), KeyStatus::Saved);
    let resolved = engine.resolve_route(&"gateway".parse().unwrap(), &Default::default()).await;
    assert!(matches!(resolved, Err(Error::Route(Unavailable::NoKey(_)))));
}

#[tokio::test]
async fn the_route_is_locked_while_a_turn_runs() {
    let mut desk = open(Section::Models).await;
    desk.provider.push(Reply::new().text("Thinking").hang());
    desk.ask("Take your time").await;
    desk.until(|desk| desk.shows("cannot be changed just now")).await;
    desk.click("Deep");
    let (conversation, _) = desk.engine.overview().running[0];
    desk.engine.stop(conversation).await.unwrap();
    desk.until(|desk| !desk.shows("cannot be changed just now")).await;
    assert_eq!(desk.engine.overview().settings.route().to_string(), "local");
    desk.click("Deep");
    desk.until(|desk| desk.engine.overview().settings.route().to_string() == "gateway:deep").await;
}
