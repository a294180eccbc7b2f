//! One agent's installs, in numbered generations. The highest is in use, and the others are quarantined.
//!
//! A generation is never changed once it is installed, since a live session may still load files from it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const QUARANTINED_KEPT: usize = 2;
const LOCK_FILE: &str = "lock";
const LEASE_FILE: &str = "lease";
const LOCK_POLL: Duration = Duration::from_millis(100);

/// Whoever holds this is the only one to install, repair or reclaim.
#[derive(Clone)]
pub(super) struct Cache {
    folder: PathBuf,
    _lock: Arc<File>,
}

/// Keeps a generation from being reclaimed. The system releases it if its process dies.
pub(super) struct Lease {
    _shared: File,
}

impl Cache {
    /// Calls `waiting` for as long as somebody else has it.
    pub async fn lock(folder: &Path, waiting: impl Fn()) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let lock = open(&folder.join(LOCK_FILE))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { folder: folder.into(), _lock: lock.into() }),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => waiting(),
            }
            // Polled, so that the wait can be cancelled.
            tokio::time::sleep(LOCK_POLL).await;
        }
    }

    pub fn current(&self) -> io::Result<PathBuf> {
        current(&self.folder).map_or_else(|| self.renew(), Ok)
    }

    /// Quarantines the current generation in favour of an empty one.
    pub fn renew(&self) -> io::Result<PathBuf> {
        let next = generations(&self.folder).first().map_or(1, |newest| newest + 1);
        let generation = self.folder.join(next.to_string());
        fs::create_dir(&generation)?;
        Ok(generation)
    }

    /// Removes the older quarantined generations that no session uses. What is left is tried next time.
    pub fn reclaim(&self) {
        for number in generations(&self.folder).into_iter().skip(1 + QUARANTINED_KEPT) {
            let generation = self.folder.join(number.to_string());
            if open(&generation.join(LEASE_FILE)).is_ok_and(|lease| lease.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(generation);
            }
        }
    }

    pub fn lease(&self, generation: &Path) -> io::Result<Lease> {
        let shared = open(&generation.join(LEASE_FILE))?;
        shared.lock_shared()?;
        Ok(Lease { _shared: shared })
    }
}

/// For looking only: without the lock, it may be quarantined at any moment.
pub(super) fn current(folder: &Path) -> Option<PathBuf> {
    generations(folder).first().map(|newest| folder.join(newest.to_string()))
}

/// Newest first.
fn generations(folder: &Path) -> Vec<u64> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut numbers: Vec<u64> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable_by(|one, other| other.cmp(one));
    numbers
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}
