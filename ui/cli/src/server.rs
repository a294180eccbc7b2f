//! Runs a command's job in the process that owns the profile.

use std::sync::Arc;

use daybook_engine::Engine;
use daybook_engine::sharing::{Connection, Incoming};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use tokio::sync::{Mutex, Notify, mpsc};
use tokio_util::sync::CancellationToken;

use crate::arguments::Owned;
use crate::commands::note::HistoryCommand;
use crate::commands::thread::ThreadCommand;
use crate::commands::workflow::WorkflowCommand;
use crate::commands::{
    action, agent, ask, automation, dictate, gmail, key, mcp, note, plugin, policy, review, settings, thread,
    workflow,
};
use crate::console::Console;
use crate::protocol::{Exit, FromOwner, Job, Task, ToOwner, VERSION};
use crate::render::{self, Paint};

/// Serves one command until it is done.
pub fn serve(engine: Engine, connection: Connection) -> BoxFuture<'static, ()> {
    let Connection { mut incoming, mut outgoing } = connection;
    let serve = async move {
        outgoing.send(&FromOwner::Ready { version: VERSION.into() }).await.ok()?;
        let job: Job = incoming.receive().await.ok()??;
        let (frames, mut outbox) = mpsc::unbounded_channel();
        let (answered, answers) = mpsc::unbounded_channel();
        let drained = Arc::new(Notify::new());
        let console = Console {
            json: job.json,
            interactive: job.interactive,
            paint: Paint(job.colour),
            folder: job.folder,
            variables: job.variables,
            interrupted: CancellationToken::new(),
            gone: CancellationToken::new(),
            frames,
            drained: drained.clone(),
            answers: Mutex::new(answers),
        };
        let listening =
            tokio::spawn(listen(incoming, answered, console.interrupted.clone(), console.gone.clone()));
        let work = async move {
            let exit = run_until_saved(&engine, job.task, &console).await.unwrap_or_else(|error| {
                console.progress(render::error(&error));
                Exit::Failed
            });
            let _ = console.frames.send(FromOwner::Exit(exit));
        };
        let deliver = async {
            while let Some(frame) = outbox.recv().await
                && outgoing.send(&frame).await.is_ok()
            {
                if outbox.is_empty() {
                    drained.notify_waiters();
                }
            }
        };
        tokio::join!(work, deliver);
        listening.abort();
        Some(())
    };
    serve.map(drop).boxed()
}

async fn listen(
    mut incoming: Incoming,
    answered: mpsc::UnboundedSender<String>,
    interrupted: CancellationToken,
    gone: CancellationToken,
) {
    let mut answered = Some(answered);
    while let Ok(Some(message)) = incoming.receive().await {
        match (message, &answered) {
            (ToOwner::Answer(Some(line)), Some(answered)) => drop(answered.send(line)),
            (ToOwner::Answer(_), _) => answered = None,
            (ToOwner::Interrupt, _) => interrupted.cancel(),
        }
    }
    gone.cancel();
}

/// When the log cannot be written, a person is offered Retry and a script gets the failure.
async fn run_until_saved(engine: &Engine, task: Task, console: &Console) -> anyhow::Result<Exit> {
    let writes = task.writes();
    if writes {
        engine.retry_save();
    }
    let mut work = std::pin::pin!(run(engine, task, console));
    loop {
        let cause = tokio::select! {
            biased;
            outcome = &mut work => return outcome,
            cause = engine.save_failed(), if writes => cause,
        };
        let problem = format!("The log could not be written: {cause}. Everything saved before is safe.");
        if !console.confirm(&format!("\n{problem}\nFree some space. Retry?")).await {
            anyhow::bail!(
                "{problem} Free some space and try again; an open window keeps the change for Retry."
            );
        }
        engine.retry_save();
    }
}

async fn run(engine: &Engine, task: Task, console: &Console) -> anyhow::Result<Exit> {
    match task {
        Task::Command(Owned::Ask(arguments)) => return ask::run(engine, arguments, console).await,
        Task::Command(Owned::Pending) => review::pending(engine, console).await,
        Task::Command(Owned::Action(command)) => action::run(engine, command, console).await?,
        Task::Command(Owned::Agent(command)) => agent::run(engine, command, console).await?,
        Task::Command(Owned::Dictate(arguments)) => dictate::run(engine, arguments, console).await?,
        Task::Command(Owned::Plugin(command)) => return plugin::run(engine, command, console).await,
        Task::Command(Owned::Gmail(command)) => gmail::run(engine, command, console).await?,
        Task::Command(Owned::Approve { id }) => return review::approve(engine, &id, console).await,
        Task::Command(Owned::Reject { id }) => review::reject(engine, &id, console).await?,
        Task::Command(Owned::Resolve { id }) => review::resolve(engine, &id, console).await?,
        Task::Command(Owned::Policy { ceiling, yes }) => policy::run(engine, ceiling, yes, console).await?,
        Task::Command(Owned::Settings { command }) => settings::run(engine, command, console).await?,
        Task::Command(Owned::Key { command }) => key::run(engine, command, console).await?,
        Task::Command(Owned::Thread(command)) => thread::run(engine, command, console).await?,
        Task::Command(Owned::Workflow(command)) => return workflow::run(engine, command, console).await,
        Task::Automation(command) => return automation::run(engine, command, console).await,
        Task::Storage(command) => crate::commands::storage::run(engine, command, console).await?,
        Task::Note(command) => note::run(engine, command, console).await?,
        Task::CheckSetup => console.output(json!(engine.check_setup(&console.variables).await).to_string()),
        Task::VerifyLog => console.output(json!(engine.verify_log().await?).to_string()),
        Task::Submit { vault, request, policy } => {
            mcp::submit(engine, &vault, request, policy, console).await?
        }
    }
    Ok(Exit::Done)
}

impl Task {
    fn writes(&self) -> bool {
        !matches!(
            self,
            Self::CheckSetup
                | Self::VerifyLog
                | Self::Automation(automation::Manage::List | automation::Manage::History { .. })
                | Self::Storage(_)
                | Self::Note(HistoryCommand::History { .. })
                | Self::Command(
                    Owned::Pending
                        | Owned::Action(action::ActionCommand::List)
                        | Owned::Agent(agent::AgentCommand::List)
                        | Owned::Dictate(_)
                        | Owned::Gmail(gmail::GmailCommand::Status)
                        | Owned::Plugin(plugin::PluginCommand::List)
                        | Owned::Policy { ceiling: None, .. }
                        | Owned::Settings { command: None }
                        | Owned::Key { command: None }
                        | Owned::Workflow(
                            WorkflowCommand::List { .. }
                                | WorkflowCommand::Export { .. }
                                | WorkflowCommand::Check { .. }
                        )
                        | Owned::Thread(
                            ThreadCommand::List
                                | ThreadCommand::Show { .. }
                                | ThreadCommand::Search { .. }
                                | ThreadCommand::Export { .. }
                        )
                )
        )
    }
}
