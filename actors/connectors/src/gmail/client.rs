//! The OAuth client file that Google issues.

use std::io::Read;
use std::path::Path;

use daybook_network::Address;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::GmailError;

/// Google's are under 1 KiB.
const FILE_BYTES_MAX: u64 = 64 * 1024;
const AUTH_URL: &str = "https://accounts.google.com/o/oauth2/auth";
const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const DRAFTS_URL: &str = "https://gmail.googleapis.com/gmail/v1/users/me/drafts";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OAuthClient {
    pub(super) client_id: String,
    pub(super) client_secret: String,
    /// A server on this machine that plays Google. No other address is ever taken from a file.
    stand_in: Option<String>,
}

impl OAuthClient {
    pub fn read(path: &Path) -> Result<Self, GmailError> {
        // Opening a pipe could wait for ever.
        if path.exists() && !path.is_file() {
            return Err(GmailError::ClientFile("it is not a file".into()));
        }
        let mut text = String::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(FILE_BYTES_MAX).read_to_string(&mut text));
        read.map_err(|error| error.to_string())
            .and_then(|_| Self::parse(&text))
            .map_err(GmailError::ClientFile)
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("it is not an OAuth client's JSON ({error})"))?;
        let client = match file.get("installed") {
            Some(client) => client,
            None if file.get("web").is_some() => return Err("it is for a web application".into()),
            None if file["type"] == "service_account" => return Err("it is a service account's key".into()),
            None => return Err("it holds no desktop client".into()),
        };
        let field = |name| {
            let value = client[name].as_str().map(str::trim).filter(|value| !value.is_empty());
            value.map(str::to_owned).ok_or_else(|| format!("it has no {name}"))
        };
        let (client_id, client_secret) = (field("client_id")?, field("client_secret")?);
        let token_url = Url::parse(&field("token_uri")?).map_err(|_| "its token_uri is not an address")?;
        let stand_in = match token_url.host_str() {
            Some("oauth2.googleapis.com" | "accounts.google.com") => None,
            _ if matches!(token_url.scheme(), "http" | "https")
                && Address::from(token_url.clone()).is_on_this_machine() =>
            {
                Some(token_url.origin().ascii_serialization())
            }
            _ => return Err("its token_uri is not Google's".into()),
        };
        Ok(Self { client_id, client_secret, stand_in })
    }

    pub(super) fn auth_url(&self) -> Url {
        self.endpoint(AUTH_URL)
    }

    pub(super) fn token_url(&self) -> Url {
        self.endpoint(TOKEN_URL)
    }

    pub(super) fn drafts_url(&self) -> Url {
        self.endpoint(DRAFTS_URL)
    }

    fn endpoint(&self, google: &str) -> Url {
        let google = Url::parse(google).expect("Google's addresses are valid");
        let stand_in =
            self.stand_in.as_ref().and_then(|origin| Url::parse(origin).ok()?.join(google.path()).ok());
        stand_in.unwrap_or(google)
    }
}
