//! Each case is a note before and after, with `‸` for the caret or `«…»` for the selection.

use crate::Direction::{Backward, Forward};
use crate::{Buffer, Matches, Motion, Text, Unit};

fn given(marked: &str) -> Buffer {
    let mut buffer = Buffer::new(&marked.replace(['‸', '«', '»'], ""));
    let start = marked.find(['‸', '«']).unwrap();
    buffer.select(start..marked.find('»').map_or(start, |end| end - '«'.len_utf8()));
    buffer
}

fn shown(buffer: &Buffer) -> String {
    let (mut text, range) = (buffer.text().to_string(), buffer.selection().range());
    if range.is_empty() {
        text.insert(range.start, '‸');
    } else {
        text.insert(range.end, '»');
        text.insert(range.start, '«');
    }
    text
}

#[track_caller]
fn check(action: impl Fn(&mut Buffer), cases: &[(&str, &str)]) {
    for (before, after) in cases {
        let mut buffer = given(before);
        action(&mut buffer);
        assert_eq!(shown(&buffer), *after, "from {before:?}");
    }
}

#[test]
fn enter_continues_lists_quotes_and_indentation() {
    check(
        Buffer::break_line,
        &[
            ("- a‸", "- a\n- ‸"),
            ("* a‸b\r\n", "* a\r\n* ‸b\r\n"),
            ("- [x] a‸", "- [x] a\n- [ ] ‸"),
            ("> 9) a‸", "> 9) a\n> 10) ‸"),
            ("1. a‸\n   - x\n2. b\n3. c\n\n7. d", "1. a\n2. ‸\n   - x\n3. b\n4. c\n\n7. d"),
            ("‸- a", "\n‸- a"),
            ("```\n  - a‸\n```", "```\n  - a\n  ‸\n```"),
        ],
    );
}

#[test]
fn enter_on_an_empty_item_leaves_one_level() {
    check(
        Buffer::break_line,
        &[("- a\n- ‸", "- a\n‸"), ("- a\n  - ‸", "- a\n- ‸"), ("> > ‸", "> ‸"), ("> - ‸", "> ‸")],
    );
}

#[test]
fn tab_nests_an_item_the_way_its_list_does() {
    check(
        Buffer::indent,
        &[
            ("- a\n- b‸", "- a\n  - b‸"),
            ("- a\n\t- b\n- c‸", "- a\n\t- b\n\t- c‸"),
            ("1. a\n2. ‸", "1. a\n   1. ‸"),
            ("1. a\n   1. b\n2. c‸", "1. a\n   1. b\n   2. c‸"),
            ("a‸b", "a\t‸b"),
            ("«a\nb\n»c", "\t«a\n\tb\n»c"),
        ],
    );
    check(Buffer::outdent, &[("- a\n\t- b‸", "- a\n- b‸"), ("1. a\n   1. b‸", "1. a\n2. b‸"), ("a‸", "a‸")]);
}

#[test]
fn backspace_deletes_a_whole_grapheme_ending_or_marker() {
    check(
        |buffer| buffer.delete(Motion(Backward, Unit::Grapheme)),
        &[
            ("a👩‍👩‍👧‸", "a‸"),
            ("🇫🇷🇯🇵‸", "🇫🇷‸"),
            ("a\r\n‸b", "a‸b"),
            ("\u{feff}‸a", "\u{feff}‸a"),
            ("- [ ] ‸a", "- ‸a"),
            ("12. ‸a", "‸a"),
        ],
    );
}

#[test]
fn the_caret_moves_by_word_and_to_the_content_of_a_line() {
    let by = |direction, unit| move |buffer: &mut Buffer| buffer.move_by(Motion(direction, unit), false);
    check(by(Forward, Unit::Word), &[("‸ größe, b", " größe‸, b"), ("a‸\r\nb", "a\r\n‸b")]);
    check(by(Backward, Unit::Word), &[("один два ‸", "один ‸два ")]);
    check(by(Backward, Unit::Line), &[("- [ ] a‸", "- [ ] ‸a"), ("- ‸a", "‸- a")]);
}

#[test]
fn pasted_text_takes_the_line_endings_of_its_place() {
    check(
        |buffer| buffer.paste("1\n2\r\n"),
        &[("a\r\n‸", "a\r\n1\r\n2\r\n‸"), ("a\r\n‸b\n", "a\r\n1\n2\n‸b\n"), ("‸", "1\n2\n‸")],
    );
}

