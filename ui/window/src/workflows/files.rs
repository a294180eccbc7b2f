//! Reads and writes workflow files. Each error is for the user.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use daybook_engine::read_workflow_file;
use daybook_workflow::{Workflow, file};
use rfd::AsyncFileDialog;

use crate::background::blocking;
use crate::dialog::paths;

const NOT_CHOSEN: &str = "No file was chosen. You can type a path instead.";

pub async fn import(path: PathBuf) -> Result<Workflow, String> {
    blocking(move || read_workflow_file(paths::full(&path)?).map_err(|error| error.to_string())).await
}

pub async fn browse_and_import() -> Result<Workflow, String> {
    import(dialog().pick_file().await.ok_or(NOT_CHOSEN)?.path().to_owned()).await
}

/// Never replaces a file, since nobody was asked.
pub async fn export(workflow: Arc<Workflow>, path: PathBuf) -> Result<(), String> {
    paths::export(path, File::create_new, move || file::export(&workflow)).await
}

/// The desktop's dialog has already asked about replacing a file.
pub async fn browse_and_export(workflow: Arc<Workflow>) -> Result<(), String> {
    let chosen = dialog().set_file_name(file_name(&workflow)).save_file().await.ok_or(NOT_CHOSEN)?;
    paths::export(chosen.path().to_owned(), File::create, move || file::export(&workflow)).await
}

pub fn suggested_path(workflow: &Workflow) -> PathBuf {
    paths::in_home(&file_name(workflow))
}

fn dialog() -> AsyncFileDialog {
    AsyncFileDialog::new().add_filter("Workflow", &["toml"])
}

fn file_name(workflow: &Workflow) -> String {
    let words = workflow.name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("-").to_lowercase();
    format!("{}.toml", if stem.is_empty() { "workflow" } else { &stem })
}
