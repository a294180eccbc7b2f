//! `daybook pending`, `approve`, `reject` and `resolve`.

use anyhow::bail;
use daybook_engine::Engine;
use daybook_model::ApprovalId;
use daybook_model::approval::Status;
use daybook_projections::ReviewView;
use serde_json::{Value, json};

use super::find_id;
use crate::console::Console;
use crate::render::{self, Paint};

pub fn pending(engine: &Engine, console: &Console) {
    let inbox = engine.overview().inbox;
    let waiting = || inbox.unsettled().filter(|review| review.needs_person());
    console.result(
        || waiting().map(|review| to_json(review)).collect(),
        || match waiting().map(|review| describe(review, console.paint)).collect::<Vec<_>>() {
            none if none.is_empty() => "Nothing is waiting for you.\n".into(),
            reviews => reviews.join("\n"),
        },
    );
}

pub async fn approve(engine: &Engine, typed: &str, console: &Console) -> anyhow::Result<()> {
    let review = engine.accept(find(engine, typed)?, Vec::new()).await?;
    match (review.status(), &review.problem) {
        (Status::Applied, _) => report(engine, review.id, console).await,
        (_, Some(problem)) => bail!("{problem} The edit is still pending."),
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
    console.progress(format!("\n{}", describe(&review, console.paint)));
    loop {
        let answer = tokio::select! {
            answer = console.question("Accept this edit? [y]es, [n]o, [l]ater:") => answer,
            _ = engine.review_when(id, |review| review.status() != Status::Pending) => {
                console.progress("\nDecided elsewhere.\n");
                return Ok(true);
            }
        };
        let decided = match answer.as_deref() {
            Some("y" | "yes") => engine.accept(id, Vec::new()).await.map(drop),
            Some("n" | "no") => engine.reject(id).await,
            Some("l" | "later") | None => return Ok(false),
            Some(_) => continue,
        };
        // The turn goes on either way, and tells the model how the edit ended.
        if let Err(error) = decided {
            console.progress(render::error(&error.into()));
        }
        return Ok(true);
    }
}

pub fn describe(review: &ReviewView, paint: Paint) -> String {
    let (caller, time) = (review.subject.caller.label(), render::local_time(review.proposed_at));
    let mut lines = vec![paint.bold(&format!("{}  {}", review.id, render::line(review.path())))];
    let vault = review.proposal.as_ref().map_or("a forgotten vault", |proposal| &proposal.root);
    lines.push(paint.dim(&format!("{caller}, {time}, in {}", render::line(vault))));
    if review.status() != Status::Pending {
        lines.push(format!("The edit {}.", review.fate()));
    }
    lines.extend(review.problem.iter().map(|problem| render::line(problem)));
    let Some(proposal) = &review.proposal else { return lines.join("\n") + "\n" };
    lines.extend(proposal.edit.caution.map(|caution| paint.bold(caution.describe())));
    lines.extend(proposal.edit.before.is_none().then(|| "A new note.".to_owned()));
    lines.join("\n") + "\n" + &paint.diff(proposal)
}

pub fn to_json(review: &ReviewView) -> Value {
    let proposal = review.proposal.as_deref();
    json!({
        "id": review.id,
        "kind": "note-edit",
        "state": review.status().id(),
        "path": proposal.map(|proposal| &proposal.edit.path),
        "vault": proposal.map(|proposal| &proposal.root),
        "thread": review.subject.caller.conversation(),
        "proposed_at": render::instant(review.proposed_at),
        "proposed_by": review.subject.caller.id(),
        "decided_by": review.decided.map(|origin| origin.by),
        "caution": proposal.and_then(|proposal| Some(proposal.edit.caution?.describe())),
        "problem": review.problem,
        "diff": proposal.map(|proposal| Paint(false).diff(proposal)),
    })
}

fn find(engine: &Engine, typed: &str) -> anyhow::Result<ApprovalId> {
    find_id(typed, "waiting proposal", engine.overview().inbox.unsettled().map(|review| review.id))
}

async fn report(engine: &Engine, id: ApprovalId, console: &Console) -> anyhow::Result<()> {
    let review = engine.review(id).await?;
    let (path, status) = (review.path(), review.status());
    console.result(
        || json!({ "id": id, "kind": "note-edit", "state": status.id(), "path": path }),
        || format!("The edit to {} {}.\n", render::line(path), review.fate()),
    );
    Ok(())
}
