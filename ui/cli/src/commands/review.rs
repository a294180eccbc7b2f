//! `daybook pending`, `approve`, `reject` and `resolve`.

use anyhow::bail;
use daybook_engine::Engine;
use daybook_model::ApprovalId;
use daybook_model::approval::{Kind, Status};
use daybook_model::terminal_command::{Ending, spell_out};
use daybook_projections::ReviewView;
use serde_json::{Value, json};

use super::{action, find_id, gmail, permission, terminal};
use crate::console::Console;
use crate::protocol::Exit;
use crate::render::{self, Paint};

pub async fn pending(engine: &Engine, console: &Console) {
    let (mut objects, mut texts) = (Vec::new(), Vec::new());
    for review in engine.overview().inbox.unsettled().filter(|review| review.needs_person()) {
        let (object, text) = in_full(engine, review, console.paint).await;
        objects.push(object);
        texts.push(text);
    }
    for lapsed in engine.overview().inbox.lapsed_steps() {
        console.progress(format!("{}: {}.\n", lapsed.id, lapsed.account()));
        // A script tells nobody. If this cannot be saved, the notice is only given again.
        if !console.json {
            let _ = engine.resolve(lapsed.id).await;
        }
    }
    console.result(
        || objects.into(),
        || if texts.is_empty() { "Nothing is waiting for you.\n".into() } else { texts.join("\n") },
    );
}

/// A command that does not succeed makes this fail too.
pub async fn approve(engine: &Engine, typed: &str, console: &Console) -> anyhow::Result<Exit> {
    let review = terminal::accept(engine, find(engine, typed)?, console, !console.json).await?;
    match (review.status(), &review.problem) {
        (Status::Applied, _) => {
            report(engine, review.id, console).await?;
            Ok(if review.has_succeeded() { Exit::Done } else { Exit::Failed })
        }
        (Status::OutcomeUnknown, Some(problem)) => bail!("{problem} {}.", review.account()),
        (_, Some(problem)) => bail!("{problem} The {} is still pending.", review.kind().noun()),
        _ if review.status() != Status::Conflict => bail!("{}.", review.account()),
        (_, None) => bail!(
            "Conflict: {} changed after this edit was proposed, so it was left as it is. The edit was:\n{}",
            review.path(),
            review
                .proposal
                .as_ref()
                .map(|proposal| Paint(false).diff(proposal))
                .unwrap_or_default()
                .trim_end(),
        ),
    }
}

pub async fn reject(engine: &Engine, typed: &str, console: &Console) -> anyhow::Result<()> {
    let id = find(engine, typed)?;
    engine.reject(id).await?;
    report(engine, id, console).await
}

pub async fn resolve(engine: &Engine, typed: &str, console: &Console) -> anyhow::Result<()> {
    let id = find(engine, typed)?;
    engine.resolve(id).await?;
    report(engine, id, console).await
}

/// Shows a proposal at the terminal and carries out the answer. Returns `false` if it was left pending.
pub async fn ask_about(engine: &Engine, id: ApprovalId, console: &Console) -> anyhow::Result<bool> {
    let review = engine.review(id).await?;
    console.progress(format!("\n{}", in_full(engine, &review, console.paint).await.1));
    let question = match review.kind() {
        Kind::NoteEdit => "Accept this edit? [y]es, [n]o, [l]ater:",
        Kind::Terminal => "Run this command? [y]es, [n]o, [l]ater:",
        Kind::Action if engine.can_wait(&review) => "Use this action? [y]es, [n]o, [l]ater:",
        Kind::Action => "Use this action? [y]es, [n]o:",
        Kind::Gmail => "Create this in Gmail? [y]es, [n]o, [l]ater:",
        Kind::Permission => "Allow this once? [y]es, [n]o:",
    };
    if review.status() != Status::Pending {
        return Ok(true);
    }
    loop {
        let answer = tokio::select! {
            answer = console.question(question) => answer,
            _ = engine.review_when(id, |review| review.status() != Status::Pending) => {
                console.progress("\nDecided elsewhere.\n");
                return Ok(true);
            }
        };
        let decided = match answer.as_deref() {
            Some("y" | "yes") => terminal::accept(engine, id, console, false).await.map(drop),
            Some("n" | "no") => engine.reject(id).await,
            Some("l" | "later") | None => return Ok(false),
            Some(_) => continue,
        };
        // The turn goes on either way, and tells the model how it ended.
        if let Err(error) = decided {
            console.progress(render::error(&error.into()));
        }
        return Ok(true);
    }
}

