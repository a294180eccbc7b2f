use daybook_model::edit::{Change, NoteEdit, Review, Unit};
use iced::Point;
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{SIZE, Window};

const PIECES: &[&str] = &[
    "word",
    " ",
    "\t",
    "\n",
    "\n",
    "\r\n",
    "# ",
    "- ",
    "1. ",
    "[ ] ",
    "> ",
    "[!tip]",
    "```",
    "---",
    "**",
    "*",
    "_",
    "~~",
    "==",
    "%%",
    "`",
    "[[",
    "]]",
    "[",
    "](",
    ")",
    "!",
    "<",
    ">",
    "\\",
    "$",
    "|",
    "\n|a|b|\n|-|-|\n",
    "#tag",
    "http://a",
    "&amp;",
    "猫",
    "e\u{301}",
    "👩‍👩‍👧",
    "שלום",
    "مرحبا",
    "\u{2029}",
    "\u{85}",
    "\0",
    "\u{feff}",
];
const KEYS: &[Named] = &[
    Named::ArrowUp,
    Named::ArrowDown,
    Named::ArrowLeft,
    Named::ArrowRight,
    Named::Home,
    Named::End,
    Named::PageUp,
    Named::PageDown,
    Named::Enter,
    Named::Tab,
    Named::Backspace,
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_note_can_be_clicked_and_edited_with_the_caret_in_view(
        note in text(),
        steps in prop::collection::vec((0.0..SIZE.width - 20.0, 0.0..200f32, select(KEYS), any::<bool>()), 6),
    ) {
        let mut window = Window::new(&note);
        for (x, y, key, shift) in &steps {
            window.click(Point::new(*x, *y));
            window.press(if *shift { Modifiers::SHIFT } else { Modifiers::empty() }, *key);
            prop_assert!(window.is_caret_in_view());
        }
        for _ in 0..window.edits {
            window.shortcut("z");
        }
        prop_assert_eq!(window.note(), note);
    }

    #[test]
    fn any_change_can_be_reviewed_and_accepted(
        (head, old, new, tail) in (text(), text(), text(), text()),
        unit in select(&[Unit::Block, Unit::Table][..]),
        review in select(&[Review::PerChange, Review::Whole][..]),
    ) {
        let note = format!("{head}\n{old}{tail}");
        let changes = vec![Change { start: head.len() + 1, end: head.len() + 1 + old.len(), text: new, unit }];
        let edit = NoteEdit { path: "Note.md".to_owned(), before: Some(note.clone()), changes, review, caution: None };
        let mut window = Window::new(&note);
        window.editor.begin_review(&edit);
        prop_assert_eq!(window.screen().contains(&"Keep".to_owned()), review == Review::PerChange);
        window.editor.provisional(true);
        window.screen();
        window.editor.apply_accepted(&edit.after());
        prop_assert_eq!(window.note(), edit.after());
        window.shortcut("z");
        prop_assert_eq!(window.note(), note);
    }
}
