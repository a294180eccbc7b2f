//! `daybook note`.

use std::io::Write;

use anyhow::Context;
use daybook_engine::Engine;
use daybook_model::approval::Caller;
use daybook_notes::{NotePath, Vault};
use daybook_projections::HistoryEntry;
use serde_json::{Value, json};

use super::{find_id, find_note};
use crate::arguments::{HistoryCommand, Search};
use crate::console::Console;
use crate::protocol::Exit;
use crate::render::{self, Paint};

/// Needs no profile.
pub fn search(search: &Search, json: bool) -> anyhow::Result<Exit> {
    let hits = Vault::open(&search.vault.folder)?.search(&search.query.join(" "), search.limit)?;
    let text = if json {
        render::json(
            &hits.iter().map(|hit| json!({ "path": hit.path.as_str(), "snippet": hit.snippet })).collect(),
        )
    } else {
        hits.iter()
            .map(|hit| format!("{}: {}\n", render::line(hit.path.as_str()), render::line(&hit.snippet)))
            .collect()
    };
    std::io::stdout().write_all(text.as_bytes())?;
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
            let stands = |entry: &&HistoryEntry| {
                !entry.reverted && !matches!(entry.write.caller, Caller::Revert { .. })
            };
            let write = match id {
                Some(typed) => find_id(&typed, "write", entries.iter().map(|entry| entry.write.approval))?,
                None => {
                    entries
                        .iter()
                        .find(stands)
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
