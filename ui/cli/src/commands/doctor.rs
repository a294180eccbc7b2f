//! `daybook doctor`.

use std::path::Path;

use daybook_inspect::{Check, CheckStatus};
use daybook_model::Channel;
use serde_json::json;

use crate::client::Session;
use crate::console::result_here;
use crate::protocol::{Exit, Job, Task};
use crate::render;

pub async fn run(profile: &Path, json: bool) -> anyhow::Result<Exit> {
    // The log is checked from here, so that there is a report even when no engine can start on it.
    let log = Check::of_log(super::log::verify_alone(profile));
    let checks = [vec![log], check_setup(profile).await].concat();
    let lines = || checks.iter().map(|check| render::check(check) + "\n").collect();
    result_here(json, || json!(checks), lines)?;
    Ok(if checks.iter().any(|check| check.status == CheckStatus::Failed) { Exit::Failed } else { Exit::Done })
}

/// The report without its line on the log.
pub async fn check_setup(profile: &Path) -> Vec<Check> {
    ask_owner(profile).await.unwrap_or_else(|_| {
        // The cause may name a folder.
        let detail = "It cannot be opened, or its owner does not answer. To see why, run `daybook pending`.";
        vec![Check::new("profile", CheckStatus::Failed, detail)]
    })
}

async fn ask_owner(profile: &Path) -> anyhow::Result<Vec<Check>> {
    let mut session = Session::open(profile, Channel::CommandLine).await?;
    let output = session.fetch(&Job::new(Task::CheckSetup)).await;
    session.close().await;
    Ok(serde_json::from_str(&output?)?)
}
