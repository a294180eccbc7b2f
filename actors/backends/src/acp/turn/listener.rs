//! Records what an agent says in order, and serves its requests side by side.

use agent_client_protocol::RequestCancellation;
use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, MessageId, PermissionOptionKind, Plan, PlanEntryStatus, ReadTextFileResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
    SessionUpdate, ToolCallUpdate, WriteTextFileResponse,
};
use daybook_model::agent::{PlanEntry, Progress};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Room;
use crate::acp::calls::{self, Call, Calls};
use crate::acp::link::{Incoming, refusal};
use crate::acp::note_tools::NoteTools;
use crate::acp::{AgentHost, AgentUpdate, Verdict};
use crate::{Host, Update};

const ONLY_ALWAYS: &str = "Refused: the agent offered no way to allow this just once";

pub(super) struct Listener<'a> {
    host: &'a dyn Host,
    agent_host: &'a dyn AgentHost,
    note_tools: &'a NoteTools,
    room: &'a Room,
    stop: &'a CancellationToken,
    calls: Calls<'a>,
    /// Whether the last thing said was a thought, and in which message. `None` after anything but words.
    speaking: Mutex<Option<(bool, Option<MessageId>)>>,
    /// Cancelled once the agent has answered the prompt, or gone.
    over: CancellationToken,
}

impl<'a> Listener<'a> {
    pub fn new(
        host: &'a dyn Host,
        note_tools: &'a NoteTools,
        room: &'a Room,
        stop: &'a CancellationToken,
    ) -> Self {
        let agent_host = host.for_agent().expect("an agent answers only in a conversation");
        let (calls, over) = (Calls::new(agent_host, room), CancellationToken::new());
        Self { host, agent_host, note_tools, room, stop, calls, speaking: Mutex::default(), over }
    }

    /// Returns once `incoming` is closed and every request has its answer.
    pub async fn listen(&self, incoming: mpsc::UnboundedReceiver<Incoming>) {
        let requests = stream::unfold(incoming, |mut incoming| async move {
            while let Some(message) = incoming.recv().await {
                if let Some(request) = self.hear(message).await {
                    return Some((request, incoming));
                }
            }
            self.over.cancel();
            None
        });
        requests.for_each_concurrent(None, |request| request).await;
    }

