//! From an entry in the registry to a running process.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use daybook_network::Transport;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::DuplexStream;

use super::cache::{self, Cache, Lease};
use super::environment::{self, Ambient};
use super::install::install;
use super::node;
use super::package::Receipt;
use super::tree::{Pipes, Tree};
use super::{Adapter, Node, Scratch, SetupError};
use crate::terminal::{Exit, Process, Program};

const CACHE_FOLDER: &str = "cache";
const IDENTITY_FOLDER: &str = "identity";
const SCRATCH_FOLDER: &str = "scratch";
/// Programs start in an empty folder, so nothing in a vault decides how they load.
const WORKING_FOLDER: &str = "work";
const COMPLAINT_LINES_MAX: usize = 6;
/// What Node and the adapters say when a file of theirs is missing or cut short.
const SIGNS_OF_DAMAGE: [&str; 7] = [
    "Cannot find module",
    "Cannot find package",
    "Invalid package config",
    "SyntaxError:",
    "ERR_DLOPEN_FAILED",
    "Missing optional dependency",
    "native binary not found",
];

pub struct Launcher {
    folder: PathBuf,
    ambient: Ambient,
    /// The last that was found, since a login shell can take longer than an agent does to start.
    node: Mutex<Option<Node>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    CheckingNode,
    /// Another conversation or process is installing the same agent.
    Waiting,
    Installing {
        percent: u8,
    },
}

/// A verified install, which stays on disk for as long as this lives.
pub struct Prepared {
    pub program: Program,
    _lease: Lease,
}

pub struct Launched {
    pub input: DuplexStream,
    pub output: DuplexStream,
    pub running: Running,
}

/// Dropping it kills the agent and all that the agent has started.
pub struct Running {
    tree: Tree,
    _prepared: Prepared,
}

impl Launcher {
    /// Keeps its installs and the agents' sign-ins in `folder`. Little of `environment` is passed on.
    pub fn new(folder: &Path, environment: impl IntoIterator<Item = (String, String)>) -> Self {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
        Self { folder, ambient: Ambient(environment.into_iter().collect()), node: Mutex::default() }
    }

    pub fn of_profile(profile: &Path) -> Self {
        Self::new(&profile.join("agents"), Program::inherited())
    }

    /// A Node that can run the agent.
    pub async fn node(&self, adapter: &Adapter) -> Result<Node, SetupError> {
        let known = self.node.lock().clone();
        if let Some(node) =
            known.filter(|node| node.is_at_least(adapter.node_min) && Path::new(&node.path).exists())
        {
            return Ok(node);
        }
        // Looking creates nothing, and the folder may not be there yet.
        let folder = self.folder.ancestors().find(|folder| folder.is_dir()).unwrap_or(&self.folder);
        let node = Node::find(adapter.node_min, self.ambient.platform(), folder).await?;
        Ok(self.node.lock().insert(node).clone())
    }

    /// Fails if it is installed but damaged. This changes nothing, and waits for the disk.
    pub fn is_installed(&self, adapter: &Adapter) -> Result<bool, SetupError> {
        let Some(generation) = cache::current(&self.cache_folder(adapter)) else { return Ok(false) };
        let receipt = Receipt::read(&generation).filter(|receipt| receipt.pin == adapter.pin());
        receipt.map_or(Ok(false), |receipt| receipt.verify(adapter, &generation).map(|_| true))
    }

    /// Installs the agent unless that has been done, and verifies it. Dropping the future cancels that.
    pub async fn prepare(
        &self,
        adapter: &'static Adapter,
        transport: &Transport,
        report: impl Fn(Progress),
    ) -> Result<Prepared, SetupError> {
        report(Progress::CheckingNode);
        let working = self.private_folder(&[WORKING_FOLDER])?;
        let node = self.node(adapter).await?;

        let cache = Cache::lock(&self.cache_folder(adapter), || report(Progress::Waiting)).await?;
        let mut generation = cache.current()?;
        let installed = Receipt::read(&generation).map(|receipt| receipt.pin);
        if installed != Some(adapter.pin()) {
            if installed.is_some() {
                generation = cache.renew()?;
            }
            install(adapter, &cache, &generation, &node, transport, &report).await?;
        }
        let (executable, lease) = blocking(move || {
            cache.reclaim();
            let receipt =
                Receipt::read(&generation).ok_or(SetupError::Damaged("It has no receipt.".into()))?;
            Ok((receipt.verify(adapter, &generation)?, cache.lease(&generation)?))
        })
        .await?;

        let mut environment = node.environment;
        environment.extend(self.ambient.only(adapter.variables.iter().map(String::as_str)));
        environment.extend(adapter.values.clone());
        environment.extend(environment::way_out(transport, adapter.ca_variable.as_deref()));
        if let Some(name) = &adapter.identity_variable {
            let identity = self.private_folder(&[IDENTITY_FOLDER, adapter.agent.id()])?;
            environment.insert(name.clone(), identity.display().to_string());
        }
        let arguments = [&[executable.display().to_string()], &adapter.arguments[..]].concat();
        Ok(Prepared {
            program: Program { path: node.path, arguments, folder: working, environment },
            _lease: lease,
        })
    }

