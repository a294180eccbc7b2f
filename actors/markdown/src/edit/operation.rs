//! The operations of `edit_blocks`, checked for shape before any note is looked at.

use serde::Deserialize;
use serde_json::Value;

use crate::Refusal;
use crate::limits::{CONVERSION_IDS_MAX, OPERATIONS_MAX, REQUEST_BYTES_MAX};
use crate::note::{Code, Kind};
use crate::table::TableJson;

pub enum Operation {
    Update { id: String, update: Update },
    Insert { place: Place, blocks: Vec<NewBlock> },
    Delete { ids: Vec<String> },
    Convert { ids: Vec<String>, target: Target },
}

/// What is left out stays as it is.
pub struct Update {
    pub kind: Option<&'static str>,
    pub text: Option<String>,
    pub level: Option<u8>,
    pub checked: Option<bool>,
    pub language: Option<String>,
    pub table: Option<TableJson>,
}

pub enum Place {
    Start,
    After(String),
    Before(String),
    End,
}

pub enum NewBlock {
    Text(Kind, String),
    Code(Code),
    Table(TableJson),
    Divider,
}

#[derive(Clone, Copy)]
pub struct Target {
    /// Holds the level or state that was asked for, or else the default.
    kind: Kind,
    is_exact: bool,
}

impl Target {
    pub fn for_block(self, current: Kind) -> Kind {
        if !self.is_exact && current.name() == self.kind.name() { current } else { self.kind }
    }
}

pub fn parse(operations: &Value) -> Result<Vec<Operation>, Refusal> {
    let list = operations.as_array().filter(|list| (1..=OPERATIONS_MAX).contains(&list.len()));
    let list = list.ok_or(Refusal::OperationCount)?;
    if operations.to_string().len() > REQUEST_BYTES_MAX {
        return Err(Refusal::RequestTooLarge);
    }
    if holds_nul(operations) {
        return Err(Refusal::Nul);
    }
    let parse = |(value, number): (&Value, usize)| {
        let fields = Fields::deserialize(value).map_err(|error| error.to_string());
        let operation = fields.and_then(|fields| fields.into_operation(value.get("after").is_some()));
        match operation.map_err(|problem| Refusal::Malformed { number, problem })? {
            Operation::Convert { ids, .. } if !(1..=CONVERSION_IDS_MAX).contains(&ids.len()) => {
                Err(Refusal::ConversionCount)
            }
            operation => Ok(operation),
        }
    };
    list.iter().zip(1..).map(parse).collect()
}

/// A NUL would make other programs take the note for a binary file.
fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(values) => values.iter().any(holds_nul),
        Value::Object(fields) => fields.values().any(holds_nul),
        _ => false,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `op`")]
struct Fields {
    op: Verb,
    id: Option<String>,
    ids: Option<Vec<String>>,
    after: Option<String>,
    before: Option<String>,
    at: Option<Edge>,
    #[serde(rename = "type")]
    kind: Option<TypeName>,
    text: Option<String>,
    items: Option<Vec<Item>>,
    level: Option<u8>,
    checked: Option<bool>,
    language: Option<String>,
    table: Option<TableJson>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Update,
    Insert,
    Delete,
    Convert,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Edge {
    Start,
    End,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum TypeName {
    Paragraph,
    Heading,
    Quote,
    BulletList,
    NumberedList,
    #[serde(alias = "checkList")]
    Checklist,
    BulletListItem,
    NumberedListItem,
    #[serde(alias = "checklistItem")]
    CheckListItem,
    #[serde(alias = "code")]
    CodeBlock,
    Table,
    Divider,
    Callout,
    Math,
    Comment,
    Footnote,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "an item is a string or {text, checked}")]
enum Item {
    Text(String),
    Task { text: String, checked: Option<bool> },
}

/// Each step takes the fields it uses, so that any left over can be refused rather than ignored.
impl Fields {
    fn into_operation(mut self, has_after: bool) -> Result<Operation, String> {
        if self.level.is_some_and(|level| !(1..=6).contains(&level)) {
            return Err("`level` is 1 to 6.".into());
        }
        let operation = match self.op {
            Verb::Update => self.update()?,
            Verb::Insert => Operation::Insert { place: self.place(has_after)?, blocks: self.new_blocks()? },
            Verb::Delete => Operation::Delete {
                ids: Some(self.ids()?).filter(|ids| !ids.is_empty()).ok_or("`ids` is empty.")?,
            },
            Verb::Convert => Operation::Convert { ids: self.ids()?, target: self.target()? },
        };
        match self.left_over() {
            Some(field) => Err(format!("`{field}` does not go with this `op` and `type`. Leave it out.")),
            None => Ok(operation),
        }
    }

