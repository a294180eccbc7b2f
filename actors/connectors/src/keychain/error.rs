//! Why a key could not be read or saved.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeychainError {
    #[error(
        "No keychain is running. Start one, such as GNOME Keyring or KWallet, or use a key for this run only."
    )]
    Absent,
    #[error("The keychain is locked. Unlock it and try again, or use a key for this run only.")]
    Locked,
    #[error(
        "The keychain has no default collection. Create one in your passwords app, or use a key for this run only."
    )]
    NoDefaultCollection,
    #[error(
        "The keychain did not answer. Look for its unlock dialog and try again, or use a key for this run only."
    )]
    NoAnswer,
    #[error("The keychain failed: {0}. Try again, or use a key for this run only.")]
    Failed(String),
    #[error("The key is empty. Paste it from your provider's console.")]
    EmptyKey,
    #[error(
        "That is not an API key, which is one short run of letters, digits and punctuation. Copy it again."
    )]
    MalformedKey,
}

impl KeychainError {
    /// Its text for a secret that cannot be held for one run instead.
    pub(crate) fn cause(&self) -> String {
        self.to_string().replace(", or use a key for this run only", "")
    }
}
