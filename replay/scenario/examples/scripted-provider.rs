//! Serves a JSON script as a model provider, for driving Daybook by hand or from a shell script.
//!
//! `scripted-provider PORT SCRIPT` prints the variables that point every route at it, then serves until it
//! is ended. Port 0 picks a free one. `edit-a-note.json`, beside this file, is an example.

use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use daybook_scenario::{Reply, ScriptedProvider};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    /// One list of steps for each request.
    replies: Vec<Vec<Step>>,
    /// Start again after the last reply.
    #[serde(default)]
    repeat: bool,
    #[serde(default)]
    word_pause_ms: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Step {
    Say(String),
    Think(String),
    Call {
        name: String,
        arguments: Value,
    },
    UpdateBlock {
        path: String,
        containing: String,
        text: String,
    },
    PauseMs(u64),
    Hang,
    Cut,
    StreamError(String),
    /// Answers with an HTTP error in place of the whole reply.
    Fail {
        status: u16,
        #[serde(default)]
        code: String,
        #[serde(default)]
        message: String,
    },
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [port, script] = arguments.as_slice() else {
        eprintln!("usage: scripted-provider PORT SCRIPT");
        return ExitCode::from(2);
    };
    let Err(error) = serve(port, script);
    eprintln!("scripted-provider: {error}");
    ExitCode::FAILURE
}

fn serve(port: &str, script_path: &str) -> Result<std::convert::Infallible, Box<dyn Error>> {
    let script: Script = serde_json::from_str(&std::fs::read_to_string(script_path)?)?;
    let word_pause = Duration::from_millis(script.word_pause_ms);
    let build =
        |steps: Vec<Step>| steps.into_iter().fold(Reply::new(), |reply, step| step.add_to(reply, word_pause));
    let replies: Vec<Reply> = script.replies.into_iter().map(build).collect();

    let provider = ScriptedProvider::start_on(port.parse()?)?;
    for reply in &replies {
        provider.push(reply.clone());
    }
    if script.repeat && !replies.is_empty() {
        let played = AtomicUsize::new(0);
        provider.otherwise(move |_| replies[played.fetch_add(1, Ordering::Relaxed) % replies.len()].clone());
    }
    for (name, value) in provider.variables() {
        println!("export {name}={value}");
    }
    loop {
        std::thread::park();
    }
}

impl Step {
    fn add_to(self, reply: Reply, word_pause: Duration) -> Reply {
        let word_by_word = |reply, text: &str, add: fn(Reply, &str) -> Reply| {
            text.split_inclusive(char::is_whitespace)
                .fold(reply, |reply, word| add(reply, word).pause(word_pause))
        };
        match self {
            Self::Say(text) => word_by_word(reply, &text, Reply::text),
            Self::Think(text) => word_by_word(reply, &text, Reply::thought),
            Self::Call { name, arguments } => reply.call(&name, arguments),
            Self::UpdateBlock { path, containing, text } => reply.update_block(&path, &containing, &text),
            Self::PauseMs(milliseconds) => reply.pause(Duration::from_millis(milliseconds)),
            Self::Hang => reply.hang(),
            Self::Cut => reply.cut(),
            Self::StreamError(message) => reply.stream_error("server_error", &message),
            Self::Fail { status, code, message } => Reply::failure(status, &code, &message),
        }
    }
}
