//! `daybook log export` and `daybook log about`.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use anyhow::{Context, ensure};
use daybook_inspect::{Bundle, Manifest, Source};
use daybook_log::Reader;
use daybook_model::ConversationId;
use daybook_model::words::size;
use daybook_projections::Threads;
use serde_json::json;

use super::Printer;
use super::arguments::Export;
use super::opened::now;
use crate::commands::{doctor, find_id};
use crate::console::{confirm_here, is_interactive};
use crate::render;

pub fn run(export: &Export, profile: &Path, out: &mut Printer) -> anyhow::Result<()> {
    let file = &export.file;
    ensure!(
        Bundle::may_replace(file),
        "{} exists and is not a support bundle. Choose another name.",
        file.display()
    );
    let reader = Reader::open(profile)?;
    // Before the doctor, whose checks may start an engine that recovers what a crash left.
    let chosen = conversations(&export.threads, &reader)?;
    let mut bundle = Bundle::of_profile(&reader, Some(&reader.caches()?), chosen, now())?;
    bundle.manifest.checks.extend(tokio::runtime::Runtime::new()?.block_on(doctor::check_setup(profile)));
    if !out.json {
        preview(&bundle.manifest, out)?;
        out.line("")?;
        out.flush()?;
    }
    let asks = !export.threads.is_empty() && !export.yes && !out.json && is_interactive();
    ensure!(export.dry_run || !asks || confirm_here("Write it with this content?"), "Nothing was written.");
    let bytes = (!export.dry_run)
        .then(|| bundle.save(file))
        .transpose()
        .with_context(|| file.display().to_string())?;
    Ok(match bytes {
        _ if out.json => {
            out.value(&json!({ "file": file.to_string_lossy(), "bytes": bytes, "manifest": bundle.manifest }))
        }
        Some(bytes) => out.line(format!("Wrote {} ({}).", file.display(), size(bytes))),
        None => out.line("Nothing was written."),
    }?)
}

pub fn about(file: &Path, out: &mut Printer) -> anyhow::Result<()> {
    let manifest = Bundle::open(file).with_context(|| file.display().to_string())?.manifest;
    Ok(if out.json { out.value(&json!(manifest)) } else { preview(&manifest, out) }?)
}

fn preview(manifest: &Manifest, out: &mut Printer) -> io::Result<()> {
    manifest.preview().iter().try_for_each(|(label, text)| out.line(format!("{label:<13} {text}")))?;
    if !manifest.checks.is_empty() {
        out.line("")?;
        out.line("The doctor's report:")?;
    }
    manifest.checks.iter().try_for_each(|check| out.line(render::check(check)))
}

fn conversations(typed: &[String], reader: &Reader) -> anyhow::Result<BTreeSet<ConversationId>> {
    let mut threads = Threads::default();
    if !typed.is_empty() {
        reader.each(1, false, |event| threads.apply(event))?;
    }
    let known = threads.list();
    typed.iter().map(|id| find_id(id, "conversation", known.iter().map(|thread| thread.id))).collect()
}
