//! Compaction: the log is copied while it goes on, and appends wait only for the last few commits.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::{Log, Shared, State};
use crate::body::StoredAppend;
use crate::index::{Index, Subject, Table};
use crate::ledger::Ledger;
use crate::rewrite::{self, Draft, Editor, Sealed, Writer};
use crate::segment::Cursor;
use crate::tail::Tail;
use crate::{Content, Error, Position, Reason, Scope, StreamId, Tombstone, generation};

/// What may go, besides the content that is erased or expired.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// The last event that the planner saw.
    pub head: Position,
    /// Each is replaced by a tombstone. If one is unfinished or has grown since, nothing is done.
    pub streams: HashSet<StreamId>,
    /// The events whose content nobody needs any more.
    pub contents: HashSet<Position>,
}

/// What a compaction did, or would do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compaction {
    pub streams: u64,
    pub events: u64,
    /// The events that stay and lose their content.
    pub contents: u64,
    /// The frames before, without the zeros that are written ahead of them.
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// The facts and content of each kind of stream, before.
    pub bytes_by_kind: BTreeMap<u8, u64>,
}

impl Compaction {
    pub fn is_empty(&self) -> bool {
        self.events == 0 && self.contents == 0
    }
}

impl Log {
    /// What [`Log::compact`] would do. It reads the whole log and writes nothing.
    pub fn rehearse(&self, plan: &Plan) -> Result<Compaction, Error> {
        let shared = &self.0;
        let _copying = shared.copying.lock();
        let mut compactor = Compactor::new(shared, plan)?;
        let mut nowhere = |_, _: &[u8]| Ok(());
        compactor.catch_up(&mut Writer::new(0, &shared.options, &mut nowhere))?;
        Ok(compactor.done)
    }

    /// Rewrites the log without what has gone. A damaged log is refused. Until the old segments are
    /// removed it needs room for the new ones too. Snapshots are carried over, and checkpoints dropped.
    pub fn compact(&self, plan: &Plan) -> Result<Compaction, Error> {
        let _copying = self.0.copying.lock();
        self.0.check_not_closing()?;
        let compacted = self.replace_segments(plan);
        self.0.sweep();
        compacted
    }

    fn replace_segments(&self, plan: &Plan) -> Result<Compaction, Error> {
        let shared = &self.0;
        let mut compactor = Compactor::new(shared, plan)?;
        let draft = Draft::begin(&*shared.storage)?;
        let mut store = |place, bytes: &[u8]| draft.store(place, bytes);
        let mut out = Writer::new(draft.generation, &shared.options, &mut store);
        let (mut ledger, mut table) = (Ledger::new(draft.generation), Table::default());
        let mut catch_up = |ledger: &mut Ledger, table: &mut Table| {
            compactor.catch_up(&mut out)?;
            draft.read_back(ledger, table, compactor.copied.next - 1)
        };
        catch_up(&mut ledger, &mut table)?;
        let snapshots: Vec<_> =
            table.living().filter_map(|(stream, _)| Some((stream, self.snapshot(stream)?))).collect();
        // That was long, so a second round leaves little for the one that holds up appends.
        catch_up(&mut ledger, &mut table)?;

        let mut tail = shared.tail.lock();
        catch_up(&mut ledger, &mut table)?;
        let indexing = shared.indexing.lock();
        draft.adopt()?;
        *tail = Tail::new(shared.storage.clone(), shared.options.segment_bytes, ledger.end);
        let replaced = shared.take_state(ledger, table);
        drop((tail, replaced));
        shared.shelf.discard();
        drop(indexing);

        shared.save_index();
        snapshots
            .iter()
            .for_each(|(stream, (revision, facts))| self.save_snapshot(*stream, *revision, facts));
        // A start reads them, so they should outlive a kill. Losing them costs only time.
        shared.shelf.flush().ok();
        Ok(compactor.done)
    }
}

impl Shared {
    /// On Windows a file that a reader has open may stay until the next time.
    pub(super) fn sweep(&self) {
        if let Err(error) = generation::sweep(&*self.storage) {
            tracing::warn!(kind = ?error.kind(), "old segments could not be removed yet");
        }
    }

