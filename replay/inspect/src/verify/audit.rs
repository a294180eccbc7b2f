//! One replay that holds each event against the rules, and each cache against the fold.

use std::collections::HashMap;

use daybook_model::{ConversationId, Position, Recorded, Stream};
use daybook_projections::Threads;

use super::{Contradiction, Verdict};
use crate::cache::of_this_release;
use crate::{Caches, ReplayError, Source, State, States, THREADS_CHECKPOINT, from_cache};

const CONTRADICTIONS_MAX: usize = 100;
const CACHE_REMEDY: &str = "close Daybook and delete the profile's index folder, which is made again";

#[derive(Default)]
pub(crate) struct Audit<'a> {
    verdict: Verdict,
    states: States,
    caches: Option<&'a dyn Caches>,
    /// The snapshots that the replay has yet to reach, each with its revision.
    snapshots: HashMap<Stream, (u64, State)>,
    checkpoint: Option<(Position, Threads)>,
    threads: Threads,
}

pub(super) fn audit(source: &impl Source, caches: Option<&dyn Caches>) -> Result<Verdict, ReplayError> {
    let mut audit = Audit::new(caches);
    // With content, so that all of it is known to decode.
    source.each(1, true, |event| audit.check(event))?;
    Ok(audit.verdict())
}

impl<'a> Audit<'a> {
    pub fn new(caches: Option<&'a dyn Caches>) -> Self {
        let checkpoint = caches.and_then(|caches| from_cache(caches.checkpoint(THREADS_CHECKPOINT)));
        Self { caches, checkpoint, ..Self::default() }
    }

    /// Takes every event, in order.
    pub fn check(&mut self, event: &Recorded) {
        self.check_event(event);
        self.check_snapshot(event);
        self.check_checkpoint(event);
    }

    pub fn exists(&self, conversation: ConversationId) -> bool {
        let standing = self.states.get(Stream::Conversation(conversation));
        standing.is_some_and(|standing| standing.state.lifecycle() != "erased")
    }

    pub fn verdict(self) -> Verdict {
        Verdict { head: self.states.position(), streams: self.states.iter().len() as u64, ..self.verdict }
    }

    fn check_event(&mut self, event: &Recorded) {
        let Recorded { stream, revision, position, .. } = *event;
        self.states.approach(position);
        let known = self.states.get(stream).map(|standing| standing.revision);
        let (last, lawful) = (known.unwrap_or(0), self.states.check(stream, event.fact));
        self.states.apply(event);
        self.verdict.events += 1;
        match revision.saturating_sub(last) {
            1 => {
                lawful.err().into_iter().for_each(|impossible| self.contradict(event, impossible.to_string()))
            }
            // The revisions between were lost or have expired, with the positions that they had.
            2.. if self.states.has_gaps() => {}
            _ => self.contradict(event, format!("{stream} goes from revision {last} to {revision}")),
        }
        if let Some(cause) = event.origin.cause.filter(|cause| *cause >= position) {
            self.contradict(event, format!("its cause, event {cause}, does not come before it"));
        }
        if known.is_none() {
            self.snapshots.extend(self.snapshot(stream).map(|snapshot| (stream, snapshot)));
        }
    }

    /// One that does not decode does no harm: the engine passes over it too.
    fn snapshot(&self, stream: Stream) -> Option<(u64, State)> {
        let (revision, bytes) = self.caches?.snapshot(stream)?;
        Some((revision, State::decode(stream, of_this_release(&bytes)?).ok()?))
    }

    fn check_snapshot(&mut self, event: &Recorded) {
        let Recorded { stream, revision, .. } = *event;
        let Some((_, saved)) = self.snapshots.get(&stream).filter(|(reached, _)| *reached == revision) else {
            return;
        };
        self.verdict.snapshots += 1;
        if self.states.get(stream).is_some_and(|standing| !standing.is_partial && standing.state != *saved) {
            self.contradict(
                event,
                format!("the snapshot of {stream} differs from a full replay; {CACHE_REMEDY}"),
            );
        }
    }

    fn check_checkpoint(&mut self, event: &Recorded) {
        if self.checkpoint.is_some() {
            self.threads.apply(event);
        }
        let Some((_, saved)) = self.checkpoint.take_if(|(reached, _)| *reached == event.position) else {
            return;
        };
        self.verdict.checkpoints += 1;
        if saved != self.threads {
            let problem =
                format!("the checkpoint of the conversations differs from a full replay; {CACHE_REMEDY}");
            self.contradict(event, problem);
        }
    }

    fn contradict(&mut self, event: &Recorded, problem: String) {
        if self.verdict.contradictions.len() < CONTRADICTIONS_MAX {
            self.verdict.contradictions.push(Contradiction { position: event.position, problem });
        }
    }
}
