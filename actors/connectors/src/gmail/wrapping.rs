//! The keychain's layer of sealing. A batch is wrapped here and then sealed by the log under its own
//! expiring key, so reading it takes both keys and destroying either one forgets it.

use parking_lot::Mutex;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};

use super::GmailError;
use crate::Keychain;

const ENTRY: &str = "gmail-wrapping-key";

pub struct WrappingKey(LessSafeKey);

impl WrappingKey {
    pub fn load(keychain: &Keychain) -> Result<Self, GmailError> {
        keychain.get_record(ENTRY)?.map(Self::new).ok_or(GmailError::KeyGone)
    }

    /// The saved key, or a new one that is saved first.
    pub fn establish(keychain: &Keychain) -> Result<Self, GmailError> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        match Self::load(keychain) {
            Err(GmailError::KeyGone) => {
                let key = random();
                keychain.set_record(ENTRY, &key)?;
                Ok(Self::new(key))
            }
            loaded => loaded,
        }
    }

    /// The result opens only for the same `owner`.
    pub fn wrap(&self, owner: &[u8], mut bytes: Vec<u8>) -> Vec<u8> {
        let nonce = random();
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(owner), &mut bytes)
            .expect("a batch is far below the cipher's limit");
        bytes.extend(nonce);
        bytes
    }

    pub fn open(&self, owner: &[u8], wrapped: &[u8]) -> Result<Vec<u8>, GmailError> {
        let (sealed, nonce) = wrapped.split_last_chunk::<NONCE_LEN>().ok_or(GmailError::KeyGone)?;
        let mut sealed = sealed.to_vec();
        let opened =
            self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(owner), &mut sealed);
        opened.map(|bytes| bytes.to_vec()).map_err(|_| GmailError::KeyGone)
    }

    fn new(key: [u8; 32]) -> Self {
        Self(LessSafeKey::new(
            UnboundKey::new(&CHACHA20_POLY1305, &key).expect("keys have the cipher's length"),
        ))
    }
}

pub(super) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system has random numbers");
    bytes
}
