//! Whether a generation holds exactly the package that was reviewed.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Adapter, SetupError};

const RECEIPT_FILE: &str = "receipt.json";
pub(super) const MODULES_FOLDER: &str = "node_modules";

/// Written last, so a generation without one was never finished and has never been used.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    pub pin: String,
    executable_hash: String,
}

impl Receipt {
    pub fn read(generation: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(generation.join(RECEIPT_FILE)).ok()?).ok()
    }

    pub fn write(adapter: &Adapter, generation: &Path) -> Result<(), SetupError> {
        let executable_hash = hash(&executable(adapter, generation)?)?;
        let json = serde_json::to_vec(&Self { pin: adapter.pin(), executable_hash });
        Ok(fs::write(generation.join(RECEIPT_FILE), json.map_err(std::io::Error::from)?)?)
    }

    /// Returns the file to run.
    pub fn verify(&self, adapter: &Adapter, generation: &Path) -> Result<PathBuf, SetupError> {
        let executable = executable(adapter, generation)?;
        if hash(&executable)? != self.executable_hash {
            return Err(SetupError::Damaged(format!(
                "{} has changed since it was installed.",
                adapter.entry
            )));
        }
        Ok(executable)
    }
}

fn executable(adapter: &Adapter, generation: &Path) -> Result<PathBuf, SetupError> {
    let package = generation.join(MODULES_FOLDER).join(&adapter.package);
    let manifest = package.join("package.json");
    let manifest: Value =
        serde_json::from_slice(&read(&manifest)?).map_err(|error| unreadable(&manifest, error))?;
    let text = |value: &Value| value.as_str().unwrap_or("?").trim_start_matches("./").to_owned();

    let found = format!("{}@{}", text(&manifest["name"]), text(&manifest["version"]));
    if found != adapter.pin() {
        return Err(SetupError::Damaged(format!("The cache holds {found} in place of {}.", adapter.pin())));
    }
    if text(&manifest["bin"][&adapter.executable]) != adapter.entry {
        return Err(SetupError::Damaged(format!("`{}` is not the reviewed executable.", adapter.executable)));
    }
    Ok(package.join(&adapter.entry))
}

fn hash(file: &Path) -> Result<String, SetupError> {
    Ok(blake3::hash(&read(file)?).to_string())
}

fn read(file: &Path) -> Result<Vec<u8>, SetupError> {
    fs::read(file).map_err(|error| unreadable(file, error))
}

fn unreadable(file: &Path, cause: impl std::fmt::Display) -> SetupError {
    SetupError::Damaged(format!(
        "{} cannot be read: {cause}.",
        file.file_name().unwrap_or_default().display()
    ))
}
