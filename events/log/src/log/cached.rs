//! Snapshots and checkpoints: caches of a fold, which may vanish at any time.
//!
//! They are stored unsealed, and sled keeps old values readable. Put facts in them, never content.

use super::Log;
use crate::codec::{self, Bytes};
use crate::index::Label;
use crate::ledger::Anchor;
use crate::{Position, StreamId};

/// The head of the log when the value was saved, how much damage was known, and what it had folded.
type Stamp = (Anchor, usize, u64);

impl Log {
    /// The saved state of an undamaged stream, with the revision that it includes.
    pub fn snapshot(&self, stream: StreamId) -> Option<(u64, Vec<u8>)> {
        let (revision, bytes) = self.load(Label::Snapshot(stream))?;
        let standing = self.0.consult(None, |state| state.standing(&self.0.shelf, stream)).ok()?;
        (revision <= standing.revision && !standing.damaged).then_some((revision, bytes))
    }

    pub fn save_snapshot(&self, stream: StreamId, revision: u64, facts: &[u8]) {
        if self.revision(stream).is_ok_and(|actual| revision <= actual) {
            self.save(Label::Snapshot(stream), revision, facts);
        }
    }

    /// The saved state of a projection, with the last position that it includes.
    pub fn checkpoint(&self, name: &str) -> Option<(Position, Vec<u8>)> {
        self.load(Label::Checkpoint(name))
    }

    pub fn save_checkpoint(&self, name: &str, position: Position, facts: &[u8]) {
        if position <= self.head() {
            self.save(Label::Checkpoint(name), position, facts);
        }
    }

    fn load(&self, label: Label) -> Option<(u64, Vec<u8>)> {
        let value = self.0.shelf.get(label).ok()??;
        let ((anchor, damage, reached), facts): (Stamp, Bytes) = codec::decode(&value).ok()?;
        let same_damage = damage == self.0.state.read().ledger.damage.len();
        (same_damage && anchor.holds(&*self.0.storage).ok()?).then(|| (reached, facts.0.to_vec()))
    }

    /// A failure costs only time, at the next load.
    fn save(&self, label: Label, reached: u64, facts: &[u8]) {
        let stamp: Option<Stamp> = {
            let ledger = &self.0.state.read().ledger;
            ledger.anchor.map(|anchor| (anchor, ledger.damage.len(), reached))
        };
        let (Some(stamp), shelf) = (stamp, &self.0.shelf) else { return };
        let saved = shelf.put(label, codec::encode(&(stamp, Bytes(facts)))).and_then(|()| match label {
            // A checkpoint spares the next start a long replay, so it should outlive a kill.
            Label::Checkpoint(_) => shelf.flush(),
            Label::Snapshot(_) | Label::Page(..) => Ok(()),
        });
        if let Err(error) = saved {
            tracing::warn!(kind = ?error.kind(), "a snapshot or checkpoint was not saved");
        }
    }
}
