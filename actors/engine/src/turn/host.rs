//! Runs a turn outside its actor's mailbox, and reports what happens back as commands.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use daybook_backends::{Backend, Finish, Host, ToolCall, ToolResult, TurnRequest, Update};
use daybook_model::approval::Caller;
use daybook_model::chat::{Failure, FailureKind, Usage};
use daybook_model::profile::Policy;
use daybook_model::turn::{Command, Outcome, Turn, Voice};
use daybook_model::{ConversationId, Origin, Position, Prompt, TurnId, Who};
use daybook_notes::Vault;
use daybook_notes::tools::Access;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{End, context};
use crate::image::{REFUSED_NOTICE, Shown};
use crate::tools::{Answer, Asker};
use crate::{CrashPoint, Engine, Result, TranscriptFeed};

/// The most streamed text that a crash can lose.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Plan {
    pub conversation: ConversationId,
    pub feed: TranscriptFeed,
    pub vault: Vault,
    pub access: Access,
    pub backend: Arc<dyn Backend>,
    pub prompt: Arc<Prompt>,
    pub shown: Shown,
    pub policy: Policy,
    pub unattended: CancellationToken,
    pub stop: CancellationToken,
    pub force_stop: CancellationToken,
}

struct TurnHost {
    engine: Engine,
    turn: TurnId,
    plan: Arc<Plan>,
    origin: Origin,
    /// Shown, and not yet saved.
    unsaved: Mutex<Vec<Command>>,
    usage: Mutex<Usage>,
    calls: Mutex<usize>,
    /// Held from taking `unsaved` until it is durable, which keeps checkpoints in order.
    saving: tokio::sync::Mutex<()>,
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
            calls: Mutex::default(),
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
        };
        let ended = self.end_turn(host.origin, plan.conversation, turn, end).await;
        self.core.turns.finish(turn);
        let completed = ended.is_ok() && outcome.is_remembered() && !plan.stop.is_cancelled();
        self.advance_queue(plan.conversation, completed, host.origin).await.and(ended)
    }
}

impl TurnHost {
    async fn answer(&self) -> Result<Outcome, Failure> {
        let plan = &self.plan;
        let request = TurnRequest {
            instructions: context::instructions(self.engine.now(), plan.shown.has_images()),
            history: plan.shown.history.clone(),
            prompt: context::message(&plan.prompt),
            pictures: plan.shown.pictures.clone(),
            tools: crate::tools::definitions(&plan.access),
        };
        self.engine.crash_point(CrashPoint::BeforeRequest).await;
        // Between saves, so that no text is dropped along with the backend.
        let forced = plan.force_stop.cancelled().then(|()| self.saving.lock());
        tokio::select! {
            biased;
            finish = plan.backend.run(request, self, &plan.stop) => Ok(match finish? {
                Finish::Completed => Outcome::Completed,
                Finish::CutShort => Outcome::CutShort,
                Finish::Stopped => Outcome::Stopped,
            }),
            _ = forced => Ok(Outcome::ForceStopped),
        }
    }

    async fn checkpoint_until(&self, done: &CancellationToken) -> Result<()> {
        let due = || async {
            self.dirty.notified().await;
            let _ = tokio::time::timeout(CHECKPOINT_EVERY, self.urgent.notified()).await;
        };
        while done.run_until_cancelled(due()).await.is_some() {
            self.save(None, self.origin).await.inspect_err(|_| self.plan.stop.cancel())?;
        }
        Ok(())
    }

    /// Saves what has streamed so far, and then `command`.
    async fn save(&self, command: Option<Command>, origin: Origin) -> Result<Option<Position>> {
        let _saving = self.saving.lock().await;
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

    async fn run_tool(&self, call: ToolCall) -> Result<ToolResult> {
        let plan = &self.plan;
        let title = crate::tools::describe(&call.name, &call.arguments);
        let intent = Command::CallTool { name: call.name.clone(), title, arguments: call.arguments.clone() };
        let called = self.save(Some(intent), self.origin).await?;
        let number = *self.calls.lock();
        *self.calls.lock() += 1;
        let asker = Asker {
            caller: Caller::Turn { conversation: plan.conversation, turn: self.turn, call: number },
            origin: Origin { cause: called, ..self.origin },
            policy: plan.policy,
            unattended: plan.unattended.clone(),
            stop: plan.stop.clone(),
        };
        let Answer { result, summary } = self.engine.call_tool(&plan.vault, &plan.access, call, asker).await;
        let answer =
            Command::AnswerTool { call: number, failed: result.is_error, summary, text: result.text.clone() };
        self.save(Some(answer), Origin { by: Who::Effect, cause: called, ..self.origin }).await?;
        Ok(result)
    }
}

impl Host for TurnHost {
    fn report(&self, update: Update) {
        match update {
            Update::Text { text, phase } => self.say(Voice::Reply(phase), text),
            Update::Thought(text) => self.say(Voice::Thought, text),
            Update::Retrying { cause, wait } => {
                self.unsaved.lock().push(Command::Retry { cause, wait_ms: wait.as_millis() as u64 });
                self.dirty.notify_one();
                self.urgent.notify_one();
            }
            Update::Usage(more) => {
                let mut usage = self.usage.lock();
                usage.input_tokens = usage.input_tokens.saturating_add(more.input_tokens);
                usage.output_tokens = usage.output_tokens.saturating_add(more.output_tokens);
            }
        }
    }

    fn call_tool(&self, call: ToolCall) -> BoxFuture<'_, ToolResult> {
        let failed = |error: crate::Error| ToolResult { text: error.to_string(), is_error: true };
        self.run_tool(call).map(move |result| result.unwrap_or_else(failed)).boxed()
    }
}
