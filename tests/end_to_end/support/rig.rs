//! The stage's machine with the real HTTP clients and processes, on tokio's own tasks and timers.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use daybook_backends::routes::ProviderVariables;
use daybook_engine::{Ask, CrashPoint, Engine, Overview, TranscriptFeed};
use daybook_log::Log;
use daybook_model::{ApprovalId, ConversationId, Draft, Timestamp};
use daybook_notes::Vault;
use daybook_projections::{ReviewView, Transcript, TurnView};
use daybook_scenario::ScriptedProvider;
use daybook_scenario::stage::{Booted, Machine};

use super::{PATIENCE, PLAN};

pub struct Rig {
    pub engine: Engine,
    pub log: Log,
    pub provider: ScriptedProvider,
    pub vault: Vault,
    pub conversation: ConversationId,
    machine: Machine,
}

impl Rig {
    pub async fn new() -> Self {
        let machine = Machine::new(0).unwrap();
        std::fs::write(machine.vault_folder().join("Plan.md"), PLAN).unwrap();
        let Booted { engine, log, vault } = machine.boot().await.unwrap();
        let (provider, conversation) = (ScriptedProvider::start(), engine.new_conversation());
        Self { engine, log, provider, vault, conversation, machine }
    }

    /// Cuts the power, and starts again on what reached the disk.
    pub async fn restart(&mut self) {
        self.machine.cut_power(self.log.head());
        self.trap.unset();
        Booted { engine: self.engine, log: self.log, vault: self.vault } = self.machine.boot().await.unwrap();
    }

    /// The next task to reach `point` goes no further.
    pub fn park_at(&self, point: CrashPoint) {
        self.trap.park_at(point);
    }

    pub fn panic_at(&self, point: CrashPoint) {
        self.trap.panic_at(point);
    }

    pub async fn sprung(&self) {
        patiently(self.trap.sprung()).await;
    }

    /// Cuts the power when accepting a proposal has reached `point`, and starts again.
    pub async fn crash_while_accepting(&mut self, id: ApprovalId, point: CrashPoint) {
        self.park_at(point);
        tokio::select! {
            _ = self.engine.accept(id, vec![]) => panic!("{point:?} was not reached"),
            () = self.sprung() => {}
        }
        self.restart().await;
    }

    pub fn advance(&self, time: std::time::Duration) {
        self.clock.advance(time);
    }

    pub fn set_clock(&self, time: Timestamp) {
        self.clock.set(time);
    }

    /// What sends every route to the scripted provider.
    pub fn variables(&self) -> ProviderVariables {
        self.provider.variables().into_iter().collect()
    }

    /// A prompt for the rig's conversation, on the OpenAI route.
    pub fn ask(&self, text: &str) -> Ask {
        Ask {
            route: Some("openai".parse().unwrap()),
            variables: self.variables(),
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

impl Deref for Rig {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        super::audit::audit(&self.log.reader(), Some(&self.log));
    }
}

pub async fn patiently<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}
