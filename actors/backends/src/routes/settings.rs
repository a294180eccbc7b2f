//! What the user saved about routes, and what the calling process's environment adds.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use daybook_model::route::{Provider, Route};
use daybook_network::Address;
use daybook_network::Transport;
use serde::{Deserialize, Serialize};

/// Holds no key, so it can live in a plain file. A blank value counts as absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RouteSettings {
    /// Whose key was last saved or found; Auto tries it first.
    pub last_connected: Option<Provider>,
    pub local_url: Option<String>,
    pub local_model: Option<String>,
    pub gateway_url: Option<String>,
    /// The [`Self::gateway_origin`] for which the gateway's key was entered.
    pub gateway_key_origin: Option<String>,
    pub proxy: Option<String>,
    pub ca_file: Option<PathBuf>,
    /// From a tier's ID in the catalog to the gateway's model name. A tier left out is sent as its ID.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub gateway_tiers: BTreeMap<String, String>,
}

impl RouteSettings {
    pub fn transport(&self) -> Transport {
        Transport { proxy: filled(&self.proxy).map(str::to_owned), ca_file: self.ca_file.clone() }
    }

    /// The route of a user who has not picked one yet.
    pub fn initial_route(&self) -> Route {
        match filled(&self.gateway_url) {
            Some(_) => Route::Pinned { provider: Provider::Gateway, model: None },
            None => Route::Auto,
        }
    }

    /// The gateway's scheme, host and port.
    pub fn gateway_origin(&self) -> Option<String> {
        Some(Address::parse(filled(&self.gateway_url)?)?.origin())
    }

    /// A saved key goes only to the gateway that it was entered for.
    pub fn gateway_key_applies(&self) -> bool {
        self.gateway_key_origin.is_some() && self.gateway_key_origin == self.gateway_origin()
    }

    pub(super) fn gateway_model(&self, tier: &str) -> Option<&str> {
        let mapped = self.gateway_tiers.iter().filter(|(other, _)| other.eq_ignore_ascii_case(tier));
        mapped.map(|(_, model)| model.trim()).find(|model| !model.is_empty())
    }
}

/// Keys and addresses from an environment. They may cross the local socket, and must never be stored.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProviderVariables(BTreeMap<String, String>);

impl ProviderVariables {
    pub fn from_environment() -> Self {
        let names =
            Provider::ALL.into_iter().flat_map(|provider| [Some(url_name(provider)), key_name(provider)]);
        names.flatten().filter_map(|name| Some((name, std::env::var(name).ok()?))).collect()
    }

    /// Whether this variable holds a provider's key.
    pub fn is_secret(name: &str) -> bool {
        Provider::ALL.into_iter().filter_map(key_name).any(|secret| secret.eq_ignore_ascii_case(name))
    }

    /// Without those that other programs also read, which apply only when a command names their provider.
    pub fn own(&self) -> Self {
        self.0.iter().filter(|(name, _)| name.starts_with("DAYBOOK_")).collect()
    }

    /// The names of those that are set for this provider.
    pub fn names(&self, provider: Provider) -> Vec<&'static str> {
        let names = [Some(url_name(provider)), key_name(provider)].into_iter().flatten();
        names.filter(|name| self.0.contains_key(*name)).collect()
    }

    pub(super) fn url(&self, provider: Provider) -> Option<&str> {
        self.0.get(url_name(provider)).map(String::as_str)
    }

    pub(super) fn key(&self, provider: Provider) -> Option<&str> {
        self.0.get(key_name(provider)?).map(String::as_str)
    }
}

/// From pairs of name and value. A blank value counts as unset.
impl<Name: Into<String>, Text: AsRef<str>> FromIterator<(Name, Text)> for ProviderVariables {
    fn from_iter<Pairs: IntoIterator<Item = (Name, Text)>>(pairs: Pairs) -> Self {
        let pairs = pairs.into_iter().map(|(name, value)| (name.into(), value.as_ref().trim().to_owned()));
        Self(pairs.filter(|(_, value)| !value.is_empty()).collect())
    }
}

impl fmt::Debug for ProviderVariables {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.0.keys()).finish()
    }
}

pub(super) fn url_name(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAi => "OPENAI_BASE_URL",
        Provider::Anthropic => "ANTHROPIC_BASE_URL",
        Provider::Local => "DAYBOOK_LOCAL_URL",
        Provider::Gateway => "DAYBOOK_GATEWAY_URL",
    }
}

pub(super) fn key_name(provider: Provider) -> Option<&'static str> {
    match provider {
        Provider::OpenAi => Some("OPENAI_API_KEY"),
        Provider::Anthropic => Some("ANTHROPIC_API_KEY"),
        Provider::Local => None,
        Provider::Gateway => Some("DAYBOOK_GATEWAY_KEY"),
    }
}

pub(super) fn filled(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
