//! `daybook thread`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Subcommand;
use daybook_engine::{Engine, ThreadSummary, TranscriptFeed};
use daybook_model::turn::{Outcome, Status, Voice};
use daybook_model::{ConversationId, Refusal};
use daybook_projections::{Part, Transcript, TurnView};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{create_file, find_id, review};
use crate::arguments::absolute;
use crate::console::Console;
use crate::render::{self, Paint};

const DAMAGED: &str = "Part of this conversation was lost to damage, so it cannot be continued.";

#[derive(Subcommand, Serialize, Deserialize)]
pub enum ThreadCommand {
    /// List them, latest first
    List,
    /// Print one
    Show { id: String },
    /// List those that hold all of these words
    Search {
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Write one as Markdown
    Export {
        id: String,
        /// A new file [default: standard output]
        #[arg(value_parser = absolute())]
        file: Option<PathBuf>,
    },
    /// Give one another title
    Rename { id: String, title: String },
    /// Copy one, and print the copy's ID
    Fork { id: String },
    /// Delete one for good, by destroying its key
    Delete { id: String },
}

pub async fn run(engine: &Engine, command: ThreadCommand, console: &Console) -> anyhow::Result<()> {
    match command {
        ThreadCommand::List => {
            let threads = engine.threads().await?;
            console.result(
                || threads.iter().map(summary_json).collect(),
                || threads.iter().map(summary_line).collect(),
            );
            if threads.is_empty() && !console.json {
                console.progress("There are no conversations yet. Start one with `daybook ask`.\n");
            }
        }
        ThreadCommand::Show { id } => {
            let transcript = open(engine, &id).await?.current();
            console.result(|| to_json(&transcript), || to_text(&transcript, console.paint));
        }
        ThreadCommand::Search { query } => {
            let found = engine.search_threads(&query.join(" ")).await?;
            let to_json = |(thread, snippet): &(_, String)| {
                let mut summary = summary_json(thread);
                summary["snippet"] = snippet.as_str().into();
                summary
            };
            let to_text = |(thread, snippet): &(_, String)| {
                format!("{}    {}\n", summary_line(thread), render::line(snippet))
            };
            console.result(|| found.iter().map(to_json).collect(), || found.iter().map(to_text).collect());
            if found.is_empty() && !console.json {
                console.progress("No conversation matches.\n");
            }
        }
        ThreadCommand::Export { id, file } => {
            let transcript = open(engine, &id).await?.current();
            let markdown = transcript.to_markdown();
            let Some(file) = file else {
                console.result(|| to_json(&transcript), || render::plain(&markdown).into());
                return Ok(());
            };
            create_file(&file, &markdown)?;
            console.result(
                || json!({ "id": transcript.id, "file": file }),
                || format!("Wrote {}.\n", file.display()),
            );
        }
        ThreadCommand::Rename { id, title } => {
            let mut feed = open(engine, &id).await?;
            engine.rename_thread(feed.current().id, title).await?;
            let Transcript { id, title, .. } = feed.current();
            console.result(|| json!({ "id": id, "title": title }), || format!("{}\n", render::line(&title)));
        }
        ThreadCommand::Fork { id } => {
            let fork = engine.fork_thread(find(engine, &id).await?, None).await?;
            console.result(|| json!({ "id": fork }), || format!("{fork}\n"));
        }
        ThreadCommand::Delete { id } => {
            let id = find(engine, &id).await?;
            engine.delete_thread(id).await?;
            console
                .result(|| json!({ "id": id, "deleted": true }), || "The conversation was deleted.\n".into());
        }
    }
    Ok(())
}

/// A conversation that exists.
pub async fn open(engine: &Engine, typed: &str) -> anyhow::Result<TranscriptFeed> {
    let mut feed = engine.transcript(find(engine, typed).await?).await?;
    match feed.current() {
        transcript if transcript.erased => Err(Refusal::ConversationErased.into()),
        transcript if transcript.exists() || transcript.damaged => Ok(feed),
        _ => Err(Refusal::NoConversation.into()),
    }
}

async fn find(engine: &Engine, typed: &str) -> anyhow::Result<ConversationId> {
    match typed.parse() {
        Ok(id) => Ok(id),
        Err(_) => find_id(typed, "conversation", engine.threads().await?.into_iter().map(|thread| thread.id)),
    }
}

pub fn summary_json(thread: &ThreadSummary) -> Value {
    let updated_at = render::instant(thread.updated_at);
    json!({ "id": thread.id, "title": thread.title, "turns": thread.turns, "updated_at": updated_at })
}

pub fn summary_line(thread: &ThreadSummary) -> String {
    format!("{}  {}  {}\n", thread.id, render::local_time(thread.updated_at), render::line(&thread.title))
}

fn to_json(transcript: &Transcript) -> Value {
    let turn_json = |turn: &TurnView| {
        let tools = turn.tools().map(|card| {
            json!({
                "name": card.name,
                "arguments": card.arguments,
                "result": card.answer.as_ref().map(|answer| &answer.text),
                "failed": card.answer.as_ref().map(|answer| answer.failed),
                "proposal": card.approval.and_then(|id| transcript.review(id)).map(|review| review::to_json(review)),
            })
        });
        json!({
            "id": turn.id,
            "started_at": render::instant(turn.started_at),
            "provider": turn.answerer.map(|answerer| answerer.id()),
            "model": turn.prompt.model,
            "prompt": turn.prompt.draft.text,
            "notes": turn.prompt.draft.notes,
            "images": turn.prompt.draft.images.iter().map(|image| image.descriptor).collect::<Vec<_>>(),
            "status": turn.status().id(),
            "text": turn.reply(),
            "tools": tools.collect::<Vec<_>>(),
            "plan": turn.plan,
            "notice": turn.notice,
            "error": turn.detail,
            "usage": turn.usage,
        })
    };
    json!({
        "id": transcript.id,
        "title": transcript.title,
        "vault": transcript.root,
        "damaged": transcript.damaged,
        "turns": transcript.turns.iter().map(|turn| turn_json(turn)).collect::<Vec<_>>(),
    })
}

fn to_text(transcript: &Transcript, paint: Paint) -> String {
    let mut out =
        format!("{}\n{}\n", paint.bold(&transcript.title), paint.dim(&render::line(&transcript.root)));
    if transcript.damaged {
        let _ = writeln!(out, "{}", paint.bold(DAMAGED));
    }
    for turn in &transcript.turns {
        let (time, prompt) = (render::local_time(turn.started_at), render::plain(&turn.prompt.draft.text));
        let _ = writeln!(out, "\n{} {}\n{prompt}", paint.bold("You"), paint.dim(&time));
        for image in &turn.prompt.draft.images {
            let _ = writeln!(out, "{}", paint.dim(&format!("· Image not retained: {}", image.descriptor)));
        }
        let _ = writeln!(out, "\n{} {}", paint.bold("Assistant"), paint.dim(&turn.prompt.model));
        if let Some(notice) = turn.notice {
            let _ = writeln!(out, "{}", paint.dim(&format!("· {}", notice.describe())));
        }
        for part in &turn.parts {
            let line = match part {
                Part::Said { voice: Voice::Thought, .. } => continue,
                Part::Said { text, .. } => render::plain(text.trim_end()).into(),
                Part::Tool(card) => paint.dim(&format!("· {}", render::line(&transcript.account_of(card)))),
            };
            let _ = writeln!(out, "{line}");
        }
        if turn.status() != Status::Ended(Outcome::Completed) {
            let detail = turn.detail.as_deref().map(|detail| format!(" {}", render::plain(detail)));
            let _ = writeln!(out, "[{}]{}", turn.status().label(), detail.unwrap_or_default());
        }
    }
    out
}
