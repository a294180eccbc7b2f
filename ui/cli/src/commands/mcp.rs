//! `daybook mcp`: reads go straight to the vault, and only a write takes the profile.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use daybook_backends::mcp::{McpServer, ToolRunner};
use daybook_backends::{ToolCall, ToolResult};
use daybook_engine::selection::NO_SELECTION;
use daybook_engine::sharing::Owner;
use daybook_engine::{Engine, ProfileFollower, tools};
use daybook_log::Reader;
use daybook_model::Channel;
use daybook_model::profile::Policy;
use daybook_notes::Vault;
use daybook_notes::tools::{Access, REPLACE_SELECTION};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::arguments::VaultFolder;
use crate::client::Session;
use crate::console::Console;
use crate::protocol::{Exit, Job, Submission, Task};

/// How long a call waits on a review in an open window: well inside the 60 s after which clients give up.
const REVIEW_WAIT: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    pub vault: VaultFolder,
    /// ask, auto or full-auto, up to the saved ceiling
    #[arg(long, default_value = "ask")]
    pub policy: Policy,
}

struct Runner(Arc<Served>);

struct Served {
    profile: PathBuf,
    vault: Vault,
    policy: Policy,
    follower: Mutex<ProfileFollower>,
    /// Writes that have begun, and the closing of the profile after them.
    writes: TaskTracker,
}

pub async fn run(arguments: Mcp, profile: &Path) -> anyhow::Result<Exit> {
    let vault = Vault::open(&arguments.vault.folder)?;
    let mut follower = ProfileFollower::default();
    follower.catch_up(&Reader::open(profile)?)?;
    let policy = arguments.policy.within(follower.ceiling)?;
    let (profile, follower, writes) = (profile.to_owned(), Mutex::new(follower), TaskTracker::new());
    let served = Arc::new(Served { profile, vault: vault.clone(), policy, follower, writes: writes.clone() });
    // Without a watcher each search reads the whole vault, which is slower and just as right.
    let _watch = tokio::task::spawn_blocking(move || vault.watch(|_| {}));
    let server = McpServer::new(&tools::every_definition(), Arc::new(Runner(served)));
    let outcome = server.serve_stdio().await;
    writes.close();
    writes.wait().await;
    Ok(outcome.map(|()| Exit::Done)?)
}

/// The owner's side of a write.
pub async fn submit(
    engine: &Engine,
    vault: &Path,
    request: Submission,
    policy: Policy,
    console: &Console,
) -> anyhow::Result<()> {
    let vault = engine.open_vault(vault).await?;
    let request = match request {
        Submission::Proposed(request) => request,
        Submission::OnSelection { arguments } => match engine.run_on_selection(&vault, arguments).await? {
            ControlFlow::Continue(request) => request,
            ControlFlow::Break(answer) => return report(answer.result, console),
        },
    };
    let unattended = console.gone.child_token();
    let mut answer = std::pin::pin!(engine.submit_for_mcp(&vault, request, policy, unattended.clone()));
    if !console.interactive {
        unattended.cancel();
    }
    let result = match tokio::time::timeout(REVIEW_WAIT, &mut answer).await {
        Ok(answer) => answer.result,
        Err(_) => {
            unattended.cancel();
            answer.await.result
        }
    };
    report(result, console)
}

fn report(result: ToolResult, console: &Console) -> anyhow::Result<()> {
    anyhow::ensure!(!result.is_error, "{}", result.text);
    console.output(result.text);
    Ok(())
}

impl ToolRunner for Runner {
    fn run(&self, call: ToolCall, cancel: CancellationToken) -> BoxFuture<'_, ToolResult> {
        let answer = self.0.clone().answer(call, cancel);
        answer.map(|answer| answer.unwrap_or_else(|error| tools::Answer::failed(error).result)).boxed()
    }
}

impl Served {
    async fn answer(
        self: Arc<Self>,
        call: ToolCall,
        cancel: CancellationToken,
    ) -> anyhow::Result<ToolResult> {
        let served = self.clone();
        let ran = tokio::task::spawn_blocking(move || {
            if call.name == REPLACE_SELECTION {
                anyhow::ensure!(served.has_window(), NO_SELECTION);
                return Ok(ControlFlow::Continue(Submission::OnSelection { arguments: call.arguments }));
            }
            Ok(tools::run(&served.vault, &served.access()?, &call).map_continue(Submission::Proposed))
        });
        match ran.await?? {
            ControlFlow::Break(answer) => Ok(answer.result),
            ControlFlow::Continue(request) => {
                let text = self.writes.spawn(self.clone().write(request, cancel)).await??;
                Ok(ToolResult { text, is_error: false })
            }
        }
    }

    async fn write(
        self: Arc<Self>,
        request: Submission,
        cancel: CancellationToken,
    ) -> anyhow::Result<String> {
        let mut session = Session::open(&self.profile, Channel::Mcp).await?;
        let task = Task::Submit { vault: self.vault.root().to_owned(), request, policy: self.policy };
        // Only a window can show the review while the client waits.
        let interactive = self.has_window();
        let output = cancel.run_until_cancelled(session.fetch(&Job { interactive, ..Job::new(task) })).await;
        session.close().await;
        output.unwrap_or_else(|| anyhow::bail!("The call was cancelled."))
    }

    /// Whether the profile's latest owner is a window.
    fn has_window(&self) -> bool {
        Owner::of(&self.profile).is_some_and(|owner| owner.channel == Channel::Window)
    }

    /// Read afresh for each call, so that hiding a folder takes effect at once.
    fn access(&self) -> anyhow::Result<Access> {
        let mut follower = self.follower.lock();
        follower.catch_up(&Reader::open(&self.profile)?)?;
        Ok(follower.settings.access())
    }
}
