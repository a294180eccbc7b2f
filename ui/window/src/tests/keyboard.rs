use daybook_scenario::Reply;
use iced::advanced::input_method;
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};
use iced::{Event, mouse};

use super::desk::Desk;
use crate::command::{Command, InAssistant, InWorkspace};
use crate::panes::Step;
use crate::scale::Zoom;

#[tokio::test]
async fn tab_goes_round_the_window_without_editing_the_note() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n")]).await;
    desk.command(InWorkspace::Search);
    (0..50).for_each(|_| desk.tap(Named::Tab));
    (0..50).for_each(|_| desk.press(Modifiers::SHIFT, Named::Tab));
    desk.types("monday");
    desk.until(|desk| desk.shows("1 note")).await;
    assert_eq!(desk.editor(), "Monday\n");
}

#[tokio::test]
async fn an_icon_keeps_the_keyboard_after_a_press() {
    let mut desk = Desk::with(&[("Plan.md", "a a\n")]).await;
    desk.press(Modifiers::COMMAND, Key::Character("f".into()));
    desk.types("a");
    (0..3).for_each(|_| desk.tap(Named::Tab));
    for is_replacing in [true, false] {
        desk.tap(Named::Enter);
        assert_eq!(desk.shows("Replace all"), is_replacing);
    }
}

#[tokio::test]
async fn a_link_in_a_reply_is_followed_from_the_palette() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n"), ("Diary.md", "Dear diary\n")]).await;
    desk.until(|desk| desk.shows("Ask about your notes")).await;
    desk.provider.push(Reply::saying("See [[Plan]] and [[Diary|your entry]]. That is all."));
    desk.command(InAssistant::Focus);
    desk.types("Where?");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("That is all.")).await;
    desk.command(InAssistant::OpenLink);
    desk.types("dia");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.active().as_deref() == Some("Diary.md")).await;
}

#[tokio::test]
async fn a_pane_is_resized_from_the_palette() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n")]).await;
    let before = desk.place_of("Agent").x;
    desk.command(Command::Resize(Step::WidenAssistant));
    assert!(desk.place_of("Agent").x < before);
    desk.command(Command::Resize(Step::NarrowAssistant));
    assert_eq!(desk.place_of("Agent").x, before);
}

#[tokio::test]
async fn the_side_panes_take_turns_while_the_zoom_leaves_no_room_for_both() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n"), ("Diary.md", "")]).await;
    let shown = |desk: &mut Desk| [desk.shows("Diary"), desk.shows("Terminal")];
    (0..5).for_each(|_| desk.command(Command::Zoom(Zoom::In)));
    assert_eq!(shown(&mut desk), [false, true]);
    desk.command(InWorkspace::FocusFiles);
    assert_eq!(shown(&mut desk), [true, false]);
    desk.command(Command::Zoom(Zoom::RESET));
    assert_eq!(shown(&mut desk), [true, true]);
}

#[tokio::test]
async fn a_field_of_one_line_takes_paragraphs_that_run_in_both_directions() {
    let mut desk = Desk::with(&[("Plan.md", "left א\n")]).await;
    desk.command(InWorkspace::Search);
    let entered = input_method::Event::Commit("left\u{2029}א".into());
    desk.deliver(&[Event::InputMethod(entered)], mouse::Cursor::Unavailable);
    desk.until(|desk| desk.shows("1 note")).await;
}

#[tokio::test]
async fn a_note_with_such_a_name_can_be_renamed() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n"), ("left\u{2029}א.md", "Tuesday\n")]).await;
    desk.command(InWorkspace::QuickOpen);
    desk.types("left");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.editor() == "Tuesday\n").await;
    desk.tap(Named::F2);
    desk.types("Plain");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.active().as_deref() == Some("Plain.md")).await;
}

#[tokio::test]
async fn local_models_that_arrive_late_do_not_change_what_enter_picks() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n")]).await;
    desk.provider.set_models(&["first", "second"]);
    let route = |model: &str| format!("local:{model}").parse().ok();
    desk.engine.choose_route(route("second")).await.unwrap();
    desk.until(|desk| desk.shows("Local · second")).await;
    desk.command(InAssistant::RunWith);
    desk.until(|desk| desk.shows("first")).await;
    desk.tap(Named::ArrowUp);
    desk.tap(Named::Enter);
    desk.until(|desk| desk.engine.overview().settings.route == route("first")).await;
}
