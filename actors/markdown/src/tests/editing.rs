use daybook_model::edit::Review;
use serde_json::{Value, json};

use super::{PATH, after, delete, edit, insert, update};
use crate::create;

#[track_caller]
fn check(note: &str, operations: Value, expected: &str) {
    assert_eq!(after(note, operations), expected);
}

fn list(after: Option<&str>, kind: &str, items: Value) -> Value {
    json!({"op": "insert", "after": after, "type": kind, "items": items})
}

#[test]
fn an_update_keeps_the_style_of_its_block() {
    for note in [
        "## old ##\n",
        "old\n=====\n",
        " *   old  \n",
        "07) old",
        "- [/] old\r\n",
        ">old\nlazy\n",
        "\u{feff}old\r",
        "+\told\n\t- sub\n",
        "a\r\n   old\nb\r\n",
    ] {
        let text = super::families(note)[0][0].text.replace("old", "new");
        check(note, update("#0", &text), &note.replace("old", "new"));
    }
}

#[test]
fn new_lines_get_their_container_and_the_notes_ending() {
    check("10. a\r\n    - b\r\n", update("#0", "a\nc"), "10. a\r\n    c\r\n    - b\r\n");
    check("> a\n", update("#0", "a\n\nb"), "> a\n>\n> b\n");
    check("-\n", update("#0", "a"), "- a\n");
}

#[test]
fn an_update_can_set_a_level_or_a_tick() {
    check(
        "# a\n",
        json!({"op": "update", "id": "#0", "type": "heading", "text": "b", "level": 3}),
        "### b\n",
    );
    check("* [ ] a [ ]\n", json!({"op": "update", "id": "#0", "checked": true}), "* [x] a [ ]\n");
}

#[test]
fn an_update_keeps_the_name_that_other_notes_link_to() {
    check("Old ^a-1\n", update("#0", "New"), "New ^a-1\n");
}

#[test]
fn a_code_language_stays_unless_it_is_sent() {
    let code = |language: Value| json!({"op": "update", "id": "#0", "type": "codeBlock", "text": "b", "language": language});
    check("```js\na\n```\n", update("#0", "b"), "```js\nb\n```\n");
    check("```js\na\n```\n", code(json!("")), "```\nb\n```\n");
    check("```js\na\n```\n", code(json!("c++")), "```c++\nb\n```\n");
}

#[test]
fn text_that_would_start_another_block_is_escaped() {
    check("a\n", update("#0", "# b\n#tag\n1. c\n2. d\n---"), "\\# b\n#tag\n1\\. c\n2. d\n\\---\n");
    check("a\n", update("#0", "| b | c |\n|---|---|"), "| b | c |\n\\|---|---|\n");
    check("- a\n", update("#0", "[x] b"), "- \\[x] b\n");
    check("# a\n", update("#0", "b ##"), "# b \\##\n");
    check("```\na\n```\n", update("#0", "```\n# b"), "````\n```\n# b\n````\n");
}

#[test]
fn new_items_join_the_list_beside_them() {
    check(
        "* a\n  * b\n* c\n",
        list(Some("#0"), "bulletList", json!(["x", "y"])),
        "* a\n  * b\n* x\n* y\n* c\n",
    );
    check("1) a\n\n2) b\n", list(Some("#1"), "numberedList", json!(["x"])), "1) a\n\n2) b\n\n3) x\n");
    check("1. a\n1. b\n\nc\n", list(Some("#1"), "numberedList", json!(["x"])), "1. a\n1. b\n1. x\n\nc\n");
    check(
        "a\n\n- b\n",
        list(Some("#0"), "checklist", json!([{"text": "x", "checked": true}, "y"])),
        "a\n\n- [x] x\n- [ ] y\n- b\n",
    );
    check("", list(None, "numberedList", json!(["x", "y", "z"])), "1. x\n2. y\n3. z\n");
}

#[test]
fn a_new_block_goes_where_it_was_asked_to() {
    check("---\na: b\n---\nc", insert(None, "paragraph", "x"), "---\na: b\n---\nx\n\nc");
    check(
        "# a\r\nb",
        json!([insert(Some("#1"), "quote", "x"), insert(Some("#1"), "paragraph", "y")]),
        "# a\r\nb\r\n\r\n> x\r\n\r\ny",
    );
    check(
        "<p>\n\nb\n",
        json!({"op": "insert", "before": "#1", "type": "heading", "level": 2, "text": "x"}),
        "<p>\n\n## x\n\nb\n",
    );
    check(
        "> [!a]\n",
        json!({"op": "insert", "at": "end", "type": "paragraph", "text": "x"}),
        "> [!a]\n\nx\n",
    );
    check("> a\n\n^id\n", insert(Some("#0"), "paragraph", "x"), "> a\n\n^id\n\nx\n");
}

#[test]
fn obsidian_blocks_can_be_inserted_by_their_type() {
    let blocks =
        [("callout", "[!tip] T\n- a"), ("math", "a\n- b"), ("comment", "%% c %%"), ("footnote", "[^1]: d")];
    let operations = blocks.into_iter().map(|(kind, text)| insert(None, kind, text)).collect();
    check("", operations, "> [!tip] T\n> - a\n\n$$\na\n- b\n$$\n\n%% c %%\n\n[^1]: d\n");
}

#[test]
fn a_deletion_takes_its_blank_line_and_keeps_its_neighbours_apart() {
    check("a\n\nb\n\nc\n", delete(&["#1"]), "a\n\nc\n");
    check("a\n\nb\n\nc", delete(&["#0", "#2"]), "b");
    check("a\n# b\nc\n", delete(&["#1"]), "a\n\nc\n");
    check("a\n1. b\n2. c\n", delete(&["#1"]), "a\n\n2. c\n");
    check("- a\n- b\n  - c\n- d\n", delete(&["#1"]), "- a\n- d\n");
}

#[test]
fn dividers_never_turn_into_frontmatter() {
    check("a\n\n---\nb: c\n\n---\n", delete(&["#0"]), "\n---\nb: c\n\n---\n");
    check("a\n\n---\n", json!({"op": "insert", "after": null, "type": "divider"}), "***\n\na\n\n---\n");
}

#[test]
fn each_block_is_a_change_of_its_own() {
    let edit = edit("a\n\nb\n\nc", json!([delete(&["#2"]), update("#1", "y"), update("#0", "x")]));
    assert_eq!(edit.review, Review::PerChange);
    assert_eq!([0, 1, 2].map(|skipped| edit.after_skipping(&[skipped])), ["a\n\ny", "x\n\nb", "x\n\ny\n\nc"]);
}

#[test]
fn removing_descendants_is_reviewed_whole() {
    assert_eq!(edit("- a\n  - b\n", delete(&["#0"])).review, Review::Whole);
    assert_eq!(edit("- a\n  - b\n", update("#0", "x")).review, Review::PerChange);
}

#[test]
fn text_that_would_become_a_byte_order_mark_without_another_change_is_reviewed_whole() {
    let operations = json!([update("#0", "\u{feff}# a"), insert(None, "paragraph", "top")]);
    assert_eq!(edit("a\n\nb\n", operations).review, Review::Whole);
}

#[test]
fn a_new_note_holds_its_content_as_given() {
    let edit = create(PATH, "---\na\n---\r\n* b").unwrap();
    assert_eq!((edit.after().as_str(), edit.before), ("---\na\n---\r\n* b", None));
}
