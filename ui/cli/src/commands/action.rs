//! `daybook action`, and how an action's approval is shown.

use anyhow::Context;
use clap::{Args, Subcommand};
use daybook_engine::{CustomAction, Engine, Invocation};
use daybook_projections::ReviewView;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::console::Console;
use crate::render::{self, Paint};

#[derive(Subcommand, Serialize, Deserialize)]
pub enum ActionCommand {
    /// List them, with the targets that a workflow file names
    List,
    /// Add an HTTPS request or a program
    Add(Add),
    /// Save or replace one's secret in the keychain, from standard input
    Secret(Secret),
    /// Remove one, with its secret
    Remove {
        /// Its name or target
        name: String,
    },
}

#[derive(Args, Serialize, Deserialize)]
pub struct Add {
    name: String,
    #[arg(long, default_value = "", hide_default_value = true)]
    description: String,
    /// POST the upstream text to this https address
    #[arg(long, required_unless_present = "program", conflicts_with = "program")]
    url: Option<String>,
    /// Send the text as this field of a JSON object
    #[arg(long, value_name = "NAME", conflicts_with = "program")]
    json_field: Option<String>,
    /// Run this program with these arguments, and the upstream text on its standard input
    #[arg(last = true)]
    program: Vec<String>,
}

#[derive(Args, Serialize, Deserialize)]
pub struct Secret {
    /// The action's name or target
    name: String,
    /// The header of a request, or the variable of a program, that carries the secret
    carrier: String,
    #[arg(skip)]
    pub value: String,
}

pub async fn run(engine: &Engine, command: ActionCommand, console: &Console) -> anyhow::Result<()> {
    let actions = engine.overview().settings.custom_actions();
    match command {
        ActionCommand::List => console.result(
            || actions.iter().map(to_json).collect(),
            || match actions.as_slice() {
                [] => "There are no custom actions. `daybook action add` makes one.\n".into(),
                actions => actions.iter().map(|action| listed(action, console.paint)).collect(),
            },
        ),
        ActionCommand::Add(Add { name, description, url, json_field, mut program }) => {
            let invocation = match url {
                Some(url) => Invocation::Request { url, json_field: json_field.unwrap_or_default() },
                None => Invocation::Program { program: program.remove(0), arguments: program },
            };
            let action = CustomAction { name, description, ..engine.new_action(invocation) };
            engine.save_action(action.clone(), None).await?;
            console.result(|| to_json(&action), || listed(&action, console.paint));
        }
        ActionCommand::Secret(Secret { name, carrier, value }) => {
            let action =
                CustomAction { secret_name: carrier.trim().into(), ..find(&actions, &name)?.clone() };
            engine.save_action(action.clone(), Some(value.into())).await?;
            console.result(|| to_json(&action), || listed(&action, console.paint));
        }
        ActionCommand::Remove { name } => {
            let action = find(&actions, &name)?;
            engine.remove_action(&action.id).await?;
            console.result(|| to_json(action), || format!("Removed {}.\n", render::line(&action.name)));
        }
    }
    Ok(())
}

/// What an approval would send or run, as fields for JSON and as text.
pub fn preview(engine: &Engine, review: &ReviewView, paint: Paint) -> (Value, String) {
    let Some(used) = &review.action else { return (json!({}), String::new()) };
    let prepared = engine.prepared_action(review.id);
    let caution = prepared.as_ref().and_then(|prepared| prepared.caution());
    let payload = prepared.as_ref().map(|prepared| &prepared.payload);
    let mut lines = vec![render::line(&format!("{} in {}", used.name, used.workflow))];
    lines.extend(caution.map(|caution| paint.bold(caution)));
    lines.push(render::plain(&used.invocation).into());
    lines.extend(
        prepared
            .as_ref()
            .and_then(|prepared| prepared.place())
            .map(|folder| render::line(&format!("In {}", folder.display()))),
    );
    lines.extend(payload.map(|payload| render::quoted(payload)));
    let json = json!({
        "workflow": used.workflow, "action": used.name, "invocation": used.invocation, "input": payload, "caution": caution,
    });
    (json, lines.join("\n") + "\n")
}

fn find<'a>(actions: &'a [CustomAction], name: &str) -> anyhow::Result<&'a CustomAction> {
    let named = actions.iter().find(|action| action.id == name || action.is_named(name));
    named.with_context(|| format!("There is no action `{name}`."))
}

fn listed(action: &CustomAction, paint: Paint) -> String {
    let state = if action.enabled { "" } else { " (disabled)" };
    let (name, does) = (paint.bold(&render::line(&action.name)), render::line(&action.describe()));
    format!("{name}{state}  {}\n  {does}\n", paint.dim(&action.id))
}

fn to_json(action: &CustomAction) -> Value {
    json!({
        "target": action.id, "name": action.name, "description": action.description,
        "enabled": action.enabled, "invocation": action.describe(),
    })
}
