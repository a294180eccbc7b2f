//! What a caller hands to the log.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// The most that one commit may hold: room for both sides of an edit to the largest note, and to spare.
pub const COMMIT_BYTES_MAX: usize = 64 << 20;

/// An event's place among all events, counted from 1. Position 0 is before the first.
pub type Position = u64;

/// Events that become durable together or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commit {
    /// Recognises this commit when it is appended a second time.
    pub command: Uuid,
    /// Unix milliseconds.
    pub time: u64,
    /// Facts common to all its events, stored as they are.
    pub header: Vec<u8>,
    pub appends: Vec<Append>,
    /// Scopes whose keys are destroyed once this commit is durable.
    pub erases: Vec<Uuid>,
}

/// A commit's events for one stream. With no records it only checks the revision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Append {
    pub stream: StreamId,
    /// How many events the caller believes the stream to have.
    pub expected: u64,
    /// Whether the stream needs waking at the next start.
    pub unfinished: bool,
    /// Lets a damaged stream take the records, for events that end it safely. It stays damaged. `expected`
    /// is then [`Log::revision`](crate::Log::revision), which counts the events known to be lost.
    pub despite_damage: bool,
    pub records: Vec<Record>,
}

/// One event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Stored as they are, for ever.
    pub facts: Vec<u8>,
    /// Sealed with the scope's key.
    pub content: Option<(Scope, Vec<u8>)>,
}

/// Names a sequence of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StreamId {
    pub kind: u8,
    pub id: Uuid,
}

/// Content that is forgotten together, because it shares one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub id: Uuid,
    /// Unix milliseconds. Give the same value whenever the ID is used.
    pub expires: Option<u64>,
}

impl Scope {
    pub(crate) fn has_expired(&self, now: u64) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }
}

/// The acknowledgement of a durable commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Committed {
    /// The position of its first event. The others follow in order.
    pub first: Position,
    /// The commit was in the log already, and nothing was written.
    pub repeated: bool,
}
