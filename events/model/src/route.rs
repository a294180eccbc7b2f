//! Who answers a turn.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::agent::Agent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Anthropic,
    Local,
    Gateway,
}

/// What the user picked. Written as `auto`, or as a provider or an agent with an optional `:MODEL`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Route {
    #[default]
    Auto,
    /// `None` stands for the provider's default model.
    Pinned { provider: Provider, model: Option<String> },
    /// `None` leaves the model to the agent.
    Agent { agent: Agent, model: Option<String> },
}

/// Who did answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answerer {
    Provider(Provider),
    Agent(Agent),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "unknown route `{0}`; use auto, openai, anthropic, local, gateway, claude-code, codex or gemini, with an optional :MODEL"
)]
pub struct UnknownRoute(String);

impl Provider {
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Local, Self::Gateway];

    /// The name used on the command line and in the keychain.
    pub fn id(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Local => "local",
            Self::Gateway => "gateway",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::OpenAi => "OpenAI",
            Self::Anthropic => "Anthropic",
            Self::Local => "Local",
            Self::Gateway => "Gateway",
        }
    }
}

impl Answerer {
    pub fn id(self) -> &'static str {
        match self {
            Self::Provider(provider) => provider.id(),
            Self::Agent(agent) => agent.id(),
        }
    }
}

impl FromStr for Route {
    type Err = UnknownRoute;

    fn from_str(text: &str) -> Result<Self, UnknownRoute> {
        // Only the first colon divides: Ollama's model names hold colons of their own.
        let (name, model) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim().to_ascii_lowercase();
        let model = Some(model.trim().to_owned()).filter(|model| !model.is_empty());
        if let Some(agent) = Agent::ALL.into_iter().find(|agent| agent.id() == name) {
            return Ok(Self::Agent { agent, model });
        }
        match Provider::ALL.into_iter().find(|provider| provider.id() == name) {
            Some(provider) => Ok(Self::Pinned { provider, model }),
            None if name == "auto" && model.is_none() => Ok(Self::Auto),
            None => Err(UnknownRoute(text.to_owned())),
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Pinned { provider, model: None } => out.write_str(provider.id()),
            Self::Pinned { provider, model: Some(model) } => write!(out, "{}:{model}", provider.id()),
            Self::Agent { agent, model: None } => out.write_str(agent.id()),
            Self::Agent { agent, model: Some(model) } => write!(out, "{}:{model}", agent.id()),
        }
    }
}

impl TryFrom<String> for Route {
    type Error = UnknownRoute;

    fn try_from(text: String) -> Result<Self, UnknownRoute> {
        text.parse()
    }
}

impl From<Route> for String {
    fn from(route: Route) -> Self {
        route.to_string()
    }
}
