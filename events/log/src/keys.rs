//! Keys, each in a file of its own, and the sealing of content with them.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use uuid::Uuid;

use crate::body::SealedEvent;
use crate::storage::{EXPIRING_KEYS, KEYS, Storage, if_found};
use crate::{Content, Scope, StoredEvent, StreamId, codec};

const CACHED_KEYS_MAX: usize = 4096;
pub(crate) const HASH_KEY: &str = "keys/hash";
/// Holds the latest expiry that was enforced, so that a clock set back does not make it look like damage.
const EXPIRED_THROUGH: &str = "keys/expired-through";

/// A profile's keys. Whether a scope is erased is for the log to say, and callers ask it first.
pub(crate) struct Keys {
    storage: Arc<dyn Storage>,
    /// Only keys that are durable.
    cached: RwLock<HashMap<Scope, Key>>,
    expiring: Mutex<BTreeSet<(u64, Uuid)>>,
    /// Held while a key is loaded, made or destroyed, so that a destroyed one cannot come back.
    files: Mutex<()>,
}

#[derive(Clone, Copy)]
pub(crate) struct Key(pub [u8; 32]);

/// A scope's key, or what its content reads as without one.
pub(crate) type Access<K = Key> = Result<K, Content<&'static [u8]>>;

impl Keys {
    pub fn open(storage: Arc<dyn Storage>) -> io::Result<Self> {
        let scopes = list(&*storage, EXPIRING_KEYS)?;
        let expiring = scopes.into_iter().filter_map(|scope| Some((scope.expires?, scope.id))).collect();
        Ok(Self { storage, cached: RwLock::default(), expiring: Mutex::new(expiring), files: Mutex::new(()) })
    }

    pub fn cached(&self, scope: Scope) -> Option<Key> {
        self.cached.read().get(&scope).copied()
    }

    /// The key of a scope that the log has used and not erased.
    pub fn access(&self, scope: Scope, now: u64) -> io::Result<Access> {
        if scope.has_expired(now) {
            return Ok(Err(Content::Expired));
        }
        if let Some(key) = self.cached(scope) {
            return Ok(Ok(key));
        }
        let _files = self.files.lock();
        Ok(match Key::load(&*self.storage, &path(scope))? {
            Some(key) => Ok(self.cache(scope, key)),
            None if scope.expires.is_some() && scope.has_expired(self.expired_through()?) => {
                Err(Content::Expired)
            }
            None => Err(Content::Missing),
        })
    }

    /// Makes a durable key for a scope that the log has not used, unless it turns out to be erased.
    pub fn create(&self, scope: Scope, is_erased: impl FnOnce() -> bool) -> io::Result<Access> {
        let _files = self.files.lock();
        if is_erased() {
            return Ok(Err(Content::Erased));
        }
        if let Some(key) = self.cached(scope) {
            return Ok(Ok(key));
        }
        self.expiring.lock().extend(scope.expires.map(|expires| (expires, scope.id)));
        let key = Key::establish(&*self.storage, folder(scope), &path(scope))?;
        Ok(Ok(self.cache(scope, key)))
    }

    pub fn erase(&self, id: Uuid) -> io::Result<()> {
        let _files = self.files.lock();
        let expiries: Vec<_> =
            self.expiring.lock().iter().filter(|key| key.1 == id).map(|key| key.0).collect();
        self.destroy(Scope { id, expires: None })?;
        expiries.into_iter().try_for_each(|expires| self.destroy(Scope { id, expires: Some(expires) }))
    }

    /// Destroys the keys whose time has come.
    pub fn expire(&self, now: u64) -> io::Result<()> {
        let due: Vec<_> = self.expiring.lock().range(..=(now, Uuid::max())).copied().collect();
        let Some(&(latest, _)) = due.last() else { return Ok(()) };
        let _files = self.files.lock();
        // A full disk must not keep a key alive, so a failure to note the time is reported last.
        let noted = self.expired_through().and_then(|earlier| {
            self.storage.replace(KEYS, EXPIRED_THROUGH, &codec::encode(&earlier.max(latest)))
        });
        due.into_iter().try_for_each(|(expires, id)| self.destroy(Scope { id, expires: Some(expires) }))?;
        noted
    }

    /// The scopes that have a key file.
    pub fn held(&self) -> io::Result<BTreeSet<Scope>> {
        Ok(list(&*self.storage, KEYS)?.into_iter().chain(list(&*self.storage, EXPIRING_KEYS)?).collect())
    }

    /// Whether a key's file is removed, or zeroed and about to be.
    pub fn is_gone(&self, scope: Scope) -> io::Result<bool> {
        let bytes = self.storage.get(&path(scope))?;
        Ok(bytes.is_none_or(|bytes| !bytes.is_empty() && bytes.iter().all(|&byte| byte == 0)))
    }

