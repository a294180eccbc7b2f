//! Seeing a run to its end from a terminal.

use anyhow::anyhow;
use daybook_engine::Engine;
use daybook_model::RunId;
use daybook_model::approval::{Kind, Status};
use daybook_model::run::{Mode, Outcome, StepOutcome};
use daybook_projections::{RunView, StepState, StepView};
use daybook_workflow::Step;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::commands::review;
use crate::console::Console;
use crate::protocol::Exit;
use crate::render;

/// Advances by itself. At a gate it asks, or with nobody there leaves the proposal pending.
pub async fn to_the_end(
    engine: &Engine,
    id: RunId,
    unattended: &CancellationToken,
    console: &Console,
) -> anyhow::Result<Exit> {
    let mut shown = Vec::new();
    let (mut asked, mut is_stopping) = (None, false);
    let run = loop {
        let has_news = |run: &RunView| {
            let is_new_gate = run.gate().is_some_and(|gate| Some(gate) != asked);
            run.next.is_some() || is_new_gate || ended(run).count() > shown.len()
        };
        let run = tokio::select! {
            biased;
            () = console.interrupted.cancelled(), if !is_stopping => {
                is_stopping = true;
                engine.stop_run(id).await?;
                continue;
            }
            run = engine.run_when(id, has_news) => run?,
        };
        for (step, view) in ended(&run) {
            if !shown.contains(&step.id) {
                shown.push(step.id.clone());
                console.progress(console.paint.dim(&render::line(&progress(step, view))) + "\n");
            }
        }
        if !run.is_busy {
            break run;
        } else if let Some(step) = run.next {
            engine.advance_run(id, step);
        } else if let Some(gate) = run.gate().filter(|gate| asked.replace(*gate) != Some(*gate))
            && !unattended.is_cancelled()
        {
            match review::ask_about(engine, gate, console).await? {
                // One that could not be carried out is pending again, with the reason.
                true if engine.review(gate).await?.status() == Status::Pending => asked = None,
                false if !console.interrupted.is_cancelled() => unattended.cancel(),
                _ => {}
            }
        }
    };
    conclude(engine, &run, console).await
}

async fn conclude(engine: &Engine, run: &RunView, console: &Console) -> anyhow::Result<Exit> {
    let outcome = run.outcome().unwrap_or(Outcome::Failed);
    let is_waiting = |step: &&StepView| step.state == StepState::Ended(StepOutcome::LeftWaiting);
    let pending = run.each_step().map(|(_, view)| view).filter(is_waiting).find_map(|step| step.approval);
    let exit = match outcome {
        Outcome::Completed => Exit::Done,
        Outcome::LeftWaiting => Exit::Waiting,
        _ => Exit::Failed,
    };
    let text = (exit == Exit::Done).then(|| run.result());
    console.result(
        || {
            json!({
                "run": run.id,
                "workflow": run.shape.name,
                "mode": run.plan.mode,
                "status": outcome.id(),
                "text": text,
                "error": (exit == Exit::Failed).then(|| run.account()),
                "pending": pending.as_slice(),
                "steps": run.each_step().map(|(step, view)| to_json(step, view)).collect::<Value>(),
            })
        },
        || text.iter().map(|text| format!("{}\n", render::plain(text.trim_end()))).collect(),
    );
    match pending {
        Some(id) => {
            let review = engine.review(id).await?;
            console.progress(format!("\n{}", review::in_full(engine, &review, console.paint).await.1));
            console.progress(format!("Decide with `daybook approve {id}` or `daybook reject {id}`.\n"));
            if review.kind() == Kind::Action {
                console.progress("It lapses when Daybook's window closes.\n");
            }
        }
        None if exit == Exit::Failed => console.progress(render::error(&anyhow!(run.account()))),
        None if run.plan.mode == Mode::DryRun => {
            console.progress("This was a dry run: AI and Fetch were simulated, and no note was written.\n");
        }
        None => {}
    }
    let inbox = engine.overview().inbox;
    let mut gates = run.steps.iter().filter_map(|step| inbox.get(step.approval?));
    if let Some(unknown) = gates.find(|review| review.status() == Status::OutcomeUnknown) {
        let (noun, id) = (unknown.kind().noun(), unknown.id);
        console.progress(format!("Check whether the {noun} took effect, then run `daybook resolve {id}`.\n"));
    }
    Ok(exit)
}

fn ended(run: &RunView) -> impl Iterator<Item = (&Step, &StepView)> {
    run.each_step().filter(|(_, view)| matches!(view.state, StepState::Ended(_)))
}

fn progress(step: &Step, view: &StepView) -> String {
    // Why a step failed is printed once, at the end.
    let says_more = matches!(view.state, StepState::Ended(StepOutcome::Done | StepOutcome::Simulated));
    let detail = if says_more { view.detail.as_str() } else { "" };
    format!("· {}: {}. {detail}", step.title(), view.state.id()).trim_end().to_owned()
}

fn to_json(step: &Step, view: &StepView) -> Value {
    json!({
        "id": step.id,
        "kind": step.kind(),
        "status": view.state.id(),
        "output": view.output,
        "detail": view.detail,
        "note": view.note,
        "duration_ms": view.duration_ms,
    })
}
