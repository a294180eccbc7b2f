//! Each platform's store, and what its errors mean.

use std::sync::Arc;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use keyring_core::{CredentialStore, Error};
#[cfg(windows)]
use windows_native_keyring_store::Store;
#[cfg(target_os = "linux")]
use zbus_secret_service_keyring_store::Store;

use super::KeychainError;

pub(super) fn connect() -> Result<Arc<CredentialStore>, KeychainError> {
    // Opening fails only on Linux, without a session bus or a Secret Service on it.
    Ok(Store::new().map_err(|_| KeychainError::Absent)?)
}

pub(super) fn explain(error: Error) -> KeychainError {
    match error {
        #[cfg(target_os = "linux")]
        Error::NoStorageAccess(cause)
            if matches!(cause.downcast_ref(), Some(secret_service::Error::NoResult)) =>
        {
            KeychainError::NoDefaultCollection
        }
        Error::NoStorageAccess(_) => KeychainError::Locked,
        Error::Ambiguous(_) => KeychainError::Failed("it holds several entries for this key".to_owned()),
        other => KeychainError::Failed(other.to_string()),
    }
}
