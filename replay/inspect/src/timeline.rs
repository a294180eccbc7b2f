//! A log as something to look through: lanes, a list, and the app as it stood at any event.
//!
//! A [`Timeline`] takes [`Move`]s and answers with a [`Sight`], which holds only what is on screen. Its axis
//! counts events, not time, because a log is bursts of milliseconds with days of nothing between them.

mod criteria;
mod excerpt;
mod index;
mod lanes;
mod loss;
mod moves;
mod scene;
mod sight;
mod span;
#[cfg(test)]
mod tests;
mod weight;

use std::collections::{BTreeSet, HashMap};
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;

use daybook_log::Log;
use daybook_model::Position;
use jiff::tz::TimeZone;

pub use criteria::Criteria;
pub use lanes::{Lane, LaneKey, Lanes, Mark};
pub use moves::{Anchor, Move, Room};
pub use scene::Scene;
pub use sight::{Cause, Chosen, Row, Sight};
pub use weight::Weight;

use crate::{Absences, BundleError, Causes, Manifest, Recording, ReplayError, Source};
use excerpt::Excerpt;
use index::{Index, Slot};
use loss::Loss;
use span::Span;

/// How many events pass between two reports of progress.
const PROGRESS_EVENTS: u64 = 16_384;

/// Everything here may wait for the disk. Dropping it frees the index.
pub struct Timeline {
    index: Index,
    causes: Causes,
    manifest: Option<Arc<Manifest>>,
    /// Where content is read from as it is needed. Without it the index holds the content.
    live: Option<Log>,
    /// The position to read on from.
    next: Position,
    losses: Vec<Loss>,
    /// The live log's, read once: a salvage needs the profile to itself.
    salvaged: Option<Vec<Range<Position>>>,
    zone: TimeZone,
    criteria: Criteria,
    /// The events that meet the criteria. An event's rank is its place in this.
    matches: Vec<Slot>,
    /// How many events have been held against the criteria.
    sifted: Slot,
    playhead: Option<Slot>,
    /// The playhead moves on to each new event.
    is_following: bool,
    /// Where the playhead was before each jump.
    trail: Vec<Slot>,
    /// `None` shows everything, however much that comes to be.
    span: Option<Span>,
    room: Room,
    /// The kinds whose actors have a lane each.
    unfolded: BTreeSet<&'static str>,
    first_lane: usize,
    first_row: usize,
    /// Dropped by whatever changes them, so that scrubbing does not count every event again.
    lanes: Option<Arc<Lanes>>,
    excerpts: HashMap<Slot, Excerpt>,
}

/// How far a long piece of work has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Reading { done: u64, of: u64 },
    Searching { done: u64, of: u64 },
}

/// Hears of progress, and breaks to give the work up. The next look takes it up again.
pub type Watcher<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

impl Timeline {
    /// The log that this process owns. Nothing is read until the first look, and each look catches up.
    pub fn live(log: Log) -> Self {
        Self { live: Some(log), ..Self::empty() }
    }

    /// A bundle, or the folder of a profile as it stands now. `None` if the watcher gave up.
    pub fn open(path: &Path, watcher: Watcher) -> Result<Option<Self>, BundleError> {
        Ok(Self::of(&Recording::open(path)?, watcher)?)
    }

    pub fn of(recording: &Recording, watcher: Watcher) -> Result<Option<Self>, ReplayError> {
        let (head, damage) = recording.extent()?;
        let mut timeline = Self::empty();
        let absences = match recording {
            Recording::Profile(reader) => {
                timeline.zone = TimeZone::system();
                Absences::read(reader)?
            }
            Recording::Bundle(bundle) => {
                timeline.zone = bundle.manifest.zone();
                timeline.manifest.insert(Arc::new(bundle.manifest.clone())).absences.clone()
            }
        };
        let flow = timeline.extend(recording, head, watcher)?;
        timeline.losses = Loss::list(&timeline.index, &damage, &absences.salvaged);
        Ok(flow.is_continue().then_some(timeline))
    }

