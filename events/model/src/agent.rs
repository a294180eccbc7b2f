//! External agents: who they are, what a live one offers, and what a turn records of its work.

use serde::{Deserialize, Serialize};

/// Said wherever the user agrees to an agent.
pub const NOT_SANDBOXED: &str =
    "An agent is not sandboxed. It runs as you, and can use your files, programs and network without asking.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
    Gemini,
}

/// What a connected agent advertises. Features follow this, never the agent's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub agent: Agent,
    pub version: String,
    pub modes: Selector,
    /// Codex plans through this second setting.
    pub collaboration: Selector,
    pub models: Selector,
    /// Slash commands. One is sent as a prompt that starts with `/` and its ID.
    pub commands: Vec<Choice>,
    pub takes_images: bool,
    /// Without MCP it reaches notes only as whole files.
    pub takes_note_tools: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    pub choices: Vec<Choice>,
    pub current: Option<String>,
}

/// Only the ID means anything. The rest is the agent's own wording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub id: String,
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignInMethod {
    pub choice: Choice,
    /// `None` if it is carried out in the agent's own program.
    pub terminal: Option<TerminalSignIn>,
}

/// What to add to the agent's own command to make it sign in at a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TerminalSignIn {
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

/// How what the agent remembers differs from the transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notice {
    TranscriptOnly,
    /// Its last turn was cut off, so it may have done things that nobody saw.
    Interrupted,
    /// Turns were taken without it.
    MissedTurns,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanEntry {
    pub text: String,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    Pending,
    InProgress,
    Completed,
}

/// A call of one of the agent's own tools, as the agent describes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnCall {
    /// The protocol's word for it, such as `read`, `edit` or `execute`.
    pub kind: String,
    pub title: String,
    /// Its arguments as JSON, or empty.
    pub input: String,
    pub paths: Vec<String>,
    pub diffs: Vec<FileDiff>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: String,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

/// An agent asks to use one of its own tools, once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permission {
    pub agent: Agent,
    /// The vault's folder.
    pub root: String,
    pub call: OwnCall,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::Gemini];

    /// The name used on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The version of its adapter that was reviewed for this release.
    pub fn reviewed_version(self) -> &'static str {
        match self {
            Self::ClaudeCode => "0.70.0",
            Self::Codex => "2.14.1",
            Self::Gemini => "0.72.0",
        }
    }
}

impl OwnCall {
    pub fn changes_files(&self) -> bool {
        matches!(self.kind.as_str(), "edit" | "delete" | "move")
    }
}

impl Selector {
    pub fn offers(&self, id: &str) -> bool {
        self.choices.iter().any(|choice| choice.id == id)
    }

    pub fn is_on(&self, id: &str) -> bool {
        self.current.as_deref() == Some(id)
    }
}

impl Notice {
    pub fn describe(self) -> &'static str {
        match self {
            Self::TranscriptOnly => {
                "Transcript only: the agent has started afresh, and does not know the earlier turns."
            }
            Self::Interrupted => {
                "Context gap: the agent's last turn was cut off, and it may have done work that is not shown."
            }
            Self::MissedTurns => "Context gap: the agent has not seen the turns that were taken without it.",
        }
    }
}
