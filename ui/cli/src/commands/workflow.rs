//! `daybook workflow`.

pub mod follow;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use clap::{Args, Subcommand};
use daybook_engine::{Engine, StartRun, read_workflow_file};
use daybook_model::WorkflowId;
use daybook_projections::Workflows;
use daybook_workflow::{Control, Field, Mode, Problem, Workflow, file};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{create_file, find_id};
use crate::arguments::{VaultFolder, absolute};
use crate::console::Console;
use crate::protocol::Exit;
use crate::render;

#[derive(Subcommand, Serialize, Deserialize)]
pub enum WorkflowCommand {
    /// List the saved workflows
    List {
        #[command(flatten)]
        vault: AnyVault,
    },
    /// Save a workflow file
    Import {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_parser = absolute())]
        file: PathBuf,
        /// Replace the draft of a saved workflow with the same name
        #[arg(long)]
        replace: bool,
    },
    /// Write one as a workflow file
    Export {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_name = "NAME")]
        workflow: String,
        /// A new file [default: standard output]
        #[arg(value_parser = absolute())]
        file: Option<PathBuf>,
    },
    /// Delete one for good, with its automation
    Delete {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_name = "NAME")]
        workflow: String,
    },
    /// Say how one can be started, and what stands in the way; exits 1 on any problem
    Check {
        #[command(flatten)]
        vault: AnyVault,
        #[arg(value_name = "NAME_OR_FILE")]
        workflow: String,
    },
    /// Run one from end to end, if none of its steps needs a person
    Run(WorkflowInVault),
    /// Go through one with AI and Fetch simulated, writing no note
    DryRun(WorkflowInVault),
    /// Go through one for real, asking before each action and command
    Step(WorkflowInVault),
}

#[derive(Args, Serialize, Deserialize)]
pub struct WorkflowInVault {
    #[command(flatten)]
    pub vault: VaultFolder,
    #[arg(value_name = "NAME_OR_FILE")]
    pub workflow: String,
}

/// Lets a script pass the same options to every workflow command.
#[derive(Args, Serialize, Deserialize)]
pub struct AnyVault {
    /// Makes no difference here: saved workflows belong to the profile
    #[arg(long = "vault", value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub async fn run(engine: &Engine, command: WorkflowCommand, console: &Console) -> anyhow::Result<Exit> {
    match command {
        WorkflowCommand::List { .. } => list(&engine.workflows().await?, console),
        WorkflowCommand::Import { file, replace, .. } => import(engine, &file, replace, console).await?,
        WorkflowCommand::Export { workflow, file, .. } => {
            export(&open(engine, &workflow, console).await?.1, file.as_deref(), console)?;
        }
        WorkflowCommand::Delete { workflow, .. } => {
            let id = find(&engine.workflows().await?, &workflow)?;
            engine.delete_workflow(id).await?;
            console.result(|| json!({ "id": id, "deleted": true }), || "Deleted.\n".into());
        }
        WorkflowCommand::Check { workflow, .. } => return check(engine, &workflow, console).await,
        WorkflowCommand::Run(target) => return start(engine, target, Mode::Run, console).await,
        WorkflowCommand::DryRun(target) => return start(engine, target, Mode::DryRun, console).await,
        WorkflowCommand::Step(target) => return start(engine, target, Mode::StepThrough, console).await,
    }
    Ok(Exit::Done)
}

/// The saved workflow with this name, in any letter case, or with this ID.
pub fn find(workflows: &Workflows, typed: &str) -> anyhow::Result<WorkflowId> {
    let ids = || workflows.drafts.iter().map(|draft| draft.id).chain(workflows.unreadable.iter().copied());
    match workflows.named(typed)[..] {
        [only] => Ok(only.id),
        [] => (find_id(typed, "workflow", ids()).ok().filter(|found| ids().any(|id| id == *found)))
            .with_context(|| {
                format!("There is no workflow named `{typed}`. `daybook workflow list` shows them.")
            }),
        _ => bail!("Several workflows are named `{typed}`. Give an ID from `daybook workflow list`."),
    }
}

fn list(workflows: &Workflows, console: &Console) {
    let drafts = || workflows.drafts.iter();
    console.result(
        || {
            let unreadable = workflows.unreadable.iter().map(|id| json!({ "id": id, "name": null }));
            drafts().map(|draft| summary(draft.id, &draft.workflow)).chain(unreadable).collect()
        },
        || {
            let saved = drafts().map(|draft| {
                let (time, name) = (render::local_time(draft.saved_at), render::line(&draft.workflow.name));
                format!("{}  {time}  {name}\n", draft.id)
            });
            saved.chain(workflows.unreadable.iter().map(|id| format!("{id}  [cannot be read]\n"))).collect()
        },
    );
    if !console.json && workflows.drafts.is_empty() {
        console
            .progress("No workflows yet. Build one in the window, or use `daybook workflow import FILE`.\n");
    }
}

