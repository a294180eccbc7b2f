//! Why a route cannot take a turn.

use daybook_model::agent::Agent;
use daybook_model::chat::{Failure, FailureKind};
use daybook_model::route::Provider;
use daybook_network::NetworkError;

use super::settings::{key_name, url_name};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("No assistant is set up yet. Add an OpenAI or Anthropic key, or choose a local server.")]
    NoProvider,
    #[error(
        "{} has no API key. Add one in Settings or with `daybook key set {}`, or set {} for a command.",
        .0.label(), .0.id(), key_variable(.0)
    )]
    NoKey(Provider),
    /// `provider` is `None` when Auto was looking for any key.
    #[error("{cause}")]
    Keychain { provider: Option<Provider>, cause: String },
    #[error(
        "{} is set but {} is not, and a saved key is never sent to an address from the environment. \
         Set both, or neither.",
        url_name(*.0), key_variable(.0)
    )]
    AddressWithoutKey(Provider),
    #[error(
        "The {} address is not an http or https URL. Correct it in Settings or in {}.",
        .0.label(), url_name(*.0)
    )]
    InvalidAddress(Provider),
    #[error("{0} is not on this machine, so Local will not use it. Set it up as a gateway instead.")]
    NotOnThisMachine(String),
    #[error(
        "No model server answered at {}. Start llama.cpp, Ollama or LM Studio, or set its address.",
        .tried.join(", ")
    )]
    NoLocalServer { tried: Vec<String> },
    #[error("The local server offers no {}. Load it there, or choose another.", describe_model(.wanted))]
    NoLocalModel { wanted: Option<String> },
    #[error("No gateway is set up. Enter its address in Settings, or set DAYBOOK_GATEWAY_URL for a command.")]
    NoGateway,
    #[error("Daybook does not use {0}: Fable and Mythos models are blocked. Choose another model.")]
    ModelBlocked(String),
    #[error("{} is an external agent, and answers only in a conversation. Choose a model.", .0.label())]
    ExternalAgent(Agent),
    #[error(transparent)]
    Network(#[from] NetworkError),
}

impl From<Unavailable> for Failure {
    fn from(reason: Unavailable) -> Self {
        let kind = match reason {
            Unavailable::Keychain { .. } => FailureKind::Keychain,
            Unavailable::NoLocalServer { .. } => FailureKind::Unavailable,
            Unavailable::NoLocalModel { .. } | Unavailable::ModelBlocked(_) => FailureKind::ModelUnavailable,
            _ => FailureKind::NotSetUp,
        };
        Self::new(kind, reason.to_string())
    }
}

fn key_variable(provider: &Provider) -> &'static str {
    key_name(*provider).unwrap_or("its key")
}

fn describe_model(wanted: &Option<String>) -> String {
    wanted.as_ref().map_or("chat model".to_owned(), |model| format!("model named {model}"))
}
