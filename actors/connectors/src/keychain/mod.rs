//! API keys, in the operating system's keychain or in memory. No key is ever written to a file.

mod error;
mod native;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use keyring_core::{CredentialStore, Entry};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use error::KeychainError;

const SERVICE: &str = "daybook";
/// Room for a gateway's signed token.
const KEY_BYTES_MAX: usize = 8192;
/// Time to type a password into the unlock dialog.
const WAIT_MAX: Duration = Duration::from_secs(45);

type Connect = dyn Fn() -> Result<Arc<CredentialStore>, KeychainError> + Send + Sync;

/// Keys by provider name. Calls that reach the store block, for `WAIT_MAX` at most.
pub struct Keychain {
    connect: Arc<Connect>,
    wait_max: Duration,
    /// Taken for each use of the store, so that the user sees one unlock dialog and `saved` follows the store.
    store_turn: Mutex<()>,
    /// What the store last said, `None` for no key. Failures are not remembered.
    saved: Mutex<HashMap<String, Option<SecretString>>>,
    held: Mutex<HashMap<String, SecretString>>,
}

impl Keychain {
    /// The platform's own store. Nothing connects until a key is needed.
    pub fn native() -> Self {
        Self::over(native::connect)
    }

    /// A store that starts empty and ends with this value.
    pub fn in_memory() -> Self {
        let store: Arc<CredentialStore> =
            keyring_core::mock::Store::new().expect("the mock store always opens");
        Self::over(move || Ok(Arc::clone(&store)))
    }

    /// A store that always fails with `cause`.
    pub fn unavailable(cause: KeychainError) -> Self {
        Self::over(move || Err(cause.clone()))
    }

    /// The key held for this run, or else the saved one.
    pub fn get(&self, name: &str) -> Result<Option<SecretString>, KeychainError> {
        if let Some(known) = self.known(name) {
            return Ok(known);
        }
        let _turn = self.store_turn.lock();
        if let Some(known) = self.known(name) {
            return Ok(known);
        }
        let stored = self.use_entry(name, |entry| unless_missing(entry.get_password()))?;
        // Another program may have saved it, with a line break at the end.
        let key = stored.map(SecretString::from).and_then(|key| clean(key.expose_secret()).ok());
        self.saved.lock().insert(name.to_owned(), key.clone());
        Ok(key)
    }

    /// Saves a key as it was pasted, in place of any saved or held one.
    pub fn set(&self, name: &str, pasted: &str) -> Result<(), KeychainError> {
        let key = clean(pasted)?;
        let _turn = self.store_turn.lock();
        // A write that timed out may still land.
        self.saved.lock().remove(name);
        let copy = key.clone();
        self.use_entry(name, move |entry| entry.set_password(copy.expose_secret()))?;
        self.saved.lock().insert(name.to_owned(), Some(key));
        self.held.lock().remove(name);
        Ok(())
    }

    /// A secret with several parts. One that cannot be made out counts as missing.
    pub(crate) fn get_record<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, KeychainError> {
        Ok(self.get(name)?.and_then(|saved| {
            serde_json::from_slice(&BASE64_STANDARD.decode(saved.expose_secret()).ok()?).ok()
        }))
    }

    pub(crate) fn set_record(&self, name: &str, record: &impl Serialize) -> Result<(), KeychainError> {
        self.set(name, &BASE64_STANDARD.encode(serde_json::to_vec(record).expect("records are plain data")))
    }

    /// Keeps a key for this run only, without touching the store.
    pub fn hold(&self, name: &str, pasted: &str) -> Result<(), KeychainError> {
        self.held.lock().insert(name.to_owned(), clean(pasted)?);
        Ok(())
    }

    pub fn is_held(&self, name: &str) -> bool {
        self.held.lock().contains_key(name)
    }

    /// Forgets the held key and deletes the saved one. Having neither is no error.
    pub fn remove(&self, name: &str) -> Result<(), KeychainError> {
        let was_held = self.held.lock().remove(name).is_some();
        let _turn = self.store_turn.lock();
        self.saved.lock().remove(name);
        match self.use_entry(name, |entry| unless_missing(entry.delete_credential())) {
            Err(KeychainError::Absent) if was_held => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// Makes `get` ask the store again, to find keys that were changed outside this process.
    pub fn refresh(&self) {
        self.saved.lock().clear();
    }

    fn over(
        connect: impl Fn() -> Result<Arc<CredentialStore>, KeychainError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            connect: Arc::new(connect),
            wait_max: WAIT_MAX,
            store_turn: Mutex::default(),
            saved: Mutex::default(),
            held: Mutex::default(),
        }
    }

    fn known(&self, name: &str) -> Option<Option<SecretString>> {
        let held = self.held.lock().get(name).cloned();
        held.map(Some).or_else(|| self.saved.lock().get(name).cloned())
    }

    /// Stores have no timeout of their own, so the work gets a thread that can be left behind. It connects
    /// afresh, which is cheap for something so rare and outlives a restart of the keychain's service.
    fn use_entry<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(Entry) -> keyring_core::Result<T> + Send + 'static,
    ) -> Result<T, KeychainError> {
        let (connect, name) = (Arc::clone(&self.connect), name.to_owned());
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let outcome = connect()
                .and_then(|store| store.build(SERVICE, &name, None).and_then(work).map_err(native::explain));
            // The caller may have stopped waiting.
            let _ = sender.send(outcome);
        });
        receiver.recv_timeout(self.wait_max).unwrap_or(Err(KeychainError::NoAnswer))
    }
}

fn unless_missing<T>(outcome: keyring_core::Result<T>) -> keyring_core::Result<Option<T>> {
    match outcome {
        Err(keyring_core::Error::NoEntry) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Drops what copying picks up around a key: blanks, invisible marks and quotes.
fn clean(pasted: &str) -> Result<SecretString, KeychainError> {
    let key = pasted.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\"'`".contains(c));
    if key.is_empty() {
        return Err(KeychainError::EmptyKey);
    }
    if key.len() > KEY_BYTES_MAX || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(KeychainError::MalformedKey);
    }
    Ok(key.into())
}
