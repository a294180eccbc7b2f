//! Whether a log is whole.

use std::ops::ControlFlow;

use daybook_log::Reader;
use daybook_model::{Position, Stream};
use serde::Serialize;

use crate::{ReplayError, Source};

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub head: Position,
    pub events: u64,
    pub streams: u64,
    pub damage: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub problem: String,
    /// Relative to the profile.
    pub file: String,
    pub offset: u64,
    /// The streams that are known to be affected.
    pub streams: Vec<String>,
}

/// Checks every checksum, revision and key, and that every event can be understood.
pub fn verify(reader: &Reader) -> Result<Verdict, ReplayError> {
    let report = reader.verify()?;
    reader.replay(1, true, |_| ControlFlow::Continue(()))?;
    let findings = report.damage.into_iter().map(|damage| Finding {
        problem: damage.to_string(),
        streams: (damage.streams.iter())
            .filter_map(|stream| Some(Stream::from_parts(stream.kind, stream.id)?.to_string()))
            .collect(),
        file: damage.file,
        offset: damage.offset,
    });
    Ok(Verdict {
        head: report.head,
        events: report.events,
        streams: report.streams,
        damage: findings.collect(),
    })
}