    /// Sets the current install aside, so that the agent is next prepared from nothing. Its sign-in stays.
    pub async fn quarantine(&self, adapter: &Adapter) -> Result<(), SetupError> {
        self.private_folder(&[CACHE_FOLDER])?;
        *self.node.lock() = None;
        let cache = Cache::lock(&self.cache_folder(adapter), || {}).await?;
        if Receipt::read(&cache.current()?).is_some() {
            cache.renew()?;
        }
        Ok(())
    }

    pub async fn scratch(&self) -> Result<Scratch, SetupError> {
        let within = self.private_folder(&[SCRATCH_FOLDER])?;
        blocking(move || Ok(Scratch::create(&within)?)).await
    }

    /// Removes the scratch folders that a crash left. Call it before any agent starts. It waits for the disk.
    pub fn clear_scratch(&self) {
        // There is usually none, and one that stays is tried again at the next start.
        let _ = fs::remove_dir_all(self.folder.join(SCRATCH_FOLDER));
    }

    fn cache_folder(&self, adapter: &Adapter) -> PathBuf {
        self.folder.join(CACHE_FOLDER).join(adapter.agent.id())
    }

    fn private_folder(&self, names: &[&str]) -> Result<PathBuf, SetupError> {
        let folder = self.folder.join(names.iter().collect::<PathBuf>());
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        Ok(folder)
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CheckingNode => out.write_str("Checking Node.js"),
            Self::Waiting => out.write_str("Waiting for another install of it to finish"),
            Self::Installing { percent } => write!(out, "Installing: {percent}%"),
        }
    }
}

impl Prepared {
    /// Keeps the agent from the user's configuration. Its sign-in stays where it is, and is not copied.
    pub async fn move_to(&mut self, scratch: &Scratch, adapter: &Adapter) {
        self.program.path = node::behind_shim(&self.program).await;
        self.program.environment.extend(scratch.variables(adapter));
        self.program.folder = scratch.workspace();
    }

    /// Only a plain answer counts. Without one, the first prompt finds out.
    pub async fn is_signed_out(&self, adapter: &Adapter) -> bool {
        let Some(more) = &adapter.status_arguments else { return false };
        let query =
            Program { arguments: [&self.program.arguments[..], more].concat(), ..self.program.clone() };
        let status =
            node::answer_of(&query).await.and_then(|answer| serde_json::from_str::<Value>(&answer).ok());
        status.is_some_and(|status| status["loggedIn"] == false)
    }

    pub fn launch(self) -> Result<Launched, SetupError> {
        let (tree, Pipes { input, output }) = Tree::start(&self.program)?;
        Ok(Launched { input, output, running: Running { tree, _prepared: self } })
    }
}

impl Running {
    pub fn process(&self) -> &Process {
        &self.tree.process
    }

    /// Kills the commands that it is running, and gives it a moment to save its session.
    pub async fn end(&self) {
        self.process().kill_groups_below().await;
        self.process().end(std::future::pending()).await;
    }

    /// Waits until it has exited, and says why it did.
    pub async fn fault(&self) -> SetupError {
        let exit = self.process().exited().await;
        let complaint = self.tree.complaint().await;
        let lines = complaint.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_sign = |line: &&str| SIGNS_OF_DAMAGE.iter().any(|sign| line.contains(sign));
        let Exit::Code(code) = exit else { return SetupError::Stopped("It was ended by a signal.".into()) };
        if let Some(sign) = lines.clone().find(is_sign).filter(|_| code != 0) {
            return SetupError::Damaged(format!("It said:\n{sign}"));
        }
        let lines: Vec<&str> = lines.collect();
        let said = lines[lines.len().saturating_sub(COMPLAINT_LINES_MAX)..].join("\n");
        SetupError::Stopped(format!("Its exit code was {code}.\n{said}").trim_end().to_owned())
    }
}

pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, SetupError> + Send + 'static,
) -> Result<T, SetupError> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::from)?
}
