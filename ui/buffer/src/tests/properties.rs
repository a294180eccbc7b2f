use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_segmentation::UnicodeSegmentation;

use crate::{Buffer, Direction, Motion, Unit};

const PIECES: &[&str] = &[
    "a",
    "word ",
    " ",
    "\t",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "- ",
    "1. ",
    "2. ",
    "[ ] ",
    "> ",
    "```",
    "\n```\n",
    "~~~",
    "---\n",
    "*",
    "|",
    "猫",
    "e\u{301}",
    "\u{301}",
    "👩‍👩‍👧",
    "🇫🇷",
    "שלום",
];

#[derive(Clone, Debug)]
enum Input {
    Select(usize, usize),
    Move(Motion, bool),
    Delete(Motion),
    Type(&'static str),
    Paste(String),
    Command(fn(&mut Buffer)),
}

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

fn note() -> impl Strategy<Value = String> {
    (select(&["", "\u{feff}"][..]), text()).prop_map(|(mark, text)| format!("{mark}{text}"))
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    let motion = || {
        let directions = select(&[Direction::Backward, Direction::Forward][..]);
        let units = select(&[Unit::Grapheme, Unit::Word, Unit::Line, Unit::Document][..]);
        (directions, units).prop_map(|(direction, unit)| Motion(direction, unit))
    };
    let commands: Vec<fn(&mut Buffer)> = vec![
        Buffer::break_line,
        Buffer::indent,
        Buffer::outdent,
        Buffer::insert_link,
        Buffer::move_to_row_below,
        Buffer::undo,
        Buffer::redo,
        |buffer| buffer.toggle_markup("**"),
        |buffer| buffer.toggle_markup("*"),
        |buffer| buffer.toggle_tasks(buffer.selection().range()),
        |buffer| buffer.move_to_cell(Direction::Forward),
        |buffer| buffer.move_to_cell(Direction::Backward),
        |buffer| buffer.replace_all("A", "猫"),
    ];
    let input = prop_oneof![
        2 => (0..90usize, 0..90usize).prop_map(|(anchor, head)| Input::Select(anchor, head)),
        2 => (motion(), any::<bool>()).prop_map(|(motion, extend)| Input::Move(motion, extend)),
        1 => motion().prop_map(Input::Delete),
        2 => select(PIECES).prop_map(Input::Type),
        1 => text().prop_map(Input::Paste),
        4 => select(commands).prop_map(Input::Command),
    ];
    prop::collection::vec(input, 1..24)
}

fn apply(buffer: &mut Buffer, input: &Input) {
    match input {
        Input::Select(anchor, head) => buffer.select(*anchor..*head),
        Input::Move(motion, extend) => buffer.move_by(*motion, *extend),
        Input::Delete(motion) => buffer.delete(*motion),
        Input::Type(text) => buffer.type_text(text),
        Input::Paste(text) => buffer.paste(text),
        Input::Command(command) => command(buffer),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn undo_restores_the_original_and_redo_the_result(note in note(), inputs in inputs()) {
        let mut buffer = Buffer::new(&note);
        inputs.iter().for_each(|input| apply(&mut buffer, input));
        inputs.iter().for_each(|_| buffer.redo());
        let result = buffer.text().clone();
        inputs.iter().for_each(|_| buffer.undo());
        prop_assert_eq!(buffer.text().to_string(), note);
        inputs.iter().for_each(|_| buffer.redo());
        prop_assert_eq!(buffer.text().to_string(), result.to_string());
    }

    #[test]
    fn the_caret_stays_between_graphemes_and_after_the_byte_order_mark(note in note(), inputs in inputs()) {
        let mut buffer = Buffer::new(&note);
        let start = buffer.text().start();
        for input in &inputs {
            apply(&mut buffer, input);
            let text = buffer.text().to_string();
            prop_assert_eq!(buffer.text().start(), start);
            let stops: Vec<_> = text.grapheme_indices(true).map(|(stop, _)| stop).chain([text.len()]).collect();
            let range = buffer.selection().range();
            prop_assert!(range.start >= start && stops.contains(&range.start) && stops.contains(&range.end));
        }
    }

    #[test]
    fn a_crlf_note_gains_no_other_ending(text in text(), inputs in inputs()) {
        let mut buffer = Buffer::new(&(text.replace('\r', "").replace('\n', "\r\n") + "\r\n"));
        for input in &inputs {
            apply(&mut buffer, input);
            prop_assert!(!buffer.text().to_string().replace("\r\n", "").contains(['\r', '\n']));
        }
    }

    #[test]
    fn the_outline_after_edits_equals_a_fresh_one(note in note(), inputs in inputs(), other in note()) {
        let mut buffer = Buffer::new(&other);
        buffer.rewrite(&note, 0);
        for input in &inputs {
            apply(&mut buffer, input);
            let fresh = Buffer::new(&buffer.text().to_string());
            for line in buffer.text().lines_from(0) {
                prop_assert_eq!(buffer.outline().code_at(line.start), fresh.outline().code_at(line.start));
            }
        }
    }

    #[test]
    fn a_rewrite_is_exact_and_one_undo_step(before in note(), after in note()) {
        let mut buffer = Buffer::new(&before);
        buffer.rewrite(&after, 0);
        prop_assert_eq!(buffer.text().to_string(), after);
        buffer.undo();
        prop_assert_eq!(buffer.text().to_string(), before);
    }
}