    /// Makes the moves in order, and says what is then in view. `None` if the watcher gave up.
    pub fn look(&mut self, moves: Vec<Move>, watcher: Watcher) -> Result<Option<Sight>, ReplayError> {
        let before = self.playhead;
        if self.catch_up(watcher)?.is_break() {
            return Ok(None);
        }
        // Every other move is measured among the matches, so those are settled first.
        if let Some(Move::Sift(criteria)) = moves.iter().rfind(|each| matches!(each, Move::Sift(_)))
            && *criteria != self.criteria
        {
            (self.criteria, self.matches, self.sifted) = (criteria.clone(), Vec::new(), 0);
            (self.span, self.first_lane, self.lanes) = (None, 0, None);
        }
        if self.sift(watcher)?.is_break() {
            return Ok(None);
        }
        // Lanes that scrolled under the pointer would be hard to scrub.
        let is_scrubbing = moves.iter().any(|each| matches!(each, Move::Scrub(..)));
        let notice = moves.into_iter().fold(None, |_, each| self.make(each).err());
        if let Some(slot) =
            self.playhead.filter(|_| self.playhead != before && !is_scrubbing && !self.is_following)
        {
            self.reveal_lane(self.index.actor_of(slot).stream)?;
        }
        self.sight(notice).map(Some)
    }

    fn empty() -> Self {
        Self {
            index: Index::default(),
            causes: Causes::default(),
            manifest: None,
            live: None,
            next: 1,
            losses: Vec::new(),
            salvaged: None,
            zone: TimeZone::UTC,
            criteria: Criteria::default(),
            matches: Vec::new(),
            sifted: 0,
            playhead: None,
            is_following: true,
            trail: Vec::new(),
            span: None,
            room: Room::default(),
            unfolded: BTreeSet::new(),
            first_lane: 0,
            first_row: 0,
            lanes: None,
            excerpts: HashMap::new(),
        }
    }

    fn catch_up(&mut self, watcher: Watcher) -> Result<ControlFlow<()>, ReplayError> {
        let Some(log) = self.live.clone() else { return Ok(ControlFlow::Continue(())) };
        // Finding the zone reads files, so it waits for a look as the log does.
        self.zone = TimeZone::system();
        let flow = match log.head() {
            head if head >= self.next => self.extend(&log, head, watcher)?,
            _ => ControlFlow::Continue(()),
        };
        if self.salvaged.is_none() && flow.is_continue() {
            self.salvaged = Some(Absences::read(&log.reader())?.salvaged);
        }
        let losses = Loss::list(&self.index, &log.damage(), self.salvaged.as_deref().unwrap_or_default());
        if losses != self.losses {
            (self.losses, self.lanes) = (losses, None);
        }
        Ok(flow)
    }

    fn extend(
        &mut self,
        source: &impl Source,
        head: Position,
        watcher: Watcher,
    ) -> Result<ControlFlow<()>, ReplayError> {
        // One of the new events may have erased what these say.
        self.excerpts.clear();
        let (mut flow, from) = (ControlFlow::Continue(()), self.next);
        self.next = source.replay(from, self.live.is_none(), |event| {
            self.index.push(event);
            self.causes.apply(event);
            // Kept up as it goes, so that a retry after a failed read adds nothing twice.
            self.next = event.position + 1;
            if u64::from(self.index.len()).is_multiple_of(PROGRESS_EVENTS) {
                flow = watcher(Progress::Reading { done: event.position, of: head });
            }
            flow
        })?;
        if from == 1 {
            self.index.shrink();
        }
        Ok(flow)
    }

    /// The rank of the event, or else of the last match before it.
    fn rank_of(&self, slot: Slot) -> usize {
        self.matches.partition_point(|other| *other <= slot).saturating_sub(1)
    }

    fn span(&self) -> Span {
        self.span.unwrap_or_else(|| Span::whole(self.matches.len()))
    }
}
