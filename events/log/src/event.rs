//! What the log hands back.

use uuid::Uuid;

use crate::{Position, StreamId};

/// An event as it was committed. A scan lends its bytes (`B` is `&[u8]`); a stream read owns them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredEvent<B = Vec<u8>> {
    pub position: Position,
    pub stream: StreamId,
    /// The stream's revision once this event is applied, so 1 for its first.
    pub revision: u64,
    pub time: u64,
    pub command: Uuid,
    pub header: B,
    pub facts: B,
    pub content: Content<B>,
}

/// An event's content, or why it is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<B = Vec<u8>> {
    /// The event has none, or the read did not ask for it.
    None,
    Present(B),
    Erased,
    Expired,
    /// Its key is gone or wrong, though nobody erased it. This is damage.
    Missing,
}

/// Events of one stream, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    pub events: Vec<StoredEvent>,
    /// The stream may have lost events. It can be shown, but it takes more only `despite_damage`.
    pub damaged: bool,
}

impl StoredEvent<&[u8]> {
    /// Copies the borrowed bytes.
    pub fn owned(&self) -> StoredEvent {
        StoredEvent {
            position: self.position,
            stream: self.stream,
            revision: self.revision,
            time: self.time,
            command: self.command,
            header: self.header.to_vec(),
            facts: self.facts.to_vec(),
            content: match self.content {
                Content::None => Content::None,
                Content::Present(bytes) => Content::Present(bytes.to_vec()),
                Content::Erased => Content::Erased,
                Content::Expired => Content::Expired,
                Content::Missing => Content::Missing,
            },
        }
    }
}
