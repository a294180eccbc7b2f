//! `daybook plugin`.

mod build;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use clap::{Args, Subcommand};
use daybook_engine::plugins::{Kind, Plugin, examples};
use daybook_engine::{Engine, InstalledPlugin, NoteInView, PluginCall, PluginEntry, Plugins};
use daybook_model::approval::Status;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{find_note, review};
use crate::arguments::{VaultFolder, absolute};
use crate::console::Console;
use crate::protocol::Exit;
use crate::render::{self, Paint};

#[derive(Subcommand, Serialize, Deserialize)]
pub enum PluginCommand {
    /// List them, with what each adds
    List,
    /// Review a plugin's code and permissions, and trust it
    Install(Install),
    /// Let a disabled one run again
    Enable { id: String },
    /// Keep one from running
    Disable { id: String },
    /// Remove one, with its code
    Remove { id: String },
    /// Run one of a plugin's actions, commands or panels, and print what it returns
    Run(Run),
    /// Have a model write a plugin as a draft, which you can then review
    Build(build::Build),
    /// The drafts of Plugin Builder
    #[command(subcommand)]
    Draft(build::DraftCommand),
}

#[derive(Args, Serialize, Deserialize)]
pub struct Install {
    /// The folder that holds its plugin.toml
    #[arg(value_parser = absolute(), required_unless_present = "example", conflicts_with = "example")]
    folder: Option<PathBuf>,
    /// Install one that comes with Daybook: open-tasks or table-of-contents
    #[arg(long, value_name = "ID")]
    example: Option<String>,
    /// Trust it without being asked
    #[arg(long, visible_alias = "trust")]
    yes: bool,
}

#[derive(Args, Serialize, Deserialize)]
pub struct Run {
    #[command(flatten)]
    vault: VaultFolder,
    /// The plugin
    id: String,
    /// The action, command or panel
    entry: String,
    /// The text that an action is given
    #[arg(long, value_name = "TEXT")]
    input: Option<String>,
    /// The note that a command or panel finds open
    #[arg(long, value_name = "PATH")]
    note: Option<String>,
}

pub async fn run(engine: &Engine, command: PluginCommand, console: &Console) -> anyhow::Result<Exit> {
    let plugins = engine.plugins().await?;
    match command {
        PluginCommand::List => list(&plugins, console),
        PluginCommand::Install(Install { folder: Some(folder), yes, .. }) => {
            install(engine, engine.read_plugin(folder.clone()).await?, Some(&folder), yes, console).await?
        }
        PluginCommand::Install(Install { example, yes, .. }) => {
            install(engine, find_example(&example.unwrap_or_default())?, None, yes, console).await?
        }
        PluginCommand::Enable { id } => {
            engine.enable_plugin(find(&plugins, &id)?.id, true).await?;
            report(engine, &id, console).await?
        }
        PluginCommand::Disable { id } => {
            engine.enable_plugin(find(&plugins, &id)?.id, false).await?;
            report(engine, &id, console).await?
        }
        PluginCommand::Remove { id } => {
            let unreadable = plugins.unreadable.iter().find(|unreadable| unreadable.to_string() == id);
            engine
                .remove_plugin(
                    unreadable.map_or_else(|| find(&plugins, &id).map(|found| found.id), |id| Ok(*id))?,
                )
                .await?;
            console.result(|| json!({ "id": id }), || format!("Removed {}.\n", render::line(&id)));
        }
        PluginCommand::Build(arguments) => return build::build(engine, arguments, console).await,
        PluginCommand::Draft(command) => build::draft(engine, command, console).await?,
        PluginCommand::Run(arguments) => return call(engine, &plugins, arguments, console).await,
    }
    Ok(Exit::Done)
}

/// Asks a person unless `yes`. The files that are shown are the ones that are trusted.
pub async fn install(
    engine: &Engine,
    plugin: Plugin,
    folder: Option<&Path>,
    yes: bool,
    console: &Console,
) -> anyhow::Result<()> {
    let (manifest, paint) = (plugin.manifest().clone(), console.paint);
    if console.interactive && !yes {
        for (path, text) in plugin.files() {
            console.progress(format!("{}\n{}\n\n", paint.bold(path), render::quoted(text)));
        }
    }
    let mut lines = vec![paint.bold(&format!("{} {} may:", manifest.name, manifest.version))];
    lines.extend(manifest.abilities().iter().map(|ability| format!("  {ability}")));
    let notices = [manifest.caution(), engine.plugins().await?.replacement(&plugin)];
    lines.extend(notices.iter().flatten().map(|notice| paint.bold(notice)));
    console.progress(lines.join("\n") + "\n");
    if !yes {
        let advice = "Nothing was installed. Read its code, then pass --yes to trust it.";
        console.require_consent("Trust this code and install it?", advice).await?;
    }
    engine.install_plugin(plugin, folder).await?;
    report(engine, &manifest.id, console).await
}

