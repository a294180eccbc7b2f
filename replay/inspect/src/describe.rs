//! Facts under their names.

use daybook_model::Fact;
use serde_json::{Map, Value, json};

/// A fact's kind, such as `turn.Started`, and its fields.
pub fn describe(fact: Fact) -> (String, Map<String, Value>) {
    let (family, fact) = variant(json!(fact));
    let (name, fields) = variant(fact);
    let fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
    (format!("{}.{name}", family.to_lowercase()), fields)
}

/// serde writes a variant as its name, or as an object with its name for the only key.
fn variant(value: Value) -> (String, Value) {
    match value {
        Value::Object(object) => object.into_iter().next().unwrap_or_default(),
        name => (name.as_str().unwrap_or_default().to_owned(), Value::Null),
    }
}
