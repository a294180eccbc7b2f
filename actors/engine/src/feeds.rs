//! The live projections that screens and commands watch.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use daybook_model::profile::{self, Policy, Profile};
use daybook_model::{
    ApprovalId, ConversationId, Fact, Position, Recorded, Refusal, RunId, Stream, TurnId, conversation, run,
};
use daybook_projections::{Automations, Inbox, Leases, ReviewView, Transcript, Workflows};
use parking_lot::Mutex;
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

use crate::plugin::PluginFeed;
use crate::store::Store;
use crate::{AgentState, Engine, Result, Settings};

/// What matters across the whole profile. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Overview {
    pub inbox: Inbox,
    /// The images that are in memory.
    pub images: Leases,
    pub ceiling: Policy,
    pub full_access_acknowledged: bool,
    pub(crate) agents: BTreeMap<ConversationId, Arc<AgentState>>,
    pub settings: Arc<Settings>,
    /// Conversations that are in the middle of a turn.
    pub running: Vec<(ConversationId, TurnId)>,
    /// Workflow runs that are queued or under way.
    pub runs: Vec<RunId>,
    /// Why the log cannot be written. Commands wait, unacknowledged, for [`Engine::retry_save`].
    pub unsaved: Option<String>,
    /// Where the log is damaged.
    pub damage: Vec<String>,
    /// Grows whenever the list of conversations changes.
    pub threads_version: u64,
    /// Grows whenever a key is saved or removed.
    pub keys_version: u64,
}

/// One conversation, kept up to date for as long as a clone of this lives.
#[derive(Clone, Debug)]
pub struct TranscriptFeed {
    pub(crate) live: Arc<LiveTranscript>,
    receiver: watch::Receiver<Transcript>,
}

#[derive(Debug)]
pub(crate) struct LiveTranscript {
    pub sender: watch::Sender<Transcript>,
    /// Cancelled when the last feed is dropped, which closes the conversation.
    pub closed: CancellationToken,
    loaded: OnceCell<()>,
}

#[derive(Default)]
pub(crate) struct Feeds {
    pub overview: watch::Sender<Overview>,
    /// The position of the last event published.
    pub head: watch::Sender<Position>,
    pub workflows: watch::Sender<Workflows>,
    pub drafts_loaded: OnceCell<()>,
    pub automations: watch::Sender<Automations>,
    pub automations_loaded: OnceCell<()>,
    pub plugins: PluginFeed,
    transcripts: Mutex<HashMap<ConversationId, Weak<LiveTranscript>>>,
}

impl Engine {
    pub fn overview(&self) -> Overview {
        let mut overview = self.core.feeds.overview.borrow().clone();
        overview.inbox.forget_expired(self.now());
        overview
    }

    pub fn watch_overview(&self) -> watch::Receiver<Overview> {
        self.core.feeds.overview.subscribe()
    }

    /// An ID under which nothing is saved yet gives an empty transcript, which fills once it is used.
    pub async fn transcript(&self, id: ConversationId) -> Result<TranscriptFeed> {
        let live = self.core.feeds.live_transcript(id);
        let load = || {
            let live = live.clone();
            self.blocking(move |engine| engine.load_transcript(id, &live))
        };
        live.loaded.get_or_try_init(load).await?;
        Ok(TranscriptFeed { receiver: live.sender.subscribe(), live })
    }

    pub async fn review(&self, id: ApprovalId) -> Result<Arc<ReviewView>> {
        if let Some(review) = self.core.feeds.overview.borrow().inbox.get(id) {
            return Ok(review.as_of(self.now()));
        }
        let events = self.blocking(move |engine| engine.core.store.read_review(id)).await?;
        Ok(Arc::new(ReviewView::from_events(&events).ok_or(Refusal::NoApproval)?))
    }

    /// Waits until the review is as `wanted`.
    pub async fn review_when(
        &self,
        id: ApprovalId,
        wanted: impl Fn(&ReviewView) -> bool,
    ) -> Result<Arc<ReviewView>> {
        let mut overview = self.watch_overview();
        loop {
            let review = self.review(id).await?;
            if wanted(&review) {
                return Ok(review);
            }
            let _ = overview.changed().await;
        }
    }

    /// Reads every projection from the log afresh.
    pub(crate) fn reload_feeds(&self) -> Result<()> {
        let mut outcome = Ok(());
        self.core.feeds.overview.send_modify(|overview| outcome = overview.reload(&self.core.store));
        outcome?;
        if self.core.feeds.drafts_loaded.initialized() {
            self.load_drafts()?;
        }
        if self.core.feeds.automations_loaded.initialized() {
            self.load_automations()?;
        }
        if self.core.feeds.plugins.loaded.initialized() {
            self.load_plugins()?;
        }
        self.core.feeds.watched().iter().try_for_each(|(id, live)| self.load_transcript(*id, live))
    }

    /// Reads inside the channel's lock, so that no event published meanwhile is overwritten.
    fn load_transcript(&self, id: ConversationId, live: &LiveTranscript) -> Result<()> {
        let mut outcome = Ok(());
        live.sender.send_modify(|transcript| {
            let mut damaged = false;
            let loaded = Transcript::load(id, |stream| {
                let read = self.core.store.read(stream)?;
                damaged |= read.damaged;
                Ok(read.events)
            });
            outcome = loaded.map(|loaded| *transcript = loaded);
            transcript.damaged |= damaged;
        });
        outcome
    }
}

