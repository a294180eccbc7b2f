//! What to run, where, and with which environment.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use alacritty_terminal::tty;

/// What a program is told about the terminal that it runs in.
const TERMINAL_VARIABLES: [(&str, &str); 3] =
    [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("TERM_PROGRAM", "Daybook")];

/// These describe some other terminal: the one Daybook was started from, or the library's own.
const FOREIGN_VARIABLES: [&str; 7] =
    ["ALACRITTY_WINDOW_ID", "WINDOWID", "COLUMNS", "LINES", "TMUX", "TMUX_PANE", "TERM_PROGRAM_VERSION"];

#[derive(Clone)]
pub struct Program {
    pub path: String,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// All of it: nothing else is inherited.
    pub environment: BTreeMap<String, String>,
}

impl Program {
    /// The user's shell, to be typed in.
    pub fn login_shell(folder: &Path) -> Self {
        Self::shell(folder, if cfg!(windows) { &["-NoLogo"] } else { &["-l"] })
    }

    /// The user's shell, given `command` as one argument.
    pub fn shell_command(folder: &Path, command: &str) -> Self {
        if cfg!(windows) {
            Self::shell(folder, &["-NoLogo", "-NoProfile", "-Command", command])
        } else if cfg!(target_os = "macos") {
            // An app started from the Dock has not been given the user's PATH.
            Self::shell(folder, &["-l", "-c", command])
        } else {
            Self::shell(folder, &["-c", command])
        }
    }

    /// With Daybook's own environment.
    pub(crate) fn new(path: &str, arguments: Vec<String>, folder: &Path) -> Self {
        Self { path: path.into(), arguments, folder: folder.into(), environment: Self::inherited() }
    }

    pub(crate) fn inherited() -> BTreeMap<String, String> {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }

    fn shell(folder: &Path, arguments: &[&str]) -> Self {
        let chosen = std::env::var("SHELL").ok().filter(|shell| !shell.is_empty());
        let path = if cfg!(windows) { "powershell.exe" } else { chosen.as_deref().unwrap_or("/bin/sh") };
        Self::new(path, arguments.iter().map(|&argument| argument.into()).collect(), folder)
    }

    pub(super) fn terminal_options(&self) -> io::Result<tty::Options> {
        // The library would quietly stay in our own working folder.
        self.folder.join(".").metadata()?;
        let mut environment = self.environment.clone();
        environment.retain(|name, _| !FOREIGN_VARIABLES.contains(&name.as_str()));
        environment.extend(TERMINAL_VARIABLES.map(|(name, value)| (name.into(), value.into())));
        let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let unwanted = inherited.chain(FOREIGN_VARIABLES.map(Into::into));
        let unwanted: Vec<String> = unwanted.filter(|name| !environment.contains_key(name)).collect();

        // The library can add variables but not remove them: `env` does that, or else they are emptied.
        let shell = if cfg!(unix) {
            let unset = unwanted.into_iter().flat_map(|name| ["-u".into(), name]);
            let arguments = unset.chain([self.path.clone()]).chain(self.arguments.clone());
            tty::Shell::new("/usr/bin/env".into(), arguments.collect())
        } else {
            environment.extend(unwanted.into_iter().map(|name| (name, String::new())));
            tty::Shell::new(self.path.clone(), self.arguments.clone())
        };
        Ok(tty::Options {
            shell: Some(shell),
            working_directory: Some(self.folder.clone()),
            drain_on_exit: true,
            env: environment.into_iter().collect(),
            #[cfg(windows)]
            escape_args: true,
        })
    }
}
