//! Reading streams, and the log as a whole.

use std::io;
use std::ops::{Bound, ControlFlow, RangeBounds, RangeInclusive};
use std::sync::Arc;

use super::{Log, Shared, State};
use crate::body::CommitBody;
use crate::cipher::{Access, Opener};
use crate::frame::Kind;
use crate::index::{Shelf, Subject};
use crate::keys;
use crate::segment::Fetcher;
use crate::tail::Tail;
use crate::{Cause, Content, Damage, Doubt, Error, Gap, History, Position, Scope, StoredEvent, StreamId};
use crate::{Reader, gap, reader};

impl Log {
    /// The position of the last acknowledged event.
    pub fn head(&self) -> Position {
        self.0.state.read().ledger.head()
    }

    /// The streams whose last append said that they are unfinished.
    pub fn unfinished(&self) -> Vec<StreamId> {
        self.0.state.read().ledger.unfinished.iter().copied().collect()
    }

    /// The damage met so far. A start reads only the end of the log, so older damage joins this list when
    /// a read meets it; [`Reader::verify`](crate::Reader::verify) looks everywhere.
    pub fn damage(&self) -> Vec<Damage> {
        let in_segments = self.0.state.read().ledger.damage.clone();
        [in_segments, self.0.missing_keys.lock().clone()].concat()
    }

    /// Looks at the same log as a process that does not own it would.
    pub fn reader(&self) -> Reader {
        Reader { storage: self.0.storage.clone(), clock: self.0.options.clock.clone() }
    }

    /// Each restore and salvage that the log has been through.
    pub fn doubts(&self) -> Vec<Doubt> {
        self.0.state.read().ledger.doubts.clone()
    }

    /// Grows with each place where events are found to be damaged, each salvage and each restore.
    pub fn incidents(&self) -> usize {
        let ledger = &self.0.state.read().ledger;
        let mended = ledger.doubts.iter().map(|doubt| match doubt.cause {
            Cause::Restored => 1,
            Cause::Salvaged { places } => places + 1,
        });
        mended.sum::<usize>() + ledger.damage.len()
    }

    /// What compaction has removed, and what a salvage has given up. This reads the whole log.
    pub fn gaps(&self) -> Result<Vec<Gap>, Error> {
        self.0.check_open()?;
        gap::list(&*self.0.storage)
    }

    /// How many events the stream has, counting those that were removed or are known to be lost.
    pub fn revision(&self, stream: StreamId) -> Result<u64, Error> {
        Ok(self.0.consult(None, |state| state.standing(&self.0.shelf, stream))?.revision)
    }

    /// Every stream of a kind, in the order of their last events. This reads the whole index.
    pub fn streams(&self, kind: u8) -> Result<Vec<StreamId>, Error> {
        let table = self.0.consult(None, |state| state.index.load(&self.0.shelf))?;
        let mut streams: Vec<_> = table.living().filter(|(stream, _)| stream.kind == kind).collect();
        streams.sort_unstable_by_key(|(_, entry)| entry.last);
        Ok(streams.into_iter().map(|(stream, _)| stream).collect())
    }

    /// The stream's events with these revisions, reading only the commits that hold them.
    pub fn read_range(
        &self,
        stream: StreamId,
        revisions: impl RangeBounds<u64>,
        with_content: bool,
    ) -> Result<History, Error> {
        let first = match revisions.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 1,
        };
        let last = match revisions.end_bound() {
            Bound::Included(&last) => last,
            Bound::Excluded(&after) => after.saturating_sub(1),
            Bound::Unbounded => u64::MAX,
        };
        self.0.check_open()?;
        self.0.forget();
        self.0.read(None, stream, first..=last, with_content)
    }

    /// Lends `visit` each event from position `from` to the head, stepping over damage. Returns the
    /// position to go on from.
    pub fn scan(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(StoredEvent<&[u8]>) -> ControlFlow<()>,
    ) -> Result<Position, Error> {
        let shared = &self.0;
        shared.check_open()?;
        shared.forget();
        let (head, mark, rebuilds) = {
            let state = shared.state.read();
            (state.ledger.head(), state.ledger.mark_before(from), state.rebuilds)
        };
        let opener = with_content.then(|| Opener::new(|scope| shared.key_for_reading(scope)));
        let scanned = reader::scan(&*shared.storage, mark, from..=head, opener, visit)?;
        let known = self.damage();
        let is_known =
            |found: &Damage| known.iter().any(|k| (&k.file, k.offset) == (&found.file, found.offset));
        if !scanned.damage.iter().all(is_known) || (!scanned.stopped && scanned.next <= head) {
            shared.rebuild_once(None, rebuilds)?;
        }
        Ok(scanned.next)
    }
}

