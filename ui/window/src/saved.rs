//! What the window remembers between runs. It names folders and notes, so it lives in the engine's
//! sealed settings and never in a plain file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::page::Page;
use crate::panes::Panes;
use crate::scale::Scale;

/// The section of the settings that holds [`Saved`].
pub const SECTION: &str = "window";
const RECENT_VAULTS_MAX: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    pub appearance: Appearance,
    pub scale: Scale,
    pub panes: Panes,
    /// The window's width and height at that scale.
    pub size: Option<[f32; 2]>,
    /// Latest first.
    pub vaults: Vec<SavedVault>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Appearance {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedVault {
    pub root: PathBuf,
    pub tabs: Vec<String>,
    pub active: usize,
    pub pages: Vec<Page>,
    pub active_page: Option<Page>,
    pub expanded: Vec<String>,
}

impl Saved {
    pub fn vault(&self, root: &Path) -> Option<&SavedVault> {
        self.vaults.iter().find(|vault| vault.root == root)
    }

    /// Makes this the latest vault.
    pub fn remember(&mut self, vault: SavedVault) {
        // JSON cannot hold a path that is not Unicode, and one such path must not stop the rest being saved.
        if vault.root.to_str().is_some() {
            self.vaults.retain(|other| other.root != vault.root);
            self.vaults.insert(0, vault);
            self.vaults.truncate(RECENT_VAULTS_MAX);
        }
    }
}
