//! Workflows: their runs, the notes they write, and the command line.

mod commands;
mod fetching;
mod runs;
mod writing;

use std::sync::Arc;

use daybook_engine::StartRun;
use daybook_model::run::Mode;
use daybook_projections::RunView;
use daybook_workflow::file;

use crate::support::Rig;

const DAILY_PLAN: &str = r#"name = "Daily plan"

[[step]]
id = "goal"
kind = "goal"
text = "Plan my day"

[[step]]
id = "plan"
kind = "ai"
after = ["goal"]
with = "anthropic"
instructions = "Write three priorities."

[[step]]
id = "save"
kind = "write-note"
after = ["plan"]
path = "notes/plan-{{year}}.md"

[[step]]
id = "review"
kind = "final-review"
"#;

const COMMAND_STEP: &str = r#"
[[step]]
id = "mark"
kind = "terminal"
after = ["save"]
command = "echo ran > marked.txt"
"#;

/// Where [`DAILY_PLAN`] writes on the rig's clock.
const NOTE: &str = "notes/plan-2027.md";

fn region(text: &str) -> String {
    format!("<!-- daybook:begin -->\n\n{text}\n\n<!-- daybook:end -->\n")
}

fn request(rig: &Rig, text: &str, mode: Mode) -> StartRun {
    let (engine, shape) = (&rig.engine, Arc::new(file::import(text).unwrap()));
    let start = engine.new_run(engine.new_workflow(), shape, rig.vault.clone(), mode);
    StartRun { variables: rig.variables(), ..start }
}

async fn begin(rig: &Rig, text: &str, mode: Mode) -> StartRun {
    let start = request(rig, text, mode);
    rig.engine.start_run(start.clone()).await.unwrap();
    start
}

/// Advances until the run is at a gate, or over.
async fn advance(rig: &Rig, start: &StartRun) -> Arc<RunView> {
    loop {
        let run =
            rig.engine.run_when(start.id, |run| run.next.is_some() || run.gate().is_some()).await.unwrap();
        match run.next {
            Some(step) => rig.engine.advance_run(run.id, step),
            None => return run,
        }
    }
}

async fn run(rig: &Rig, text: &str) -> Arc<RunView> {
    advance(rig, &begin(rig, text, Mode::Run).await).await
}

fn states(run: &RunView) -> String {
    run.steps.iter().map(|step| step.state.id()).collect::<Vec<_>>().join(" ")
}

fn note(rig: &Rig, path: &str) -> Option<String> {
    std::fs::read_to_string(rig.vault.root().join(path)).ok()
}
