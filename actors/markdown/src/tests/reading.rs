use serde_json::json;

use super::{PATH, families, update};
use crate::limits::{BLOCK_BYTES_MAX, PAGE_BLOCKS_MAX, PAGE_BYTES_MAX};
use crate::{ListedBlock, NOTE_BYTES_MAX, NOTE_LINES_MAX, Refusal, Snapshots};

/// One line a block: indented by depth, with `!` after the type of a read-only one.
#[track_caller]
fn check(note: &str, expected: &[&str]) {
    let line = |block: &ListedBlock| {
        format!(
            "{}{}{} {}",
            "  ".repeat(block.depth),
            block.kind,
            if block.editable { "" } else { "!" },
            block.text
        )
    };
    assert_eq!(families(note).iter().flatten().map(line).collect::<Vec<_>>(), expected);
}

#[test]
fn text_is_inline_markdown_without_its_markers() {
    check(
        "## A *b* ##\n\nC\n---\n> d\n>\n> e\n\n* f\n  g\n7) h\n- [x] i\n\n***\n",
        &[
            "heading A *b*",
            "heading C",
            "quote d\n\ne",
            "bulletListItem f\ng",
            "numberedListItem h",
            "checkListItem i",
            "divider ***",
        ],
    );
}

#[test]
fn a_block_has_only_the_fields_of_its_type() {
    let blocks = families("## A\n- [ ] b\n  - c\n\n```\nd\n```\n").concat();
    let id = |index: usize| &blocks[index].id;
    let expected = json!([
        {"id": id(0), "type": "heading", "text": "A", "depth": 0, "parent": null, "editable": true, "level": 2},
        {"id": id(1), "type": "checkListItem", "text": "b", "depth": 0, "parent": null, "editable": true, "checked": false},
        {"id": id(2), "type": "bulletListItem", "text": "c", "depth": 1, "parent": id(1), "editable": false},
        {"id": id(3), "type": "codeBlock", "text": "d", "depth": 0, "parent": null, "editable": true, "language": ""},
    ]);
    assert_eq!(json!(blocks), expected);
}

#[test]
fn everything_nested_is_read_only() {
    check(
        "- a\n  - \\*b\n    1. c\n\n  d\n",
        &["bulletListItem a", "  bulletListItem! \\*b", "    numberedListItem! c", "  paragraph! d"],
    );
    check("> [!tip]- T\n> a\n> - b\n", &["callout! [!tip]- T\na", "  bulletListItem! b"]);
    check(
        "<details>\n\na\n\n</details>\n\nb\n",
        &["toggle! <details>", "  paragraph! a", "  html! </details>", "paragraph b"],
    );
}

#[test]
fn an_item_that_ends_in_a_collapsed_link_is_read_whole() {
    check("- [a][]\n\n[a]: /b\n", &["bulletListItem [a][]", "linkDefinition! [a]: /b"]);
}

#[test]
fn code_is_editable_only_as_we_would_write_it() {
    check("```rust\na\n```\n\n````\n```\n````\n", &["codeBlock a", "codeBlock ```"]);
    for note in [
        "````\na\n````\n",
        "```js title=x\na\n```\n",
        " ```\n a\n ```\n",
        "```\na\n",
        "~~~\na\n~~~\n",
        "    a\n",
    ] {
        check(note, &["codeBlock! a"]);
    }
}

#[test]
fn what_is_not_prose_is_one_read_only_block() {
    check(
        "---\na: b\n---\n[a]: /b\n\n[^1]: c\n\n<p>\n\n^id\n",
        &[
            "frontmatter! ---\na: b\n---",
            "linkDefinition! [a]: /b",
            "footnote! [^1]: c",
            "html! <p>",
            "blockReference! ^id",
        ],
    );
    check(
        "%%\na\n\n# b\n%%\n\n$$\nx\n=\ny\n$$\n\nc\n",
        &["comment! %%\na\n\n# b\n%%", "math! $$\nx\n=\ny\n$$", "paragraph c"],
    );
}

#[test]
fn marks_in_code_and_prices_open_nothing() {
    check("`%%` costs $$\n\nso $$ `%%`\n", &["paragraph `%%` costs $$", "paragraph so $$ `%%`"]);
}

#[test]
fn pages_are_bounded_and_list_every_block_once() {
    for (line, count) in [("- a\n  - b\n  - c\n".to_owned(), 3), (format!("- {}\n", "é".repeat(400)), 1)] {
        let note = line.repeat(300);
        let page = Snapshots::default().read(PATH, &note, None).unwrap();
        assert!(
            page.blocks.len() <= PAGE_BLOCKS_MAX
                && json!(page.blocks).to_string().len() <= PAGE_BYTES_MAX + 1
        );
        assert!(page.next.is_some());
        assert_eq!(families(&note).iter().map(Vec::len).collect::<Vec<_>>(), [count; 300]);
    }
}

#[test]
fn a_huge_block_is_cut_short_and_read_only() {
    let block = &families(&"é".repeat(BLOCK_BYTES_MAX))[0][0];
    assert_eq!((block.truncated, block.editable, block.text.len()), (true, false, PAGE_BYTES_MAX));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    assert_eq!(families(&format!("{}a\n\nb", "> - ".repeat(20_000))).len(), 2);
}

#[test]
fn notes_past_the_limits_are_refused() {
    let snapshots = Snapshots::default();
    assert!(snapshots.read(PATH, &format!("---\n---\n{}", "\n".repeat(NOTE_LINES_MAX)), None).is_ok());
    for (note, refusal) in [
        ("\n".repeat(NOTE_LINES_MAX + 1), Refusal::TooManyLines),
        ("a".repeat(NOTE_BYTES_MAX + 1), Refusal::NoteTooLarge),
    ] {
        assert_eq!(snapshots.read(PATH, &note, None), Err(refusal.clone()));
        assert_eq!(snapshots.edit(PATH, &note, &json!([update("a", "b")])), Err(refusal));
    }
}

#[test]
fn a_comment_that_is_never_closed_hides_the_note_after_a_byte_order_mark_too() {
    super::checks::check_variants_read_alike("%%\na\n\nb").unwrap();
}
