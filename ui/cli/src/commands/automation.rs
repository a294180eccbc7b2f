//! `daybook automation`.

pub mod next;
mod report;
mod trigger;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};
use clap::Subcommand;
use daybook_engine::Engine;
use daybook_model::WorkflowId;
use daybook_model::words::is_same_name;
use daybook_projections::AutomationView;
use daybook_workflow::Workflow;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{find_id, workflow};
use crate::arguments::{VaultFolder, absolute};
use crate::console::Console;
use crate::protocol::Exit;
use trigger::Trigger;

#[derive(Subcommand)]
pub enum AutomationCommand {
    #[command(flatten)]
    Owned(Manage),
    /// Print the coming occurrences of a schedule, in UTC
    Next(next::Next),
}

/// Each names an automation by its workflow's name or ID.
#[derive(Subcommand, Serialize, Deserialize)]
pub enum Manage {
    /// List the automations of every vault
    List,
    /// Print the runs and skipped occurrences of the last 90 days, latest first
    History {
        /// The workflow's name or ID [default: every automation]
        automation: Option<String>,
    },
    /// Pin a saved workflow and run it on a schedule, whenever the window has the vault open
    #[command(mut_arg("at", |at| at.required(true)))]
    Create {
        workflow: String,
        #[command(flatten)]
        vault: VaultFolder,
        #[command(flatten)]
        trigger: Trigger,
    },
    /// Change the time, days or zone. What is left out stays as it is, and so does the live version
    #[command(mut_group("Trigger", |trigger| trigger.required(true)))]
    Edit {
        automation: String,
        #[command(flatten)]
        trigger: Trigger,
    },
    /// Make the workflow's current draft the live version
    Update {
        automation: String,
        /// Bind it to this folder of notes [default: the one it has]
        #[arg(long, value_name = "DIR", value_parser = absolute())]
        vault: Option<PathBuf>,
        /// Confirm replacing the live version
        #[arg(long)]
        yes: bool,
    },
    /// Stop running it on its schedule
    Pause { automation: String },
    /// Run it on its schedule again, from the next occurrence
    Resume { automation: String },
    /// Run the live version now, and wait for it
    Run { automation: String },
    /// Delete the automation and keep its workflow
    Delete { automation: String },
}

pub async fn run(engine: &Engine, command: Manage, console: &Console) -> anyhow::Result<Exit> {
    let variables = &console.variables;
    let changed = match command {
        Manage::List => return report::list(engine, console).await,
        Manage::History { automation: None } => {
            return Ok(report::history(&engine.automations().await?.all, engine.now(), console));
        }
        Manage::History { automation: Some(typed) } => {
            return Ok(report::history(&[find(engine, &typed).await?], engine.now(), console));
        }
        Manage::Create { workflow, vault, trigger } => {
            let id = workflow::find(&engine.workflows().await?, &workflow)?;
            let (draft, vault) = (draft_of(engine, id).await?, engine.open_vault(&vault.folder).await?);
            engine.create_automation(id, &draft, &vault, &trigger.over(None)?, variables).await?;
            console.progress("It runs while Daybook's window has this vault open.\n");
            id
        }
        Manage::Edit { automation, trigger } => {
            let automation = find(engine, &automation).await?;
            engine.edit_trigger(automation.id, &trigger.over(automation.recurrence.as_ref())?).await?;
            automation.id
        }
        Manage::Update { automation, vault, yes } => {
            let automation = find(engine, &automation).await?;
            let draft = draft_of(engine, automation.id).await?;
            let vault = engine.open_vault(vault.unwrap_or_else(|| automation.root.clone().into())).await?;
            if !yes {
                let advice = "Replacing the live version needs confirmation. Pass --yes.";
                console.require_consent("Replace the live version with the current draft?", advice).await?;
            }
            engine.update_live_version(automation.id, &draft, &vault, variables).await?;
            automation.id
        }
        Manage::Pause { automation } => {
            let id = find(engine, &automation).await?.id;
            engine.pause_automation(id).await.map(|()| id)?
        }
        Manage::Resume { automation } => {
            let id = find(engine, &automation).await?.id;
            engine.resume_automation(id, variables).await.map(|()| id)?
        }
        Manage::Run { automation } => {
            let automation = find(engine, &automation).await?;
            let vault = engine.open_vault(&automation.root).await?;
            let run = engine.run_automation(automation.id, &vault, variables).await?;
            return workflow::follow::to_the_end(engine, run, &CancellationToken::new(), console).await;
        }
        Manage::Delete { automation } => {
            let id = find(engine, &automation).await?.id;
            engine.delete_automation(id).await?;
            console.result(|| json!({ "id": id, "deleted": true }), || "Deleted.\n".into());
            return Ok(Exit::Done);
        }
    };
    report::one(engine, changed, console).await
}

/// By ID, or in any letter case by the name of its live version or of its draft.
async fn find(engine: &Engine, typed: &str) -> anyhow::Result<Arc<AutomationView>> {
    let (all, workflows) = (engine.automations().await?, engine.workflows().await.unwrap_or_default());
    let is_meant = |name: &str| is_same_name(name, typed);
    let mut named = all.all.iter().filter(|automation| {
        is_meant(automation.name())
            || workflows.draft(automation.id).is_some_and(|draft| is_meant(&draft.workflow.name))
    });
    let found = match (named.next(), named.next()) {
        (Some(_), Some(_)) => {
            bail!("Several automations are named `{typed}`. Give an ID from `daybook automation list`.")
        }
        (None, _) => {
            let id = find_id(typed, "automation", all.all.iter().map(|automation| automation.id));
            id.ok().and_then(|id| all.get(id))
        }
        (only, None) => only,
    };
    let unknown = || format!("There is no automation named `{typed}`. `daybook automation list` shows them.");
    found.cloned().with_context(unknown)
}

async fn draft_of(engine: &Engine, id: WorkflowId) -> anyhow::Result<Arc<Workflow>> {
    let draft = engine.workflows().await?.draft(id).map(|draft| draft.workflow.clone());
    draft.context("That workflow's draft cannot be read. `daybook log verify` may say why.")
}
