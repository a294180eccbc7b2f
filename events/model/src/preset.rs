//! The named choices of the permissions menu.

use crate::Refusal;
use crate::profile::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    PlanOnly,
    AskMe,
    AutoApprove,
    FullAccess,
}

impl Preset {
    pub const ALL: [Self; 4] = [Self::PlanOnly, Self::AskMe, Self::AutoApprove, Self::FullAccess];

    /// The preset that a conversation is in, or `None` for Custom.
    pub fn matching(policy: Policy) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| preset.policy() == Ok(policy))
    }

    /// Plan only and Full access also set an external agent's mode, which built-in chat does not have.
    pub fn policy(self) -> Result<Policy, Refusal> {
        match self {
            Self::AskMe => Ok(Policy::Ask),
            Self::AutoApprove => Ok(Policy::Auto),
            Self::PlanOnly | Self::FullAccess => Err(Refusal::PresetUnavailable),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::PlanOnly => "Plan only",
            Self::AskMe => "Ask me",
            Self::AutoApprove => "Auto approve",
            Self::FullAccess => "Full access",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::PlanOnly => "The agent reads and plans, and changes nothing.",
            Self::AskMe => Policy::Ask.describe(),
            Self::AutoApprove => Policy::Auto.describe(),
            Self::FullAccess => "The agent acts without asking.",
        }
    }
}
