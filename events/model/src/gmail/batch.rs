//! What a Gmail approval freezes.

use serde::{Deserialize, Serialize};

pub const BODY_CHARS_MAX: usize = 100_000;
/// For a whole batch with its snapshot.
pub const SNAPSHOT_BYTES_MAX: usize = 8 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    pub workflow: String,
    /// The bodies come from a Dry run, not from a model or the web.
    pub simulated: bool,
    pub drafts: Vec<GmailDraft>,
    pub snapshot: Snapshot,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GmailDraft {
    /// One or more addresses, as they were typed.
    pub to: String,
    pub subject: String,
    pub body: String,
}

/// How the run arrived at the drafts, so that they can be explained after it has gone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The workflow as it ran.
    pub definition: String,
    /// Each finished step's title and output.
    pub outputs: Vec<(String, String)>,
}

impl Batch {
    /// What a reviewer must know before approving, if anything.
    pub fn caution(&self) -> Option<&'static str> {
        self.simulated.then_some(
            "The body is simulated: a Dry run asks no model and fetches no page. Approving still creates a real draft in Gmail.",
        )
    }
}
