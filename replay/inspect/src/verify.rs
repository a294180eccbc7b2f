//! Whether a log is whole, and whether its events could have happened.

mod audit;

use daybook_log::{Damage, Reader};
use daybook_model::words::count;
use daybook_model::{Position, Stream};
use serde::{Deserialize, Serialize};

pub(crate) use audit::Audit;

use crate::{Absences, Bundle, Caches, Check, CheckStatus, ReplayError};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub head: Position,
    pub events: u64,
    pub streams: u64,
    /// How many were compared with a full replay.
    pub snapshots: u64,
    pub checkpoints: u64,
    pub absences: Absences,
    pub damage: Vec<Finding>,
    /// The first of them, if there are very many.
    pub contradictions: Vec<Contradiction>,
}

/// Bytes or keys that were lost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub problem: String,
    /// Relative to the profile.
    pub file: String,
    pub offset: u64,
    /// The streams that are known to be affected.
    pub streams: Vec<String>,
}

/// An event that is intact, and disagrees with the rules or with what was cached of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contradiction {
    pub position: Position,
    pub problem: String,
}

/// Checks every checksum, revision, key and transition, and compares `caches` with a full replay.
pub fn verify(reader: &Reader, caches: Option<&dyn Caches>) -> Result<Verdict, ReplayError> {
    let damage = reader.verify()?.damage;
    Ok(audit::audit(reader, caches)?.with_losses(&damage, Absences::read(reader)?))
}

impl Bundle {
    /// Its own checksums were checked when it was opened. The damage is that of the log it came from.
    pub fn verify(&self) -> Result<Verdict, ReplayError> {
        Ok(audit::audit(self, None)?.with_losses(&self.manifest.damage, self.manifest.absences.clone()))
    }
}

impl Verdict {
    pub fn is_whole(&self) -> bool {
        self.damage.is_empty() && self.contradictions.is_empty()
    }

    pub fn headline(&self) -> String {
        let size = format!("{} in {}", count(self.events, "event"), count(self.streams, "stream"));
        match (self.damage.len(), self.contradictions.len()) {
            // A mistyped folder reads as an empty profile, and must not pass for a healthy one.
            (0, 0) if self.events == 0 => "The log has no events.".into(),
            (0, 0) => format!("The log is whole: {size}."),
            (0, _) => format!("The log contradicts itself. It has {size}."),
            (places, _) => {
                format!("The log is damaged in {}. {size} can still be read.", count(places, "place"))
            }
        }
    }

    pub(crate) fn with_losses(self, damage: &[Damage], absences: Absences) -> Self {
        let findings = damage.iter().map(|damage| Finding {
            problem: damage.to_string(),
            file: damage.file.clone(),
            offset: damage.offset,
            streams: (damage.streams.iter())
                .filter_map(|stream| Some(Stream::from_parts(stream.kind, stream.id)?.to_string()))
                .collect(),
        });
        Self { damage: findings.collect(), absences, ..self }
    }
}

impl Check {
    /// The doctor's line on the log. The log's errors name no path.
    pub fn of_log(verdict: Result<Verdict, ReplayError>) -> Self {
        let (status, detail) = match verdict {
            Ok(verdict) if verdict.is_whole() => (CheckStatus::Ok, verdict.headline()),
            Ok(verdict) => {
                (CheckStatus::Failed, format!("{} `daybook log verify` says where.", verdict.headline()))
            }
            Err(error) => (CheckStatus::Failed, error.to_string()),
        };
        Self::new("log", status, detail)
    }
}
