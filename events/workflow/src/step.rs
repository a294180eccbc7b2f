//! One step and its configuration.

use std::fmt;

use daybook_model::route::Route;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::{Field, StepKind};

/// The target of the built-in action that creates a Gmail draft.
pub const GMAIL_DRAFT: &str = "gmail:create-draft";
pub const GMAIL_LABEL: &str = "Gmail → Create draft";
pub const GMAIL_DESCRIPTION: &str = "Saves a draft, and never sends it";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub id: StepId,
    pub name: String,
    /// The steps whose output it takes. Final review has none here: see [`crate::Workflow::upstream`].
    pub after: Vec<StepId>,
    /// Its top left corner on the canvas.
    pub position: Point,
    #[serde(flatten)]
    pub config: Config,
    /// What a newer Daybook stored, kept for it.
    #[serde(flatten, deserialize_with = "unknown_fields")]
    unknown: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StepId(String);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Config {
    Goal { text: String },
    Ai(AiStep),
    Fetch { url: String },
    WriteNote { path: String },
    Action(ActionStep),
    Terminal { command: String },
    CodingAgent { instructions: String },
    FinalReview,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AiStep {
    pub role: String,
    pub instructions: String,
    /// What its answer should consist of.
    pub outputs: String,
    #[serde(rename = "with")]
    pub route: Route,
    pub access: AiAccess,
}

/// What an AI step may reach besides its input. It can never change a note.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AiAccess {
    #[default]
    None,
    ReadNotes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionStep {
    /// Empty until an action is chosen.
    pub target: String,
    /// As they were when it was chosen, so that a target that has gone can still be named.
    pub label: String,
    pub description: String,
    /// Whether the step may ask for approval to use its target. Nothing runs without that approval.
    pub permitted: bool,
    /// For [`GMAIL_DRAFT`] only, like `subject`.
    #[serde(rename = "to")]
    pub recipient: String,
    pub subject: String,
}

impl Step {
    pub fn new(id: StepId, config: Config) -> Self {
        let name = config.kind().label().to_owned();
        Self { id, name, after: Vec::new(), position: Point::default(), config, unknown: Map::new() }
    }

    pub fn kind(&self) -> StepKind {
        self.config.kind()
    }

    /// Its name, or its kind's while it has none.
    pub fn title(&self) -> &str {
        Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or(self.kind().label())
    }

    pub fn is_gmail_draft(&self) -> bool {
        matches!(&self.config, Config::Action(action) if action.target == GMAIL_DRAFT)
    }

    /// Whether the steps after it receive its output.
    pub fn hands_on(&self) -> bool {
        !matches!(self.kind(), StepKind::Terminal | StepKind::CodingAgent) && !self.is_gmail_draft()
    }

    /// Names an action that a file gave only by its target. That is no choice, so it permits nothing.
    pub fn name_action(&mut self, target: &str, label: &str, description: &str) {
        let Config::Action(action) = &mut self.config else { return };
        if action.target != target || !action.label.is_empty() {
            return;
        }
        if ["", StepKind::Action.label()].contains(&self.name.trim()) {
            self.name = label.to_owned();
        }
        action.label = label.to_owned();
        if action.description.is_empty() {
            action.description = description.to_owned();
        }
    }

    /// Points an Action step at a target. A step that the user has not named takes the action's name.
    pub fn choose_action(&mut self, target: &str, label: &str, description: &str) {
        let Config::Action(action) = &mut self.config else { return };
        if ["", StepKind::Action.label(), &action.label].contains(&self.name.trim()) {
            self.name = label.to_owned();
        }
        action.target = target.to_owned();
        action.label = label.to_owned();
        action.description = description.to_owned();
        action.permitted = true;
        if target != GMAIL_DRAFT {
            (action.recipient, action.subject) = Default::default();
        }
    }
}

impl Config {
    pub fn empty(kind: StepKind) -> Self {
        match kind {
            StepKind::Goal => Self::Goal { text: String::new() },
            StepKind::Ai => Self::Ai(AiStep::default()),
            StepKind::Fetch => Self::Fetch { url: String::new() },
            StepKind::WriteNote => Self::WriteNote { path: String::new() },
            StepKind::Action => Self::Action(ActionStep::default()),
            StepKind::Terminal => Self::Terminal { command: String::new() },
            StepKind::CodingAgent => Self::CodingAgent { instructions: String::new() },
            StepKind::FinalReview => Self::FinalReview,
        }
    }

    pub fn kind(&self) -> StepKind {
        match self {
            Self::Goal { .. } => StepKind::Goal,
            Self::Ai(_) => StepKind::Ai,
            Self::Fetch { .. } => StepKind::Fetch,
            Self::WriteNote { .. } => StepKind::WriteNote,
            Self::Action(_) => StepKind::Action,
            Self::Terminal { .. } => StepKind::Terminal,
            Self::CodingAgent { .. } => StepKind::CodingAgent,
            Self::FinalReview => StepKind::FinalReview,
        }
    }
}

impl StepId {
    /// Letter case and surrounding blanks make no difference.
    pub fn new(text: &str) -> Self {
        Self(text.trim().to_lowercase())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for StepId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl AiAccess {
    pub const ALL: [Self; 2] = [Self::None, Self::ReadNotes];

    /// The name used in workflow files.
    pub fn id(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::ReadNotes => "read-notes",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::None => "No access to notes",
            Self::ReadNotes => "May search and read notes",
        }
    }
}

/// Serde shows a flattened map the fields that the flattened [`Config`] has already taken.
fn unknown_fields<'de, D: Deserializer<'de>>(fields: D) -> Result<Map<String, Value>, D::Error> {
    let mut unknown = Map::deserialize(fields)?;
    let kind = unknown.remove("kind").and_then(|kind| StepKind::deserialize(kind).ok());
    for field in kind.map_or(&[][..], Field::of) {
        unknown.remove(field.key());
    }
    Ok(unknown)
}