impl Shared {
    pub(super) fn read(
        self: &Arc<Self>,
        mut tail: Option<&mut Tail>,
        stream: StreamId,
        revisions: RangeInclusive<u64>,
        with_content: bool,
    ) -> Result<History, Error> {
        let mut rebuilt = false;
        loop {
            let (entry, damaged, rebuilds, generation) = self.consult(tail.as_deref_mut(), |state| {
                let after = revisions.start().saturating_sub(1);
                let entry = state.index.entry(&self.shelf, Subject::Stream(stream), after)?;
                let damaged = state.ledger.is_damaged(stream, (entry.last > 0).then_some(entry.last));
                Ok((entry, damaged, state.rebuilds, state.ledger.generation()))
            })?;
            let wanted = entry.commits.partition_point(|commit| commit.revision < *revisions.end()) + 1;
            let mut fetcher = Fetcher::new(&*self.storage);
            let mut opener = Opener::new(|scope| self.key_for_reading(scope));
            let is_compacted = || self.state.read().ledger.generation() != generation;
            let (mut events, mut whole) = (Vec::new(), true);
            for commit in entry.commits.iter().take(wanted) {
                let frame = match fetcher.frame(commit.place) {
                    Ok(Some(frame)) => frame,
                    Err(error) if !is_compacted() => return Err(error.into()),
                    Ok(None) | Err(_) => {
                        whole = false;
                        continue;
                    }
                };
                if frame.header.kind != Kind::Commit {
                    continue;
                }
                let mut body = CommitBody::decode(&frame)?;
                while let Some(sealed) = body.next_event()? {
                    if sealed.event.stream == stream && revisions.contains(&sealed.event.revision) {
                        events.push(if with_content { opener.open(sealed)? } else { sealed.event }.owned());
                    }
                }
            }
            if !whole && is_compacted() {
                continue;
            }
            if whole || rebuilt {
                return Ok(History { events, damaged: damaged || !whole });
            }
            // A commit has gone bad since it was indexed. Only a full walk can tell what else it held.
            self.rebuild_once(tail.as_deref_mut(), rebuilds)?;
            rebuilt = true;
        }
    }

    pub(super) fn key_for_reading(&self, scope: Scope) -> io::Result<Access> {
        let is_erased = || self.state.read().ledger.erased.contains(&scope.id);
        if is_erased() {
            return Ok(Err(Content::Erased));
        }
        let access = self.keys.access(scope, self.now())?;
        if matches!(access, Err(Content::Missing)) {
            if is_erased() {
                return Ok(Err(Content::Erased));
            }
            let (damage, mut missing) = (Damage::missing_key(keys::path(scope)), self.missing_keys.lock());
            if !missing.contains(&damage) {
                missing.push(damage);
            }
        }
        Ok(access)
    }
}

pub(super) struct Standing {
    pub revision: u64,
    pub damaged: bool,
}

impl State {
    pub(super) fn standing(&self, shelf: &Shelf, stream: StreamId) -> io::Result<Standing> {
        let latest = self.index.latest(shelf, Subject::Stream(stream))?;
        let damaged = self.ledger.is_damaged(stream, latest.map(|(_, last)| last));
        Ok(Standing { revision: latest.map_or(0, |(revision, _)| revision), damaged })
    }
}
