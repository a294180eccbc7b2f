//! The folders that the user hides from the assistant.

use std::path::Path;

use daybook_notes::{FolderPath, NotePath, Vault};

use crate::{Engine, Error, Result, Settings};

impl Engine {
    /// The folder need not exist, since the list applies to every vault.
    pub async fn hide_folder(&self, vault: &Vault, typed: &str) -> Result<()> {
        let typed = typed.trim().trim_matches('"');
        let inside = Path::new(typed).strip_prefix(vault.root()).ok().and_then(Path::to_str);
        let folder = FolderPath::parse(inside.unwrap_or(typed))?;
        if folder.is_root() {
            return Err(Error::input("The whole vault cannot be hidden. Name a folder in it."));
        }
        if let Some(cover) = self.overview().settings.hiding(&folder) {
            return Err(Error::Input(format!("That is hidden already, by “{cover}” in the list.")));
        }
        self.update_settings(|settings| settings.hidden_folders.push(folder.as_str().into())).await
    }

    /// Takes names as [`Settings::hidden_folders`] has them.
    pub async fn unhide_folders(&self, names: &[String]) -> Result<()> {
        self.update_settings(|settings| settings.hidden_folders.retain(|name| !names.contains(name))).await
    }

    /// Hides the places that hidden notes will have once `from` has moved, and returns the names it added.
    /// The old names stay, because another vault may have folders of those names.
    pub(crate) async fn hide_ahead_of_move(&self, from: &FolderPath, to: &FolderPath) -> Result<Vec<String>> {
        let mut added = Vec::new();
        let hide = |settings: &mut Settings| {
            for hidden in settings.access().hidden {
                let place = if from.is_within(&hidden) { Some(to.clone()) } else { hidden.moved(from, to) };
                if let Some(place) = place.filter(|place| settings.hiding(place).is_none()) {
                    settings.hidden_folders.push(place.as_str().into());
                    added.push(place.as_str().into());
                }
            }
        };
        self.update_settings(hide).await?;
        Ok(added)
    }
}

impl Settings {
    pub fn hides(&self, note: &NotePath) -> bool {
        self.hiding(&note.folder()).is_some()
    }

    /// The hidden folder that is this one, or that holds it.
    pub fn hiding(&self, folder: &FolderPath) -> Option<FolderPath> {
        self.access().hidden.into_iter().find(|hidden| folder.is_within(hidden))
    }
}
