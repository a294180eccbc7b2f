//! A step's settings by name, for the inspector, the file and the preflight report.

use crate::{ActionStep, AiStep, Config, Step, StepKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Name,
    After,
    Text,
    Role,
    Instructions,
    Outputs,
    Route,
    Access,
    Url,
    Path,
    Target,
    Label,
    Description,
    Permitted,
    Recipient,
    Subject,
    Command,
}

impl Field {
    /// What a step of this kind has besides its name and connections.
    pub fn of(kind: StepKind) -> &'static [Self] {
        use Field::*;
        match kind {
            StepKind::Goal => &[Text],
            StepKind::Ai => &[Route, Access, Role, Instructions, Outputs],
            StepKind::Fetch => &[Url],
            StepKind::WriteNote => &[Path],
            StepKind::Action => &[Target, Label, Description, Permitted, Recipient, Subject],
            StepKind::Terminal => &[Command],
            StepKind::CodingAgent => &[Instructions],
            StepKind::FinalReview => &[],
        }
    }

    /// The name used in workflow files.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    pub fn label(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Name => ("name", "Name"),
            Self::After => ("after", "Connections"),
            Self::Text => ("text", "Goal"),
            Self::Role => ("role", "Role"),
            Self::Instructions => ("instructions", "Instructions"),
            Self::Outputs => ("outputs", "Expected outputs"),
            Self::Route => ("with", "Model"),
            Self::Access => ("access", "Access"),
            Self::Url => ("url", "URL"),
            Self::Path => ("path", "Note path"),
            Self::Target => ("target", "Action"),
            Self::Label => ("label", "Label"),
            Self::Description => ("description", "Description"),
            Self::Permitted => ("permitted", "Permission"),
            Self::Recipient => ("to", "Recipient"),
            Self::Subject => ("subject", "Subject"),
            Self::Command => ("command", "Command"),
        }
    }
}

/// One table for both borrows.
macro_rules! text_of {
    ($name:expr, $config:expr, $field:expr) => {
        match ($config, $field) {
            (_, Field::Name) => Some($name),
            (Config::Goal { text }, Field::Text)
            | (Config::Ai(AiStep { role: text, .. }), Field::Role)
            | (Config::Ai(AiStep { instructions: text, .. }), Field::Instructions)
            | (Config::Ai(AiStep { outputs: text, .. }), Field::Outputs)
            | (Config::Fetch { url: text }, Field::Url)
            | (Config::WriteNote { path: text }, Field::Path)
            | (Config::Action(ActionStep { target: text, .. }), Field::Target)
            | (Config::Action(ActionStep { label: text, .. }), Field::Label)
            | (Config::Action(ActionStep { description: text, .. }), Field::Description)
            | (Config::Action(ActionStep { recipient: text, .. }), Field::Recipient)
            | (Config::Action(ActionStep { subject: text, .. }), Field::Subject)
            | (Config::Terminal { command: text }, Field::Command)
            | (Config::CodingAgent { instructions: text }, Field::Instructions) => Some(text),
            _ => None,
        }
    };
}

impl Step {
    /// `None` if this kind of step has no such field, or it is not free text.
    pub fn text(&self, field: Field) -> Option<&str> {
        text_of!(&self.name, &self.config, field).map(String::as_str)
    }

    pub fn text_mut(&mut self, field: Field) -> Option<&mut String> {
        text_of!(&mut self.name, &mut self.config, field)
    }
}
