//! `daybook key`.

use anyhow::{anyhow, bail, ensure};
use clap::{Subcommand, ValueEnum};
use daybook_backends::routes::Unavailable;
use daybook_connectors::KeychainError;
use daybook_engine::{Engine, Error, KeyStatus};
use daybook_model::route::Provider;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::console::Console;

const WITHOUT_KEYCHAIN: &str = "For one run, name the route with --with and set OPENAI_API_KEY, \
    ANTHROPIC_API_KEY or DAYBOOK_GATEWAY_KEY.";

#[derive(Subcommand, Serialize, Deserialize)]
pub enum KeyCommand {
    /// Save a key from standard input, in place of any earlier one
    Set {
        provider: Keyed,
        #[arg(skip)]
        key: String,
    },
    /// Delete a key from the keychain
    Remove { provider: Keyed },
}

/// The providers that take a key.
#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
pub enum Keyed {
    Openai,
    Anthropic,
    Gateway,
}

pub async fn run(engine: &Engine, command: Option<KeyCommand>, console: &Console) -> anyhow::Result<()> {
    let overview = engine.overview();
    if let Some(reason) = overview.locks_all_routes().filter(|_| command.is_some()) {
        bail!(reason);
    }
    match command {
        Some(KeyCommand::Set { provider, key }) => {
            ensure!(
                !matches!(provider, Keyed::Gateway) || overview.settings.routes.gateway_url.is_some(),
                "A gateway's key is bound to its address. First run `daybook settings set gateway-url URL`."
            );
            engine.save_key(provider.into(), key.into()).await.map_err(explain)?;
        }
        Some(KeyCommand::Remove { provider }) => engine.remove_key(provider.into()).await.map_err(explain)?,
        None => {}
    }
    let mut states = Vec::new();
    for provider in Keyed::value_variants().iter().map(|&keyed| Provider::from(keyed)) {
        let state = match engine.key_status(provider).await.map_err(explain)? {
            KeyStatus::Missing => "missing",
            KeyStatus::Saved => "saved",
            KeyStatus::Held => "held",
        };
        states.push((provider.id(), state));
    }
    console.result(
        || states.iter().map(|&(provider, state)| (provider, json!(state))).collect(),
        || states.iter().map(|(provider, state)| format!("{provider:<11}{state}\n")).collect(),
    );
    Ok(())
}

/// Adds how a command, which has no field for it, uses a key without the keychain.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Keychain(KeychainError::EmptyKey | KeychainError::MalformedKey) => error.into(),
        Error::Keychain(_) | Error::Route(Unavailable::Keychain { .. }) => {
            anyhow!("{error} {WITHOUT_KEYCHAIN}")
        }
        error => error.into(),
    }
}

impl From<Keyed> for Provider {
    fn from(keyed: Keyed) -> Self {
        match keyed {
            Keyed::Openai => Self::OpenAi,
            Keyed::Anthropic => Self::Anthropic,
            Keyed::Gateway => Self::Gateway,
        }
    }
}
