//! `daybook dictate`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use daybook_engine::speech::{LANGUAGES, Model, Update};
use daybook_engine::{Dictated, DictationError, DictationSettings, Engine};
use daybook_model::voice::CleanUp;
use daybook_model::words::size;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::console::Console;
use crate::render;

/// A download says how far it is this many times.
const PROGRESS_STEPS: u64 = 10;

#[derive(Args, Serialize, Deserialize)]
pub struct Dictate {
    /// A WAV file [default: listen to the microphone until Enter or Ctrl+C]
    file: Option<PathBuf>,
    /// Stop listening after this long
    #[arg(long, value_name = "N", conflicts_with = "file", value_parser = value_parser!(u32).range(1..))]
    seconds: Option<u32>,
    /// Agree to download the speech model if it is missing or damaged
    #[arg(long)]
    download: bool,
    /// Use this model, on this machine [default: the saved choice]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Model::ALL.map(id)).map(model))]
    model: Option<Model>,
    /// Use the Whisper model in this folder, on this machine
    #[arg(long, value_name = "DIR", conflicts_with = "model")]
    model_folder: Option<PathBuf>,
    /// The language spoken, such as en [default: the saved choice]
    #[arg(long, value_name = "CODE", ignore_case = true, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(LANGUAGES.iter().map(|(code, _)| *code)))]
    language: Option<String>,
    /// Keep every word, whatever clean-up is saved
    #[arg(long)]
    verbatim: bool,
}

pub async fn run(engine: &Engine, arguments: Dictate, console: &Console) -> anyhow::Result<()> {
    let settings = arguments.settings(engine.overview().settings.dictation(), console);
    let mut heard = arguments.hear(engine, &settings, console).await?;
    let is_curable = |problem: &DictationError| {
        matches!(problem, DictationError::NeedsDownload(_))
            || (problem.blames_model() && settings.folder.is_none())
    };
    if let Some(problem) = heard.0.problem.as_ref().filter(|problem| is_curable(problem)) {
        if !arguments.download {
            let advice = format!("{problem} Pass --download to agree to the download.");
            console.require_consent(&format!("{problem} Download it now?"), &advice).await?;
        }
        download(engine, settings.model, console).await?;
        heard = arguments.hear(engine, &settings, console).await?;
    }
    let (Dictated { text, problem, .. }, waited) = heard;
    if !text.is_empty() {
        console.result(
            || json!({ "text": text, "waited_ms": waited.as_millis() as u64 }),
            || format!("{}\n", render::line(&text)),
        );
    }
    problem.map_or(Ok(()), |problem| Err(problem.into()))
}

impl Dictate {
    fn settings(&self, mut settings: DictationSettings, console: &Console) -> DictationSettings {
        if self.model.is_some() || self.model_folder.is_some() {
            settings.model = self.model.unwrap_or(settings.model);
            settings.folder = self.model_folder.as_ref().map(|folder| console.folder.join(folder));
            settings.cloud = false;
        }
        settings.language = self.language.as_deref().map(str::to_lowercase).or(settings.language);
        if self.verbatim {
            settings.clean_up = CleanUp::Verbatim;
        }
        settings
    }

    /// With the time from the end of the sound to its text.
    async fn hear(
        &self,
        engine: &Engine,
        settings: &DictationSettings,
        console: &Console,
    ) -> anyhow::Result<(Dictated, Duration)> {
        let mut ended = Instant::now();
        let dictated = match &self.file {
            Some(file) => {
                let reading = engine.dictate_file(settings, &console.variables, console.folder.join(file));
                console.unless_interrupted(reading).await
            }
            None => {
                let listening = tokio::sync::Notify::new();
                let finish = async {
                    listening.notified().await;
                    console.interrupted.run_until_cancelled(self.wait(console)).await;
                };
                let dictating = engine.dictate(settings, &console.variables, finish, |update| match update {
                    Update::Listening => listening.notify_one(),
                    Update::Finishing => ended = Instant::now(),
                    _ => {}
                });
                console.gone.run_until_cancelled(dictating).await
            }
        };
        Ok((dictated.context("Dictation was cancelled.")?, ended.elapsed()))
    }

    async fn wait(&self, console: &Console) {
        if let Some(seconds) = self.seconds {
            console.progress(format!("Listening for {seconds} s.\n"));
            tokio::time::sleep(Duration::from_secs(seconds.into())).await;
        } else if console.interactive {
            console.question("Listening. Press Enter to finish.").await;
        } else {
            console.progress("Listening. Press Ctrl+C to finish.\n");
            std::future::pending().await
        }
    }
}

async fn download(engine: &Engine, model: Model, console: &Console) -> anyhow::Result<()> {
    let offer = engine.model_download(model);
    console.progress(format!("Downloading {offer}.\n"));
    let mut told = 0;
    let downloading = engine.download_model(model, |bytes| {
        let step = bytes * PROGRESS_STEPS / model.bytes();
        if std::mem::replace(&mut told, step) != step {
            console.progress(format!("{} of {}\n", size(bytes), offer.size()));
        }
    });
    let downloaded = console.unless_interrupted(downloading).await;
    Ok(downloaded.context("The download was cancelled. The next one goes on from where it stopped.")??)
}

fn id(model: Model) -> &'static str {
    match model {
        Model::Tiny => "tiny",
        Model::Base => "base",
        Model::Small => "small",
    }
}

fn model(typed: String) -> Model {
    Model::ALL.into_iter().find(|model| id(*model).eq_ignore_ascii_case(&typed)).expect("clap has checked it")
}