    /// Returns the serving of a request, which may take as long as a person does.
    async fn hear(&self, message: Incoming) -> Option<BoxFuture<'_, ()>> {
        let host = self.agent_host;
        let cost = match &message {
            Incoming::Update(_) | Incoming::Read(..) => None,
            Incoming::Permission(..) => Some(0),
            Incoming::Write(request, _) => Some(request.content.len()),
            Incoming::NoteTool { call, .. } => Some(call.arguments.len()),
        };
        if self.room.full.is_cancelled() || cost.is_some_and(|cost| !self.room.take_record(cost)) {
            message.decline();
            return None;
        }
        if cost.is_some() {
            *self.speaking.lock() = None;
        }
        // An answer fails only once the connection has gone, and then nobody waits for it.
        Some(match message {
            Incoming::Update(update) => {
                self.record(*update).await;
                return None;
            }
            Incoming::Permission(request, responder) => {
                let is_note_tool = self.note_tools.include(&request.tool_call, request.meta.as_ref());
                let call = self.calls.take(request.tool_call.clone(), is_note_tool, true).await;
                self.decide(call, *request, responder).boxed()
            }
            Incoming::Read(request, responder) => {
                let skip = request.line.unwrap_or(1).saturating_sub(1) as usize;
                let count = request.limit.map_or(usize::MAX, |limit| limit as usize);
                let read = host.read_file(request.path.display().to_string(), skip, count);
                read.map(|read| {
                    _ = responder.respond_with_result(read.map(ReadTextFileResponse::new).map_err(refusal))
                })
                .boxed()
            }
            Incoming::Write(request, responder) => {
                let call = self.calls.hand_over(&request.path);
                let write = move |gave_up| {
                    host.write_file(call, request.path.display().to_string(), request.content, gave_up)
                };
                let written = self.patiently(cancelled(responder.cancellation()), write);
                let answer = |written: Result<(), String>| {
                    written.map(|()| WriteTextFileResponse::new()).map_err(refusal)
                };
                written.map(move |written| _ = responder.respond_with_result(answer(written))).boxed()
            }
            Incoming::NoteTool { call, gave_up, reply } => {
                let result =
                    self.patiently(gave_up.cancelled_owned(), |gave_up| host.call_note_tool(call, gave_up));
                result
                    .map(|result| {
                        self.room.take(result.text.len());
                        let _ = reply.send(result);
                    })
                    .boxed()
            }
        })
    }

    async fn record(&self, update: SessionUpdate) {
        let (call, anew): (ToolCallUpdate, _) = match update {
            SessionUpdate::AgentMessageChunk(chunk) => return self.say(chunk, false),
            SessionUpdate::AgentThoughtChunk(chunk) => return self.say(chunk, true),
            SessionUpdate::Plan(plan) => return self.plan(plan),
            SessionUpdate::ToolCall(call) => (call.into(), true),
            SessionUpdate::ToolCallUpdate(update) => (update, false),
            _ => return,
        };
        if anew {
            *self.speaking.lock() = None;
            if let Some(path) = self.note_tools.callback_target(&call) {
                self.calls.expect_write(&call.tool_call_id, path, false);
            }
        }
        let is_note_tool = self.note_tools.include(&call, None);
        self.calls.take(call, is_note_tool, anew).await;
    }

    fn say(&self, chunk: ContentChunk, is_thought: bool) {
        let mut text = match chunk.content {
            ContentBlock::Text(block) => block.text,
            ContentBlock::ResourceLink(link) => link.uri,
            _ => "[An attachment that Daybook does not show]".into(),
        };
        let now = (is_thought, chunk.message_id);
        let fits = match self.speaking.lock().replace(now.clone()) {
            Some(last) if last == now => self.room.take(text.len()),
            Some((was_thought, _)) if was_thought == is_thought => {
                text.insert_str(0, "\n\n");
                self.room.take(text.len())
            }
            _ => self.room.take_record(text.len()),
        };
        if fits {
            self.host.report(if is_thought {
                Update::Thought(text)
            } else {
                Update::Text { text, phase: None }
            });
        }
    }

    fn plan(&self, plan: Plan) {
        let entries = plan.entries.into_iter().map(|entry| PlanEntry {
            text: entry.content,
            progress: match entry.status {
                PlanEntryStatus::InProgress => Progress::InProgress,
                PlanEntryStatus::Completed => Progress::Completed,
                _ => Progress::Pending,
            },
        });
        let entries: Vec<_> = entries.collect();
        if self.room.take_record(entries.iter().map(|entry| size_of_val(entry) + entry.text.len()).sum()) {
            self.agent_host.record(AgentUpdate::Plan(entries));
        }
    }

    /// An option is chosen by its kind alone, and never one that would hold for later calls too.
    async fn decide(
        &self,
        call: Call,
        request: RequestPermissionRequest,
        responder: Responder<RequestPermissionResponse>,
    ) {
        let option = |kind| request.options.iter().find(|option| option.kind == kind);
        let allow = option(PermissionOptionKind::AllowOnce);
        let target = self.note_tools.callback_target(&request.tool_call);
        let asks_later = target.is_some_and(|path| self.agent_host.reviews_write(path));
        if let Some(path) = target {
            self.calls.expect_write(&request.tool_call.tool_call_id, path, !asks_later);
        }
        let verdict = match call {
            // The review of what the tool proposes is the one question.
            Call::NoteTool if allow.is_some() => Verdict::AllowedOnce,
            Call::Own { .. } if allow.is_some() && asks_later => Verdict::AllowedOnce,
            Call::Own { number, description, .. }
                if allow.is_some() && self.room.take(calls::size(&description)) =>
            {
                let permit = |gave_up| self.agent_host.permit(number, description, gave_up);
                self.patiently(cancelled(responder.cancellation()), permit).await
            }
            _ => Verdict::Refused(ONLY_ALWAYS.into()),
        };
        let chosen = match verdict {
            Verdict::AllowedOnce => allow,
            Verdict::Refused(reason) => {
                self.calls.end(&request.tool_call.tool_call_id, true, &reason);
                option(PermissionOptionKind::RejectOnce).filter(|_| !self.stop.is_cancelled())
            }
        };
        let outcome = chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        });
        let _ = responder.respond(RequestPermissionResponse::new(outcome));
    }

    /// Runs `work` to its end, and tells it once the agent has `given_up` on it or the turn is over.
    async fn patiently<T, F: Future<Output = T>>(
        &self,
        given_up: impl Future<Output = ()>,
        work: impl FnOnce(CancellationToken) -> F,
    ) -> T {
        let gave_up = self.over.child_token();
        let _also_if_dropped = gave_up.drop_guard_ref();
        let mut work = std::pin::pin!(work(gave_up.clone()));
        tokio::select! {
            biased;
            done = &mut work => done,
            () = given_up => {
                gave_up.cancel();
                work.await
            }
        }
    }
}

async fn cancelled(request: RequestCancellation) {
    request.cancelled().await;
}
