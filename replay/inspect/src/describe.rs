//! Facts and streams under their names.

use std::fmt;
use std::sync::OnceLock;

use daybook_log::codec;
use daybook_model::{Channel, Fact, Origin, Stream};
use serde_json::{Map, Value, json};

/// Above the number of variants of [`Fact`], and of any aggregate's facts.
const VARIANTS_MAX: usize = 48;

/// A fact's kind, such as `turn.Started`, and its fields.
pub fn describe(fact: Fact) -> (String, Map<String, Value>) {
    let (family, fact) = variant(json!(fact));
    let (name, fields) = variant(fact);
    let fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
    (format!("{}.{name}", family.to_lowercase()), fields)
}

/// The kind alone, quickly enough to ask of every event in a log.
pub fn kind_of(fact: Fact) -> &'static str {
    static KINDS: [[OnceLock<String>; VARIANTS_MAX]; VARIANTS_MAX] =
        [const { [const { OnceLock::new() }; VARIANTS_MAX] }; VARIANTS_MAX];
    // An encoded fact starts with the numbers of its two variants.
    let bytes = codec::encode(&fact);
    KINDS[usize::from(bytes[0])][usize::from(bytes[1])].get_or_init(|| describe(fact).0)
}

/// A stream as people read and type it: `turn/1a2b3c4d`.
#[derive(Clone, Copy)]
pub struct Short(pub Stream);

impl fmt::Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Stream::Profile => out.write_str(self.0.kind_name()),
            stream => write!(out, "{}/{:08x}", stream.kind_name(), stream.parts().1.as_fields().0),
        }
    }
}

/// Who acted, and by which way in: `user via window`.
pub fn actor(origin: Origin) -> String {
    match origin.channel {
        Channel::Engine => origin.by.label().to_owned(),
        channel => format!("{} via {}", origin.by.label(), channel.label()),
    }
}

/// serde writes a variant as its name, or as an object with its name for the only key.
fn variant(value: Value) -> (String, Value) {
    match value {
        Value::Object(object) => object.into_iter().next().unwrap_or_default(),
        name => (name.as_str().unwrap_or_default().to_owned(), Value::Null),
    }
}
