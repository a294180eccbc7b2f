//! What a fact may say about a run and its steps.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    Goal,
    Ai,
    Fetch,
    WriteNote,
    Action,
    Terminal,
    CodingAgent,
    FinalReview,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// One step at a time. AI and Fetch are simulated, and no note is written.
    DryRun,
    /// One step at a time, all of them real.
    StepThrough,
    /// From end to end, with nobody watching.
    #[default]
    Run,
}

impl StepKind {
    pub const ALL: [Self; 8] = [
        Self::Goal,
        Self::Ai,
        Self::Fetch,
        Self::WriteNote,
        Self::Action,
        Self::Terminal,
        Self::CodingAgent,
        Self::FinalReview,
    ];

    /// The name used in workflow files.
    pub fn id(self) -> &'static str {
        match self {
            Self::Goal => "goal",
            Self::Ai => "ai",
            Self::Fetch => "fetch",
            Self::WriteNote => "write-note",
            Self::Action => "action",
            Self::Terminal => "terminal",
            Self::CodingAgent => "coding-agent",
            Self::FinalReview => "final-review",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Goal => "Goal",
            Self::Ai => "AI step",
            Self::Fetch => "Fetch",
            Self::WriteNote => "Write note",
            Self::Action => "Action",
            Self::Terminal => "Terminal",
            Self::CodingAgent => "Coding agent",
            Self::FinalReview => "Final review",
        }
    }

    /// Whether it needs a person, which keeps its workflow from running unattended.
    pub fn is_gated(self) -> bool {
        matches!(self, Self::Action | Self::Terminal | Self::CodingAgent)
    }
}

impl Mode {
    pub fn label(self) -> &'static str {
        match self {
            Self::DryRun => "Dry run",
            Self::StepThrough => "Step through",
            Self::Run => "Run",
        }
    }
}
