mod cases;
mod checks;
mod converting;
mod diffing;
mod editing;
mod ids;
mod properties;
mod reading;
mod refusals;
mod regions;
mod rewriting;
mod selecting;
mod tables;

use daybook_model::edit::NoteEdit;
use serde_json::{Value, json};

use crate::{Refusal, Snapshots};
use checks::{PATH, families};

/// Edits a note. In `operations`, `"#2"` stands for the ID of the third block listed.
fn try_edit(note: &str, operations: Value) -> Result<Option<NoteEdit>, Refusal> {
    let mut operations = if operations.is_array() { operations } else { json!([operations]) }.to_string();
    for (index, block) in families(note).iter().flatten().enumerate() {
        operations = operations.replace(&format!("\"#{index}\""), &format!("\"{}\"", block.id));
    }
    Snapshots::default().edit(PATH, note, &serde_json::from_str(&operations).unwrap())
}

#[track_caller]
fn edit(note: &str, operations: Value) -> NoteEdit {
    try_edit(note, operations).unwrap().expect("the edit changes something")
}

#[track_caller]
fn after(note: &str, operations: Value) -> String {
    edit(note, operations).after()
}

fn update(id: &str, text: &str) -> Value {
    json!({"op": "update", "id": id, "text": text})
}

fn insert(after: Option<&str>, kind: &str, text: &str) -> Value {
    json!({"op": "insert", "after": after, "type": kind, "text": text})
}

fn delete(ids: &[&str]) -> Value {
    json!({"op": "delete", "ids": ids})
}

fn convert(ids: &[&str], kind: &str) -> Value {
    json!({"op": "convert", "ids": ids, "type": kind})
}
