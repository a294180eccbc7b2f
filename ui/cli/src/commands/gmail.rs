//! `daybook gmail`, and how a batch of drafts is shown.

use std::path::PathBuf;

use anyhow::Context;
use clap::Subcommand;
use daybook_engine::Engine;
use daybook_model::attempt::Attempt;
use daybook_model::gmail::GmailDraft;
use daybook_projections::ReviewView;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::console::Console;
use crate::render::{self, Paint};

#[derive(Subcommand, Serialize, Deserialize)]
pub enum GmailCommand {
    /// Sign in, through a browser on this machine
    Connect {
        /// The JSON file of your OAuth desktop client [default: the one last used]
        client: Option<PathBuf>,
    },
    /// Say whether Gmail is connected, without contacting Google
    Status,
    /// Remove the sign-in and the client from the keychain
    Disconnect,
}

pub async fn run(engine: &Engine, command: GmailCommand, console: &Console) -> anyhow::Result<()> {
    match command {
        GmailCommand::Connect { client } => {
            let sign_in = engine.begin_gmail_sign_in(client.map(|file| console.folder.join(file))).await?;
            console.progress(format!("Open this address in your browser:\n{}\n", sign_in.url()));
            let finished = console.unless_interrupted(engine.finish_gmail_sign_in(sign_in)).await;
            finished.context("The sign-in was cancelled.")??;
        }
        GmailCommand::Status => {}
        GmailCommand::Disconnect => {
            engine.disconnect_gmail().await?;
            console.progress("The sign-in and the client were removed from the keychain.\n");
        }
    }
    let readiness = engine.check_gmail().await?;
    console.result(|| json!({ "state": readiness.id() }), || format!("{}\n", readiness.describe()));
    Ok(())
}

/// What an approval would create, as fields for JSON and as text.
pub async fn preview(engine: &Engine, review: &ReviewView, paint: Paint) -> (Value, String) {
    let mut json = json!({ "expires_at": review.subject.expires().map(render::instant) });
    let batch = match engine.gmail_batch(review.id).await {
        Ok(batch) => batch,
        Err(error) => {
            json["unreadable"] = json!(error.to_string());
            return (json, format!("{}\n", render::line(&error.to_string())));
        }
    };
    let mut lines = vec![render::line(&format!("From {}", batch.workflow))];
    lines.extend(batch.caution().map(|caution| paint.bold(caution)));
    let mut drafts = Vec::new();
    for (index, GmailDraft { to, subject, body }) in batch.drafts.iter().enumerate() {
        let (state, remark) = match review.gmail_effect.draft(index) {
            Attempt::NotStarted => ("not-created", ""),
            Attempt::OutcomeUnknown => ("outcome-unknown", " (outcome unknown: look in Gmail's Drafts)"),
            Attempt::Ended(()) => ("created", " (created)"),
        };
        lines.push(paint.bold(&format!("Draft {}{remark}", index + 1)));
        lines.push(format!(
            "To: {}\nSubject: {}\n{}",
            render::line(to),
            render::line(subject),
            render::quoted(body)
        ));
        drafts.push(json!({ "to": to, "subject": subject, "body": body, "state": state }));
    }
    json["workflow"] = json!(batch.workflow);
    json["simulated"] = json!(batch.simulated);
    json["caution"] = json!(batch.caution());
    json["drafts"] = json!(drafts);
    json["snapshot"] = json!(batch.snapshot);
    (json, lines.join("\n") + "\n")
}
