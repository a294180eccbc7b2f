//! Each refusal, by the words that tell a model what to do instead.

use serde_json::{Value, json};

use super::{convert, delete, insert, try_edit, update};
use crate::limits::REQUEST_BYTES_MAX;

#[track_caller]
fn refused(note: &str, operations: Value, advice: &str) {
    let message = try_edit(note, operations).unwrap_err().to_string();
    assert!(message.contains(advice), "{message}");
}

#[test]
fn a_malformed_operation_is_named_with_its_fault() {
    let faults = [
        (json!("a"), "an object with `op`"),
        (json!({"op": "move"}), "expected one of `update`"),
        (json!({"op": "update", "id": "#0", "content": "b"}), "unknown field `content`"),
        (json!({"op": "update", "id": "#0"}), "needs `text`"),
        (json!({"op": "update", "text": "b"}), "needs the `id`"),
        (
            json!({"op": "update", "id": "#0", "type": "bulletList", "items": ["b"]}),
            "type \"bulletListItem\"",
        ),
        (json!({"op": "insert", "type": "paragraph", "text": "b"}), "needs one place"),
        (json!({"op": "insert", "after": null, "type": "bulletList", "text": "b"}), "`items` array"),
        (json!({"op": "insert", "after": null, "type": "heading", "text": "b", "level": 7}), "1 to 6"),
        (
            json!({"op": "insert", "after": null, "type": "quote", "text": "b", "level": 2}),
            "`level` does not go",
        ),
        (delete(&[]), "`ids` is empty"),
        (convert(&["#0"], "table"), "paragraph, quote, heading"),
    ];
    for (operation, advice) in faults {
        refused("a\n", json!([insert(None, "paragraph", "fine"), operation]), "Operation 2");
        refused("a\n", operation, advice);
    }
}

#[test]
fn a_request_is_bounded() {
    refused("a\n", json!([]), "array of 1 to");
    refused("a\n", update("#0", &"a".repeat(REQUEST_BYTES_MAX)), "several calls");
    refused("a\n", convert(&[], "quote"), "1 to 100");
    refused("a\n", convert(&["#0"; 101], "quote"), "1 to 100");
}

#[test]
fn only_editable_top_level_blocks_are_targets() {
    let note = "---\na: b\n---\n- c\n  - d\n\n  e\n\n~~~\nf\n~~~\n";
    for (id, advice) in [
        ("#0", "read-only"),
        ("#2", "nested"),
        ("#3", "nested"),
        ("#4", "read-only"),
        ("p0", "not a block ID"),
        ("0000000000-0", "stale"),
    ] {
        for operation in [
            update(id, "x"),
            delete(&[id]),
            convert(&["#1", id], "checklist"),
            insert(Some(id), "paragraph", "x"),
        ] {
            refused(note, operation, advice);
        }
    }
}

#[test]
fn a_block_is_targeted_once() {
    refused("a\n", convert(&["#0", "#0"], "quote"), "twice");
    refused("a\n", json!([update("#0", "b"), delete(&["#0"])]), "twice");
}

#[test]
fn an_update_keeps_its_type() {
    refused("a\n", json!({"op": "update", "id": "#0", "type": "heading", "text": "b"}), "use `convert`");
    refused("|a|\n|-|\n", update("#0", "b"), "is a table");
}

#[test]
fn a_conversion_that_would_lose_something_is_refused() {
    refused("```\na\n```\n", convert(&["#0"], "paragraph"), "only paragraphs");
    refused("- a\n  - b\n", convert(&["#0"], "heading"), "nested content");
    refused("> a\n>\n> b\n", convert(&["#0"], "paragraph"), "line breaks");
    refused("-\n", convert(&["#0"], "paragraph"), "empty");
}

#[test]
fn text_that_escaping_cannot_hold_is_refused() {
    refused("a\n", update("#0", " "), "Use `delete`");
    refused("a\n", update("#0", "b\n\nc"), "block of its own");
    refused("# a\n", update("#0", "b\nc"), "one line");
    refused("a\n", update("#0", "b\0"), "NUL");
    refused("a\n\nb %% c %%\n", update("#0", "b %% c"), "does not close it");
    refused("a\n", update("#0", "$$\nx\n$$"), "type \"math\"");
    refused("a\n", update("#0", "[^1]: b"), "type \"footnote\"");
    refused("> a\n", update("#0", "[!tip] b"), "type \"callout\"");
    refused("a\n", update("#0", "b\n[^1]: c"), "own content");
    refused("a\n", insert(None, "comment", "b %% c %% d"), "own content");
    refused("```\na\n```\n", json!({"op": "update", "id": "#0", "language": "js\n```"}), "one word");
}

#[test]
fn an_edit_that_would_swallow_a_neighbour_is_refused() {
    refused("- a\n\nb\n\n    code\n", delete(&["#1"]), "around line 1");
    refused(
        "```\nopen\n",
        json!({"op": "insert", "at": "end", "type": "paragraph", "text": "a"}),
        "around line 1",
    );
    refused("---\n\n```\na\n```\n", update("#1", "---"), "frontmatter");
}
