//! One prompt to an agent, and everything that it says and asks until it answers.

mod listener;

use std::sync::atomic::{AtomicUsize, Ordering};

use agent_client_protocol::v1::schema::{CancelNotification, ContentBlock, ImageContent, PromptRequest};
use base64::prelude::{BASE64_STANDARD, Engine};
use daybook_model::chat::{Failure, FailureKind, Usage};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{AgentError, Session};
use crate::{Backend, Finish, Host, TurnRequest, Update};
use listener::Listener;

/// The most that one turn of an agent may add to the log.
pub const TURN_BYTES_MAX: usize = 32 << 20;
/// The least that a card or a new paragraph counts as, which bounds their number too.
const RECORD_BYTES_MIN: usize = 2 << 10;

/// What a turn may still add to the log.
#[derive(Default)]
pub(super) struct Room {
    used: AtomicUsize,
    full: CancellationToken,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    stop_reason: String,
    usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
}

/// The agent keeps its own history and has its tools from the connection, so the request's go unused.
impl Backend for Session {
    fn run<'a>(
        &'a self,
        request: TurnRequest,
        host: &'a dyn Host,
        stop: &'a CancellationToken,
    ) -> BoxFuture<'a, Result<Finish, Failure>> {
        self.take_turn(request, host, stop).boxed()
    }
}

impl Session {
    async fn take_turn(
        &self,
        request: TurnRequest,
        host: &dyn Host,
        stop: &CancellationToken,
    ) -> Result<Finish, Failure> {
        if stop.is_cancelled() {
            return Ok(Finish::Stopped);
        }
        let (shared, room) = (&self.link.shared, Room::default());
        let (sender, incoming) = mpsc::unbounded_channel();
        *shared.turn.lock() = Some(sender);
        shared.meter.reset();
        let answered = async {
            let answer = tokio::select! {
                biased;
                () = room.full.cancelled() => Err(self.flooded()),
                answer = self.prompt(blocks(request), stop) => answer,
            };
            *shared.turn.lock() = None;
            answer
        };
        let listener = Listener::new(host, &self.note_tools, &room, stop);
        let (answer, ()) = tokio::join!(answered, listener.listen(incoming));
        if room.full.is_cancelled() {
            return Err(self.flooded().into());
        }

        let answer = match answer {
            Err(AgentError::Refused(_)) if stop.is_cancelled() => return Ok(Finish::Stopped),
            answer => answer?,
        };
        if let Some(Tokens { input_tokens, output_tokens }) = answer.usage {
            host.report(Update::Usage(Usage { input_tokens, output_tokens }));
        }
        let failed = |kind, what| Err(Failure::new(kind, format!("{} {what}", shared.agent.label())));
        match answer.stop_reason.as_str() {
            _ if stop.is_cancelled() => Ok(Finish::Stopped),
            "cancelled" => Ok(Finish::Stopped),
            "max_tokens" => Ok(Finish::CutShort),
            "max_turn_requests" => {
                failed(FailureKind::ToolLimit, "reached its limit of steps. Ask it to go on.")
            }
            "refusal" => failed(FailureKind::Declined, "declined this request."),
            _ => Ok(Finish::Completed),
        }
    }

    /// Stop only asks. The agent answers once it has wound down, and Force stop is there if it never does.
    async fn prompt(
        &self,
        blocks: Vec<ContentBlock>,
        stop: &CancellationToken,
    ) -> Result<Answer, AgentError> {
        let request = PromptRequest::new(self.id.clone(), blocks);
        let mut answer = std::pin::pin!(self.link.request_untyped("session/prompt", request));
        let answer = tokio::select! {
            biased;
            answer = &mut answer => answer,
            () = stop.cancelled() => {
                // If this cannot be sent, the answer says why.
                let _ = self.link.peer.send_notification(CancelNotification::new(self.id.clone()));
                answer.await
            }
        };
        answer.map_err(|error| self.explain(error))
    }

    fn flooded(&self) -> AgentError {
        self.link
            .close(&format!("said more in one turn than the {} MiB that Daybook keeps", TURN_BYTES_MAX >> 20))
    }
}

impl Room {
    pub fn take(&self, bytes: usize) -> bool {
        let fits = self.used.fetch_add(bytes, Ordering::Relaxed) + bytes <= TURN_BYTES_MAX;
        if !fits {
            self.full.cancel();
        }
        fits
    }

    pub fn take_record(&self, bytes: usize) -> bool {
        self.take(bytes.max(RECORD_BYTES_MIN))
    }
}

fn blocks(request: TurnRequest) -> Vec<ContentBlock> {
    let text = |text: String| (!text.trim().is_empty()).then(|| ContentBlock::from(text));
    let images = request.pictures.iter().filter_map(|picture| {
        let (data, format) = (BASE64_STANDARD.encode(picture.encoded()?), picture.image.descriptor.format);
        Some(ContentBlock::Image(ImageContent::new(data, format.media_type())))
    });
    text(request.instructions).into_iter().chain(images).chain(text(request.prompt)).collect()
}
