//! A five-step workflow run in sequence: two instant model calls and a note, with every sync on.
//!
//! Usage: `workflow [FOLDER]`, where the folder is on the disk to measure.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use daybook_bench::{Table, percentile, rate, time};
use daybook_engine::{Engine, StartRun, World};
use daybook_inspect::Source;
use daybook_log::{Log, Options};
use daybook_model::run::{Mode, Outcome};
use daybook_notes::NotePath;
use daybook_scenario::{Reply, ScriptedProvider};

const RUNS: u64 = 1_000;

const WORKFLOW: &str = r#"name = "Daily plan"
step = [
  { id = "goal", kind = "goal", text = "Plan my day" },
  { id = "draft", kind = "ai", after = ["goal"], with = "openai", instructions = "Write three priorities." },
  { id = "polish", kind = "ai", after = ["draft"], with = "openai", instructions = "Make them concrete." },
  { id = "save", kind = "write-note", after = ["polish"], path = "notes/plan.md" },
  { id = "review", kind = "final-review" },
]"#;

#[tokio::main]
async fn main() -> Result<()> {
    let parent = std::env::args_os().nth(1).map_or_else(std::env::temp_dir, PathBuf::from);
    // As a task, like the command that an owner serves.
    tokio::spawn(measure(tempfile::tempdir_in(parent)?)).await?
}

async fn measure(folder: tempfile::TempDir) -> Result<()> {
    let log = Log::open(folder.path().join("profile"), Options::default())?;
    let engine = Engine::start(log.clone(), World::default()).await?;
    let vault = engine.open_vault(tempfile::tempdir_in(&folder)?.keep()).await?;
    let (provider, answers) = (ScriptedProvider::start(), AtomicU64::new(0));
    // Each answer differs, so that every run really writes the note.
    provider.otherwise(move |_| {
        Reply::saying(&format!("- Priority {}", answers.fetch_add(1, Ordering::Relaxed)))
    });
    let (workflow, shape) = (engine.new_workflow(), Arc::new(daybook_workflow::file::import(WORKFLOW)?));

    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let start = engine.new_run(workflow, shape.clone(), vault.clone(), Mode::Run);
        let (id, variables, started) = (start.id, provider.variables().into_iter().collect(), Instant::now());
        engine.start_run(StartRun { variables, ..start }).await?;
        let run = engine.run_finished(id).await?;
        runs.push(started.elapsed());
        ensure!(run.outcome() == Some(Outcome::Completed), "{}", run.account());
    }
    let path = NotePath::new("notes/plan.md")?;
    ensure!(engine.note_history(&vault, &path).await?.entries.len() as u64 == RUNS, "a run wrote nothing");

    let (mut commits, mut last) = (0, None);
    log.replay(1, false, |event| {
        commits += u64::from(last.replace(event.command) != Some(event.command));
        ControlFlow::Continue(())
    })?;
    let (mut writes, mut text) = (Vec::new(), vault.read(&path)?.text);
    for number in 0..RUNS {
        let (before, started) = (std::mem::replace(&mut text, number.to_string()), Instant::now());
        vault.write(&path, Some(&before), &text)?;
        writes.push(started.elapsed());
    }

    let mut table = Table::new(["Work", "Measured", "Target"]);
    table.row(["Runs in sequence", &rate(RUNS, runs.iter().sum::<Duration>()), "300/s"]);
    table.row(["One run (median)", &time(percentile(&runs, 50)), ""]);
    table.row(["One run (99th percentile)", &time(percentile(&runs, 99)), ""]);
    table.row(["Commits a run, one sync each", &(commits as f64 / RUNS as f64).to_string(), ""]);
    table.row(["The note write alone, two syncs (median)", &time(percentile(&writes, 50)), ""]);
    print!("{table}");
    engine.close().await;
    Ok(())
}
