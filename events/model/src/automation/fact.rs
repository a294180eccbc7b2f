//! What the log says about an automation.

use serde::{Deserialize, Serialize};

use crate::run::Outcome;
use crate::{Digest, RunId, Timestamp, VaultId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    /// Created or resumed. Nothing up to `baseline` runs.
    Activated {
        baseline: Timestamp,
        damage: usize,
    },
    /// Its content is the [`LiveVersion`].
    Pinned {
        pin: Pin,
    },
    /// Its content is the recurrence.
    TriggerSet {
        baseline: Timestamp,
    },
    Paused,
    Distrusted {
        damage: usize,
    },
    Deleted,
    Skipped {
        occurrence: Timestamp,
        reason: Skip,
    },
    Claimed {
        run: RunId,
        occurrence: Timestamp,
    },
    RunRequested {
        run: RunId,
        reserved: Option<Timestamp>,
    },
    RunEnded {
        run: RunId,
        outcome: Outcome,
        owed: Option<Timestamp>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// Never created, or deleted.
    #[default]
    Absent,
    Active,
    Paused,
    /// Paused because history may be missing.
    Distrusted,
}

/// Names a live version and the vault that it is bound to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub vault: VaultId,
    pub version: Digest,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveVersion {
    /// The vault's folder.
    pub root: String,
    /// The workflow, as a draft is stored.
    pub stored: String,
}

/// Why an occurrence did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    Missed,
    Overlap,
    Paused,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Absent => "Not automated",
            Self::Active => "Active",
            Self::Paused | Self::Distrusted => "Paused",
        }
    }
}

impl Skip {
    pub fn label(self) -> &'static str {
        match self {
            Self::Missed => "Daybook or its vault was closed, or the computer was asleep",
            Self::Overlap => "The previous run was still going",
            Self::Paused => "The automation was paused",
        }
    }
}
