//! Runs a turn outside its actor's mailbox, and reports what happens back as commands.

mod agent;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use daybook_backends::acp::AgentHost;
use daybook_backends::{Backend, Finish, Host, ToolCall, ToolResult, TurnRequest, Update};
use daybook_model::approval::Caller;
use daybook_model::build::Purpose;
use daybook_model::chat::{Failure, FailureKind, Usage};
use daybook_model::profile::Policy;
use daybook_model::turn::{Command, Outcome, Turn, Voice};
use daybook_model::{ConversationId, Origin, Position, Prompt, TurnId, Who};
use daybook_notes::Vault;
use daybook_notes::tools::Access;
use daybook_projections::Transcript;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{End, context};
use crate::agent::AgentTurn;
use crate::agent::files::Files;
use crate::agent::own_writes::OwnWrites;
use crate::image::{REFUSED_NOTICE, Shown};
use crate::tools::{Answer, Asker};
use crate::{CrashPoint, Engine, Result, TranscriptFeed, builder};

/// The most streamed text that a crash can lose.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Plan {
    pub conversation: ConversationId,
    pub feed: TranscriptFeed,
    pub vault: Vault,
    pub access: Access,
    pub answering: Answering,
    pub prompt: Arc<Prompt>,
    pub shown: Shown,
    pub policy: Policy,
    pub unattended: CancellationToken,
    pub stop: CancellationToken,
    pub force_stop: CancellationToken,
}

pub(super) enum Answering {
    Model(Arc<dyn Backend>),
    Agent(AgentTurn),
}

struct TurnHost {
    engine: Engine,
    turn: TurnId,
    plan: Arc<Plan>,
    origin: Origin,
    /// Shown, and not yet saved.
    unsaved: Mutex<Vec<Command>>,
    usage: Mutex<Usage>,
    files: Arc<Files>,
    own_writes: Arc<OwnWrites>,
    /// Held from taking `unsaved` until it is durable, which keeps checkpoints in order. It counts the
    /// tool calls that are saved.
    saving: tokio::sync::Mutex<usize>,
    dirty: Notify,
    urgent: Notify,
}

impl Engine {
    pub(crate) async fn run_turn(self, turn: TurnId, started: Position) -> Result<()> {
        let plan = self.core.turns.plan(turn).expect("a turn is planned before it is started");
        let host = TurnHost {
            engine: self.clone(),
            turn,
            plan: plan.clone(),
            origin: Self::caused(Who::Agent, started),
            unsaved: Mutex::default(),
            usage: Mutex::default(),
            files: Arc::new(Files::new(plan.vault.clone(), plan.prompt.draft.notes.clone())),
            own_writes: Arc::new(OwnWrites::new(plan.vault.clone())),
            saving: tokio::sync::Mutex::default(),
            dirty: Notify::new(),
            urgent: Notify::new(),
        };
        let done = CancellationToken::new();
        let answer = async {
            let _done = done.drop_guard_ref();
            AssertUnwindSafe(host.answer()).catch_unwind().await
        };
        let (answered, saved) = tokio::join!(answer, host.checkpoint_until(&done));
        let internal = |detail: String| Failure::new(FailureKind::Internal, detail);
        let finish = match (answered, saved) {
            (_, Err(error)) => Err(internal(error.to_string())),
            (Err(_panic), _) => Err(internal("Daybook hit an internal fault during this turn.".into())),
            (Ok(finish), _) => finish,
        };
        let (outcome, detail) = match finish {
            Ok(outcome) => (outcome, None),
            Err(Failure { kind: FailureKind::Disconnected, .. }) if plan.force_stop.is_cancelled() => {
                (Outcome::ForceStopped, None)
            }
            Err(Failure { kind: FailureKind::Disconnected, .. }) if self.core.closing.is_cancelled() => {
                (Outcome::Interrupted, None)
            }
            Err(failure) => (Outcome::Failed(failure.kind), Some(failure.detail)),
        };
        let refused_images = plan.shown.suspects(outcome);
        let end = End {
            unsaved: host.unsaved.into_inner(),
            outcome,
            usage: host.usage.into_inner(),
            detail: detail.map(|cause| {
                if refused_images.is_empty() { cause } else { format!("{cause} {REFUSED_NOTICE}") }
            }),
            inline: plan.prompt.draft.inline,
            refused_images,
            given_back: None,
        };
        let gives_back = |transcript: &Transcript| {
            transcript.turn(turn).is_some_and(|own| transcript.gives_back(own, outcome))
        };
        let is_given_back = gives_back(&plan.feed.live.sender.borrow());
        let ended = if is_given_back {
            self.give_back(host.origin, plan.conversation, turn, plan.prompt.draft.clone(), end).await
        } else {
            self.end_turn(host.origin, plan.conversation, turn, end).await
        };
        self.core.turns.finish(turn);
        let completed = ended.is_ok() && outcome.is_remembered() && !plan.stop.is_cancelled();
        self.advance_queue(plan.conversation, completed, host.origin).await.and(ended)
    }
}

