use daybook_model::terminal_command::{Ending, Stop};
use daybook_scenario::Reply;
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};
use iced::{Event, keyboard, mouse};
use iced_test::simulator;
use serde_json::json;

use super::desk::Desk;
use crate::command::{Command, InAssistant, InTerminal};

async fn proposing(command: &str) -> Desk {
    let desk = Desk::with(&[("Plan.md", "# Plan\n")]).await;
    desk.provider.push(Reply::new().call("propose_terminal_command", json!({ "command": command })));
    desk.provider.push(Reply::saying("Done."));
    desk
}

/// A command from outside the open conversation, running in its tab.
async fn running(command: &str) -> Desk {
    let mut desk = proposing(&format!("echo ready; {command}")).await;
    desk.ask("Do it").await;
    desk.until(|desk| desk.shows("Terminal command")).await;
    desk.click("Run");
    desk.until(|desk| desk.shows("Show terminal")).await;
    desk.click("Show terminal");
    desk.until(|desk| desk.shows("The command is running")).await;
    desk
}

#[tokio::test]
async fn a_command_is_shown_exactly_and_then_runs_in_a_tab_that_stays() {
    let mut desk = proposing("tr a-z A-Z < Plan.md; exit 3 #\u{202e}").await;
    desk.command(Command::from(InAssistant::Focus));
    desk.until(|desk| desk.shows("Local · ")).await;
    desk.types("Shout");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("⟨U+202E⟩") && desk.shows("hidden characters")).await;
    assert!(!desk.shows("Accept"));

    desk.click("Run");
    desk.until(|desk| desk.shows("Exit code 3") && desk.shows("Show terminal")).await;
    desk.click("Show terminal");
    desk.until(|desk| desk.shows("# PLAN") && desk.shows("The command exited with code 3")).await;
}

#[tokio::test]
async fn a_command_that_is_decided_by_keyboard_ends_up_in_its_conversation_alone() {
    let mut desk = proposing("true").await;
    desk.command(Command::from(InAssistant::Focus));
    desk.until(|desk| desk.shows("Local · ")).await;
    desk.types("Go");
    desk.tap(Named::Enter);
    desk.until(|desk| {
        desk.shows("Terminal command") && desk.shows(&char::from(daybook_look::Icon::Lock).to_string())
    })
    .await;
    desk.command(Command::NextProposal);
    assert!(desk.shows("Proposed by"));
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Done.") && !desk.shows("Proposed by")).await;
}

#[tokio::test]
async fn closing_asks_about_a_running_command_and_records_that_it_was_stopped() {
    let mut desk = running("read line").await;
    let id = desk.engine.overview().inbox.all()[0].id;
    desk.press(Modifiers::CTRL, Key::Character("q".into()));
    assert!(!desk.shows("A command is still running"), "that key is the program's");

    desk.command(Command::Quit);
    desk.click("Stop and close");
    desk.until(|desk| desk.exited).await;
    desk.restart().await;
    assert_eq!(desk.engine.review(id).await.unwrap().ending(), Some(Ending::Stopped(Stop::AppClosed)));
}

#[tokio::test]
async fn after_a_crash_a_started_command_waits_to_be_marked_as_reviewed() {
    let mut desk = running("read line").await;
    let killed = desk.engine.clone();
    desk.restart().await;
    desk.until(|desk| desk.shows("A command awaits your review")).await;
    desk.click("Review");
    assert!(desk.shows("Outcome unknown"));
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Outcome unknown, reviewed")).await;
    killed.close().await;
}

#[tokio::test]
async fn keys_that_arrive_together_with_a_shortcut_go_where_it_leads() {
    let mut desk = running("read line").await;
    let mut leave = simulator::press_key(Key::Character("3".into()), None);
    if let Event::Keyboard(keyboard::Event::KeyPressed { modifiers, .. }) = &mut leave {
        *modifiers = Modifiers::COMMAND;
    }
    desk.provider.push(Reply::saying("Heard."));
    let events: Vec<_> = [leave].into_iter().chain(simulator::typewrite("Hello")).collect();
    desk.deliver(&events, mouse::Cursor::Unavailable);
    desk.tap(Named::Enter);
    desk.until(|desk| {
        desk.provider.requests().iter().any(|sent| sent.messages().concat().ends_with("Hello"))
    })
    .await;
    desk.engine.close().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_shell_with_a_job_is_closed_only_after_asking() {
    let mut desk = Desk::with(&[("Plan.md", "# Plan\n")]).await;
    desk.command(Command::Terminal(InTerminal::Focus));
    desk.until(|desk| desk.shows("Shell")).await;
    desk.types(" sh -c 'echo job$((1+1)); read line'");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("job2")).await;
    desk.command(Command::Quit);
    assert!(desk.shows("A program is running in the terminal"));
    desk.click("Keep open");
    desk.command(Command::Terminal(InTerminal::Close));
    desk.tap(Named::Enter);
    assert!(desk.shows("job2") && !desk.shows("Keep open"));
    desk.command(Command::Terminal(InTerminal::Close));
    desk.click("Stop and close");
    assert!(desk.shows("No terminal is open"));
}
