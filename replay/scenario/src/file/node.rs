//! A TOML value that remembers its line.

use std::fmt;

use daybook_inspect::zoned;
use daybook_model::Timestamp;
use daybook_model::words::acts_on_terminal;
use serde::{Serialize, Serializer};
use toml::de::{DeTable, DeValue};

use super::mistake::{Mistake, fold, pick};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Value {
    #[default]
    Absent,
    Text(String),
    Integer(i128),
    Boolean(bool),
    Time(Timestamp),
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<(String, Node)>),
}

/// The offsets of a file's line breaks.
struct Lines(Vec<usize>);

impl Node {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = Lines(text.match_indices('\n').map(|(offset, _)| offset).collect());
        let table = DeTable::parse(&text).map_err(|error| {
            let line = lines.of(error.span().map_or(0, |span| span.start));
            let is_second_then = error.span().and_then(|span| text.get(span)) == Some("then");
            let advice = if is_second_then { " What a step expects goes under [when.then]." } else { "" };
            Mistake::new(line, format!("This is not valid TOML: {}.{advice}", error.message()))
        })?;
        lines.node(0, &DeValue::Table(table.into_inner()))
    }

    pub fn is_absent(&self) -> bool {
        self.value == Value::Absent
    }

    pub fn absent(&self) -> Self {
        Self { line: self.line, value: Value::Absent }
    }

    /// A table with this under its only key, which is how serde writes a variant.
    pub fn under(self, key: &str) -> Self {
        Self { line: self.line, value: Value::Table(vec![(key.to_owned(), self)]) }
    }

    pub fn entries(&self) -> Result<&[(String, Node)], Mistake> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            Value::Absent => Ok(&[]),
            _ => Err(self.is_not("a table")),
        }
    }

    pub fn items(&self) -> Result<&[Node], Mistake> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Absent => Ok(&[]),
            _ => Err(self.is_not("a list")),
        }
    }

    /// A number serves too, since most labels are numbers.
    pub fn text(&self) -> Result<String, Mistake> {
        match &self.value {
            Value::Text(text) => Ok(text.clone()),
            Value::Integer(number) => Ok(number.to_string()),
            _ => Err(self.is_not("text in quotes")),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let key = fold(key);
        self.entries().ok()?.iter().find(|(known, _)| fold(known) == key).map(|(_, node)| node)
    }

    /// Removes a key from a table. What comes back is absent if there was none.
    pub fn take(&mut self, key: &str) -> Node {
        let (absent, key) = (self.absent(), fold(key));
        let Value::Table(entries) = &mut self.value else { return absent };
        entries
            .iter()
            .position(|(known, _)| fold(known) == key)
            .map_or(absent, |index| entries.remove(index).1)
    }

    /// Like [`Node::take`], for a key that must be there.
    pub fn require(&mut self, key: &str) -> Result<Node, Mistake> {
        let node = self.take(key);
        if !node.is_absent() {
            return Ok(node);
        }
        self.entries()?;
        Err(self.slip(&[key]).unwrap_or_else(|| Mistake::new(self.line, format!("`{key}` is missing."))))
    }

    /// Reads what is left of a table from which the `taken` keys are gone, and knows a misspelling of those.
    pub fn rest<T>(
        &self,
        taken: &[&str],
        read: impl FnOnce(Self) -> Result<T, Mistake>,
    ) -> Result<T, Mistake> {
        read(self.clone())
            .map_err(|mistake| self.slip(taken).filter(|slip| slip.line == mistake.line).unwrap_or(mistake))
    }

    fn slip(&self, keys: &[&str]) -> Option<Mistake> {
        let is_near =
            |typed: &str| keys.iter().any(|key| strsim::damerau_levenshtein(&fold(typed), key) == 1);
        let (typed, node) = self.entries().ok()?.iter().find(|(typed, _)| is_near(typed))?;
        Some(Mistake::unknown(node.line, "key", typed, keys))
    }

    /// Splits a table that may have only these keys.
    pub fn fields<const N: usize>(mut self, keys: [&str; N]) -> Result<[Node; N], Mistake> {
        let fields = keys.map(|key| self.take(key));
        match self.entries()?.first() {
            Some((typed, node)) => {
                let key = pick(node.line, "key", typed, &keys)?;
                Err(Mistake::new(node.line, format!("`{key}` is given twice.")))
            }
            None => Ok(fields),
        }
    }

    /// Whether `actual` has all that this says. Keys that this leaves out may hold anything.
    pub fn describes(&self, actual: &Self) -> bool {
        let is_word =
            |text: &str| text.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        match (&self.value, &actual.value) {
            (Value::Table(entries), _) => {
                entries.iter().all(|(key, node)| actual.get(key).is_some_and(|actual| node.describes(actual)))
            }
            // A variant by its name alone.
            (Value::Text(name), Value::Table(_)) => actual.get(name).is_some(),
            (Value::Text(own), Value::Text(other)) => {
                own == other || (is_word(own) && fold(own) == fold(other))
            }
            (Value::Text(label), Value::Integer(number)) => *label == number.to_string(),
            (Value::Integer(ms), Value::Time(time)) => *ms == i128::from(time.0),
            (Value::Text(typed), Value::Time(time)) => instant(self.line, typed) == Ok(*time),
            (Value::List(own), Value::List(other)) => {
                own.len() == other.len() && own.iter().zip(other).all(|(own, other)| own.describes(other))
            }
            (own, other) => own == other,
        }
    }

    pub fn is_not(&self, wanted: &str) -> Mistake {
        let found = match self.value {
            Value::Table(_) => "a table".to_owned(),
            Value::List(_) => "a list".to_owned(),
            Value::Absent => "nothing".to_owned(),
            _ => self.to_string(),
        };
        Mistake::new(self.line, format!("Expected {wanted}, but found {found}."))
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { line: 0, value }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::Text(text.to_owned()).into()
    }
}

