//! The settings that people type, and what each will take.

use daybook_network::Address;
use std::path::Path;

use super::{RouteSettings, Unavailable};

const TYPED_BYTES_MAX: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    LocalUrl,
    LocalModel,
    GatewayUrl,
    /// By the tier's ID in the catalog.
    GatewayTier(&'static str),
    Proxy,
    CaFile,
}

/// Why a typed value was not taken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("That is longer than {TYPED_BYTES_MAX} bytes. Check what was pasted.")]
    TooLong,
    #[error("That is not an http or https address. Write it like {example}.")]
    Address { example: &'static str },
    #[error("Settings never hold a user name or password. Take them out of the address.")]
    Credentials,
    #[error(
        "Settings never hold a user name or password. For a proxy that needs them, leave this empty and \
         start Daybook with HTTPS_PROXY set."
    )]
    ProxyCredentials,
    #[error("A proxy's address is a host and a port, without a path. Setup scripts (PAC) are not read.")]
    ProxyPath,
    #[error("That file cannot be used: {0}. Choose a PEM file of certificates.")]
    CaFile(String),
    #[error(transparent)]
    Route(#[from] Unavailable),
}

impl Field {
    /// The value to save, or `None` for a blank one. It may read a file, and contacts nobody.
    pub fn check(self, typed: &str) -> Result<Option<String>, Invalid> {
        let typed = typed.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\"'<>".contains(c));
        if typed.len() > TYPED_BYTES_MAX {
            return Err(Invalid::TooLong);
        }
        if typed.is_empty() {
            return Ok(None);
        }
        Ok(Some(match self {
            Self::LocalUrl => {
                let port = typed.trim_start_matches(':').parse::<u16>();
                let url = self.server(&port.map_or(typed.to_owned(), |port| format!("127.0.0.1:{port}")))?;
                super::local::local_address(&url)?;
                url
            }
            Self::GatewayUrl => self.server(typed)?,
            Self::LocalModel | Self::GatewayTier(_) => {
                super::refuse_blocked(typed).map(|()| typed.to_owned())?
            }
            Self::Proxy => match Address::parse_proxy(typed) {
                // A password with a `/` or `#` in it parses as something else, or not at all.
                _ if typed.contains('@') => return Err(Invalid::ProxyCredentials),
                Some(address) if address.has_path() => return Err(Invalid::ProxyPath),
                address => address.ok_or(Invalid::Address { example: self.example() })?.origin(),
            },
            Self::CaFile => {
                let path = std::path::absolute(typed).map_err(|error| Invalid::CaFile(error.to_string()))?;
                daybook_network::check_ca_file(&path).map_err(Invalid::CaFile)?;
                path.display().to_string()
            }
        }))
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::LocalUrl => "http://127.0.0.1:8080",
            Self::LocalModel => "qwen3:8b",
            Self::GatewayUrl => "https://gateway.example.com/v1",
            Self::GatewayTier(tier) => tier,
            Self::Proxy => "http://proxy.example.com:3128",
            Self::CaFile => "~/certificates/company.pem",
        }
    }

    fn server(self, typed: &str) -> Result<String, Invalid> {
        // People paste the whole endpoint from a server's own examples.
        let base = typed.trim_end_matches('/').trim_end_matches("/chat/completions");
        let address = Address::parse_compatible(base).ok_or(Invalid::Address { example: self.example() })?;
        if address.has_credentials() { Err(Invalid::Credentials) } else { Ok(address.as_str().to_owned()) }
    }
}

impl RouteSettings {
    /// Empty if the field is not set.
    pub fn get(&self, field: Field) -> &str {
        let value = match field {
            Field::LocalUrl => self.local_url.as_deref(),
            Field::LocalModel => self.local_model.as_deref(),
            Field::GatewayUrl => self.gateway_url.as_deref(),
            Field::GatewayTier(tier) => self.gateway_model(tier),
            Field::Proxy => self.proxy.as_deref(),
            Field::CaFile => self.ca_file.as_deref().and_then(Path::to_str),
        };
        value.unwrap_or_default()
    }

    /// Takes what [`Field::check`] gave.
    pub fn set(&mut self, field: Field, value: Option<String>) {
        match field {
            Field::LocalUrl => self.local_url = value,
            Field::LocalModel => self.local_model = value,
            Field::GatewayUrl => self.gateway_url = value,
            Field::GatewayTier(tier) => {
                self.gateway_tiers.retain(|other, _| !other.eq_ignore_ascii_case(tier));
                self.gateway_tiers.extend(value.map(|model| (tier.to_owned(), model)));
            }
            Field::Proxy => self.proxy = value,
            Field::CaFile => self.ca_file = value.map(Into::into),
        }
    }
}
