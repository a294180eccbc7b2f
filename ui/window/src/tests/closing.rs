use std::fs;

use daybook_scenario::Reply;
use iced::keyboard::key::Named;

use super::desk::Desk;
use crate::app::Message;
use crate::command::Command;
use crate::saved::Appearance;

const NOTES: [(&str, &str); 2] = [("Plan.md", "Monday\n"), ("Work/Diary.md", "Dear diary\n")];

#[tokio::test]
async fn closing_saves_first_and_everything_comes_back() {
    let mut desk = Desk::with(&NOTES).await;
    desk.open("Work/Diary.md").await;
    desk.command(Command::Appearance(Appearance::Dark));
    desk.types("My ");
    desk.send(Message::CloseRequested);
    desk.until(|desk| desk.exited).await;
    assert_eq!(desk.file("Work/Diary.md"), "My Dear diary\n");
    let plain = |bytes: &Vec<u8>| bytes.windows(5).any(|part| part == b"Diary");
    assert!(!desk.storage.files().values().any(plain), "a path is readable in the profile");

    desk.restart().await;
    desk.until(|desk| desk.editor() == "My Dear diary\n").await;
    assert!(desk.app.theme().extended_palette().is_dark);
}

#[tokio::test]
async fn a_failed_save_keeps_the_window_open_until_retry_works() {
    let mut desk = Desk::with(&NOTES).await;
    desk.types("On ");
    let writable = fs::metadata(desk.path("Plan.md")).unwrap().permissions();
    let mut locked = writable.clone();
    locked.set_readonly(true);
    fs::set_permissions(desk.path("Plan.md"), locked).unwrap();
    desk.send(Message::CloseRequested);
    desk.until(|desk| desk.shows("Your typing is not saved")).await;
    assert!(desk.shows("read-only") && !desk.exited);

    fs::set_permissions(desk.path("Plan.md"), writable).unwrap();
    desk.tap(Named::Enter);
    desk.until(|desk| desk.exited).await;
    assert_eq!(desk.file("Plan.md"), "On Monday\n");
}

#[tokio::test]
async fn a_running_turn_keeps_the_window_open_until_it_is_stopped() {
    let mut desk = Desk::with(&NOTES).await;
    desk.provider.push(Reply::new().text("Thinking").hang());
    desk.ask("Take your time").await;
    desk.send(Message::CloseRequested);
    desk.until(|desk| desk.shows("The assistant is still working")).await;
    desk.click("Stop and close");
    desk.until(|desk| desk.exited).await;
}

#[tokio::test]
async fn a_full_disk_shows_a_banner_until_retry_works() {
    let mut desk = Desk::with(&NOTES).await;
    desk.storage.set_full(true);
    desk.command(Command::Appearance(Appearance::Dark));
    desk.until(|desk| desk.shows("cannot save conversations")).await;
    desk.storage.set_full(false);
    desk.click("Retry");
    desk.until(|desk| !desk.shows("cannot save conversations")).await;
}

#[tokio::test]
async fn a_signal_saves_the_typing_and_stops_a_turn_without_asking() {
    let mut desk = Desk::with(&NOTES).await;
    desk.provider.push(Reply::new().text("Thinking").hang());
    desk.ask("Take your time").await;
    desk.send(Message::Resized(iced::Size::new(900.0, 600.0)));
    desk.types("On ");
    desk.send(Message::Signalled);
    desk.send(Message::Signalled);
    desk.until(|desk| desk.exited).await;
    assert_eq!(desk.file("Plan.md"), "On Monday\n");

    desk.restart().await;
    assert_eq!(desk.app.shell().unwrap().saved_size(), Some(iced::Size::new(900.0, 600.0)));
}
