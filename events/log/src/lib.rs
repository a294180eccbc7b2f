//! The durable log: segments, index and sealed content.
//!
//! It knows bytes, streams and keys. It must never know what an event means, and it reads the time only
//! through the clock it is given. `docs/log-format.md` describes the files.
//!
//! One process owns a profile through [`Log`]; any number may look on through [`Reader`].

pub mod archive;
pub mod backup;
mod body;
mod cipher;
pub mod codec;
mod commit;
mod damage;
mod error;
mod event;
mod frame;
mod gap;
mod generation;
mod index;
mod keys;
mod ledger;
mod log;
mod reader;
mod rewrite;
mod segment;
pub mod set_aside;
pub mod storage;
mod tail;

pub use commit::{Append, COMMIT_BYTES_MAX, Commit, Committed, Position, Record, Scope, StreamId};
pub use damage::{Damage, Problem};
pub use error::{AppendError, Error};
pub use event::{Content, History, StoredEvent};
pub use frame::FORMAT_VERSION;
pub use gap::{Cause, Doubt, Gap, Reason, Tombstone};
pub use log::{Caches, Clock, Compaction, Log, Options, Plan, Salvage};
pub use reader::{Reader, Report};

#[cfg(test)]
mod tests;