    /// The end of what is acknowledged, unless damage is known.
    pub(super) fn whole_end(&self) -> Result<Cursor, Error> {
        let ledger = &self.state.read().ledger;
        if ledger.damage.is_empty() { Ok(ledger.end) } else { Err(Error::Damaged) }
    }

    /// Puts a new generation's state in place of the old, which it returns. Its index is ready to be saved.
    fn take_state(&self, mut ledger: Ledger, table: Table) -> State {
        let mut state = self.state.write();
        ledger.doomed.clone_from(&state.ledger.doomed);
        ledger.erased.extend(&state.ledger.erased);
        let index = Index { frozen: vec![Arc::new(table)], ..Index::default() };
        let (frozen_ledger, rebuilds) = (Some(ledger.clone()), state.rebuilds + 1);
        std::mem::replace(&mut state, State { ledger, index, frozen_ledger, rebuilds, ..State::default() })
    }
}

struct Compactor<'a> {
    shared: &'a Shared,
    plan: &'a Plan,
    tombstones: HashMap<StreamId, Tombstone>,
    /// Whether the content of each scope met so far is erased or expired.
    gone: HashMap<Scope, bool>,
    copied: Cursor,
    done: Compaction,
}

impl<'a> Compactor<'a> {
    fn new(shared: &'a Arc<Shared>, plan: &'a Plan) -> Result<Self, Error> {
        shared.check_not_closing()?;
        let mut tombstones = HashMap::new();
        for &stream in &plan.streams {
            let (entry, unfinished) = shared.consult(None, |state| {
                let entry = state.index.entry(&shared.shelf, Subject::Stream(stream), 0)?;
                Ok((entry, state.ledger.unfinished.contains(&stream)))
            })?;
            if unfinished || entry.last > plan.head {
                return Err(Error::Overtaken);
            }
            if !entry.retired && entry.last > 0 {
                tombstones.insert(stream, Tombstone { stream, revision: entry.revision(), last: entry.last });
            }
        }
        let copied = Cursor::start_of(shared.state.read().ledger.generation());
        Ok(Self { shared, plan, tombstones, gone: HashMap::new(), copied, done: Compaction::default() })
    }

    /// Copies what has been acknowledged since the last call.
    fn catch_up(&mut self, out: &mut Writer) -> Result<(), Error> {
        let shared = self.shared;
        let (from, until) = (self.copied, shared.whole_end()?);
        if from == until && out.bytes > 0 {
            return Ok(());
        }
        self.done.bytes_before += rewrite::copy(&*shared.storage, from, until, self, out)?;
        out.finish()?;
        (self.copied, self.done.bytes_after) = (until, out.bytes);
        // A stream's revisions must never be forgotten with its events.
        if self.done.streams == self.tombstones.len() as u64 { Ok(()) } else { Err(Error::Overtaken) }
    }
}

impl Editor for Compactor<'_> {
    fn keeps(&mut self, append: &StoredAppend, first: Position, out: &mut Writer) -> Result<bool, Error> {
        let (stream, events) = (append.head.stream, append.events());
        *self.done.bytes_by_kind.entry(stream.kind).or_default() += append.bytes();
        let Some(&tombstone) = self.tombstones.get(&stream) else { return Ok(true) };
        if first > tombstone.last {
            return Err(Error::Overtaken);
        }
        let is_last = first + events > tombstone.last;
        out.gap(events, Reason::Retired, is_last.then_some(tombstone))?;
        self.done.events += events;
        self.done.streams += u64::from(is_last);
        Ok(false)
    }

    fn keeps_content(&mut self, Sealed { scope, position, .. }: Sealed) -> Result<bool, Error> {
        let is_gone = match self.gone.get(&scope) {
            Some(&is_gone) => is_gone,
            None => {
                // Content whose key is missing stays, since the key may yet be put back.
                let access = self.shared.key_for_reading(scope)?;
                *self.gone.entry(scope).or_insert(matches!(access, Err(Content::Erased | Content::Expired)))
            }
        };
        let goes = is_gone || self.plan.contents.contains(&position);
        self.done.contents += u64::from(goes);
        Ok(!goes)
    }

    fn keeps_tombstone(&mut self, tombstone: &Tombstone) -> bool {
        !self.tombstones.contains_key(&tombstone.stream)
    }

    fn check(&self) -> Result<(), Error> {
        self.shared.check_not_closing()
    }
}
