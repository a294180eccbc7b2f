//! How a conversation's external agent stands, for screens to watch. None of it is stored.

use std::sync::Arc;

use daybook_model::ConversationId;
use daybook_model::agent::{Agent, Notice, Offer, SignInMethod};
use daybook_model::preset::{Authority, Behaviour};
use daybook_model::profile::Policy;
use daybook_projections::Transcript;

use crate::{Overview, SetupError, SetupProgress};

#[derive(Clone, Debug, PartialEq)]
pub struct AgentState {
    pub agent: Agent,
    pub status: AgentStatus,
    /// What it advertised last. It outlasts the connection, so that menus keep still while reconnecting.
    pub offer: Option<Offer>,
    /// For the next turn, which then carries it in the transcript.
    pub notice: Option<Notice>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgentStatus {
    /// `None` once its process runs.
    Connecting(Option<SetupProgress>),
    Ready,
    NeedsSignIn(Vec<SignInMethod>),
    NotLaunched(SetupError),
    /// The cause, for the user.
    Disconnected(String),
}

impl Overview {
    /// `None` until the conversation has connected to an agent, and once it has left it.
    pub fn agent(&self, conversation: ConversationId) -> Option<&Arc<AgentState>> {
        self.agents.get(&conversation)
    }

    /// What is in force in this conversation.
    pub fn authority(&self, transcript: &Transcript) -> Authority {
        let starts_unrestricted =
            self.ceiling == Policy::FullAuto && self.full_access_acknowledged && transcript.turns.is_empty();
        let behaviour =
            transcript.behaviour.clone().or(starts_unrestricted.then_some(Behaviour::Unrestricted));
        Authority::new(self.ceiling.capping(transcript.policy), behaviour.unwrap_or_default())
    }
}
