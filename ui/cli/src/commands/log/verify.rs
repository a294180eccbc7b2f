//! `daybook log verify`.

use std::path::Path;

use anyhow::Context;
use daybook_inspect::{Bundle, ReplayError, Verdict};
use daybook_log::Reader;
use daybook_model::words::count;
use serde_json::json;

use super::Printer;
use crate::client::Session;
use crate::protocol::{Exit, Job, Task};

pub fn run(bundle: Option<&Path>, profile: &Path, out: &mut Printer) -> anyhow::Result<Exit> {
    let verdict = match bundle {
        Some(file) => Bundle::open(file).with_context(|| file.display().to_string())?.verify()?,
        None => match tokio::runtime::Runtime::new()?.block_on(ask_owner(profile)) {
            Some(verdict) => verdict,
            None => verify_alone(profile)?,
        },
    };
    let exit = if verdict.is_whole() { Exit::Done } else { Exit::Failed };
    if out.json {
        out.value(&json!(verdict))?;
        return Ok(exit);
    }
    out.line(verdict.headline())?;
    for finding in &verdict.damage {
        out.line(format!("  {}", finding.problem))?;
        finding.streams.iter().try_for_each(|stream| out.line(format!("    affects {stream}")))?;
    }
    for contradiction in &verdict.contradictions {
        out.line(format!("  event {}: {}", contradiction.position, contradiction.problem))?;
    }
    verdict.absences.sentences().try_for_each(|sentence| out.line(format!("{sentence}.")))?;
    if bundle.is_some() && !verdict.damage.is_empty() {
        out.line("The bundle itself is intact. The damage is in the profile that it was exported from.")?;
    }
    if verdict.snapshots + verdict.checkpoints > 0 {
        let (snapshots, checkpoints) =
            (count(verdict.snapshots, "snapshot"), count(verdict.checkpoints, "checkpoint"));
        out.line(format!("Compared {snapshots} and {checkpoints} with a full replay."))?;
    }
    Ok(exit)
}

/// Takes no lock, and changes nothing in the profile.
pub fn verify_alone(profile: &Path) -> Result<Verdict, ReplayError> {
    let reader = Reader::open(profile)?;
    daybook_inspect::verify(&reader, Some(&reader.caches()?))
}

/// A running owner has snapshots that have not reached the disk, which only it can compare.
async fn ask_owner(profile: &Path) -> Option<Verdict> {
    let verdict = Session::join(profile).await?.fetch(&Job::new(Task::VerifyLog)).await.ok()?;
    serde_json::from_str(&verdict).ok()
}
