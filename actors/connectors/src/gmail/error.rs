//! Why Gmail cannot be used.

use daybook_model::gmail::BODY_CHARS_MAX;
use daybook_network::NetworkError;

use super::message::HEADER_CHARS_MAX;
use crate::KeychainError;

const GET_A_CLIENT: &str =
    "In the Google Cloud console, create an OAuth client of the type Desktop app and download its JSON.";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GmailError {
    #[error("That file cannot be used: {0}. {GET_A_CLIENT}")]
    ClientFile(String),
    #[error("Gmail needs your own OAuth client. {GET_A_CLIENT}")]
    NoClient,
    #[error("Gmail is not connected. Connect Gmail first.")]
    NotConnected,
    #[error("Google no longer accepts this sign-in. Connect Gmail again.")]
    Revoked,
    #[error("Google refused the OAuth client ({0}). Download its JSON again and import it.")]
    ClientRefused(String),
    #[error("Google could not be reached. {0} Try again.")]
    Unreachable(String),
    #[error("Google's answer held no token. Connect Gmail again.")]
    NoToken,
    #[error("Google did not grant access ({0}). Connect again, and allow Daybook to create drafts.")]
    Denied(String),
    #[error("The sign-in was not finished in time. Connect Gmail again.")]
    Abandoned,
    #[error("Daybook cannot wait for the browser: {0}.")]
    Listener(String),
    #[error("The {0} holds a line break or a control character. Keep it on one line.")]
    LineBreak(&'static str),
    #[error("The {0} holds MIME encoding (=?…?=). Write the text itself.")]
    EncodedWord(&'static str),
    #[error("The {0} is longer than {HEADER_CHARS_MAX} characters. Shorten it.")]
    HeaderTooLong(&'static str),
    #[error("`{0}` is not an email address. Write name@example.com, with commas between several.")]
    Recipient(String),
    #[error("The body is longer than {BODY_CHARS_MAX} characters. Have the step before it write less.")]
    BodyTooLong,
    #[error(
        "The keychain no longer holds the key to this batch, so it cannot be read. Run the workflow again."
    )]
    KeyGone,
    #[error("Gmail needs the keychain. {}", .0.cause())]
    Keychain(KeychainError),
    #[error(transparent)]
    Network(#[from] NetworkError),
}

/// Not as a source, which would be printed a second time with advice that is only for API keys.
impl From<KeychainError> for GmailError {
    fn from(error: KeychainError) -> Self {
        Self::Keychain(error)
    }
}