    fn update(&mut self) -> Result<Operation, String> {
        let name = self.kind.take();
        let kind = name.map(|name| name.kind(None, None));
        if let (Some(TypeName::BulletList | TypeName::NumberedList | TypeName::Checklist), Some(item)) =
            (name, kind)
        {
            return Err(format!(
                "`update` rewrites one block, so it cannot take a list type. Update one item with type \"{}\", add items with `insert`, or change a type with `convert`.",
                item.name()
            ));
        }
        let id = self.id.take().ok_or("`update` needs the `id` of one block.")?;
        let (text, level, checked) = (self.text.take(), self.level.take(), self.checked.take());
        let (language, table) = (self.language.take(), self.table.take());
        if text.is_none()
            && level.is_none()
            && checked.is_none()
            && language.is_none()
            && table.is_none()
            && kind != Some(Kind::Divider)
        {
            return Err("`update` needs `text`, or `table` for a table.".into());
        }
        Ok(Operation::Update {
            id,
            update: Update { kind: kind.map(Kind::name), text, level, checked, language, table },
        })
    }

    fn place(&mut self, has_after: bool) -> Result<Place, String> {
        match (self.after.take(), self.before.take(), self.at.take()) {
            (Some(id), None, None) => Ok(Place::After(id)),
            (None, Some(id), None) => Ok(Place::Before(id)),
            (None, None, Some(Edge::End)) => Ok(Place::End),
            (None, None, Some(Edge::Start)) => Ok(Place::Start),
            (None, None, None) if has_after => Ok(Place::Start),
            _ => Err("`insert` needs one place: `after` an ID, `after: null` for the start, `before` an ID, or `at: \"end\"`.".into()),
        }
    }

    fn new_blocks(&mut self) -> Result<Vec<NewBlock>, String> {
        let name = self.kind.ok_or("`insert` needs a `type`.")?;
        let kind = self.take_kind(name);
        if kind.is_item() && self.text.is_none() {
            let items =
                self.items.take().filter(|items| !items.is_empty()).ok_or("a new list needs `items`.")?;
            let block = |item| match (item, kind) {
                (Item::Text(text) | Item::Task { text, checked: None }, _) => Ok(NewBlock::Text(kind, text)),
                (Item::Task { text, checked: Some(checked) }, Kind::Task { .. }) => {
                    Ok(NewBlock::Text(Kind::Task { checked }, text))
                }
                _ => Err("only the items of a checklist have `checked`.".to_owned()),
            };
            return items.into_iter().map(block).collect();
        }
        let mut text = || self.text.take().ok_or_else(|| format!("a new {} needs `text`.", kind.name()));
        Ok(vec![match (kind, name) {
            (_, TypeName::BulletList | TypeName::NumberedList | TypeName::Checklist) => {
                return Err("a new list takes an `items` array, not `text`.".into());
            }
            (Kind::Divider, _) => NewBlock::Divider,
            (Kind::Table, _) => NewBlock::Table(self.table.take().ok_or("a new table needs `table`.")?),
            (Kind::Code, _) => {
                NewBlock::Code(Code { text: text()?, language: self.language.take().unwrap_or_default() })
            }
            _ => NewBlock::Text(kind, text()?),
        }])
    }

    fn ids(&mut self) -> Result<Vec<String>, String> {
        Ok(self
            .ids
            .take()
            .or_else(|| self.id.take().map(|id| vec![id]))
            .ok_or("it needs `ids`, an array of block IDs.")?)
    }

    fn target(&mut self) -> Result<Target, String> {
        let is_exact = self.level.is_some() || self.checked.is_some();
        let kind = self
            .kind
            .map(|name| self.take_kind(name))
            .filter(|kind| kind.is_prose() && *kind != Kind::Callout);
        let kind = kind.ok_or(
            "`convert` needs a `type`: paragraph, quote, heading, bulletList, numberedList or checklist.",
        )?;
        Ok(Target { kind, is_exact })
    }

    fn take_kind(&mut self, name: TypeName) -> Kind {
        let kind = name.kind(self.level, self.checked);
        self.kind = None;
        self.level.take_if(|_| kind.level().is_some());
        self.checked.take_if(|_| kind.checked().is_some());
        kind
    }

    fn left_over(&self) -> Option<&'static str> {
        let fields = [
            ("id", self.id.is_some()),
            ("ids", self.ids.is_some()),
            ("after", self.after.is_some()),
            ("before", self.before.is_some()),
            ("at", self.at.is_some()),
            ("type", self.kind.is_some()),
            ("text", self.text.is_some()),
            ("items", self.items.is_some()),
            ("level", self.level.is_some()),
            ("checked", self.checked.is_some()),
            ("language", self.language.is_some()),
            ("table", self.table.is_some()),
        ];
        fields.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }
}

impl TypeName {
    fn kind(self, level: Option<u8>, checked: Option<bool>) -> Kind {
        match self {
            Self::Paragraph => Kind::Paragraph,
            Self::Heading => Kind::Heading { level: level.unwrap_or(1) },
            Self::Quote => Kind::Quote,
            Self::BulletList | Self::BulletListItem => Kind::Bullet,
            Self::NumberedList | Self::NumberedListItem => Kind::Numbered,
            Self::Checklist | Self::CheckListItem => Kind::Task { checked: checked.unwrap_or(false) },
            Self::CodeBlock => Kind::Code,
            Self::Table => Kind::Table,
            Self::Divider => Kind::Divider,
            Self::Callout => Kind::Callout,
            Self::Math => Kind::Math,
            Self::Comment => Kind::Comment,
            Self::Footnote => Kind::Footnote,
        }
    }
}
