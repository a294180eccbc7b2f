//! Where a service is.

use std::fmt;
use std::net::IpAddr;

use reqwest::Url;

/// A base URL. It displays as host and port alone, because the rest may hold a secret.
#[derive(Clone)]
pub struct Address(Url);

impl Address {
    /// Takes the path as it stands, as the official SDKs do.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let with_scheme = |scheme| Url::parse(&format!("{scheme}://{text}")).ok().map(Self);
        let address = if text.contains("://") {
            Self(Url::parse(text).ok()?)
        } else {
            with_scheme("http").filter(Self::is_on_this_machine).or_else(|| with_scheme("https"))?
        };
        matches!(address.0.scheme(), "http" | "https").then_some(address)
    }

    /// For OpenAI-compatible servers, which print their address now with `/v1` and now without.
    pub fn parse_compatible(text: &str) -> Option<Self> {
        let mut address = Self::parse(text)?;
        if !address.has_path() {
            address.0.set_path("/v1");
        }
        Some(address)
    }

    /// A proxy that is written without a scheme speaks plain HTTP, wherever it is.
    pub fn parse_proxy(text: &str) -> Option<Self> {
        Self::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") })
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub fn has_path(&self) -> bool {
        self.0.path() != "/"
    }

    pub fn has_credentials(&self) -> bool {
        !self.0.username().is_empty() || self.0.password().is_some()
    }

    pub fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{path}", self.0.path().trim_end_matches('/')));
        url
    }

    /// Judged from the text alone: a name that resolves to loopback today may not tomorrow.
    pub fn is_on_this_machine(&self) -> bool {
        match self.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
            Err(_) => self.host() == "localhost",
        }
    }

    pub fn uses_tls(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }
}

impl From<Url> for Address {
    fn from(url: Url) -> Self {
        Self(url)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.port() {
            Some(port) => write!(out, "{}:{port}", self.host()),
            None => out.write_str(self.host()),
        }
    }
}
