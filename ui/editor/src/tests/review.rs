use daybook_model::edit::{Change, NoteEdit, Review, Unit};
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;

use super::{Window, numbered_lines};

/// A window that reviews the replacement of each old text in `note` by a new one.
fn reviewing(note: &str, review: Review, unit: Unit, changes: &[(&str, &str)]) -> (Window, NoteEdit) {
    let change = |(old, new): &(&str, &str)| {
        let start = note.find(old).unwrap();
        Change { start, end: start + old.len(), text: (*new).to_owned(), unit }
    };
    let changes = changes.iter().map(change).collect();
    let edit = NoteEdit {
        path: "Note.md".to_owned(),
        before: Some(note.to_owned()),
        changes,
        review,
        caution: None,
    };
    let mut window = Window::new(note);
    window.editor.begin_review(&edit);
    (window, edit)
}

fn two_changes() -> (Window, NoteEdit) {
    let changes = [("one\r\n", "uno\r\n"), ("two\r\n", "dos\r\n")];
    reviewing("\u{feff}one\r\n\r\n**same**\r\n\r\ntwo\r\n", Review::PerChange, Unit::Block, &changes)
}

#[test]
fn a_changed_link_target_is_visible() {
    let (mut window, _) =
        reviewing("[x](a.md)\n", Review::PerChange, Unit::Block, &[("[x](a.md)\n", "[x](b.md)\n")]);
    window.place_of("[x](a.md\u{2009}b.md)");
}

#[test]
fn changes_are_skipped_by_click_and_by_keyboard() {
    let (mut window, _) = two_changes();
    let skip = window.place_of("Skip");
    window.click(skip.center());
    assert_eq!(window.editor.skipped(), [0]);
    window.press(Modifiers::ALT, Named::Enter);
    window.press(Modifiers::ALT, Named::ArrowDown);
    window.press(Modifiers::ALT, Named::Enter);
    assert_eq!(window.editor.skipped(), [1]);
}

#[test]
fn a_review_changes_nothing_and_adds_no_undo_step() {
    let (mut window, edit) = two_changes();
    window.write("typed");
    window.tap(Named::Backspace);
    window.editor.provisional(true);
    window.editor.end_review();
    window.shortcut("z");
    assert_eq!((Some(window.note()), window.editor.version()), (edit.before, 0));
}

#[test]
fn a_partly_accepted_edit_is_one_undo_step() {
    let (mut window, edit) = two_changes();
    window.press(Modifiers::ALT, Named::Enter);
    window.editor.provisional(true);
    assert_eq!(window.screen(), ["one", "same", "dos"]);
    let accepted = edit.after_skipping(&window.editor.skipped());
    window.editor.apply_accepted(&accepted);
    window.shortcut("z");
    assert_eq!(Some(window.note()), edit.before);
    let _ = window.editor.run(crate::Command::Redo);
    assert_eq!(window.note(), accepted);
}

#[test]
fn a_failed_write_returns_to_the_same_decisions() {
    let (mut window, _) = two_changes();
    window.press(Modifiers::ALT, Named::Enter);
    let before = window.screen();
    window.editor.provisional(true);
    window.editor.provisional(false);
    assert_eq!((window.screen(), window.editor.skipped()), (before, vec![0]));
}

#[test]
fn a_table_is_one_grid_with_one_decision() {
    let (old, new) = ("| a | b |\n|---|---|\n| 1 | x |\n", "| a | b |\n|---|---|\n| 1 | y |\n| 2 | z |\n");
    let (mut window, _) = reviewing(old, Review::PerChange, Unit::Table, &[(old, new)]);
    assert_eq!(window.screen().iter().filter(|text| *text == "Keep").count(), 1);
    assert_eq!(window.place_of("x\u{2009}y").x, window.place_of("z").x);
}

#[test]
fn a_change_that_a_grid_would_hide_shows_as_source() {
    let (old, new) = ("| a |\n|---|\n", "| a |\n|---:|\n");
    let (mut window, _) = reviewing(old, Review::PerChange, Unit::Table, &[(old, new)]);
    window.place_of("|---:|");
}

#[test]
fn a_whole_note_review_shows_markers_and_no_controls() {
    let (mut window, _) =
        reviewing("# Title\n\n- **a**\n\nb\n", Review::Whole, Unit::Block, &[("b\n", "## b\n")]);
    window.press(Modifiers::ALT, Named::Enter);
    assert_eq!(window.screen(), ["# Title", "- ", "**a**", "b", "## b"]);
    assert!(window.editor.skipped().is_empty());
}

#[test]
fn a_change_that_takes_in_the_byte_order_mark_has_its_controls() {
    let note = "\u{feff}old\n";
    let (mut window, _) = reviewing(note, Review::PerChange, Unit::Block, &[(note, "\u{feff}new\n")]);
    window.place_of("Keep");
}

#[test]
fn a_review_opens_at_its_first_change() {
    let (mut window, _) =
        reviewing(&numbered_lines(500), Review::PerChange, Unit::Block, &[("line 300\n", "")]);
    window.place_of("Change 1 of 1");
}
