//! The lives of keys, each in a file of its own.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use uuid::Uuid;

use crate::cipher::{Access, Key};
use crate::storage::{EXPIRING_KEYS, KEYS, Storage};
use crate::{Content, Scope, codec};

const CACHED_KEYS_MAX: usize = 4096;
pub(crate) const HASH_KEY: &str = "keys/hash";
/// Holds the latest expiry that was enforced, so that a clock set back does not make it look like damage.
const EXPIRED_THROUGH: &str = "keys/expired-through";
/// Where that cannot be written, an empty file among the expiring keys has this and the time for its name.
const EXPIRED_MARK: &str = "through-";

/// A profile's keys. Whether a scope is erased is for the log to say, and callers ask it first.
pub(crate) struct Keys {
    storage: Arc<dyn Storage>,
    /// Only keys that are durable.
    cached: RwLock<HashMap<Scope, Key>>,
    expiring: Mutex<BTreeSet<(u64, Uuid)>>,
    /// Held while a key is loaded, made or destroyed, so that a destroyed one cannot come back.
    files: Mutex<()>,
}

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

    pub fn erase(&self, ids: &BTreeSet<Uuid>) -> io::Result<()> {
        let _files = self.files.lock();
        let mut scopes: Vec<_> = ids.iter().map(|&id| Scope { id, expires: None }).collect();
        scopes.extend(self.expiring.lock().iter().filter(|(_, id)| ids.contains(id)).map(expiring_scope));
        self.destroy(&scopes)
    }

    /// Destroys the keys whose time has come.
    pub fn expire(&self, now: u64) -> io::Result<()> {
        let due: Vec<_> = self.expiring.lock().range(..=(now, Uuid::max())).map(expiring_scope).collect();
        let Some(latest) = due.last().and_then(|scope| scope.expires) else { return Ok(()) };
        let _files = self.files.lock();
        // A full disk must not keep a key alive, so a failure to note the time is reported last.
        let noted = self.expired_through().and_then(|earlier| {
            self.storage.replace(KEYS, EXPIRED_THROUGH, &codec::encode(&earlier.max(latest)))
        });
        let noted = noted.or_else(|_| {
            self.storage.write(&format!("{EXPIRING_KEYS}/{EXPIRED_MARK}{latest}"))?;
            self.storage.sync_folder(EXPIRING_KEYS)
        });
        self.destroy(&due).and(noted)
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

    /// One key that cannot be removed does not spare the others.
    fn destroy(&self, scopes: &[Scope]) -> io::Result<()> {
        let removals: Vec<_> = scopes.iter().map(|&scope| self.remove(scope)).collect();
        // Even if the files were gone already: an earlier attempt may have ended before this sync.
        [KEYS, EXPIRING_KEYS].into_iter().try_for_each(|folder| self.storage.sync_folder(folder))?;
        removals.into_iter().collect::<io::Result<()>>()?;
        self.expiring.lock().retain(|key| !scopes.contains(&expiring_scope(key)));
        Ok(())
    }

    fn remove(&self, scope: Scope) -> io::Result<()> {
        self.cached.write().remove(&scope);
        let path = path(scope);
        let Some(bytes) = self.storage.get(&path)? else { return Ok(()) };
        // Overwriting reaches the old blocks on file systems that write in place. The others may refuse
        // it when full, and the file must go all the same.
        if let Err(error) = self.storage.put(&path, &vec![0; bytes.len()]) {
            tracing::warn!(kind = ?error.kind(), "a key is removed without being overwritten");
        }
        self.storage.remove(&path)
    }

    fn expired_through(&self) -> io::Result<u64> {
        let noted = self.storage.get(EXPIRED_THROUGH)?.and_then(|bytes| codec::decode(&bytes).ok());
        let names = self.storage.list(EXPIRING_KEYS)?;
        let marked = names.iter().filter_map(|name| name.strip_prefix(EXPIRED_MARK)?.parse().ok());
        Ok(marked.chain(noted).max().unwrap_or(0))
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

fn expiring_scope(&(expires, id): &(u64, Uuid)) -> Scope {
    Scope { id, expires: Some(expires) }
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

/// The scope whose key has this file name.
pub(crate) fn parse(name: &str) -> Option<Scope> {
    match name.split_once('.') {
        Some((id, expires)) => Some(Scope { id: id.parse().ok()?, expires: Some(expires.parse().ok()?) }),
        None => Some(Scope { id: name.parse().ok()?, expires: None }),
    }
}

fn list(storage: &dyn Storage, folder: &str) -> io::Result<Vec<Scope>> {
    Ok(storage.list(folder)?.iter().filter_map(|name| parse(name)).collect())
}