async fn import(engine: &Engine, file: &Path, replace: bool, console: &Console) -> anyhow::Result<()> {
    let (workflow, workflows) = (read(engine, file).await?, engine.workflows().await?);
    let name = &workflow.name;
    let id = if workflows.named(name).is_empty() { engine.new_workflow() } else { find(&workflows, name)? };
    match workflows.draft(id).filter(|_| !replace) {
        None => engine.save_workflow(id, &workflow).await?,
        // It keeps the layout that it has been given on the canvas.
        Some(saved) if saved.workflow.runs_like(&workflow) => {}
        Some(_) => {
            bail!("A different workflow is already named `{name}`. Rename one of them, or pass --replace.")
        }
    }
    console.result(|| summary(id, &workflow), || format!("Imported {}.\n", render::line(name)));
    Ok(())
}

fn export(workflow: &Workflow, file: Option<&Path>, console: &Console) -> anyhow::Result<()> {
    let (name, text) = (&workflow.name, file::export(workflow));
    let Some(file) = file else {
        console.result(|| json!({ "name": name, "text": text }), || text.clone());
        return Ok(());
    };
    create_file(file, &text)?;
    console.result(|| json!({ "name": name, "file": file }), || format!("Wrote {}.\n", file.display()));
    Ok(())
}

async fn check(engine: &Engine, typed: &str, console: &Console) -> anyhow::Result<Exit> {
    let (_, workflow) = open(engine, typed, console).await?;
    let report = workflow.preflight(&engine.availability(&workflow, &console.variables).await);
    let verdicts =
        Control::ALL.map(|control| (control, report.allows(control).err().map(|why| why.to_string())));
    let problem = |problem: &Problem| json!({ "step": problem.step, "field": problem.field.map(Field::key), "message": problem.flaw.to_string() });
    console.result(
        || {
            let controls = verdicts.iter().map(|(control, why)| {
                (control.id().to_owned(), json!({ "allowed": why.is_none(), "reason": why }))
            });
            json!({
                "name": workflow.name,
                "ready": report.problems.is_empty(),
                "problems": report.problems.iter().map(problem).collect::<Value>(),
                "controls": Value::Object(controls.collect()),
            })
        },
        || {
            let line = |(control, why): &(Control, Option<String>)| {
                format!("{:<14}{}\n", control.label(), render::line(why.as_deref().unwrap_or("Ready")))
            };
            verdicts.iter().map(line).collect()
        },
    );
    for problem in &report.problems {
        console.progress(render::error(&anyhow!("{problem}")));
    }
    Ok(if report.problems.is_empty() { Exit::Done } else { Exit::Failed })
}

async fn start(
    engine: &Engine,
    target: WorkflowInVault,
    mode: Mode,
    console: &Console,
) -> anyhow::Result<Exit> {
    let vault = engine.open_vault(&target.vault.folder).await?;
    let (id, workflow) = open(engine, &target.workflow, console).await?;
    // A step that names a provider honours its variables. Auto never looks at them.
    let (variables, unattended) = (console.variables.clone(), console.gone.child_token());
    if !console.interactive {
        unattended.cancel();
    }
    let start = StartRun { variables, unattended, ..engine.new_run(id, workflow, vault, mode) };
    engine.start_run(start.clone()).await?;
    follow::to_the_end(engine, start.id, &start.unattended, console).await
}

/// A saved workflow, or else a file, which runs without being saved.
async fn open(
    engine: &Engine,
    typed: &str,
    console: &Console,
) -> anyhow::Result<(WorkflowId, Arc<Workflow>)> {
    let (file, workflows) = (console.folder.join(typed), engine.workflows().await?);
    let is_file =
        file.is_file() || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if is_file && workflows.named(typed).is_empty() {
        return Ok((engine.new_workflow(), Arc::new(read(engine, &file).await?)));
    }
    let id = find(&workflows, typed)?;
    let saved =
        workflows.draft(id).context("That workflow cannot be read. `daybook log verify` may say why.")?;
    Ok((id, saved.workflow.clone()))
}

async fn read(engine: &Engine, path: &Path) -> anyhow::Result<Workflow> {
    let path = path.to_owned();
    let workflow = tokio::task::spawn_blocking(move || read_workflow_file(&path)).await??;
    Ok(engine.name_actions(workflow).await)
}

fn summary(id: WorkflowId, workflow: &Workflow) -> Value {
    json!({ "id": id, "name": workflow.name, "steps": workflow.steps.len() })
}