impl TurnHost {
    async fn answer(&self) -> Result<Outcome, Failure> {
        let plan = &self.plan;
        let answering = async {
            match &plan.answering {
                Answering::Model(backend) => backend.run(self.request(), self, &plan.stop).await,
                Answering::Agent(turn) => self.ask_agent(turn).await,
            }
        };
        self.engine.crash_point(CrashPoint::BeforeRequest).await;
        // Between saves, so that no text is dropped along with the backend.
        let forced = plan.force_stop.cancelled().then(|()| self.saving.lock());
        tokio::select! {
            biased;
            finish = answering => Ok(match finish? {
                Finish::Completed => Outcome::Completed,
                Finish::CutShort => Outcome::CutShort,
                Finish::Stopped => Outcome::Stopped,
            }),
            _ = forced => Ok(Outcome::ForceStopped),
        }
    }

    fn request(&self) -> TurnRequest {
        let plan = &self.plan;
        let (instructions, tools) = match plan.feed.purpose() {
            Purpose::Assistant => (
                context::instructions(self.engine.now(), plan.shown.has_images()),
                crate::tools::definitions(&plan.access),
            ),
            Purpose::Builder => (builder::INSTRUCTIONS.into(), builder::tools::definitions()),
        };
        TurnRequest {
            instructions,
            history: plan.shown.history.clone(),
            prompt: context::message(&plan.prompt),
            pictures: plan.shown.pictures.clone(),
            tools,
        }
    }

    async fn checkpoint_until(&self, done: &CancellationToken) -> Result<()> {
        let due = || async {
            self.dirty.notified().await;
            tokio::select! {
                biased;
                () = self.urgent.notified() => {}
                () = self.engine.sleep(CHECKPOINT_EVERY) => {}
            }
        };
        while done.run_until_cancelled(due()).await.is_some() {
            self.save(None, self.origin).await.inspect_err(|_| self.plan.stop.cancel())?;
        }
        Ok(())
    }

    /// Saves what has streamed so far, and then `command`.
    async fn save(&self, command: Option<Command>, origin: Origin) -> Result<Option<Position>> {
        let _saving = self.saving.lock().await;
        self.save_in_order(command, origin).await
    }

    /// Saves the start of a tool call, and returns its number and its position.
    async fn begin(&self, intent: Command) -> Result<(usize, Option<Position>)> {
        let mut calls = self.saving.lock().await;
        let position = self.save_in_order(Some(intent), self.origin).await?;
        *calls += 1;
        Ok((*calls - 1, position))
    }

    fn save_soon(&self, command: Command) {
        self.unsaved.lock().push(command);
        self.dirty.notify_one();
        self.urgent.notify_one();
    }

