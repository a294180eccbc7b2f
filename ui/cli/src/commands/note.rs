//! `daybook note`.

use anyhow::Context;
use clap::{Args, Subcommand};
use daybook_engine::Engine;
use daybook_notes::{Hit, NotePath, Vault};
use daybook_projections::HistoryEntry;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{find_id, find_note};
use crate::arguments::VaultFolder;
use crate::console::{Console, result_here};
use crate::protocol::Exit;
use crate::render::{self, Paint};

#[derive(Subcommand)]
pub enum NoteCommand {
    /// Search the vault, best matches first
    Search(Search),
    #[command(flatten)]
    Owned(HistoryCommand),
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub vault: VaultFolder,
    /// The most results to print
    #[arg(long, default_value_t = 20)]
    pub limit: usize,
    /// Words that must all occur; put a phrase in double quotes
    #[arg(required = true)]
    pub query: Vec<String>,
}

#[derive(Subcommand, Serialize, Deserialize)]
pub enum HistoryCommand {
    /// What the assistant wrote to a note, latest first
    History {
        #[command(flatten)]
        vault: VaultFolder,
        path: String,
    },
    /// Take one write back, keeping later edits
    Revert {
        #[command(flatten)]
        vault: VaultFolder,
        /// The note, or just the ID of the write
        #[arg(value_name = "PATH")]
        target: String,
        /// The write, from `note history` [default: the assistant's latest that still stands]
        id: Option<String>,
    },
}

/// Needs no profile.
pub fn search(search: &Search, json: bool) -> anyhow::Result<Exit> {
    let hits = Vault::open(&search.vault.folder)?.search(&search.query.join(" "), search.limit)?;
    let to_json = |hit: &Hit| json!({ "path": hit.path.as_str(), "snippet": hit.snippet });
    let to_text =
        |hit: &Hit| format!("{}: {}\n", render::line(hit.path.as_str()), render::line(&hit.snippet));
    result_here(json, || hits.iter().map(to_json).collect(), || hits.iter().map(to_text).collect())?;
    if hits.is_empty() && !json {
        eprintln!("No note matches.");
    }
    Ok(Exit::Done)
}

pub async fn run(engine: &Engine, command: HistoryCommand, console: &Console) -> anyhow::Result<()> {
    match command {
        HistoryCommand::History { vault, path } => {
            let vault = engine.open_vault(&vault.folder).await?;
            let path = find_note(&vault, &console.folder, &path)?;
            let history = engine.note_history(&vault, &path).await?;
            console.result(
                || history.entries.iter().map(|entry| to_json(entry, history.note)).collect(),
                || {
                    let name =
                        format!("{} is note/{} in the log.\n", render::line(path.as_str()), history.note);
                    let entries = history.entries.iter().map(|entry| describe(entry, console.paint));
                    let none = history.entries.is_empty().then(|| "It has no history.\n".to_owned());
                    std::iter::once(name).chain(entries).chain(none).collect()
                },
            );
        }
        HistoryCommand::Revert { vault, target, id } => {
            let vault = engine.open_vault(&vault.folder).await?;
            let (path, id) = match (target.parse(), id) {
                (Ok(write), None) => (NotePath::new(engine.review(write).await?.path())?, Some(target)),
                (_, id) => (find_note(&vault, &console.folder, &target)?, id),
            };
            let entries = engine.note_history(&vault, &path).await?.entries;
            let write = match id {
                Some(typed) => find_id(&typed, "write", entries.iter().map(|entry| entry.write.approval))?,
                None => {
                    entries
                        .iter()
                        .find(|entry| entry.still_stands())
                        .with_context(|| format!("{path} has no write to revert."))?
                        .write
                        .approval
                }
            };
            let revert = engine.revert(&vault, &path, write).await?;
            console.result(
                || json!({ "id": revert.id, "reverted": write, "path": path.as_str() }),
                || format!("Reverted that write to {}.\n", render::line(path.as_str())),
            );
        }
    }
    Ok(())
}

fn describe(entry: &HistoryEntry, paint: Paint) -> String {
    let title = format!("{}  {}", entry.write.approval, render::local_time(entry.time));
    let mut lines = vec![paint.bold(&title), render::line(&entry.account())];
    lines.extend(entry.prompt.iter().map(|prompt| format!("Asked: {}", render::line(prompt))));
    format!("\n{}\n{}", lines.join("\n"), paint.diff(&entry.written))
}

fn to_json(entry: &HistoryEntry, note: daybook_model::NoteId) -> Value {
    json!({
        "id": entry.write.approval,
        "note": note,
        "path": entry.written.edit.path,
        "time": render::instant(entry.time),
        "by": entry.write.caller.id(),
        "model": entry.model,
        "thread": entry.write.caller.conversation(),
        "prompt": entry.prompt,
        "approved_by": entry.write.accepted.by,
        "channel": entry.write.accepted.channel,
        "reverted": entry.reverted,
        "diff": Paint(false).diff(&entry.written),
    })
}