#[test]
fn markup_is_toggled_around_the_selection_or_word() {
    check(
        |buffer| buffer.toggle_markup("**"),
        &[
            ("a «b» c", "a **«b»** c"),
            ("a **«b»** c", "a «b» c"),
            ("«**b**»", "«b»"),
            ("wo‸rd", "**wo‸rd**"),
            ("a ‸", "a **‸**"),
            ("**‸**", "‸"),
            ("**word‸**", "**word**‸"),
            ("«- a\n- b»", "«- **a**\n- **b»**"),
        ],
    );
    check(|buffer| buffer.toggle_markup("*"), &[("**«b»**", "***«b»***"), ("***«b»***", "**«b»**")]);
}

#[test]
fn tab_walks_the_cells_of_a_table_and_adds_a_row() {
    check(
        |buffer| buffer.move_to_cell(Forward),
        &[
            ("| a‸ | b\\|c |", "| a | «b\\|c» |"),
            ("| a‸ |\n|-|\n| b |", "| a |\n|-|\n| «b» |"),
            ("| a | b‸ |\n|-|-|\n", "| a | b |\n|-|-|\n| ‸ |  |\n"),
        ],
    );
    check(|buffer| buffer.move_to_cell(Backward), &[("| a |\n|-|\n| ‸b |", "| «a» |\n|-|\n| b |")]);
}

#[test]
fn enter_and_backspace_leave_a_table_whole() {
    check(
        Buffer::move_to_row_below,
        &[
            ("| a | b‸ |\n|-|-|\n| c | d |", "| a | b |\n|-|-|\n| c | «d» |"),
            ("| a‸ |\n|-|", "| a |\n|-|\n‸"),
            ("| a |‸", "| a |\n‸"),
        ],
    );
    check(
        |buffer| buffer.delete_in_cell(Motion(Backward, Unit::Grapheme)),
        &[("| a |‸b |", "| a ‸|b |"), ("| a | b‸ |", "| a | ‸ |"), ("| a |‸", "| a ‸")],
    );
}

#[test]
fn only_an_unfinished_wikilink_is_completed() {
    check(
        |buffer| buffer.complete_wikilink("Plan"),
        &[
            ("[[pl‸ and [[b]]", "[[Plan]]‸ and [[b]]"),
            ("[[‸]]", "[[Plan]]‸"),
            ("[[p‸l]]", "[[p‸l]]"),
            ("[[a]] ‸", "[[a]] ‸"),
            ("```\n[[‸", "```\n[[‸"),
        ],
    );
}

#[test]
fn typing_is_undone_a_word_at_a_time() {
    let mut buffer = given("‸");
    "one two".chars().for_each(|letter| buffer.type_text(&letter.to_string()));
    buffer.undo();
    assert_eq!(shown(&buffer), "one ‸");
    buffer.undo();
    assert_eq!(shown(&buffer), "‸");
}

#[test]
fn a_reload_keeps_the_caret_on_its_text_and_clears_undo() {
    let mut buffer = given("a\nb‸");
    buffer.type_text("c");
    buffer.reload("new\na\nbc", 0);
    buffer.undo();
    assert_eq!(shown(&buffer), "new\na\nbc‸");
}

#[test]
fn find_ignores_case_in_any_script_and_wraps_around() {
    let matches = Matches::new(&Text::new("İ Äpfel, äPFEL"), "äpfel");
    assert_eq!(matches.overlapping(0..99).collect::<Vec<_>>(), [3..9, 11..17]);
    assert_eq!(matches.nearest(12, Forward), Some(3..9));
    assert_eq!(matches.nearest(3, Backward), Some(11..17));
    check(|buffer| buffer.replace_all("a", "bb"), &[("A a\r\n‸", "bb bb\r\n‸")]);
}

#[test]
fn code_is_still_found_after_indenting_many_lines() {
    let mut buffer = given(&format!("«{}```\ncode»", "line\n".repeat(300)));
    buffer.indent();
    let opening = buffer.outline().code_at(buffer.text().line(301).start).map(|code| code.opening);
    assert_eq!(opening, Some(buffer.text().line(300).start));
}

#[test]
fn only_a_matching_fence_closes_code() {
    let buffer = Buffer::new("````\n```\n````\ntext\n> ```\nmore");
    let in_code = |line| buffer.outline().code_at(buffer.text().line(line).start).is_some();
    assert_eq!((0..6).map(in_code).collect::<Vec<_>>(), [true, true, true, false, false, false]);
}
