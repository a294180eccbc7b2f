//! Which events are shown.

use std::ops::ControlFlow;

use daybook_model::{Fact, Recorded, Stream, profile};

use super::index::Slot;
use super::{PROGRESS_EVENTS, Progress, Timeline, Watcher, Weight};
use crate::{Filter, ReplayError, Source};

/// An event has to meet all of them. With none, saved settings are left out, since each change of a window's
/// layout is one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Criteria {
    pub filter: Filter,
    pub problems_only: bool,
    /// This actor and all that worked for it. For a note, the approvals that would change it.
    pub within: Option<Stream>,
}

impl Timeline {
    pub(super) fn is_unfiltered(&self) -> bool {
        self.criteria == Criteria::default()
    }

    /// Holds the events that are new since the last time against the criteria.
    pub(super) fn sift(&mut self, watcher: Watcher) -> Result<ControlFlow<()>, ReplayError> {
        if self.sifted == self.index.len() {
            return Ok(ControlFlow::Continue(()));
        }
        let candidates = self.candidates();
        let Some(found) = self.search(candidates, watcher)? else { return Ok(ControlFlow::Break(())) };
        let is_afresh = self.sifted == 0;
        self.matches.extend(found);
        (self.sifted, self.lanes) = (self.index.len(), None);
        match self.playhead.filter(|_| !self.is_following) {
            Some(slot) if is_afresh => self.land_on(self.rank_of(slot)),
            Some(_) => {}
            None => self.follow(),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The new events that meet all but the text, which alone needs their content.
    fn candidates(&self) -> Vec<Slot> {
        let new = self.sifted..self.index.len();
        if self.is_unfiltered() {
            // Only the profile's own events need unpacking.
            let is_settings = |slot| {
                self.index.actor_of(slot).stream == Stream::Profile
                    && self.index.facts(slot).fact == Fact::Profile(profile::Fact::SettingsSaved)
            };
            return new.filter(|&slot| !is_settings(slot)).collect();
        }
        let Criteria { filter, problems_only, within } = &self.criteria;
        let of_facts =
            Some(Filter { text: String::new(), ..filter.clone() }).filter(|rest| *rest != Filter::default());
        let note = within.and_then(|stream| self.index.find(stream));
        let is_within = |slot: Slot, head: Stream| {
            let mut lineage = self.index.lineage(self.index.entry(slot).actor);
            lineage.any(|actor| actor.stream == head || (actor.note.is_some() && actor.note == note))
        };
        let admitted = new.filter(|&slot| {
            (!problems_only || self.index.entry(slot).weight == Weight::Problem)
                && within.is_none_or(|head| is_within(slot, head))
                && of_facts.as_ref().is_none_or(|filter| filter.matches(&self.index.facts(slot), &self.zone))
        });
        admitted.collect()
    }

    /// The candidates that hold the text. `None` if the watcher gave up.
    fn search(&self, candidates: Vec<Slot>, watcher: Watcher) -> Result<Option<Vec<Slot>>, ReplayError> {
        let filter = &self.criteria.filter;
        let Some(&first) = candidates.first().filter(|_| !filter.text.is_empty()) else {
            return Ok(Some(candidates));
        };
        let (mut found, mut flow, of) = (Vec::new(), ControlFlow::Continue(()), candidates.len() as u64);
        let mut examine = |done: usize, event: &Recorded| {
            found.extend(filter.matches(event, &self.zone).then_some(candidates[done]));
            if (done as u64 + 1).is_multiple_of(PROGRESS_EVENTS) {
                flow = watcher(Progress::Searching { done: done as u64, of });
            }
            flow
        };
        if let Some(log) = &self.live {
            let positions = candidates.iter().map(|slot| self.index.facts(*slot).position);
            let mut wanted = positions.enumerate().peekable();
            log.replay(self.index.facts(first).position, true, |event| {
                // Those before it have gone from the log since they were indexed.
                while wanted.next_if(|(_, position)| *position < event.position).is_some() {}
                match wanted.next_if(|(_, position)| *position == event.position) {
                    Some((done, _)) => examine(done, event),
                    None if wanted.peek().is_some() => ControlFlow::Continue(()),
                    None => ControlFlow::Break(()),
                }
            })?;
        } else {
            let _ = candidates
                .iter()
                .enumerate()
                .try_for_each(|(done, slot)| examine(done, &self.index.whole(*slot)));
        }
        Ok(flow.is_continue().then_some(found))
    }
}