impl TranscriptFeed {
    pub fn current(&mut self) -> Transcript {
        self.receiver.borrow_and_update().clone()
    }

    /// Waits for a change since the last look. Changes that come faster than they are read are merged.
    pub async fn next(&mut self) -> Transcript {
        self.receiver.changed().await.expect("this feed holds the sender");
        self.current()
    }

    /// Waits until no turn is running.
    pub async fn idle(&mut self) -> Transcript {
        let idle = self.receiver.wait_for(|transcript| transcript.active().is_none());
        idle.await.expect("this feed holds the sender").clone()
    }
}

impl Drop for LiveTranscript {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

impl Feeds {
    /// Watchers see a commit whole or not at all.
    pub fn publish(&self, events: &[Recorded]) {
        if let Some(last) = events.last() {
            self.head.send_replace(last.position);
        }
        self.overview.send_if_modified(|overview| {
            events.iter().for_each(|event| overview.apply(event));
            events.iter().any(|event| !matches!(event.stream, Stream::Turn(_)))
        });
        self.automations.send_if_modified(|automations| {
            events.iter().fold(false, |changed, event| automations.apply(event, jiff::tz::db()) | changed)
        });
        self.plugins.sender.send_if_modified(|plugins| plugins.apply(events));
        self.workflows.send_if_modified(|workflows| {
            events.iter().fold(false, |changed, event| workflows.apply(event) | changed)
        });
        for (_, live) in self.watched() {
            live.sender.send_if_modified(|transcript| {
                events.iter().fold(false, |changed, event| transcript.apply(event) | changed)
            });
        }
    }

    fn live_transcript(&self, id: ConversationId) -> Arc<LiveTranscript> {
        let mut transcripts = self.transcripts.lock();
        transcripts.retain(|_, live| live.strong_count() > 0);
        transcripts.get(&id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let sender = watch::Sender::new(Transcript::new(id));
            let live = Arc::new(LiveTranscript {
                sender,
                closed: CancellationToken::new(),
                loaded: OnceCell::new(),
            });
            transcripts.insert(id, Arc::downgrade(&live));
            live
        })
    }

    fn watched(&self) -> Vec<(ConversationId, Arc<LiveTranscript>)> {
        self.transcripts.lock().iter().filter_map(|(id, live)| Some((*id, live.upgrade()?))).collect()
    }
}

impl Overview {
    /// Why the route, keys, conversation and vault cannot be changed just now, if they cannot.
    pub fn locks_routes(&self, conversation: ConversationId) -> Option<&'static str> {
        self.lock_among(|other| other == conversation)
    }

    /// The same for the settings, which every conversation shares.
    pub fn locks_all_routes(&self) -> Option<&'static str> {
        self.lock_among(|_| true)
    }

    /// Whether another model might answer now than did under `before`.
    pub fn routes_differ(&self, before: &Self) -> bool {
        let (was, is) = (&before.settings, &self.settings);
        was.route != is.route || was.routes != is.routes || before.keys_version != self.keys_version
    }

    fn lock_among(&self, counts: impl Fn(ConversationId) -> bool) -> Option<&'static str> {
        let own = |review: &&Arc<ReviewView>| review.subject.caller.conversation().is_some_and(&counts);
        if self.unsaved.is_some() {
            Some("A save has failed. Retry it first.")
        } else if self.running.iter().any(|(id, _)| counts(*id)) {
            Some("The assistant is working. Let it finish, or stop it first.")
        } else if self.inbox.unsettled().filter(own).any(|review| !review.needs_person()) {
            Some("An accepted change is still being carried out.")
        } else {
            None
        }
    }

    fn reload(&mut self, store: &Store) -> Result<()> {
        let profile = store.load::<Profile>(())?.state;
        (self.ceiling, self.full_access_acknowledged) = (profile.ceiling, profile.full_access_acknowledged);
        let settings =
            store.latest(Stream::Profile, |fact| fact == Fact::Profile(profile::Fact::SettingsSaved))?;
        let mut events: Vec<Recorded> = settings.into_iter().collect();
        for id in store.unfinished().into_iter().filter_map(Stream::review) {
            events.extend(store.read_review(id)?);
        }
        events.sort_by_key(|event| event.position);
        self.inbox = Inbox::default();
        events.iter().for_each(|event| self.apply(event));
        self.damage = store.damage();
        self.threads_version += 1;
        Ok(())
    }

    fn apply(&mut self, event: &Recorded) {
        self.inbox.apply(event);
        self.images.apply(event);
        match (event.stream, event.fact) {
            (_, Fact::Profile(profile::Fact::CeilingSet { ceiling })) => self.ceiling = ceiling,
            (_, Fact::Profile(profile::Fact::FullAccessAcknowledged)) => self.full_access_acknowledged = true,
            (_, Fact::Profile(profile::Fact::SettingsSaved)) => self.settings = Arc::new(Settings::of(event)),
            (Stream::Run(id), Fact::Run(run::Fact::Queued { .. })) => self.runs.push(id),
            (Stream::Run(id), Fact::Run(run::Fact::Ended { .. })) => self.runs.retain(|run| *run != id),
            (Stream::Conversation(id), Fact::Conversation(fact)) => {
                match fact {
                    conversation::Fact::TurnBegan { turn } => self.running.push((id, turn)),
                    conversation::Fact::TurnEnded { .. } => {
                        self.running.retain(|(running, _)| *running != id)
                    }
                    _ => {}
                }
                self.threads_version += u64::from(!fact.saves_draft());
            }
            _ => {}
        }
    }
}
