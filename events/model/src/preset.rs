//! The named choices of the permissions menu. Each sets two layers: Daybook's policy and the agent's mode.

use serde::{Deserialize, Serialize};

use crate::Refusal;
use crate::agent::{Agent, Offer};
use crate::profile::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    PlanOnly,
    AskMe,
    AutoApprove,
    FullAccess,
}

/// How an external agent is to behave.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Behaviour {
    /// Daybook also refuses note writes and commands.
    Plan,
    #[default]
    Asking,
    Unrestricted,
    /// One of this agent's own modes, picked under Advanced. Any other agent asks.
    Raw {
        agent: Agent,
        mode: String,
    },
}

/// A behaviour in one agent's own IDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modes<'a> {
    pub mode: &'a str,
    pub collaboration: Option<&'static str>,
}

/// What may happen without asking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Authority {
    pub policy: Policy,
    pub behaviour: Behaviour,
}

impl Preset {
    pub const ALL: [Self; 4] = [Self::PlanOnly, Self::AskMe, Self::AutoApprove, Self::FullAccess];

    /// The preset that a conversation is in, or `None` for Custom. `offer` is `None` for built-in chat.
    pub fn matching(authority: &Authority, offer: Option<&Offer>) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| {
            preset.available(offer).is_ok()
                && preset.policy() == authority.policy
                && (offer.is_none() || preset.behaviour() == authority.behaviour)
        })
    }

    pub fn available(self, offer: Option<&Offer>) -> Result<(), Refusal> {
        match offer {
            Some(offer) => self.behaviour().modes(offer).map(drop),
            None if self.behaviour() == Behaviour::Asking => Ok(()),
            None => Err(Refusal::PresetUnavailable),
        }
    }

    pub fn policy(self) -> Policy {
        match self {
            Self::PlanOnly | Self::AskMe => Policy::Ask,
            Self::AutoApprove => Policy::Auto,
            Self::FullAccess => Policy::FullAuto,
        }
    }

    pub fn behaviour(self) -> Behaviour {
        match self {
            Self::PlanOnly => Behaviour::Plan,
            Self::AskMe | Self::AutoApprove => Behaviour::Asking,
            Self::FullAccess => Behaviour::Unrestricted,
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

impl Behaviour {
    /// What it means to pick one of the agent's own modes under `policy`.
    pub fn of_mode(offer: &Offer, mode: &str, policy: Policy) -> Result<Self, Refusal> {
        let unrestricted = (policy == Policy::FullAuto).then_some(Self::Unrestricted);
        let raw = Self::Raw { agent: offer.agent, mode: mode.to_owned() };
        let mut candidates = [Self::Asking, Self::Plan].into_iter().chain(unrestricted).chain([raw]);
        let is_it = |behaviour: &Self| behaviour.modes(offer).is_ok_and(|modes| modes.mode == mode);
        candidates.find(is_it).ok_or(Refusal::ModeUnavailable)
    }

    /// Goes by exact version and ID: a mode's name says nothing about its authority.
    pub fn modes(&self, offer: &Offer) -> Result<Modes<'_>, Refusal> {
        let mode = match (self, offer.agent) {
            (Self::Raw { agent, mode }, _) if *agent == offer.agent => mode,
            _ if offer.version != offer.agent.reviewed_version() => return Err(Refusal::ModeUnavailable),
            (Self::Unrestricted, Agent::ClaudeCode) => "bypassPermissions",
            (Self::Unrestricted, Agent::Codex) => "agent-full-access",
            (Self::Unrestricted, Agent::Gemini) => "yolo",
            // Codex's own default hands its approvals to another model instead of the user.
            (_, Agent::Codex) => "read-only",
            (Self::Plan, _) => "plan",
            (Self::Asking | Self::Raw { .. }, _) => "default",
        };
        let collaboration = match self {
            Self::Plan if offer.agent == Agent::Codex => Some("plan"),
            _ => Some("default").filter(|default| offer.collaboration.offers(default)),
        };
        let advertised =
            offer.modes.offers(mode) && collaboration.is_none_or(|id| offer.collaboration.offers(id));
        if advertised { Ok(Modes { mode, collaboration }) } else { Err(Refusal::ModeUnavailable) }
    }
}

impl Authority {
    /// Full access lasts only for as long as Full Auto does.
    pub fn new(policy: Policy, behaviour: Behaviour) -> Self {
        let lapsed = behaviour == Behaviour::Unrestricted && policy < Policy::FullAuto;
        Self { policy, behaviour: if lapsed { Behaviour::Asking } else { behaviour } }
    }

    /// As much of `wanted` as a session that has this authority may take on. The rest needs a new connection.
    pub fn lowered_to(&self, wanted: &Self) -> Self {
        let behaviour = match (&self.behaviour, &wanted.behaviour) {
            (_, Behaviour::Plan) => Behaviour::Plan,
            // Nobody knows how much a raw mode allows, so on the way to or from one the agent asks.
            (own @ (Behaviour::Unrestricted | Behaviour::Raw { .. }), other) if own != other => {
                Behaviour::Asking
            }
            (own, _) => own.clone(),
        };
        Self::new(self.policy.min(wanted.policy), behaviour)
    }
}

#[cfg(test)]
mod tests;
