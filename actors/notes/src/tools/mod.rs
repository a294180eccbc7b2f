//! The note tools, as built-in chat and MCP both offer them. They read and propose, and never write.

mod access;
mod arguments;
mod context;
mod edit;
mod error;
mod read;

use daybook_model::edit::NoteEdit;
use daybook_model::words;
use serde_json::{Map, Value, json};

pub use access::{Access, Scope, Selection};
use arguments::Arguments;
pub use context::{CONTEXT_CHARS_MAX, Excerpt, SelectionContext};
pub use error::ToolError;
pub use read::SEARCH_RESULTS_MAX;

use crate::Vault;

/// The most of an argument that a card's title or an error repeats.
const QUOTE_CHARS_MAX: usize = 120;

pub const REPLACE_SELECTION: &str = edit::REPLACE_SELECTION.name;

const TOOLS: [Tool; 7] = [
    read::LIST_NOTES,
    read::SEARCH_NOTES,
    read::READ_NOTE,
    edit::READ_NOTE_BLOCKS,
    edit::EDIT_BLOCKS,
    edit::REPLACE_SELECTION,
    edit::WRITE_NOTE,
];

/// A tool as it is announced to a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub schema: Value,
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Answer {
        /// One JSON object, for the model.
        json: String,
        /// A few words for the tool's card, such as "12 notes".
        summary: String,
    },
    /// The note is already as the edit would make it.
    NoOp,
    /// To be reviewed, and then written with [`Vault::write`].
    Proposal(NoteEdit),
}

struct Tool {
    name: &'static str,
    description: &'static str,
    parameters: &'static [Parameter],
    read_only: bool,
    /// The title of its card, with `{}` for the first argument, and the title without that argument.
    titles: [&'static str; 2],
    is_offered: fn(&Access) -> Result<(), ToolError>,
    run: fn(&Vault, &Arguments, &Access) -> Result<Outcome, ToolError>,
}

struct Parameter {
    name: &'static str,
    required: bool,
    schema: fn() -> Value,
}

/// The tools that a caller with this access can use.
pub fn definitions(access: &Access) -> Vec<Definition> {
    offered(access).map(Tool::definition).collect()
}

/// For a client that asks for the list once, and keeps it while the access changes.
pub fn every_definition() -> Vec<Definition> {
    TOOLS.iter().map(Tool::definition).collect()
}

/// A title for a call's card, such as "Read Plans/Q1.md". Any name and any arguments get one.
pub fn describe(name: &str, arguments: &str) -> String {
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else { return quote(name) };
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    match arguments[tool.parameters[0].name].as_str().map(quote).filter(|subject| !subject.is_empty()) {
        Some(subject) => tool.titles[0].replace("{}", &subject),
        None => tool.titles[1].into(),
    }
}

impl Vault {
    /// Runs a tool on its arguments, given as JSON text.
    pub fn call(&self, name: &str, arguments: &str, access: &Access) -> Result<Outcome, ToolError> {
        let tool = TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| ToolError::UnknownTool {
            name: quote(name),
            known: offered(access).map(|tool| tool.name).collect::<Vec<_>>().join(", "),
        })?;
        (tool.is_offered)(access)?;
        (tool.run)(self, &Arguments::parse(tool, arguments)?, access)
    }
}

impl Tool {
    fn definition(&self) -> Definition {
        let properties: Map<_, _> =
            self.parameters.iter().map(|parameter| (parameter.name.into(), (parameter.schema)())).collect();
        let required: Vec<_> = self
            .parameters
            .iter()
            .filter(|parameter| parameter.required)
            .map(|parameter| parameter.name)
            .collect();
        Definition {
            name: self.name,
            description: self.description,
            schema: json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
            read_only: self.read_only,
        }
    }
}

const PATH: Parameter = Parameter {
    name: "path",
    required: true,
    schema: || string("The note's path, relative to the vault and with its extension, such as Plans/Q1.md."),
};

const CURSOR: Parameter = Parameter {
    name: "cursor",
    required: false,
    schema: || string("The `next` value of the previous result. Leave it out for the first page."),
};

fn offered(access: &Access) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(|tool| (tool.is_offered)(access).is_ok())
}

fn string(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

/// An answer, with `next` only when there is another page.
fn answer(mut json: Value, next: Option<String>, summary: String) -> Outcome {
    if let Some(next) = next {
        json["next"] = next.into();
    }
    let more = if json.get("next").is_some() { ", more to come" } else { "" };
    Outcome::Answer { json: json.to_string(), summary: summary + more }
}

fn count(number: usize, noun: &str) -> String {
    if number == 0 { format!("No {noun}s") } else { words::count(number, noun) }
}

/// A model's text as one short line.
fn quote(text: &str) -> String {
    let mut letters = text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let shown: String = letters.by_ref().take(QUOTE_CHARS_MAX).collect();
    if letters.next().is_some() { shown + "…" } else { shown }
}
