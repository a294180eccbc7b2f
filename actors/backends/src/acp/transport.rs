//! Messages over an agent's standard input and output, with bounds on what it may send.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{Sink, SinkExt, Stream, StreamExt, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead, FramedWrite, LinesCodec};

/// Room for the largest note, escaped.
pub const MESSAGE_BYTES_MAX: usize = 32 << 20;
/// From one prompt to the next. Loading a session replays all of it, pictures included.
const TRAFFIC_BYTES_MAX: usize = 512 << 20;
/// Of banners and stray log lines, likewise.
const NOISE_BYTES_MAX: usize = 256 << 10;

/// Counts what an agent has sent since the last prompt.
#[derive(Default)]
pub(super) struct Meter {
    traffic: AtomicUsize,
    noise: AtomicUsize,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
}

impl Meter {
    pub fn reset(&self) {
        self.traffic.store(0, Ordering::Relaxed);
        self.noise.store(0, Ordering::Relaxed);
    }

    pub fn traffic(&self) -> usize {
        self.traffic.load(Ordering::Relaxed)
    }

    /// The message that a line holds, or `None` if it is only noise. An error completes "The agent …".
    fn admit(&self, line: &[u8], has_spoken: bool) -> Result<Option<String>, String> {
        let exceeds = |count: &AtomicUsize, most| count.fetch_add(line.len() + 1, Ordering::Relaxed) > most;
        if exceeds(&self.traffic, TRAFFIC_BYTES_MAX) {
            return Err(format!("sent more than {} MiB at once", TRAFFIC_BYTES_MAX >> 20));
        }
        match str::from_utf8(line) {
            Ok(text) if serde_json::from_str::<Envelope>(text).is_ok() => Ok(Some(text.to_owned())),
            // It may have been the very answer that a turn waits for.
            _ if has_spoken && line.starts_with(b"{") => Err("sent a message that makes no sense".into()),
            _ if exceeds(&self.noise, NOISE_BYTES_MAX) => {
                Err("keeps printing text that is no message".into())
            }
            _ => Ok(None),
        }
    }
}

/// Ends at the first fault, after the messages that came before it.
pub(super) fn incoming(
    output: impl AsyncRead + Send + Unpin,
    meter: Arc<Meter>,
    on_fault: impl FnOnce(&str) + Send,
) -> impl Stream<Item = io::Result<String>> + Send {
    let lines = FramedRead::new(
        output,
        AnyDelimiterCodec::new_with_max_length(vec![b'\n'], vec![], MESSAGE_BYTES_MAX),
    );
    stream::unfold((lines, meter, on_fault, false), |(mut lines, meter, on_fault, has_spoken)| async move {
        loop {
            let admitted = match lines.next().await? {
                Ok(line) => meter.admit(&line, has_spoken),
                Err(AnyDelimiterCodecError::Io(_)) => return None,
                Err(_) => Err(format!("sent a message of more than {} MiB", MESSAGE_BYTES_MAX >> 20)),
            };
            match admitted {
                Ok(Some(message)) => return Some((Ok(message), (lines, meter, on_fault, true))),
                Ok(None) => {}
                Err(fault) => {
                    on_fault(&fault);
                    return None;
                }
            }
        }
    })
}

pub(super) fn outgoing(input: impl AsyncWrite + Send) -> impl Sink<String, Error = io::Error> + Send {
    SinkExt::<String>::sink_map_err(FramedWrite::new(input, LinesCodec::new()), io::Error::other)
}
