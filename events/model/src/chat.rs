//! The vocabulary that the log and the backends share.

use serde::{Deserialize, Serialize};

use crate::image_lease::Picture;

/// One completed turn, as a model is reminded of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub prompt: String,
    pub pictures: Vec<Picture>,
    pub replies: Vec<Reply>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub phase: Option<Phase>,
}

/// OpenAI labels its messages and expects the label back in later requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Commentary,
    FinalAnswer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Why a turn could not finish.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub kind: FailureKind,
    /// A sentence or two for the user. It may quote the provider, so it is content.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// No key, address or model is set up for the route.
    NotSetUp,
    Keychain,
    Unauthorized,
    RateLimited,
    OutOfCredit,
    /// The provider could not be reached, or answered with a server error.
    Unavailable,
    /// The reply stopped or turned to nonsense part of the way through.
    StreamBroke,
    /// The provider found the request invalid.
    Rejected,
    TooLarge,
    /// The model or its content filter declined.
    Declined,
    ModelUnavailable,
    ToolLimit,
    Internal,
    /// An external agent asks for its sign-in.
    SignInRequired,
    /// An external agent's connection ended, or had to be ended.
    Disconnected,
}

impl Failure {
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }
}
