//! The built program, with a home, profile, vault and provider of its own.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use daybook_scenario::{Reply, ScriptedProvider};
use serde_json::{Value, json};

pub struct Desk {
    pub provider: ScriptedProvider,
    pub profile: PathBuf,
    pub vault: PathBuf,
    pub home: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A process that is killed when dropped.
pub struct Running(Option<Child>);

impl Desk {
    pub fn new() -> Self {
        let home = super::scratch();
        let (profile, vault) = (home.path().join("profile"), home.path().join("vault"));
        Self { provider: ScriptedProvider::start(), profile, vault, home }
    }

    /// Runs in the folder that holds `vault`, with no keychain and every route on the scripted provider.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_daybook"));
        command.args(arguments).current_dir(self.home.path()).env_clear();
        command.envs(
            ["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command
            .envs(self.provider.variables())
            .env("HOME", self.home.path())
            .env("DAYBOOK_DATA", &self.profile);
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", self.home.path().display()));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.start(arguments).finish()
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::start(&mut self.command(arguments))
    }

    /// The JSON result of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exits(0).json()
    }

    /// `daybook ask --json` on the OpenAI route.
    pub fn ask(&self, arguments: &[&str]) -> Ran {
        self.start_ask(arguments).finish()
    }

    pub fn start_ask(&self, arguments: &[&str]) -> Running {
        self.start(&[&["ask", "--vault", "vault", "--with", "openai", "--json"], arguments].concat())
    }

    pub fn events(&self) -> Vec<Value> {
        let shown = self.run(&["log", "show", "--json"]).exits(0).stdout;
        shown.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn events_of(&self, kind: &str) -> Vec<Value> {
        self.events().into_iter().filter(|event| event["kind"] == kind).collect()
    }

    /// The ID of the one thing that a command lists.
    #[track_caller]
    pub fn only_id(&self, arguments: &[&str]) -> String {
        let listed = self.json(arguments);
        assert_eq!(listed.as_array().unwrap().len(), 1, "{listed}");
        listed[0]["id"].as_str().unwrap().to_owned()
    }

    /// Leaves the proposal of [`PLAN_EDITED`](super::PLAN_EDITED) pending, and returns its ID.
    pub fn propose_edit(&self) -> String {
        super::script_edit(&self.provider);
        self.ask(&["Move the date"]).exits(3);
        self.only_id(&["pending"])
    }

    /// Writes a note and scripts its edit, with a marker in every text. Returns the note's path.
    pub fn script_marked_edit(&self) -> &'static str {
        let path = "Folder-marker/Name-marker.md";
        self.write(path, "Old-marker text.\n");
        let read = Reply::new().thought("Thought-marker").call("read_note_blocks", json!({ "path": path }));
        self.provider.push(read).push(Reply::new().update_block(path, "Old-marker", "New-marker text."));
        self.provider.push(Reply::saying("Reply-marker"));
        path
    }

    pub fn plan(&self) -> String {
        std::fs::read_to_string(self.vault.join("Plan.md")).unwrap()
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        let file = self.vault.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if let Ok(reader) = daybook_log::Reader::open(&self.profile) {
            super::audit::audit(&reader, None);
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fails_with(self, cause: &str) -> Self {
        assert!(self.stderr.contains(cause), "{self:#?}");
        self.exits(1)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }

    pub fn thread(&self) -> String {
        self.json()["thread"].as_str().unwrap().to_owned()
    }
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn finish(mut self) -> Ran {
        let Output { status, stdout, stderr } = self.0.take().unwrap().wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }

    /// As `kill -9` does. Returns what it had printed.
    pub fn kill(mut self) -> Ran {
        self.child().kill().unwrap();
        self.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
