//! The copies that a restore or a salvage leaves in the profile.

use std::path::Path;

use daybook_log::set_aside;
use daybook_model::words::count;
use serde::Serialize;

use crate::{Engine, Error, Result};

pub const DISCARD_WARNING: &str = "The logs that a restore replaced, and the damaged files of a salvage, are removed \
    for good. What is only there, such as a conversation that was held after the backup, cannot be brought back.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SetAside {
    pub folder: String,
    /// All that it holds can be read, whatever has been deleted or has expired since.
    pub holds_keys: bool,
}

impl Engine {
    /// Removes all that is set aside, and returns what that was.
    pub async fn discard_set_aside(&self) -> Result<Vec<SetAside>> {
        self.blocking(|engine| {
            let Some(profile) = engine.core.profile.get() else { return Ok(Vec::new()) };
            let found = SetAside::list(profile)?;
            set_aside::discard(profile).map_err(|error| match error {
                daybook_log::Error::Locked => Error::input(
                    "A log that is set aside is open in another Daybook. Close that and try again.",
                ),
                error => error.into(),
            })?;
            Ok(found)
        })
        .await
    }
}

impl SetAside {
    pub fn describe(&self) -> String {
        let what = if self.holds_keys {
            "is the log that a restore replaced, with its keys. A conversation that you delete stays readable there."
        } else {
            "holds the damaged files of a salvage."
        };
        format!("{} {what}", self.folder)
    }

    /// What to say once these are removed.
    pub fn report(removed: &[Self]) -> String {
        match removed.len() {
            0 => "Nothing is set aside.".into(),
            folders => {
                format!("Removed {} that had been set aside.", count(folders, "folder"))
            }
        }
    }

    pub(super) fn list(profile: &Path) -> Result<Vec<Self>> {
        let folders = set_aside::list(profile).map_err(daybook_log::Error::from)?;
        let describe = |folder: &Path| Self {
            folder: folder.display().to_string(),
            holds_keys: set_aside::holds_keys(folder),
        };
        Ok(folders.iter().map(|folder| describe(folder)).collect())
    }
}