    fn destroy(&self, scope: Scope) -> io::Result<()> {
        self.cached.write().remove(&scope);
        let path = path(scope);
        if let Some(file) = if_found(self.storage.read(&path))? {
            let zeros = vec![0; file.length()? as usize];
            // Overwriting reaches the old blocks on file systems that write in place. The others may
            // refuse it when full, and the file must go all the same.
            let overwritten = self.storage.write(&path).and_then(|file| {
                file.write_at(0, &zeros)?;
                file.sync()
            });
            if let Err(error) = overwritten {
                tracing::warn!(kind = ?error.kind(), "a key was removed without being overwritten");
            }
            self.storage.remove(&path)?;
            self.storage.sync_folder(folder(scope))?;
        }
        if let Some(expires) = scope.expires {
            self.expiring.lock().remove(&(expires, scope.id));
        }
        Ok(())
    }

    fn expired_through(&self) -> io::Result<u64> {
        Ok(self.storage.get(EXPIRED_THROUGH)?.and_then(|bytes| codec::decode(&bytes).ok()).unwrap_or(0))
    }

    fn cache(&self, scope: Scope, key: Key) -> Key {
        let mut cached = self.cached.write();
        if cached.len() >= CACHED_KEYS_MAX {
            cached.clear();
        }
        cached.insert(scope, key);
        key
    }
}

impl Key {
    pub fn random() -> io::Result<Self> {
        random().map(Self)
    }

    pub fn load(storage: &dyn Storage, path: &str) -> io::Result<Option<Self>> {
        Ok(storage.get_checked(path)?.and_then(|bytes| bytes.try_into().ok()).map(Self))
    }

    /// Makes the key at `path` durable. One left by a process that was killed is kept, and synced.
    pub fn establish(storage: &dyn Storage, folder: &str, path: &str) -> io::Result<Self> {
        let key = Self::load(storage, path)?.map_or_else(Self::random, Ok)?;
        storage.put(path, &crate::storage::with_checksum(key.0.to_vec()))?;
        storage.sync_folder(folder)?;
        Ok(key)
    }

    /// Returns ciphertext, tag and nonce, which open only as this revision of this stream.
    pub fn seal(&self, stream: StreamId, revision: u64, content: &[u8]) -> io::Result<Vec<u8>> {
        let nonce: [u8; NONCE_LEN] = random()?;
        let mut sealed = Vec::with_capacity(content.len() + CHACHA20_POLY1305.tag_len() + NONCE_LEN);
        sealed.extend_from_slice(content);
        self.cipher()
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                binding(stream, revision),
                &mut sealed,
            )
            .expect("a commit is far below the cipher's limit");
        sealed.extend_from_slice(&nonce);
        Ok(sealed)
    }

    fn cipher(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &self.0).expect("keys have the cipher's length"))
    }
}

/// Opens the content of a run of events into one buffer.
pub(crate) struct Opener<F> {
    access: F,
    last: Option<(Scope, Access<LessSafeKey>)>,
    buffer: Vec<u8>,
}

impl<F: FnMut(Scope) -> io::Result<Access>> Opener<F> {
    pub fn new(access: F) -> Self {
        Self { access, last: None, buffer: Vec::new() }
    }

    pub fn open<'a>(&'a mut self, sealed: SealedEvent<'a>) -> io::Result<StoredEvent<&'a [u8]>> {
        let SealedEvent { event, sealed: Some((scope, bytes)), .. } = sealed else { return Ok(sealed.event) };
        let (_, cipher) = match &mut self.last {
            Some(last) if last.0 == scope => last,
            last => last.insert((scope, (self.access)(scope)?.map(|key| key.cipher()))),
        };
        let content = match (&*cipher, bytes.split_last_chunk()) {
            (Err(absent), _) => *absent,
            (Ok(_), None) => Content::Missing,
            (Ok(cipher), Some((ciphertext, nonce))) => {
                ciphertext.clone_into(&mut self.buffer);
                let (nonce, binding) =
                    (Nonce::assume_unique_for_key(*nonce), binding(event.stream, event.revision));
                let opened = cipher.open_in_place(nonce, binding, &mut self.buffer);
                opened.map_or(Content::Missing, |plain| Content::Present(&*plain))
            }
        };
        Ok(StoredEvent { content, ..event })
    }
}

/// Expiring keys have a folder of their own, so that a start lists only those.
fn folder(scope: Scope) -> &'static str {
    if scope.expires.is_some() { EXPIRING_KEYS } else { KEYS }
}

pub(crate) fn path(scope: Scope) -> String {
    match scope.expires {
        Some(expires) => format!("{EXPIRING_KEYS}/{}.{expires}", scope.id),
        None => format!("{KEYS}/{}", scope.id),
    }
}

fn list(storage: &dyn Storage, folder: &str) -> io::Result<Vec<Scope>> {
    let parse = |name: &String| match name.split_once('.') {
        Some((id, expires)) => Some(Scope { id: id.parse().ok()?, expires: Some(expires.parse().ok()?) }),
        None => Some(Scope { id: name.parse().ok()?, expires: None }),
    };
    Ok(storage.list(folder)?.iter().filter_map(parse).collect())
}

fn binding(stream: StreamId, revision: u64) -> Aad<[u8; 25]> {
    let mut bytes = [stream.kind; 25];
    bytes[1..17].copy_from_slice(stream.id.as_bytes());
    bytes[17..].copy_from_slice(&revision.to_le_bytes());
    Aad::from(bytes)
}

fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}
