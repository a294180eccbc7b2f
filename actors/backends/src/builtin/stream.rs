//! Reading one answer from a stream of server-sent events.

use std::num::NonZeroUsize;
use std::time::Duration;

use daybook_network::root_cause;
use reqwest::Response;
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};

use super::fault::{Complaint, Fault};
use crate::Host;
use crate::wire::{Answer, Wire};

/// One event may repeat the whole answer, its reasoning and the instructions.
const EVENT_BYTES_MAX: NonZeroUsize = NonZeroUsize::new(16 << 20).unwrap();
/// Framing included: 128,000 tokens, one to an event, come to about 40 MB.
const STREAM_BYTES_MAX: usize = 128 << 20;
const DRAIN_TIME_MAX: Duration = Duration::from_secs(2);

pub(super) async fn read<W: Wire>(mut response: Response, host: &dyn Host) -> Result<Answer, Fault> {
    let mut wire = W::default();
    let mut decoder = SseDecoder::with_limit(EVENT_BYTES_MAX);
    let mut stream_bytes = 0;
    let mut saw_event = false;
    let interruption = 'stream: loop {
        let mut chunk = match response.chunk().await {
            Ok(Some(chunk)) => chunk,
            Ok(None) if saw_event => break None,
            Ok(None) => return Err(Fault::NotAStream),
            Err(error) => break Some(root_cause(&error.without_url())),
        };
        stream_bytes += chunk.len();
        if stream_bytes > STREAM_BYTES_MAX {
            return Err(Fault::ReplyTooLarge);
        }
        while let Some(event) = decoder.next(&mut chunk) {
            let SseEvent::Message(event) = event.map_err(|_| Fault::ReplyTooLarge)? else { continue };
            saw_event = true;
            let ended = match event.data.trim() {
                "" => false,
                "[DONE]" => true,
                data => wire.decode(&parse(&event.event, data)?, host).is_break(),
            };
            if ended {
                tokio::spawn(tokio::time::timeout(DRAIN_TIME_MAX, drain(response)));
                break 'stream None;
            }
        }
    };
    wire.finish().ok_or_else(|| Fault::Broke(interruption.unwrap_or("the stream ended early".to_owned())))
}

/// Turns the error events of every wire into faults, so that no wire has to.
fn parse(name: &str, data: &str) -> Result<Value, Fault> {
    if name == "error" {
        return Err(Fault::MidStream(Complaint::from_body(data)));
    }
    let Ok(mut event @ Value::Object(_)) = serde_json::from_str(data) else {
        return Err(Fault::Broke("an event was not a JSON object".to_owned()));
    };
    for holder in [&event, &event["response"]] {
        if holder["type"] == "error" || !holder["error"].is_null() {
            return Err(Fault::MidStream(Complaint::from_json(holder)));
        }
    }
    // Servers name an event in its data, on its `event:` line, or both.
    if event["type"].is_null() {
        event["type"] = name.into();
    }
    Ok(event)
}

/// A connection is reused only once its body has been read to the end, which the turn need not wait for.
async fn drain(mut response: Response) {
    while let Ok(Some(_)) = response.chunk().await {}
}
