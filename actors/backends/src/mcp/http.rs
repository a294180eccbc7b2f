//! The same tools over streamable HTTP, for one client on this machine.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::header::AUTHORIZATION;
use http::{Request, Response, StatusCode};
use http_body_util::combinators::BoxBody;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::McpServer;
use crate::acp::MESSAGE_BYTES_MAX;

/// Before accepting again, as when the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Dropping it closes the port and every connection to it.
pub struct HttpServer {
    address: SocketAddr,
    gate: Arc<Gate>,
    _serves: DropGuard,
}

struct Gate {
    authorization: String,
    service: StreamableHttpService<McpServer, LocalSessionManager>,
    closed: CancellationToken,
}

impl McpServer {
    pub async fn serve_http(self) -> io::Result<HttpServer> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, closed) = (listener.local_addr()?, CancellationToken::new());
        // No origin is allowed, so every request from a web page is refused.
        let config = StreamableHttpServerConfig::default()
            .enforce_origin_validation()
            .with_max_request_body_bytes(MESSAGE_BYTES_MAX)
            .with_cancellation_token(closed.clone());
        let mut sessions = LocalSessionManager::default();
        // A conversation may rest for hours between two turns.
        sessions.session_config.keep_alive = None;
        let gate = Arc::new(Gate {
            authorization: format!("Bearer {}", BASE64_URL_SAFE_NO_PAD.encode(secret)),
            service: StreamableHttpService::new(move || Ok(self.clone()), Arc::new(sessions), config),
            closed: closed.clone(),
        });
        tokio::spawn(gate.clone().accept(listener));
        Ok(HttpServer { address, gate, _serves: closed.drop_guard() })
    }
}

impl HttpServer {
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// What every request must carry in its `Authorization` header.
    pub fn authorization(&self) -> &str {
        &self.gate.authorization
    }
}

impl Gate {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        while let Some(accepted) = self.closed.run_until_cancelled(listener.accept()).await {
            match accepted {
                Ok((stream, _)) => drop(tokio::spawn(self.clone().serve(stream))),
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            }
        }
    }

    async fn serve(self: Arc<Self>, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let service = service_fn(|request| self.answer(request));
        // The timer is what lets hyper drop a client that never sends its headers.
        let connection =
            http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service);
        self.closed.run_until_cancelled(connection).await;
    }

    async fn answer(
        &self,
        request: Request<Incoming>,
    ) -> Result<Response<BoxBody<Bytes, Infallible>>, Infallible> {
        let given = request.headers().get(AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
        if given.ct_eq(self.authorization.as_bytes()).into() {
            return Ok(self.service.handle(request).await);
        }
        let mut refusal = Response::default();
        *refusal.status_mut() = StatusCode::UNAUTHORIZED;
        Ok(refusal)
    }
}