async fn call(engine: &Engine, plugins: &Plugins, run: Run, console: &Console) -> anyhow::Result<Exit> {
    let installed = find(plugins, &run.id)?;
    ensure!(installed.is_enabled, "That plugin is disabled. `daybook plugin enable {}` lets it run.", run.id);
    let entry = installed
        .entries()
        .find(|own| own.entry.id.eq_ignore_ascii_case(run.entry.trim()))
        .with_context(|| {
            let known: Vec<_> = installed.entries().map(|own| own.entry.id).collect();
            format!("That plugin has no `{}`. It has: {}.", run.entry, known.join(", "))
        })?;
    ensure!(run.input.is_none() || entry.kind == Kind::Action, "Only an action takes --input.");
    ensure!(run.note.is_none() || entry.kind != Kind::Action, "An action has no open note. Use --input.");
    let vault = engine.open_vault(&run.vault.folder).await?;
    let path = run.note.map(|typed| find_note(&vault, &console.folder, &typed)).transpose()?;
    let note = path.map(|path| vault.read(&path).map(|_| NoteInView { path, selected: None })).transpose()?;
    let called = engine.call_plugin(PluginCall { entry, vault, input: run.input.unwrap_or_default(), note });
    let result =
        console.interrupted.run_until_cancelled(called).await.context("The plugin was stopped.")??;
    console.progress(render::plain(&result.log));
    let text = result.text.map_err(|cause| anyhow!(cause))?;
    console.result(
        || json!({ "text": text, "proposals": result.proposals }),
        || text.lines().map(|line| format!("{}\n", render::plain(line))).collect(),
    );
    let mut exit = Exit::Done;
    for &id in &result.proposals {
        review::ask_about(engine, id, console).await?;
        if engine.review(id).await?.status() == Status::Pending {
            console.progress(format!("It awaits your review: daybook approve {id}\n"));
            exit = Exit::Waiting;
        }
    }
    Ok(exit)
}

fn list(plugins: &Plugins, console: &Console) {
    for id in &plugins.unreadable {
        console.progress(format!(
            "One plugin cannot be read. Run `daybook plugin remove {id}`, and install it again.\n"
        ));
    }
    console.result(
        || plugins.installed.iter().map(to_json).collect(),
        || match plugins.installed.as_slice() {
            [] => "There are no plugins. Try `daybook plugin install --example open-tasks`.\n".into(),
            all => all.iter().map(|installed| listed(installed, console.paint)).collect(),
        },
    );
}

async fn report(engine: &Engine, id: &str, console: &Console) -> anyhow::Result<()> {
    let plugins = engine.plugins().await?;
    let installed = find(&plugins, id)?;
    console.result(|| to_json(installed), || listed(installed, console.paint));
    Ok(())
}

fn find<'a>(plugins: &'a Plugins, id: &str) -> anyhow::Result<&'a InstalledPlugin> {
    plugins.named(id).with_context(|| format!("There is no plugin `{id}`. `daybook plugin list` names them."))
}

fn find_example(id: &str) -> anyhow::Result<Plugin> {
    examples().into_iter().find(|example| example.manifest().id.eq_ignore_ascii_case(id.trim())).with_context(
        || {
            let known: Vec<_> = examples().iter().map(|example| example.manifest().id.clone()).collect();
            format!("There is no example `{id}`. The examples are: {}.", known.join(", "))
        },
    )
}

fn listed(installed: &InstalledPlugin, paint: Paint) -> String {
    let manifest = installed.plugin.manifest();
    let state = if installed.is_enabled { "" } else { " (disabled)" };
    let line = |own: PluginEntry| {
        let target =
            if own.kind == Kind::Action { format!("  {}", paint.dim(&own.target())) } else { String::new() };
        format!("  {} {}: {}{target}\n", own.kind.noun(), own.entry.id, own.entry.name)
    };
    let entries: String = installed.entries().map(line).collect();
    format!("{}  {} {}{state}\n{entries}", paint.bold(&manifest.id), manifest.name, manifest.version)
}

fn to_json(installed: &InstalledPlugin) -> Value {
    let manifest = installed.plugin.manifest();
    let entry = |own: PluginEntry| {
        let target = (own.kind == Kind::Action).then(|| own.target());
        json!({ "id": own.entry.id, "kind": own.kind.noun(), "name": own.entry.name, "target": target })
    };
    json!({
        "id": manifest.id, "name": manifest.name, "version": manifest.version,
        "description": manifest.description, "enabled": installed.is_enabled,
        "permissions": manifest.permissions.iter().map(|permission| permission.id()).collect::<Vec<_>>(),
        "hosts": manifest.hosts.0, "fingerprint": installed.plugin.fingerprint(), "folder": installed.folder,
        "entries": installed.entries().map(entry).collect::<Vec<_>>(),
    })
}
