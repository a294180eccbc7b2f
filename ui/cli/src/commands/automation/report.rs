//! Automations and their history, as text and as JSON.

use std::cmp::Reverse;
use std::sync::Arc;

use daybook_engine::Engine;
use daybook_model::run::StepReport;
use daybook_model::{Timestamp, WorkflowId};
use daybook_projections::{AutomationView, DraftStatus, Happening, RunEntry};
use serde_json::{Value, json};

use crate::console::Console;
use crate::protocol::Exit;
use crate::render::{self, Paint};

struct Summary<'a> {
    automation: &'a AutomationView,
    draft: DraftStatus,
    now: Timestamp,
}

pub async fn list(engine: &Engine, console: &Console) -> anyhow::Result<Exit> {
    let (all, drafts, now) = (engine.automations().await?.all, engine.workflows().await.ok(), engine.now());
    let summaries = || {
        all.iter().map(|automation| Summary { automation, draft: automation.draft_in(drafts.as_ref()), now })
    };
    console.result(
        || summaries().map(|summary| summary.json()).collect(),
        || summaries().map(|summary| summary.text(console.paint)).collect::<Vec<_>>().join("\n"),
    );
    if all.is_empty() && !console.json {
        console.progress("No automations yet. Use Automate in the window, or `daybook automation create`.\n");
    }
    Ok(Exit::Done)
}

pub async fn one(engine: &Engine, id: WorkflowId, console: &Console) -> anyhow::Result<Exit> {
    let automation = &*engine.automation(id).await?;
    let draft = automation.draft_in(engine.workflows().await.ok().as_ref());
    let summary = Summary { automation, draft, now: engine.now() };
    console.result(|| summary.json(), || summary.text(console.paint));
    Ok(Exit::Done)
}

pub fn history(automations: &[Arc<AutomationView>], now: Timestamp, console: &Console) -> Exit {
    let mut entries: Vec<_> =
        automations.iter().flat_map(|owner| owner.history(now).map(move |entry| (owner, entry))).collect();
    entries.sort_by_key(|(_, entry)| Reverse(entry.time));
    let width = entries.iter().map(|(owner, _)| owner.name().chars().count()).max().unwrap_or(0);
    let line = |(owner, entry): &(&Arc<AutomationView>, &RunEntry)| {
        let name = if automations.len() > 1 {
            format!("{:<width$}  ", render::line(owner.name()))
        } else {
            String::new()
        };
        let (time, trigger, state) = (render::local_time(entry.time), entry.trigger().1, entry.state().1);
        format!("{time}  {name}{trigger:<9}  {state:<11}  {}", entry.detail()).trim_end().to_owned() + "\n"
    };
    console.result(
        || entries.iter().map(|(owner, entry)| entry_json(owner.id, entry)).collect(),
        || entries.iter().map(line).collect(),
    );
    if entries.is_empty() && !console.json {
        console.progress("Nothing has run yet.\n");
    }
    Exit::Done
}

impl Summary<'_> {
    fn text(&self, paint: Paint) -> String {
        let Self { automation, draft, now } = *self;
        let (recurrence, latest) = (automation.recurrence.as_ref(), automation.latest(now));
        let lines = [
            recurrence.map(ToString::to_string),
            Some(format!("Vault: {}", automation.root)),
            recurrence
                .zip(automation.next(now))
                .map(|(when, next)| format!("Next run: {}", when.local(next))),
            latest.map(|run| format!("Latest run: {}, {}", render::local_time(run.time), run.state().1)),
            draft.remark().map(str::to_owned),
            automation.trouble().map(str::to_owned),
        ];
        let (name, status) = (paint.bold(&render::line(automation.name())), automation.state.status.label());
        let lines = lines.into_iter().flatten().map(|line| format!("  {}\n", render::line(&line)));
        format!("{}  {status}  {name}\n{}", automation.id, lines.collect::<String>())
    }

    fn json(&self) -> Value {
        let Self { automation, draft, now } = *self;
        let recurrence = automation.recurrence.as_ref();
        json!({
            "id": automation.id,
            "name": automation.name(),
            "status": automation.state.status.label().to_lowercase(),
            "vault": automation.root,
            "at": recurrence.map(|recurrence| recurrence.at.to_string()),
            "days": recurrence.map(|recurrence| recurrence.days.ids()),
            "zone": recurrence.map(|recurrence| recurrence.zone.name()),
            "next": automation.next(now).map(render::instant),
            "draft": draft,
            "latest": automation.latest(now).map(|entry| entry_json(automation.id, entry)),
            "problem": automation.trouble(),
        })
    }
}

fn entry_json(automation: WorkflowId, entry: &RunEntry) -> Value {
    let step = |report: &StepReport| json!({ "kind": report.kind, "status": report.outcome.id(), "duration_ms": report.duration_ms });
    let execution = entry.execution();
    json!({
        "automation": automation,
        "time": render::instant(entry.time),
        "occurrence": entry.occurrence.map(render::instant),
        "trigger": entry.trigger().0,
        "status": entry.state().0,
        "reason": match entry.happening {
            Happening::Skipped(reason) => Some(reason),
            Happening::Ran(_) => None,
        },
        "run": entry.run(),
        "duration_ms": execution.and_then(|execution| execution.duration_ms),
        "steps": execution.iter().flat_map(|execution| &execution.steps).map(step).collect::<Value>(),
    })
}
