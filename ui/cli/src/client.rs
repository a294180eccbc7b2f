//! Gets a job to the profile's owner, becoming the owner if there is none.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use daybook_backends::routes::ProviderVariables;
use daybook_engine::sharing::{Connection, Owner};
use daybook_engine::{Engine, Error};
use daybook_model::Channel;
use tokio::sync::mpsc;

use crate::console::is_interactive;
use crate::protocol::{Exit, FromOwner, Job, Task, ToOwner, VERSION};

/// Time for an owner that is starting or closing, which may mean rebuilding its index.
const OWNER_WAIT_MAX: Duration = Duration::from_secs(60);
const GREETING_WAIT_MAX: Duration = Duration::from_secs(2);
const OWNER_POLL: Duration = Duration::from_millis(5);

/// A line to the profile's owner.
pub struct Session {
    connection: Connection,
    /// Present when the owner is this process.
    engine: Option<Engine>,
}

/// Runs a task with this process's terminal.
pub async fn run(profile: &Path, task: Task, json: bool) -> anyhow::Result<Exit> {
    let mut session = Session::open(profile, Channel::CommandLine).await?;
    let job = Job {
        json,
        interactive: is_interactive(),
        colour: io::stdout().is_terminal()
            && io::stderr().is_terminal()
            && std::env::var_os("NO_COLOR").is_none(),
        ..Job::new(task)
    };
    let outcome = session.converse(&job).await;
    // Someone who only runs short commands has no other process to do this.
    if let (Ok(Exit::Done), Some(engine)) = (&outcome, &session.engine) {
        engine.tidy().await;
    }
    session.close().await;
    outcome
}

impl Job {
    pub fn new(task: Task) -> Self {
        let (folder, variables) =
            (std::env::current_dir().unwrap_or_default(), ProviderVariables::from_environment());
        Self { task, json: true, folder, variables, interactive: false, colour: false }
    }
}

impl Session {
    pub async fn open(profile: &Path, channel: Channel) -> anyhow::Result<Self> {
        let started = Instant::now();
        loop {
            let (connection, engine) = match Engine::own(profile, channel, crate::serve).await {
                Ok(engine) => {
                    let (near, far) = Connection::pair();
                    tokio::spawn(crate::serve(engine.clone(), far));
                    (Some(near), Some(engine))
                }
                Err(Error::Locked) => match Owner::of(profile) {
                    Some(owner) => (owner.connect(profile).await.ok(), None),
                    None => (None, None),
                },
                Err(error) => return Err(error.into()),
            };
            if let Some(mut connection) = connection
                && let Ok(Some(FromOwner::Ready { version })) = connection.incoming.receive().await
            {
                anyhow::ensure!(
                    version == VERSION,
                    "Daybook {version} holds this profile. Close it and try again."
                );
                return Ok(Self { connection, engine });
            }
            if started.elapsed() > OWNER_WAIT_MAX {
                let owner =
                    Owner::of(profile).map_or("another process".to_owned(), |owner| owner.to_string());
                bail!("This profile is held by {owner}, which does not answer. Close it and try again.");
            }
            tokio::time::sleep(OWNER_POLL).await;
        }
    }

    /// A line to an owner that is already there and answers at once. It never takes the profile.
    pub async fn join(profile: &Path) -> Option<Self> {
        let mut connection = Owner::of(profile)?.connect(profile).await.ok()?;
        let greeting = tokio::time::timeout(GREETING_WAIT_MAX, connection.incoming.receive()).await;
        let is_ready = matches!(greeting, Ok(Ok(Some(FromOwner::Ready { version }))) if version == VERSION);
        is_ready.then_some(Self { connection, engine: None })
    }

    /// Runs a job with nobody there to answer its questions, and returns what it printed.
    pub async fn fetch(&mut self, job: &Job) -> anyhow::Result<String> {
        self.connection.outgoing.send(job).await?;
        let (mut output, mut progress) = (String::new(), String::new());
        loop {
            match self.receive().await? {
                FromOwner::Output(text) => output.push_str(&text),
                FromOwner::Progress(text) => progress.push_str(&text),
                FromOwner::Exit(Exit::Failed) => bail!("{}", progress.trim().trim_start_matches("error: ")),
                FromOwner::Exit(_) => return Ok(output),
                FromOwner::Question(_) => self.connection.outgoing.send(&ToOwner::Answer(None)).await?,
                FromOwner::Ready { .. } => {}
            }
        }
    }

    /// An owner stays until its guests have finished.
    pub async fn close(self) {
        drop(self.connection);
        if let Some(engine) = self.engine {
            engine.finish_guests().await;
            engine.close().await;
        }
    }

    async fn converse(&mut self, job: &Job) -> anyhow::Result<Exit> {
        self.connection.outgoing.send(job).await?;
        let (sender, mut typed) = mpsc::unbounded_channel();
        let mut keyboard = Some(sender.clone());
        tokio::spawn(async move {
            if tokio::signal::ctrl_c().await.is_ok() {
                let _ = sender.send(ToOwner::Interrupt);
                // A second one does not wait. The log makes that as safe as any crash.
                let _ = tokio::signal::ctrl_c().await;
                std::process::exit(Exit::Failed as i32);
            }
        });
        loop {
            let message = tokio::select! {
                message = self.receive() => message?,
                Some(message) = typed.recv() => {
                    let _ = self.connection.outgoing.send(&message).await;
                    continue;
                }
            };
            match message {
                FromOwner::Output(text) => {
                    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())?
                }
                FromOwner::Progress(text) => io::stderr().write_all(text.as_bytes())?,
                FromOwner::Question(text) => {
                    io::stderr().write_all(text.as_bytes())?;
                    keyboard.take().map(|sender| std::thread::spawn(move || read_answers(&sender)));
                }
                FromOwner::Exit(exit) => return Ok(exit),
                FromOwner::Ready { .. } => {}
            }
        }
    }

    async fn receive(&mut self) -> anyhow::Result<FromOwner> {
        self.connection.incoming.receive().await.ok().flatten().context(
            "The Daybook process that held this profile went away. Nothing it had saved is lost: \
             see `daybook pending` and `daybook thread list`.",
        )
    }
}

fn read_answers(sender: &mpsc::UnboundedSender<ToOwner>) {
    for line in io::stdin().lines().map_while(Result::ok) {
        let _ = sender.send(ToOwner::Answer(Some(line)));
    }
    let _ = sender.send(ToOwner::Answer(None));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_question_that_nobody_can_answer_does_not_hold_up_a_fetch() {
        let (connection, mut owner) = Connection::pair();
        tokio::spawn(async move {
            owner.incoming.receive::<Job>().await?;
            owner.outgoing.send(&FromOwner::Question("Retry?".into())).await?;
            assert!(matches!(owner.incoming.receive().await?, Some(ToOwner::Answer(None))));
            owner.outgoing.send(&FromOwner::Progress("error: The disk is full.".into())).await?;
            owner.outgoing.send(&FromOwner::Exit(Exit::Failed)).await
        });
        let fetched = Session { connection, engine: None }.fetch(&Job::new(Task::CheckSetup)).await;
        assert_eq!(fetched.unwrap_err().to_string(), "The disk is full.");
    }
}
