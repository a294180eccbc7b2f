//! Paths relative to the vault. Holding one proves that, as text, it neither leaves the vault nor
//! enters a hidden folder. Where its symlinks lead is the vault's question.

use std::fmt;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::VaultError;

pub(crate) const NAME_BYTES_MAX: usize = 255;
pub(crate) const PATH_BYTES_MAX: usize = 2048;

const NOTE_EXTENSIONS: [&str; 2] = ["md", "markdown"];
const WINDOWS_RESERVED: [char; 8] = ['\\', ':', '<', '>', '"', '|', '?', '*'];

/// A Markdown note's path, with `/` between folders. Equality is by spelling; see [`NotePath::key`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NotePath(Arc<str>);

/// A folder's path. The default, empty one is the vault itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FolderPath(Arc<str>);

impl NotePath {
    /// Takes a path exactly as [`Self::as_str`] gave it.
    pub fn new(path: &str) -> Result<Self, VaultError> {
        check(path)?;
        if !is_note_name(path) {
            return Err(VaultError::NotANote(path.into()));
        }
        Ok(Self(path.into()))
    }

    /// Takes a relative path as a person or a model types it: with `./`, backslashes or stray blanks.
    pub fn parse(typed: &str) -> Result<Self, VaultError> {
        Self::new(&tidy(typed)?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same for every spelling of the note: both Unicode forms and, on systems that ignore letter
    /// case, every case.
    pub fn key(&self) -> String {
        if cfg!(any(windows, target_os = "macos")) { caseless(&self.0) } else { self.0.nfc().collect() }
    }

    /// The file's name, with its extension.
    pub fn name(&self) -> &str {
        split(&self.0).1
    }

    /// The file's name without its extension.
    pub fn title(&self) -> &str {
        without_extension(self.name())
    }

    pub fn folder(&self) -> FolderPath {
        FolderPath(split(&self.0).0.into())
    }

    /// Where this note is once the folder `from` has moved to `to`, if it was in there.
    pub fn moved(&self, from: &FolderPath, to: &FolderPath) -> Option<Self> {
        Self::new(&join(&to.0, below(&from.0, &self.0)?)).ok()
    }
}

impl FolderPath {
    /// Takes a path exactly as [`Self::as_str`] gave it.
    pub fn new(path: &str) -> Result<Self, VaultError> {
        if !path.is_empty() {
            check(path)?;
        }
        Ok(Self(path.into()))
    }

    /// Takes a relative path as a person or a model types it. `.` and `/` are the vault itself.
    pub fn parse(typed: &str) -> Result<Self, VaultError> {
        Self::new(&tidy(typed.trim().trim_end_matches('/'))?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self) -> &str {
        split(&self.0).1
    }

    pub fn parent(&self) -> Self {
        Self(split(&self.0).0.into())
    }

    /// Whether the note is in this folder, at any depth.
    pub fn contains(&self, note: &NotePath) -> bool {
        below(&self.0, &note.0).is_some()
    }

    /// Whether this is `other` or lies in it, in any letter case.
    pub fn is_within(&self, other: &Self) -> bool {
        below(&caseless(&other.0), &caseless(&self.0)).is_some()
    }

    /// Where this folder is once `from` has moved to `to`, if it [was within](Self::is_within) that.
    pub fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        let rest = self.0.split('/').skip(from.0.split('/').count());
        let path = rest.fold(to.as_str().to_owned(), |path, name| join(&path, name));
        Self::new(&path).ok().filter(|_| self.is_within(from))
    }

    /// The note of this name in this folder. A name without a Markdown extension gets `.md`.
    pub fn note(&self, typed: &str) -> Result<NotePath, VaultError> {
        let name = tidy(typed)?;
        check(&name)?;
        let extension = if is_note_name(&name) { "" } else { ".md" };
        NotePath::new(&(join(&self.0, &name) + extension))
    }

    /// The folder of this name in this folder.
    pub fn folder(&self, typed: &str) -> Result<Self, VaultError> {
        let name = tidy(typed)?;
        check(&name)?;
        Self::new(&join(&self.0, &name))
    }
}

impl fmt::Display for NotePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Display for FolderPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.is_root() { "the vault" } else { &self.0 })
    }
}

fn check(path: &str) -> Result<(), VaultError> {
    if path.is_empty() {
        return Err(VaultError::EmptyPath);
    }
    if path.len() > PATH_BYTES_MAX {
        return Err(VaultError::LongPath);
    }
    if path.contains('\0') || (cfg!(windows) && path.contains(WINDOWS_RESERVED)) {
        return Err(VaultError::BadName(path.into()));
    }
    path.split('/').try_for_each(|name| match name {
        "" | ".." => Err(VaultError::Outside(path.into())),
        _ if name.starts_with('.') => Err(VaultError::Hidden(path.into())),
        _ if name.len() > NAME_BYTES_MAX => Err(VaultError::LongPath),
        _ => Ok(()),
    })
}

/// A typed path in its plain form, with `.` and `..` worked out.
pub(crate) fn tidy(typed: &str) -> Result<String, VaultError> {
    let typed = typed.trim();
    if typed.len() > PATH_BYTES_MAX {
        return Err(VaultError::LongPath);
    }
    if typed.contains(char::is_control) {
        return Err(VaultError::BadName(typed.into()));
    }
    let path = typed.replace('\\', "/");
    let first = path.split('/').next().unwrap_or_default();
    // A home folder, a drive letter or a URL's scheme.
    if path.starts_with('/') || first == "~" || first.ends_with(':') {
        return Err(VaultError::Outside(typed.into()));
    }
    let mut names = Vec::new();
    for name in path.split('/').map(str::trim) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop().ok_or_else(|| VaultError::Outside(typed.into()))?),
            _ => names.push(name),
        }
    }
    Ok(names.join("/"))
}

pub(crate) fn is_note_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        NOTE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// The path without its Markdown extension, if it has one.
pub(crate) fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|_| is_note_name(path)).map_or(path, |(stem, _)| stem)
}

/// The same for every Unicode form and letter case of the text.
pub(crate) fn caseless(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// The folder and the last name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat() }
}

/// The rest of `path`, if it is `folder` or lies in it.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
