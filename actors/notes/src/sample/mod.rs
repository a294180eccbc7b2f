//! A few notes to try Daybook on.

use std::path::Path;

use crate::{Conflict, NotePath, Vault, VaultError};

/// The note to open first.
pub const WELCOME: &str = "Welcome.md";

const NOTES: [(&str, &str); 6] = [
    (WELCOME, include_str!("welcome.md")),
    ("Formatting.md", include_str!("formatting.md")),
    ("Inbox.md", include_str!("inbox.md")),
    ("Projects/Balcony garden.md", include_str!("balcony-garden.md")),
    ("Projects/Weekend by the sea.md", include_str!("weekend-by-the-sea.md")),
    ("Recipes/Tomato soup.md", include_str!("tomato-soup.md")),
];

/// Creates the folder if need be, and adds each sample note whose name is free.
pub fn create(folder: impl AsRef<Path>) -> Result<Vault, VaultError> {
    let folder = folder.as_ref();
    std::fs::create_dir_all(folder).map_err(|error| VaultError::system("create", folder.display(), error))?;
    let vault = Vault::open(folder)?;
    for (path, text) in NOTES {
        match vault.write(&NotePath::new(path)?, None, text) {
            Ok(()) | Err(VaultError::Conflict(Conflict::Exists(_))) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(vault)
}
