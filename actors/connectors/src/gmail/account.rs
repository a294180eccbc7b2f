//! What the keychain holds for Gmail.

use serde::{Deserialize, Serialize};

use super::{GmailError, OAuthClient};
use crate::Keychain;

const ENTRY: &str = "gmail";

/// One entry, so that a token can only ever be sent to the Google that issued it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    pub client: OAuthClient,
    pub refresh_token: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    NoClient,
    SignedOut,
    Connected,
}

impl Account {
    pub fn load(keychain: &Keychain) -> Result<Self, GmailError> {
        keychain.get_record(ENTRY)?.ok_or(GmailError::NoClient)
    }

    pub fn save(&self, keychain: &Keychain) -> Result<(), GmailError> {
        Ok(keychain.set_record(ENTRY, self)?)
    }

    pub fn remove(keychain: &Keychain) -> Result<(), GmailError> {
        Ok(keychain.remove(ENTRY)?)
    }

    /// Contacts nobody, so a sign-in that Google has since revoked still counts as connected.
    pub fn readiness(keychain: &Keychain) -> Result<Readiness, GmailError> {
        Ok(match keychain.get_record(ENTRY)? {
            None => Readiness::NoClient,
            Some(Self { refresh_token: None, .. }) => Readiness::SignedOut,
            Some(_) => Readiness::Connected,
        })
    }
}

impl Readiness {
    pub fn id(self) -> &'static str {
        match self {
            Self::NoClient => "no-client",
            Self::SignedOut => "signed-out",
            Self::Connected => "connected",
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::NoClient => GmailError::NoClient.to_string(),
            Self::SignedOut => GmailError::NotConnected.to_string(),
            Self::Connected => {
                "Gmail is connected. Daybook can create drafts, but not send or read mail.".into()
            }
        }
    }
}
