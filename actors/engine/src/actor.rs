//! The one actor that every aggregate runs in.
//!
//! It holds its mailbox from `decide` until the commit is settled, so the next command always meets
//! the durable state. Slow work never runs here.

mod supervisor;
mod transaction;

use daybook_model::{Aggregate, Event, Fact, Stream, Timestamp};
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::oneshot;

pub(crate) use supervisor::Actors;
pub(crate) use transaction::Transaction;

use crate::store::Loaded;
use crate::{CrashPoint, Engine, Result};

/// A stream is snapshotted each time it has grown by this many events.
const SNAPSHOT_EVENTS: u64 = 32;

struct EventSourced<A: Aggregate> {
    engine: Engine,
    id: A::Id,
}

enum Message<A: Aggregate> {
    Decide {
        commands: Vec<A::Command>,
        now: Timestamp,
        reply: oneshot::Sender<Result<(A, Staged)>>,
    },
    /// Loads the stream, after a restart by the supervisor.
    Wake,
}

/// One actor's share of a commit. The actor waits for the verdict; dropping this lets it go on unchanged.
struct Staged {
    stream: Stream,
    expected: u64,
    unfinished: bool,
    events: Vec<Event<Fact>>,
    verdict: oneshot::Sender<Verdict>,
}

enum Verdict {
    Durable,
    /// Another writer got there first.
    Stale,
}

impl<A: Aggregate> Actor for EventSourced<A> {
    type Msg = Message<A>;
    type State = Option<Loaded<A>>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Self::Msg>, (): ()) -> Result<Self::State, ActorProcessingErr> {
        Ok(None)
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        message: Self::Msg,
        slot: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        let loaded = match slot.take() {
            Some(loaded) => Ok(loaded),
            None => {
                let id = self.id;
                self.engine.blocking(move |engine| engine.core.store.load::<A>(id)).await
            }
        };
        *slot = match (message, loaded) {
            (Message::Decide { commands, now, reply }, Ok(loaded)) => {
                self.decide(loaded, commands, now, reply).await
            }
            (Message::Decide { reply, .. }, Err(error)) => {
                let _ = reply.send(Err(error));
                None
            }
            (Message::Wake, loaded) => loaded.ok(),
        };
        let unfinished = slot.as_ref().is_some_and(|loaded| loaded.state.is_unfinished());
        if self.engine.core.actors.release(A::stream(self.id), unfinished) {
            myself.stop(None);
        }
        Ok(())
    }
}

impl<A: Aggregate> EventSourced<A> {
    /// Returns the state to go on with, or `None` if it has to be read again.
    async fn decide(
        &self,
        loaded: Loaded<A>,
        commands: Vec<A::Command>,
        now: Timestamp,
        reply: oneshot::Sender<Result<(A, Staged)>>,
    ) -> Option<Loaded<A>> {
        let (verdict, settled) = oneshot::channel();
        let (state, staged) = match self.stage(&loaded, commands, now, verdict) {
            Ok(decided) => decided,
            Err(error) => {
                let _ = reply.send(Err(error));
                return Some(loaded);
            }
        };
        let revision = loaded.revision + staged.events.len() as u64;
        let _ = reply.send(Ok((loaded.state.clone(), staged)));
        match settled.await {
            Ok(Verdict::Durable) => {
                self.engine.crash_point(CrashPoint::BeforeApply).await;
                let next = Loaded { state, revision };
                if revision / SNAPSHOT_EVENTS > loaded.revision / SNAPSHOT_EVENTS {
                    self.engine.core.store.save_snapshot(self.id, &next);
                }
                Some(next)
            }
            Ok(Verdict::Stale) => None,
            Err(_abandoned) => Some(loaded),
        }
    }

    fn stage(
        &self,
        loaded: &Loaded<A>,
        commands: Vec<A::Command>,
        now: Timestamp,
        verdict: oneshot::Sender<Verdict>,
    ) -> Result<(A, Staged)> {
        let stream = A::stream(self.id);
        let mut state = loaded.state.clone();
        let mut events = Vec::new();
        for command in commands {
            for Event { fact, content } in state.decide(self.id, command, now)? {
                state.apply(fact);
                events.push(Event { fact: A::wrap(fact), content });
            }
        }
        let unfinished = state.is_unfinished();
        Ok((state, Staged { stream, expected: loaded.revision, unfinished, events, verdict }))
    }
}
