//! The real engine on storage in memory, with a clock to move and crash points to stop at.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use daybook_connectors::Keychain;
use daybook_engine::{Ask, CrashPoint, Engine, Overview, TranscriptFeed, World};
use daybook_log::storage::Memory;
use daybook_log::{Log, Options};
use daybook_model::{Channel, ConversationId, Draft, Timestamp};
use daybook_notes::Vault;
use daybook_projections::{ReviewView, Transcript, TurnView};
use daybook_scenario::ScriptedProvider;
use futures_util::FutureExt;
use tokio::sync::watch;

use super::PATIENCE;

pub struct Rig {
    pub engine: Engine,
    pub log: Log,
    pub storage: Memory,
    /// Changes take effect at the next restart.
    pub world: World,
    pub provider: ScriptedProvider,
    pub vault: Vault,
    pub conversation: ConversationId,
    now: Arc<AtomicU64>,
    trap: watch::Sender<Trap>,
    _folder: tempfile::TempDir,
}

#[derive(Clone, Copy, PartialEq)]
enum Trap {
    Unset,
    Park(CrashPoint),
    Panic(CrashPoint),
    Sprung,
}

impl Rig {
    pub async fn new() -> Self {
        let (now, trap) = (Arc::new(AtomicU64::new(1_800_000_000_000)), watch::Sender::new(Trap::Unset));
        let (clock, armed) = (now.clone(), trap.clone());
        let world = World {
            clock: Arc::new(move || Timestamp(clock.load(Ordering::Relaxed))),
            keychain: Arc::new(Keychain::in_memory()),
            crash: Some(Arc::new(move |point| spring(armed.clone(), point).boxed())),
            ..World::default()
        };
        let (storage, folder) = (Memory::new(), super::scratch());
        let (engine, log) = start(&storage, &world).await;
        let vault = engine.open_vault(folder.path().join("vault")).await.unwrap();
        let (provider, conversation) = (ScriptedProvider::start(), engine.new_conversation());
        Self { engine, log, storage, world, provider, vault, conversation, now, trap, _folder: folder }
    }

    /// Cuts the power, and starts again on what reached the disk.
    pub async fn restart(&mut self) {
        self.storage = self.storage.power_cut(self.log.head());
        self.trap.send_replace(Trap::Unset);
        (self.engine, self.log) = start(&self.storage, &self.world).await;
        self.vault = self.engine.open_vault(self.vault.root()).await.unwrap();
    }

    /// The next task to reach `point` goes no further.
    pub fn park_at(&self, point: CrashPoint) {
        self.trap.send_replace(Trap::Park(point));
    }

    pub fn panic_at(&self, point: CrashPoint) {
        self.trap.send_replace(Trap::Panic(point));
    }

    pub async fn sprung(&self) {
        patiently(self.trap.subscribe().wait_for(|trap| *trap == Trap::Sprung)).await.unwrap();
    }

    pub fn advance(&self, time: std::time::Duration) {
        self.now.fetch_add(time.as_millis() as u64, Ordering::Relaxed);
    }

    pub fn set_clock(&self, time: Timestamp) {
        self.now.store(time.0, Ordering::Relaxed);
    }

    /// A prompt for the rig's conversation, on the OpenAI route.
    pub fn ask(&self, text: &str) -> Ask {
        Ask {
            route: Some("openai".parse().unwrap()),
            variables: self.provider.variables().into_iter().collect(),
            ..Ask::new(self.conversation, self.vault.clone(), Draft { text: text.into(), ..Draft::default() })
        }
    }

    pub async fn send(&self, text: &str) {
        self.engine.send(self.ask(text)).await.unwrap();
    }

    /// Sends a prompt, and waits for the end of its turn.
    pub async fn turn(&self, text: &str) -> Arc<TurnView> {
        self.send(text).await;
        self.ended().await
    }

    pub async fn ended(&self) -> Arc<TurnView> {
        self.transcript_when(|transcript| transcript.active().is_none()).await.turns.last().unwrap().clone()
    }

    pub async fn feed(&self) -> TranscriptFeed {
        self.engine.transcript(self.conversation).await.unwrap()
    }

    pub async fn transcript(&self) -> Transcript {
        self.feed().await.current()
    }

    pub async fn transcript_when(&self, wanted: impl Fn(&Transcript) -> bool) -> Transcript {
        let mut feed = self.feed().await;
        let mut transcript = feed.current();
        while !wanted(&transcript) {
            transcript = patiently(feed.next()).await;
        }
        transcript
    }

    pub async fn overview_when(&self, wanted: impl Fn(&Overview) -> bool) -> Overview {
        patiently(self.engine.watch_overview().wait_for(wanted)).await.unwrap().clone()
    }

    /// Waits for a proposal that needs a person.
    pub async fn review(&self) -> Arc<ReviewView> {
        let waiting =
            |overview: &Overview| overview.inbox.unsettled().find(|review| review.needs_person()).cloned();
        waiting(&self.overview_when(|overview| waiting(overview).is_some()).await).unwrap()
    }

    pub fn plan(&self) -> String {
        std::fs::read_to_string(self.vault.root().join("Plan.md")).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        std::fs::write(self.vault.root().join(path), text).unwrap();
    }

    /// What the user and the assistant said in the latest request, as `role: text`.
    pub fn last_messages(&self) -> Vec<String> {
        self.provider.requests().last().unwrap().messages()
    }
}

async fn start(storage: &Memory, world: &World) -> (Engine, Log) {
    let clock = world.clock.clone();
    let options = Options { clock: Arc::new(move || clock().0), ..Options::default() };
    let log = Log::open_in(Arc::new(storage.clone()), options).unwrap();
    (Engine::start(log.clone(), world.clone()).await.unwrap().via(Channel::Window), log)
}

async fn spring(trap: watch::Sender<Trap>, point: CrashPoint) {
    let set = *trap.borrow();
    if set == Trap::Park(point) || set == Trap::Panic(point) {
        trap.send_replace(Trap::Sprung);
        assert!(set == Trap::Park(point), "a panic that the test asked for");
        std::future::pending().await
    }
}

pub async fn patiently<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}
