use daybook_model::edit::Review;
use serde_json::json;

use super::{after, convert, edit, try_edit};

#[test]
fn a_paragraph_becomes_each_destination() {
    let destinations = [
        ("quote", "> a *b*\n> c\n"),
        ("heading", "# a *b* c\n"),
        ("bulletList", "- a *b*\n  c\n"),
        ("bulletListItem", "- a *b*\n  c\n"),
        ("numberedList", "1. a *b*\n   c\n"),
        ("checklist", "- [ ] a *b*\n  c\n"),
    ];
    for (kind, expected) in destinations {
        let edit = edit("a *b*\nc\n", convert(&["#0"], kind));
        assert_eq!((edit.after().as_str(), edit.review), (expected, Review::Whole));
    }
}

#[test]
fn a_level_or_tick_stays_unless_it_is_sent() {
    assert_eq!(after("### a\n\nb\n", convert(&["#0", "#1"], "heading")), "### a\n\n# b\n");
    assert_eq!(
        after("### a\n", json!({"op": "convert", "ids": ["#0"], "type": "heading", "level": 2})),
        "## a\n"
    );
    assert_eq!(after("* [x] a\n* b\n", convert(&["#0", "#1"], "checklist")), "* [x] a\n* [ ] b\n");
    assert_eq!(
        after("- [x] a\n", json!({"op": "convert", "ids": ["#0"], "type": "checklist", "checked": false})),
        "- [ ] a\n"
    );
}

#[test]
fn converted_items_are_numbered_in_the_order_of_the_note() {
    assert_eq!(after("- a\n- b\n- c\n", convert(&["#2", "#0", "#1"], "numberedList")), "1. a\n2. b\n3. c\n");
}

#[test]
fn items_that_become_paragraphs_stay_apart() {
    assert_eq!(after("- a\n- b\n- c\n", convert(&["#1", "#2"], "paragraph")), "- a\n\nb\n\nc\n");
}

#[test]
fn sub_items_move_only_as_far_as_a_wider_marker_needs() {
    assert_eq!(after("- a\n  - b\n    - c\n", convert(&["#0"], "numberedList")), "1. a\n   - b\n     - c\n");
    assert_eq!(after("- a\n\t- b\n", convert(&["#0"], "numberedList")), "1. a\n\t- b\n");
}

#[test]
fn converting_to_what_a_block_already_is_does_nothing() {
    assert_eq!(try_edit("* a\n+  b\n", convert(&["#0", "#1"], "bulletList")), Ok(None));
    assert_eq!(
        try_edit("a\n---\n", json!({"op": "convert", "ids": ["#0"], "type": "heading", "level": 2})),
        Ok(None)
    );
}
