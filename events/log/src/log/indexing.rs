//! Sealing the log, and saving the index behind it.

use std::io;
use std::sync::Arc;

use super::Shared;
use crate::frame::Kind;
use crate::index::{Run, Summary, Table};
use crate::tail::{Draft, Tail};
use crate::{Error, codec};

impl Shared {
    pub(super) fn seal(&self, tail: &mut Tail) -> Result<(), Error> {
        let state = self.state.read();
        if state.ledger.unsealed_bytes == 0 {
            return Ok(());
        }
        let body = codec::encode(&state.ledger.seal(&state.index.recent));
        drop(state);
        self.write(tail, [Draft { kind: Kind::Seal, events: 0, body: &body }]).map(drop)
    }

    /// Freezes the recent table once it covers enough, and has it saved without holding up the writer.
    pub(super) fn index_if_due(self: &Arc<Self>, tail: &mut Tail) {
        let due = self.state.read().unindexed_bytes >= self.options.unindexed_bytes_max;
        // The seal needs the table, so it goes first. If it fails, the next group tries again.
        if !due || self.check_open().is_err() || self.seal(tail).is_err() {
            return;
        }
        let mut state = self.state.write();
        let recent = std::mem::take(&mut state.index.recent);
        state.index.frozen.push(Arc::new(recent));
        state.unindexed_bytes = 0;
        let saver_is_waiting = state.frozen_ledger.is_some();
        state.frozen_ledger = Some(state.ledger.clone());
        drop(state);
        if !saver_is_waiting {
            self.in_background(Self::save_index);
        }
    }

    /// Turns the frozen tables into a run.
    pub(super) fn save_index(&self) {
        let _indexing = self.indexing.lock();
        if self.check_open().is_ok()
            && let Err(error) = self.try_save_index()
        {
            tracing::warn!(kind = ?error.kind(), "the index was not saved");
            // With no runs to lose, the tables in memory are the whole index. A full disk therefore costs
            // one rebuild, and not one for each lookup.
            if self.state.read().index.runs.is_empty() {
                self.shelf.discard();
            } else {
                self.state.write().index_failed = true;
            }
        }
    }

    fn try_save_index(&self) -> io::Result<()> {
        let mut state = self.state.write();
        let Some(ledger) = state.frozen_ledger.take() else { return Ok(()) };
        let (frozen, old_runs) = (state.index.frozen.clone(), state.index.runs.clone());
        drop(state);

        let mut table = Table::default();
        frozen.iter().for_each(|frozen| table.extend(Table::clone(frozen)));
        let summary = Summary { ledger, runs: Run::add(&self.shelf, &old_runs, table)? };
        self.shelf.flush()?;
        summary.save(&*self.storage)?;

        let mut state = self.state.write();
        state.index.frozen.drain(..frozen.len());
        state.index.runs.clone_from(&summary.runs);
        drop(state);
        let mut merged = old_runs.iter().filter(|run| !summary.runs.contains(run));
        merged.try_for_each(|run| run.remove(&self.shelf))?;
        self.shelf.flush()
    }

    /// Each job has a thread that ends with it, so an idle log has none.
    pub(super) fn in_background(self: &Arc<Self>, job: fn(&Self)) {
        let shared = self.clone();
        let spawn = || std::thread::Builder::new().name("log-index".into()).spawn(move || job(&shared));
        if !self.storage.blocks() || spawn().is_err() {
            job(self);
        }
    }
}
