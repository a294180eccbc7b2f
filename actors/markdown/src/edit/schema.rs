//! The JSON Schema of the `ops` argument of `edit_blocks`.

use serde_json::{Value, json};

/// One flat object for all operations, because providers differ in the unions they accept.
pub fn operations_schema() -> Value {
    let strings = json!({"type": "array", "items": {"type": "string"}});
    let item = json!({"anyOf": [
        {"type": "string"},
        {"type": "object", "properties": {"text": {"type": "string"}, "checked": {"type": "boolean"}}, "required": ["text"]},
    ]});
    let table = json!({
        "type": "object",
        "description": "The whole table. Cells are plain text. If it was read with `rich`, send `rich` back, unchanged cells included.",
        "properties": {
            "headers": strings,
            "rows": {"type": "array", "items": strings},
            "rich": {
                "type": "object",
                "description": "{headers, rows}. A cell is a string or {content: [{type: \"text\", text, styles: {bold, italic, strike, code}} or {type: \"link\", href, content}]}.",
            },
        },
    });
    json!({
        "type": "array",
        "description": "update {id, type, text or table}; insert {after, type, text or items or table}; delete {ids}; convert {ids, type}. Only editable blocks can be targeted.",
        "items": {
            "type": "object",
            "properties": {
                "op": {"type": "string", "enum": ["update", "insert", "delete", "convert"]},
                "id": {"type": "string", "description": "update: the block."},
                "ids": {"type": "array", "items": {"type": "string"}, "description": "delete and convert: the blocks."},
                "after": {"type": ["string", "null"], "description": "insert: after this block, or null for the start of the note."},
                "before": {"type": "string", "description": "insert: before this block, in place of `after`."},
                "at": {"type": "string", "enum": ["start", "end"], "description": "insert: at that end of the note, in place of `after`."},
                "type": {
                    "type": "string",
                    "description": "update: the type as it was read. insert and convert: bulletList, numberedList or checklist for lists.",
                    "enum": [
                        "paragraph", "heading", "quote", "bulletList", "numberedList", "checklist", "bulletListItem",
                        "numberedListItem", "checkListItem", "codeBlock", "table", "divider", "callout", "math", "comment", "footnote",
                    ],
                },
                "text": {"type": "string", "description": "One block's inline Markdown, without its #, - or > marker."},
                "items": {"type": "array", "items": item, "description": "insert: the items of a new list."},
                "level": {"type": "integer", "minimum": 1, "maximum": 6},
                "checked": {"type": "boolean"},
                "language": {"type": "string"},
                "table": table,
            },
            "required": ["op"],
        },
    })
}
