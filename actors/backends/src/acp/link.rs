//! The connection itself. Its handlers never wait: they hand what arrives to the running turn.

use std::sync::{Arc, OnceLock};

use agent_client_protocol::v1::schema::{
    ReadTextFileRequest, ReadTextFileResponse, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SessionId, SessionNotification, SessionUpdate, WriteTextFileRequest,
    WriteTextFileResponse,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Client, Error, ErrorCode, JsonRpcRequest, Lines, UntypedMessage, is_connection_terminated,
    is_incoming_transport_closed, on_receive_notification, on_receive_request,
};
use daybook_model::agent::{Agent, Offer};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::transport::{self, Meter};
use super::{AgentError, offer};
use crate::{ToolCall, ToolResult};

pub(super) const NO_TURN: &str = "No turn is running, so Daybook does nothing for the agent.";

pub(super) struct Link {
    pub peer: ConnectionTo<agent_client_protocol::Agent>,
    pub shared: Arc<Shared>,
    _closes: DropGuard,
}

pub(super) struct Shared {
    pub agent: Agent,
    pub offer: watch::Sender<Offer>,
    pub session: OnceLock<SessionId>,
    /// With no turn listening, what the agent says is dropped. That is how a replayed history goes unrecorded.
    pub turn: Mutex<Option<mpsc::UnboundedSender<Incoming>>>,
    pub meter: Arc<Meter>,
    /// Completes "The agent …".
    fault: OnceLock<String>,
    closed: CancellationToken,
}

pub(super) enum Incoming {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Responder<RequestPermissionResponse>),
    Read(ReadTextFileRequest, Responder<ReadTextFileResponse>),
    Write(WriteTextFileRequest, Responder<WriteTextFileResponse>),
    NoteTool { call: ToolCall, gave_up: CancellationToken, reply: oneshot::Sender<ToolResult> },
}

impl Link {
    pub async fn start(
        offer: Offer,
        input: impl AsyncWrite + Send + 'static,
        output: impl AsyncRead + Send + Unpin + 'static,
    ) -> Result<Self, AgentError> {
        let shared = Arc::new(Shared {
            agent: offer.agent,
            offer: watch::Sender::new(offer),
            session: OnceLock::new(),
            turn: Mutex::default(),
            meter: Arc::default(),
            fault: OnceLock::new(),
            closed: CancellationToken::new(),
        });
        let closes = shared.closed.clone().drop_guard();
        let (connected, peer) = oneshot::channel();
        let running = shared.clone();
        tokio::spawn(async move {
            let _closes = running.closed.drop_guard_ref();
            running.closed.run_until_cancelled(dispatch(&running, input, output, connected)).await;
        });
        let peer = peer.await.map_err(|_| shared.cause())?;
        Ok(Self { peer, shared, _closes: closes })
    }

    pub fn offer(&self) -> Offer {
        self.shared.offer.borrow().clone()
    }

    pub async fn request<R: JsonRpcRequest>(&self, request: R) -> Result<R::Response, Error> {
        tokio::select! {
            biased;
            answer = self.peer.send_request(request).block_task() => answer,
            () = self.shared.closed.cancelled() => Err(Error::internal_error()),
        }
    }

    /// For answers of which the stable schema leaves a part out.
    pub async fn request_untyped<T: DeserializeOwned>(
        &self,
        method: &str,
        request: impl Serialize,
    ) -> Result<T, Error> {
        let answer = self.request(UntypedMessage::new(method, request)?).await?;
        serde_json::from_value(answer).map_err(|_| {
            self.close("gave an answer that makes no sense");
            Error::parse_error()
        })
    }

    /// `fault` completes "The agent …".
    pub fn close(&self, fault: &str) -> AgentError {
        if !self.shared.closed.is_cancelled() {
            self.shared.blame(fault);
        }
        self.shared.close();
        self.shared.cause()
    }

    pub async fn closed(&self) -> AgentError {
        self.shared.closed.cancelled().await;
        self.shared.cause()
    }

    /// Why the connection ended, if that is what `error` comes from.
    pub fn cause_of(&self, error: &Error) -> Option<AgentError> {
        let has_ended = self.shared.closed.is_cancelled()
            || is_incoming_transport_closed(error)
            || is_connection_terminated(error);
        has_ended.then(|| self.shared.cause())
    }
}

impl Shared {
    pub fn close(&self) {
        self.closed.cancel();
    }

    /// Gives `incoming` to the running turn, or else declines it.
    pub fn deliver(&self, incoming: Incoming) {
        let unheard = match &*self.turn.lock() {
            Some(turn) => turn.send(incoming).err().map(|unsent| unsent.0),
            None => Some(incoming),
        };
        unheard.into_iter().for_each(Incoming::decline);
    }

    fn deliver_for(&self, session: &SessionId, incoming: Incoming) -> Result<(), Error> {
        // The first updates can overtake the answer that names the session.
        if self.session.get().is_some_and(|own| own != session) {
            incoming.decline();
            return Ok(());
        }
        if let Incoming::Update(update) = &incoming {
            self.offer.send_if_modified(|offer| offer::take_update(offer, update));
        }
        self.deliver(incoming);
        Ok(())
    }

    fn blame(&self, fault: &str) {
        self.fault.get_or_init(|| fault.to_owned());
    }

    fn cause(&self) -> AgentError {
        let agent = self.agent.label();
        AgentError::Disconnected(match self.fault.get() {
            Some(fault) => format!("{agent} {fault}, so it was disconnected. Reconnect to go on."),
            None => format!("{agent} has stopped. Reconnect to go on."),
        })
    }
}

impl Incoming {
    pub fn decline(self) {
        // An answer fails only once the connection has gone, and then nobody waits for it.
        let _ = match self {
            Self::Update(_) | Self::NoteTool { .. } => Ok(()),
            Self::Permission(_, responder) => {
                responder.respond(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled))
            }
            Self::Read(_, responder) => responder.respond_with_error(refusal(NO_TURN)),
            Self::Write(_, responder) => responder.respond_with_error(refusal(NO_TURN)),
        };
    }
}

/// Agents show their model the message, and not the data.
pub(super) fn refusal(reason: impl Into<String>) -> Error {
    Error::new(ErrorCode::INVALID_PARAMS, reason)
}

async fn dispatch(
    shared: &Arc<Shared>,
    input: impl AsyncWrite + Send + 'static,
    output: impl AsyncRead + Send + Unpin + 'static,
    connected: oneshot::Sender<ConnectionTo<agent_client_protocol::Agent>>,
) {
    let blamed = shared.clone();
    let incoming = transport::incoming(output, shared.meter.clone(), move |fault| blamed.blame(fault));
    let ended = Client
        .v1()
        .on_receive_notification(
            async |said: SessionNotification, _| {
                shared.deliver_for(&said.session_id, Incoming::Update(said.update.into()))
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async |request: RequestPermissionRequest, responder, _| {
                shared
                    .deliver_for(&request.session_id.clone(), Incoming::Permission(request.into(), responder))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: ReadTextFileRequest, responder, _| {
                shared.deliver_for(&request.session_id.clone(), Incoming::Read(request, responder))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: WriteTextFileRequest, responder, _| {
                shared.deliver_for(&request.session_id.clone(), Incoming::Write(request, responder))
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(transport::outgoing(input), incoming), async |peer: ConnectionTo<_>| {
            let _ = connected.send(peer.clone());
            peer.incoming_closed().await;
            // Without waiting to flush to an agent that may not be reading.
            shared.close();
            Ok(())
        })
        .await;
    if ended.is_err() {
        tracing::debug!("an agent's connection broke");
    }
}
