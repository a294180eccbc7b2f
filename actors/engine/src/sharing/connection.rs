//! JSON messages, one a line, between a command and the profile's owner.

use std::io;

use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::codec::{FramedRead, LinesCodec};

/// Room for an edit of the largest note, escaped.
const MESSAGE_BYTES_MAX: usize = 256 << 20;

pub struct Connection {
    pub incoming: Incoming,
    pub outgoing: Outgoing,
}

pub struct Incoming(FramedRead<Box<dyn AsyncRead + Send + Unpin>, LinesCodec>);

pub struct Outgoing(Box<dyn AsyncWrite + Send + Unpin>);

impl Connection {
    pub(super) fn new(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        let lines =
            FramedRead::new(Box::new(reader) as _, LinesCodec::new_with_max_length(MESSAGE_BYTES_MAX));
        Self { incoming: Incoming(lines), outgoing: Outgoing(Box::new(writer)) }
    }

    /// Both ends in one process, so that an owner runs its own command just as it runs a guest's.
    pub fn pair() -> (Self, Self) {
        let (near, far) = tokio::io::duplex(1 << 16);
        (Self::new(near), Self::new(far))
    }
}

impl Incoming {
    /// `None` once the other end has gone. Safe to cancel.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let Some(line) = self.0.next().await else { return Ok(None) };
        Ok(Some(serde_json::from_str(&line.map_err(io::Error::other)?)?))
    }
}

impl Outgoing {
    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.write_all(&line).await
    }
}