/// As TOML, on one line.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Absent => out.write_str("{}"),
            Value::Text(text) => out.write_str(&quoted(text)),
            Value::Integer(number) => number.fmt(out),
            Value::Boolean(is) => is.fmt(out),
            Value::Time(time) => zoned(*time, &jiff::tz::TimeZone::UTC).timestamp().fmt(out),
            Value::List(items) => {
                write!(out, "[{}]", items.iter().map(Node::to_string).collect::<Vec<_>>().join(", "))
            }
            Value::Table(entries) if entries.is_empty() => out.write_str("{}"),
            Value::Table(entries) => {
                let entries: Vec<_> = entries.iter().map(|(key, node)| entry(key, node)).collect();
                write!(out, "{{ {} }}", entries.join(", "))
            }
        }
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Absent => out.serialize_none(),
            Value::Text(text) => text.serialize(out),
            Value::Integer(number) => number.serialize(out),
            Value::Boolean(is) => is.serialize(out),
            Value::Time(_) => out.collect_str(self),
            Value::List(items) => items.serialize(out),
            Value::Table(entries) => out.collect_map(entries.iter().map(|(key, node)| (key, node))),
        }
    }
}

impl Lines {
    fn of(&self, offset: usize) -> usize {
        self.0.partition_point(|&newline| newline < offset) + 1
    }

    fn node(&self, offset: usize, value: &DeValue<'_>) -> Result<Node, Mistake> {
        let line = self.of(offset);
        let value = match value {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Boolean(is) => Value::Boolean(*is),
            DeValue::Float(_) => return Err(Mistake::new(line, "Write a whole number, or text in quotes.")),
            DeValue::Integer(number) => Value::Integer(
                i128::from_str_radix(number.as_str(), number.radix())
                    .map_err(|_| Mistake::new(line, "This number is too large."))?,
            ),
            DeValue::Datetime(time) if time.date.is_none() => Value::Text(time.to_string()),
            DeValue::Datetime(time) => Value::Time(instant(line, &time.to_string())?),
            DeValue::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.node(item.span().start, item.get_ref()))
                    .collect::<Result<_, _>>()?,
            ),
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let entries = entries.into_iter().map(|(key, value)| {
                    Ok((key.get_ref().to_string(), self.node(key.span().start, value.get_ref())?))
                });
                Value::Table(entries.collect::<Result<_, Mistake>>()?)
            }
        };
        Ok(Node { line, value })
    }
}

pub(crate) fn instant(line: usize, typed: &str) -> Result<Timestamp, Mistake> {
    let time =
        typed.trim().parse::<jiff::Timestamp>().ok().and_then(|time| time.as_millisecond().try_into().ok());
    time.map(Timestamp).ok_or_else(|| {
        Mistake::new(
            line,
            format!("`{typed}` is not a time. Write it with its zone, like 2027-01-04T09:00:00Z."),
        )
    })
}

/// `key = value`, as TOML.
pub(crate) fn entry(key: &str, node: &Node) -> String {
    let is_bare =
        !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_bare { format!("{key} = {node}") } else { format!("{} = {node}", quoted(key)) }
}

/// On one line, with an escape for whatever could act on a terminal or reorder the line.
fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' | '\n' | '\r' | '\t' => letter.escape_default().to_string(),
        _ if acts_on_terminal(letter) => {
            format!("\\u{:04x}", u32::from(letter))
        }
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
