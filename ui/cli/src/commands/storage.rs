//! `daybook storage`.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Subcommand;
use daybook_engine::Engine;
use daybook_engine::storage::{self, Backup, SetAside, Usage};
use daybook_engine::storage::{BACKUP_WARNING, DISCARD_WARNING, RESTORE_WARNING, SALVAGE_WARNING};
use daybook_log::Reader;
use daybook_model::words::size;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::absolute;
use crate::console::{Console, DECLINED, confirm_here, is_interactive, result_here};
use crate::protocol::Exit;
use crate::render;

#[derive(Subcommand)]
pub enum StorageCommand {
    #[command(flatten)]
    Owned(Upkeep),
    /// Put a backup in the place of the log, which is set aside. Daybook must not be running
    Restore {
        #[arg(value_parser = absolute())]
        file: PathBuf,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// Make a damaged log whole, with all that can be read. Daybook must not be running
    Salvage {
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
}

/// What the profile's owner does while it runs.
#[derive(Subcommand, Serialize, Deserialize)]
pub enum Upkeep {
    /// Show what takes the space, and how long it is kept (the default)
    Show,
    /// Remove what is deleted or has expired
    Compact,
    /// Write the log and its keys to one file
    Backup {
        #[arg(value_parser = absolute())]
        file: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Remove what a restore or a salvage has set aside
    Discard {
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
}

pub async fn run(engine: &Engine, command: Upkeep, console: &Console) -> anyhow::Result<()> {
    match command {
        Upkeep::Show => {
            let usage = engine.storage_usage().await?;
            console.result(|| json!(usage), || table(&usage));
        }
        Upkeep::Compact => {
            let freed = engine.compact().await?;
            console.result(|| json!(freed), || format!("{}\n", freed.report()));
        }
        Upkeep::Backup { file, force } => {
            let backup = engine.back_up(file, force).await?;
            let file = render::line(&backup.file.to_string_lossy());
            console.result(|| describe(&backup), || format!("Wrote {file} ({}).\n", size(backup.bytes)));
            console.progress(format!("{BACKUP_WARNING}\n"));
        }
        Upkeep::Discard { yes } => {
            if !yes {
                let advice = "Nothing was removed. Pass --yes to remove what is set aside for good.";
                console.require_consent(&format!("{DISCARD_WARNING}\nDiscard them?"), advice).await?;
            }
            let removed = engine.discard_set_aside().await?;
            console.result(|| json!(removed), || format!("{}\n", SetAside::report(&removed)));
        }
    }
    Ok(())
}

pub fn restore(profile: &Path, file: &Path, yes: bool, json: bool) -> anyhow::Result<Exit> {
    let made = render::local_time(Backup::read(file)?.made);
    confirm(&format!("This backup was made on {made}. {RESTORE_WARNING}"), "Restore it?", yes)?;
    let restored = storage::restore(profile, file)?;
    let set_aside = restored.set_aside.as_deref().map(Path::to_string_lossy);
    print(json, json!({ "backup": describe(&restored.backup), "set_aside": set_aside }), &restored.report())
}

pub fn salvage(profile: &Path, yes: bool, json: bool) -> anyhow::Result<Exit> {
    let is_whole = Reader::open(profile)?.verify()?.damage.is_empty();
    if !is_whole {
        confirm(&format!("The log is damaged. {SALVAGE_WARNING}"), "Salvage it?", yes)?;
    }
    let Some(salvaged) = (if is_whole { None } else { storage::salvage(profile)? }) else {
        return print(json, json!({ "damage": [] }), storage::NOTHING_TO_SALVAGE);
    };
    let streams: Vec<_> = salvaged.streams.iter().map(ToString::to_string).collect();
    let details =
        salvaged.damage.iter().cloned().chain(streams.iter().map(|stream| format!("affects {stream}")));
    let text = details.fold(salvaged.report(), |text, line| format!("{text}\n  {line}"));
    let value = json!({
        "damage": salvaged.damage,
        "lost_events": salvaged.lost_events,
        "lost_contents": salvaged.lost_contents,
        "lost_hash_key": salvaged.lost_hash_key,
        "streams": streams,
        "original": salvaged.original.to_string_lossy(),
    });
    print(json, value, &text)
}

fn describe(backup: &Backup) -> Value {
    let Backup { file, bytes, made, head } = backup;
    json!({ "file": file.to_string_lossy(), "bytes": bytes, "made": render::instant(*made), "head": head })
}

fn table(usage: &Usage) -> String {
    let width = usage.shares.iter().map(|share| share.name.len()).max().unwrap_or(0);
    let row =
        |name, bytes, kept| format!("{}\n", format!("{name:width$}  {:>8}  {kept}", size(bytes)).trim_end());
    let rows: String = usage.shares.iter().map(|share| row(share.name, share.bytes, &*share.kept)).collect();
    let aside: String = usage.set_aside.iter().map(|aside| render::line(&aside.describe()) + "\n").collect();
    let advice = if aside.is_empty() { "" } else { "`daybook storage discard` removes what is set aside.\n" };
    format!("{rows}{}\n{}\n{aside}{advice}", row("In all", usage.bytes, ""), usage.outlook())
}

fn confirm(warning: &str, question: &str, yes: bool) -> anyhow::Result<()> {
    match yes || confirm_here(&format!("{warning}\n{question}")) {
        true => Ok(()),
        false if is_interactive() => bail!(DECLINED),
        false => bail!("{warning} Pass --yes to confirm."),
    }
}

fn print(json: bool, value: Value, text: &str) -> anyhow::Result<Exit> {
    result_here(json, || value, || format!("{}\n", render::plain(text)))?;
    Ok(Exit::Done)
}
