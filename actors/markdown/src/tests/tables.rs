use daybook_model::edit::{Review, Unit};
use serde_json::{Value, json};

use super::{after, edit, families, try_edit};
use crate::Refusal;
use crate::limits::TABLE_BYTES_MAX;

const RICH: &str = "| Name | __Docs__ |\n|---|---|\n| *a* and `b` | [guide](https://example.com) |\n";

fn read(note: &str) -> Value {
    json!(families(note)[0][0].table)
}

fn set(table: Value) -> Value {
    json!({"op": "update", "id": "#0", "type": "table", "table": table})
}

fn with_cell(cell: Value) -> Value {
    set(json!({"rich": {"headers": ["A"], "rows": [[cell]]}}))
}

fn text(text: &str, styles: Value) -> Value {
    json!({"type": "text", "text": text, "styles": styles})
}

#[test]
fn a_plain_table_has_only_strings() {
    let note = "a | b\n--|--\n[[x_y_\\|z]] $a*b*c$ | \\*c\\* <br> d\nshort\n";
    assert_eq!(
        read(note),
        json!({"headers": ["a", "b"], "rows": [["[[x_y_|z]] $a*b*c$", "*c* <br> d"], ["short", ""]]})
    );
}

#[test]
fn a_formatted_table_also_has_its_rich_form() {
    let styled = json!({"content": [text("a", json!({"italic": true})), text(" and ", json!({})), text("b", json!({"code": true}))]});
    let link = json!({"content": [{"type": "link", "href": "https://example.com", "content": "guide"}]});
    let rich = json!({"headers": ["Name", {"content": [text("Docs", json!({"bold": true}))]}], "rows": [[styled, link]]});
    assert_eq!(
        read(RICH),
        json!({"headers": ["Name", "Docs"], "rows": [["a and b", "guide"]], "rich": rich})
    );
}

#[test]
fn a_table_that_could_not_be_sent_back_whole_is_read_only() {
    let too_large = "**a**|\n|".repeat(TABLE_BYTES_MAX / 60);
    for cell in [
        "**a *b* c**",
        "![a](https://b)",
        "[a](b.md)",
        "[a](https://b 'c')",
        "<b>a</b>",
        "a | hidden",
        &too_large,
    ] {
        let block = &families(&format!("|A|\n|-|\n|{cell}|\n"))[0][0];
        assert_eq!((block.kind, block.editable, &block.table), ("table", false, &None));
    }
}

#[test]
fn a_changed_cell_keeps_the_padding_and_the_table_is_one_change() {
    let note = "| Name  |  Cost |\r\n|:------|------:|\r\n| Apple |     1 |\r\n| Fig   |    22 |\r\n";
    let edit = edit(
        note,
        set(json!({"headers": ["Name", "Cost"], "rows": [["Apple", "300"], ["Kiwi", "4"], ["Fig", "22"]]})),
    );
    assert_eq!(edit.after(), note.replace("|     1 |\r\n", "|   300 |\r\n| Kiwi  |     4 |\r\n"));
    assert_eq!((edit.changes.len(), edit.changes[0].unit, edit.review), (1, Unit::Table, Review::PerChange));
}

#[test]
fn columns_and_rows_take_their_bytes_with_them() {
    let note = "|a|  b|\n|:-|-:|\n|1 |2|\n|3|  4|\n";
    assert_eq!(
        after(note, set(json!({"headers": ["a", "b"], "rows": [["3", "4"], ["1", "2"]]}))),
        "|a|  b|\n|:-|-:|\n|3|  4|\n|1 |2|\n"
    );
    assert_eq!(
        after(note, set(json!({"headers": ["b", "c"], "rows": [["2", "x"], ["4", ""]]}))),
        "|  b| c |\n|-:| --- |\n|2| x |\n|  4|  |\n"
    );
}

#[test]
fn a_rich_update_leaves_the_other_cells_alone() {
    let mut rich = read(RICH)["rich"].take();
    rich["headers"][0] =
        json!({"content": [text("a|b", json!({"bold": true, "strike": true})), text(" *c*", json!({}))]});
    assert_eq!(after(RICH, set(json!({"rich": rich}))), RICH.replace("Name", "**~~a\\|b~~** \\*c\\*"));
}

#[test]
fn plain_strings_cannot_flatten_a_formatted_table() {
    let plain = json!({"headers": ["Name", "Docs"], "rows": [["a and b", "new"]]});
    assert_eq!(try_edit(RICH, set(plain)), Err(Refusal::RichTableFlattened));
}

#[test]
fn a_table_that_is_not_valid_is_refused_with_the_reason() {
    let content = |node: Value| with_cell(json!({"content": [node]}));
    let faults = [
        (set(json!({"headers": ["B"], "rows": [], "rich": {"headers": ["A"], "rows": []}})), "disagree"),
        (set(json!({"headers": ["A"]})), "both"),
        (set(json!({"headers": [], "rows": []})), "one header"),
        (set(json!({"headers": ["A"], "rows": [["1", "2"]]})), "row 1 has 2 cells"),
        (with_cell(json!("a\nb")), "<br>"),
        (content(text("a ", json!({"bold": true}))), "end with a space"),
        (content(text("", json!({"bold": true}))), "cannot be empty"),
        (content(text("a", json!({"bold": false}))), "true or left out"),
        (content(text("a", json!({"underline": true}))), "a rich cell is"),
        (content(json!({"type": "link", "href": "javascript:a", "content": "a"})), "mailto:"),
        (
            with_cell(json!({"content": [text("a", json!({})), text("(b)", json!({"bold": true}))]})),
            "cannot hold",
        ),
    ];
    for (operation, advice) in faults {
        let message = try_edit("|A|\n|-|\n", operation).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn a_new_row_keeps_to_the_right_where_its_column_does() {
    let note = "| Item  | Cost |\n| ----- | ---: |\n| Train |   64 |\n";
    let longer = set(json!({"headers": ["Item", "Cost"], "rows": [["Train", "64"], ["Food", "9"]]}));
    assert_eq!(after(note, json!([longer])), format!("{note}| Food  |    9 |\n"));
}