/// As JSON and as text, with the parts of a preview that only the engine can open.
pub async fn in_full(engine: &Engine, review: &ReviewView, paint: Paint) -> (Value, String) {
    let (mut json, text) = match review.kind() {
        Kind::Action => action::preview(engine, review, paint),
        Kind::Gmail => gmail::preview(engine, review, paint).await,
        Kind::Permission => permission::preview(review, paint),
        Kind::NoteEdit | Kind::Terminal => (json!({}), String::new()),
    };
    if let (Some(fields), Value::Object(common)) = (json.as_object_mut(), to_json(review)) {
        fields.extend(common);
    }
    let proposer = engine.plugins().await.unwrap_or_default().proposer(review.subject.caller);
    (json, describe(review, &proposer, paint) + &text)
}

pub fn describe(review: &ReviewView, proposer: &str, paint: Paint) -> String {
    let (caller, time) = (render::line(proposer), render::local_time(review.proposed_at));
    let title = match review.kind() {
        Kind::NoteEdit => render::line(review.path()),
        Kind::Terminal => "Terminal command".into(),
        Kind::Action => "Action".into(),
        Kind::Gmail => "Gmail drafts".into(),
        Kind::Permission => "Permission request".into(),
    };
    let mut lines = vec![paint.bold(&format!("{}  {title}", review.id))];
    let vault = review.root().map(|root| format!(", in {}", spell_out(root))).unwrap_or_default();
    lines.push(paint.dim(&format!("{caller}, {time}{vault}")));
    if review.status() != Status::Pending {
        lines.push(format!("{}.", review.account()));
    }
    lines.extend(review.problem.iter().map(|problem| render::line(problem)));
    if let Some(command) = &review.command {
        return lines.join("\n") + "\n" + &terminal::describe(command, paint);
    }
    let Some(proposal) = &review.proposal else { return lines.join("\n") + "\n" };
    lines.extend(proposal.edit.caution.map(|caution| paint.bold(caution.describe())));
    lines.extend(proposal.edit.before.is_none().then(|| "A new note.".to_owned()));
    lines.join("\n") + "\n" + &paint.diff(proposal)
}

pub fn to_json(review: &ReviewView) -> Value {
    let (proposal, command) = (review.proposal.as_deref(), review.command.as_deref());
    let mut json = json!({
        "id": review.id,
        "kind": review.kind().id(),
        "state": review.status().id(),
        "vault": review.root(),
        "thread": review.subject.caller.conversation(),
        "proposed_at": render::instant(review.proposed_at),
        "proposed_by": review.subject.caller.id(),
        "decided_by": review.decided.map(|origin| origin.by),
        "problem": review.problem,
    });
    match review.kind() {
        Kind::NoteEdit => {
            json["path"] = json!(proposal.map(|proposal| &proposal.edit.path));
            json["caution"] = json!(proposal.and_then(|proposal| Some(proposal.edit.caution?.describe())));
            json["diff"] = json!(proposal.map(|proposal| Paint(false).diff(proposal)));
        }
        Kind::Terminal => {
            json["command"] = json!(command.map(|command| &command.text));
            json["caution"] = json!(command.and_then(|command| command.caution()));
            json["exit_code"] = json!(review.ending().and_then(Ending::code));
        }
        Kind::Action => json["ending"] = json!(review.action_effect.ending()),
        Kind::Gmail => json["receipts"] = json!(review.receipts),
        Kind::Permission => {}
    }
    json
}

fn find(engine: &Engine, typed: &str) -> anyhow::Result<ApprovalId> {
    find_id(typed, "waiting proposal", engine.overview().inbox.unsettled().map(|review| review.id))
}

async fn report(engine: &Engine, id: ApprovalId, console: &Console) -> anyhow::Result<()> {
    let review = engine.review(id).await?;
    match review.kind() {
        Kind::NoteEdit => console.result(
            || json!({ "id": id, "kind": review.kind().id(), "state": review.status().id(), "path": review.path() }),
            || format!("The edit to {} {}.\n", render::line(review.path()), review.fate()),
        ),
        // Standard output is the command's own.
        Kind::Terminal if review.ending().is_some() && !console.json => console.progress(format!("{}.\n", review.account())),
        Kind::Terminal | Kind::Action | Kind::Gmail | Kind::Permission => console.result(|| to_json(&review), || format!("{}.\n", review.account())),
    }
    Ok(())
}
