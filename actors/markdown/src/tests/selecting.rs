use daybook_model::edit::{NoteEdit, Review, Unit};

use super::PATH;
use crate::{Refusal, replace_selection};

/// The selection stands between `«` and `»`.
fn replace(marked: &str, replacement: &str) -> Result<Option<NoteEdit>, Refusal> {
    let range = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
    replace_selection(PATH, &marked.replace(['«', '»'], ""), range, usize::MAX, replacement)
}

#[track_caller]
fn check(marked: &str, replacement: &str, expected: &str, review: Review) {
    let edit = replace(marked, replacement).unwrap().unwrap();
    assert_eq!((edit.after().as_str(), edit.review), (expected, review));
}

#[test]
fn exactly_the_selection_is_replaced() {
    check("a «a» a\r\n", "b\nc", "a b\r\nc a\r\n", Review::PerChange);
    check("- a\n  - «b»\n", "c", "- a\n  - c\n", Review::PerChange);
    check("«a\n»b\n", "c", "c\nb\n", Review::PerChange);
    assert_eq!(replace("«a\r\nb»", "a\nb"), Ok(None));
}

#[test]
fn selected_blocks_may_become_others_under_a_whole_review() {
    check("a\n\n«b»\n\nc\n", "- x\n- y", "a\n\n- x\n- y\n\nc\n", Review::Whole);
}

#[test]
fn text_in_a_cell_stays_in_the_cell_and_the_table_is_one_unit() {
    let edit = replace("|a|\n|-|\n|«b»|\n", "c|d").unwrap().unwrap();
    let change = &edit.changes[0];
    assert_eq!((change.start, change.text.as_str(), change.unit), (0, "|a|\n|-|\n|c\\|d|\n", Unit::Table));
}

#[test]
fn a_replacement_cannot_restructure_what_was_not_selected() {
    let attempts = [
        ("«a»\n\nb\n", "```"),
        ("«a»\n\nb\n", "%%"),
        ("«a» b\n", "# a"),
        ("a «b»\n", "b\n==="),
        ("```\n«a»\nb\n```\n", "```\nc\n```"),
        ("|a|\n|-|\n|«b»|\n", "c\nd"),
    ];
    for (marked, replacement) in attempts {
        assert_eq!(replace(marked, replacement), Err(Refusal::EscapesSelection), "{marked:?}");
    }
}

#[test]
fn frontmatter_must_come_back_unchanged() {
    check(
        "«\u{feff}---\r\na: b\r\n---\r\nc\r\n»",
        "---\na: b\n---\nd\n",
        "\u{feff}---\r\na: b\r\n---\r\nd\r\n",
        Review::Whole,
    );
    assert_eq!(replace("---\na: «b»\n---\n", "c"), Err(Refusal::Frontmatter));
    assert_eq!(replace("«---\na: b\n---\nc\n»", "d\n"), Err(Refusal::Frontmatter));
    assert_eq!(replace("«a»\n\nb\n\n---\n", "---"), Err(Refusal::Frontmatter));
}

#[test]
fn a_range_that_does_not_fit_is_refused() {
    for range in [0..0, 0..1, 0..9] {
        assert_eq!(replace_selection(PATH, "猫", range, 9, "a"), Err(Refusal::StaleSelection));
    }
}
