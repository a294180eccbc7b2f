//! A command's terminal, which may belong to another process.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use daybook_backends::routes::ProviderVariables;
use serde_json::Value;
use tokio::sync::{Mutex, Notify, mpsc};
use tokio_util::sync::CancellationToken;

use crate::protocol::FromOwner;
use crate::render::{self, Paint};

const YES_OR_NO: &str = "[y/N]";
pub const DECLINED: &str = "Nothing was changed.";

pub struct Console {
    pub json: bool,
    pub interactive: bool,
    pub paint: Paint,
    /// The command's working folder.
    pub folder: PathBuf,
    pub variables: ProviderVariables,
    /// The user pressed Ctrl+C.
    pub interrupted: CancellationToken,
    /// The command has exited.
    pub gone: CancellationToken,
    pub frames: mpsc::UnboundedSender<FromOwner>,
    /// Told each time that the last of the frames has been sent.
    pub drained: Arc<Notify>,
    pub answers: Mutex<mpsc::UnboundedReceiver<String>>,
}

impl Console {
    /// Prints a result in whichever form was asked for. Text from notes and models must already have
    /// been through [`render::plain`].
    pub fn result(&self, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) {
        self.output(if self.json { render::json(&json()) } else { text() });
    }

    pub fn output(&self, text: String) {
        let _ = self.frames.send(FromOwner::Output(text));
    }

    pub fn progress(&self, text: impl Display) {
        let _ = self.frames.send(FromOwner::Progress(text.to_string()));
    }

    /// Waits until what `print` prints has been sent, so that a flood cannot pile up in memory.
    pub async fn deliver(&self, print: impl FnOnce(&Self)) {
        let drained = self.drained.notified();
        print(self);
        self.gone.run_until_cancelled(drained).await;
    }

    /// The answer in lower case, or `None` if nobody is there to give one.
    pub async fn question(&self, text: &str) -> Option<String> {
        if !self.interactive {
            return None;
        }
        let mut answers = self.answers.lock().await;
        // Whatever was typed before the question was shown does not answer it.
        while answers.try_recv().is_ok() {}
        let _ = self.frames.send(FromOwner::Question(format!("{text} ")));
        let Some(answer) = self.interrupted.run_until_cancelled(answers.recv()).await.flatten() else {
            // Unlike Enter, Ctrl+C and Ctrl+D leave the cursor on the question's line.
            self.progress("\n");
            return None;
        };
        Some(answer.trim().to_lowercase())
    }

    /// `None` if the user interrupts the work, or their command has gone.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.interrupted.run_until_cancelled(self.gone.run_until_cancelled(work)).await.flatten()
    }

    pub async fn confirm(&self, text: &str) -> bool {
        self.question(&format!("{text} {YES_OR_NO}")).await.is_some_and(|answer| is_yes(&answer))
    }

    /// Fails unless the user agrees. `advice` on agreeing beforehand is only for those who cannot be asked.
    pub async fn require_consent(&self, question: &str, advice: &str) -> anyhow::Result<()> {
        match self.confirm(question).await {
            true => Ok(()),
            false if self.interactive => bail!(DECLINED),
            false => bail!("{advice}"),
        }
    }
}

/// Whether this process has a person at its terminal, who can see a question and answer it.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// [`Console::confirm`] for a command that no owner runs.
pub fn confirm_here(text: &str) -> bool {
    is_interactive() && {
        eprint!("{text} {YES_OR_NO} ");
        io::stdin().lines().next().is_some_and(|answer| answer.is_ok_and(|answer| is_yes(&answer)))
    }
}

/// [`Console::result`] for a command that no owner runs.
pub fn result_here(
    is_json: bool,
    json: impl FnOnce() -> Value,
    text: impl FnOnce() -> String,
) -> io::Result<()> {
    io::stdout().write_all(if is_json { render::json(&json()) } else { text() }.as_bytes())
}

fn is_yes(answer: &str) -> bool {
    ["y", "yes"].iter().any(|yes| answer.trim().eq_ignore_ascii_case(yes))
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for consent, types `answer` or else ends the input, and returns the outcome and the screen.
    async fn ask(interactive: bool, answer: Option<&str>) -> (Result<(), String>, String) {
        let (frames, mut shown) = mpsc::unbounded_channel();
        let (keyboard, answers) = mpsc::unbounded_channel();
        let console = Console {
            json: false,
            interactive,
            paint: Paint(false),
            folder: PathBuf::new(),
            variables: ProviderVariables::default(),
            interrupted: CancellationToken::new(),
            gone: CancellationToken::new(),
            frames,
            drained: Arc::default(),
            answers: Mutex::new(answers),
        };
        let asking = async move { console.require_consent("Go on?", "Pass --yes.").await };
        let typing = async move {
            let (mut screen, mut keyboard) = (String::new(), Some(keyboard));
            while let Some(FromOwner::Question(text) | FromOwner::Progress(text)) = shown.recv().await {
                screen.push_str(&text);
                if let (Some(keyboard), Some(answer)) = (keyboard.take(), answer) {
                    keyboard.send(answer.to_owned()).unwrap();
                }
            }
            screen
        };
        let (outcome, screen) = tokio::join!(asking, typing);
        (outcome.map_err(|error| error.to_string()), screen)
    }

    #[tokio::test]
    async fn only_someone_who_cannot_be_asked_is_told_to_pass_a_flag() {
        assert_eq!(ask(true, Some("Y")).await.0, Ok(()));
        assert_eq!(ask(true, Some("n")).await.0, Err(DECLINED.into()));
        assert_eq!(ask(false, None).await, (Err("Pass --yes.".into()), String::new()));
    }

    #[tokio::test]
    async fn an_unanswered_question_ends_its_line() {
        assert_eq!(ask(true, None).await, (Err(DECLINED.into()), "Go on? [y/N] \n".into()));
    }
}