    /// Call this while holding `saving`.
    async fn save_in_order(&self, command: Option<Command>, origin: Origin) -> Result<Option<Position>> {
        let unsaved = std::mem::take(&mut *self.unsaved.lock());
        let commands: Vec<Command> = unsaved.iter().cloned().chain(command).collect();
        // A refused tool call must not take the words before it along.
        let restore = |_: &_| drop(self.unsaved.lock().splice(..0, unsaved));
        self.engine.execute::<Turn>(origin, self.turn, commands).await.inspect_err(restore)
    }

    fn say(&self, voice: Voice, more: String) {
        if more.is_empty() {
            return;
        }
        // Shown first: a checkpoint may only ever hold text that is already on screen.
        self.plan.feed.live.sender.send_modify(|transcript| transcript.stream(self.turn, voice, &more));
        let mut unsaved = self.unsaved.lock();
        match unsaved.last_mut() {
            Some(Command::Say { voice: last, text }) if *last == voice => text.push_str(&more),
            _ => {
                unsaved.push(Command::Say { voice, text: more });
                self.dirty.notify_one();
            }
        }
    }

    async fn run_tool(&self, call: ToolCall, asker: Asker) -> Answer {
        let plan = &self.plan;
        match plan.feed.purpose() {
            Purpose::Assistant => self.engine.call_tool(&plan.vault, &plan.access, call, asker).await,
            Purpose::Builder => self.engine.call_builder_tool(&plan.feed, call, asker).await,
        }
    }

    fn intent(&self, call: &ToolCall) -> Command {
        let title = match self.plan.feed.purpose() {
            Purpose::Assistant => crate::tools::describe(&call.name, &call.arguments),
            Purpose::Builder => builder::tools::describe(call),
        };
        Command::CallTool { name: call.name.clone(), title, arguments: call.arguments.clone() }
    }

    /// Waits until a call is saved, as [`Self::begin`] does, runs it, and saves its answer.
    async fn on_a_card<F: Future<Output = Answer>>(
        &self,
        begun: impl Future<Output = Result<(usize, Option<Position>)>>,
        run: impl FnOnce(Asker) -> F,
    ) -> ToolResult {
        let answered = async {
            let (call, cause) = begun.await?;
            let Answer { result, summary } = run(self.asker(call, Origin { cause, ..self.origin })).await;
            let answer =
                Command::AnswerTool { call, failed: result.is_error, summary, text: result.text.clone() };
            self.save(Some(answer), Origin { by: Who::Effect, cause, ..self.origin }).await.map(|_| result)
        };
        answered.await.unwrap_or_else(|error| Answer::failed(error).result)
    }

    fn asker(&self, call: usize, origin: Origin) -> Asker {
        let plan = &self.plan;
        Asker {
            caller: Caller::Turn { conversation: plan.conversation, turn: self.turn, call },
            origin,
            policy: plan.policy,
            unattended: plan.unattended.clone(),
            stop: plan.stop.clone(),
        }
    }
}

impl Host for TurnHost {
    fn report(&self, update: Update) {
        match update {
            Update::Text { text, phase } => self.say(Voice::Reply(phase), text),
            Update::Thought(text) => self.say(Voice::Thought, text),
            Update::Retrying { cause, wait } => {
                self.save_soon(Command::Retry { cause, wait_ms: wait.as_millis() as u64 });
            }
            Update::Usage(more) => {
                let mut usage = self.usage.lock();
                usage.input_tokens = usage.input_tokens.saturating_add(more.input_tokens);
                usage.output_tokens = usage.output_tokens.saturating_add(more.output_tokens);
            }
        }
    }

    fn call_tool(&self, call: ToolCall) -> BoxFuture<'_, ToolResult> {
        self.on_a_card(self.begin(self.intent(&call)), |asker| self.run_tool(call, asker)).boxed()
    }

    fn for_agent(&self) -> Option<&dyn AgentHost> {
        Some(self)
    }
}
