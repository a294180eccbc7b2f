use std::time::{Duration, Instant};

use iced::advanced::input_method;
use iced::advanced::widget::operation::focusable;
use iced::event::Status;
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};
use iced::{Event, window};

use super::{Window, numbered_lines};
use crate::{Command, Editor};

#[test]
fn typing_keeps_the_byte_order_mark_and_line_endings() {
    let mut window = Window::new("\u{feff}- one‸\r\nend");
    window.tap(Named::Enter);
    window.write("two");
    assert_eq!((window.note().as_str(), window.edits), ("\u{feff}- one\r\n- two\r\nend", 4));
}

#[test]
fn the_windows_shortcuts_pass_through() {
    let mut window = Window::new("text");
    for letter in ["p", "w", "o", "n", "s", "j", "k", ",", "\\", "1"] {
        assert_eq!(window.shortcut(letter), Status::Ignored, "{letter}");
    }
    assert_eq!(window.press(Modifiers::COMMAND, Named::Enter), Status::Ignored);
    assert_eq!(window.press(Modifiers::CTRL, Named::Tab), Status::Ignored);
    assert_eq!(window.press(Modifiers::COMMAND | Modifiers::SHIFT, Named::Backspace), Status::Ignored);
    assert_eq!(window.tap(Named::Escape), Status::Ignored);
    assert_eq!(window.note(), "text");
}

#[test]
fn up_and_down_keep_their_column_past_a_short_line() {
    let mut window = Window::new("same sa‸me\n\nsame same");
    window.tap(Named::ArrowDown);
    window.tap(Named::ArrowDown);
    window.write("!");
    assert_eq!(window.note(), "same same\n\nsame sa!me");
}

#[test]
fn down_and_end_follow_wrapped_lines() {
    let mut window = Window::new(&"x".repeat(300));
    window.tap(Named::End);
    let first_end = window.editor.caret().offset;
    window.tap(Named::Home);
    assert_eq!(window.editor.caret().offset, 0);
    window.tap(Named::ArrowDown);
    assert!(first_end < 100 && window.editor.caret().offset == first_end);
}

#[test]
fn paging_keeps_the_caret_in_view_and_reaches_the_end() {
    let note = numbered_lines(60);
    let mut window = Window::new(&note);
    for _ in 0..7 {
        window.tap(Named::PageDown);
        assert!(window.is_caret_in_view());
    }
    assert_eq!(window.editor.caret().offset, note.len());
}

#[test]
fn enter_during_composition_does_nothing_and_a_commit_types() {
    let mut window = Window::new("");
    window.send(Event::InputMethod(input_method::Event::Preedit("ねこ".to_owned(), None)));
    window.tap(Named::Enter);
    assert_eq!(window.note(), "");
    window.send(Event::InputMethod(input_method::Event::Commit("猫".to_owned())));
    window.tap(Named::Enter);
    assert_eq!(window.note(), "猫\n");
}

#[test]
fn cut_and_paste_go_through_the_clipboard() {
    let mut window = Window::new("**one**\r\ntwo");
    window.shortcut("a");
    window.shortcut("x");
    assert_eq!(window.note(), "");
    window.shortcut("v");
    assert_eq!(window.clipboard.0.as_deref(), Some("**one**\r\ntwo"));
    assert_eq!(window.note(), "**one**\r\ntwo");
}

#[test]
fn a_read_only_note_ignores_every_edit() {
    let mut window = Window::new("");
    window.editor = Editor::new("- [ ] text").read_only(true);
    window.clipboard.0 = Some("pasted".to_owned());
    window.write("typed");
    for letter in ["a", "v", "x", "b", "l"] {
        window.shortcut(letter);
    }
    window.tap(Named::Delete);
    assert_eq!((window.note().as_str(), window.edits), ("- [ ] text", 0));
}

#[test]
fn find_counts_steps_and_closes_from_its_field() {
    let mut window = Window::new(&format!("cat\n{}Cat", numbered_lines(100)));
    window.shortcut("f");
    window.operate(&mut focusable::focus(window.editor.find.as_ref().unwrap().query_id.clone()));
    window.write("cat");
    window.place_of("1 of 2");
    window.tap(Named::Enter);
    assert!(window.selected() == "Cat" && window.is_caret_in_view());
    window.press(Modifiers::SHIFT, Named::Enter);
    window.place_of("1 of 2");
    window.tap(Key::Named(Named::Escape));
    assert!(window.editor.find.is_none());
}

#[test]
fn a_suggested_note_finishes_the_wikilink() {
    let mut window = Window::new("See [[pl‸");
    window.editor.suggest_links(|typed| vec![format!("{typed}an"), format!("{typed}ot")]);
    window.tap(Named::ArrowDown);
    window.tap(Named::Enter);
    window.tap(Named::Enter);
    assert_eq!(window.note(), "See [[plot]]\n");
}

#[test]
fn an_idle_editor_stops_asking_for_frames() {
    let (mut window, start) = (Window::new("text"), Instant::now());
    window.frame(start);
    assert!(matches!(window.redraw, window::RedrawRequest::At(_)));
    window.frame(start + Duration::from_secs(10));
    assert_eq!(window.redraw, window::RedrawRequest::Wait);
}

#[test]
fn a_reload_keeps_the_same_text_on_screen() {
    let note = numbered_lines(200);
    let mut window = Window::new(&note.replace("line 100", "‸line 100"));
    let before = window.texts();
    window.editor.reload(&format!("new\n\n{note}"));
    assert_eq!(window.texts(), before);
}

#[test]
fn an_editor_can_be_prepared_on_another_thread() {
    let mut editor = std::thread::spawn(|| Editor::new("word")).join().unwrap();
    let _ = editor.run(Command::Bold);
    assert_eq!(editor.snapshot().to_string(), "**word**");
}

#[test]
fn tab_passes_through_a_note_until_it_is_used_and_again_after_escape() {
    let mut window = Window::new("- a\n- b‸");
    window.operate(&mut focusable::unfocus());
    window.tap(Named::Tab);
    window.operate(&mut focusable::focus(window.editor.id()));
    assert_eq!((window.tap(Named::Tab), window.edits), (Status::Ignored, 0));
    window.tap(Named::End);
    assert_eq!((window.tap(Named::Tab), window.edits), (Status::Captured, 1));
    window.tap(Named::Escape);
    assert_eq!((window.tap(Named::Tab), window.edits), (Status::Ignored, 1));
}
