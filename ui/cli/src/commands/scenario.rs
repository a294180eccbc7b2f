//! `daybook scenario`. It is given no profile, so nothing here can reach one.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::Args;
use daybook_engine::{UnreadableText, read_text};
use daybook_inspect::{Bundle, Disclosure};
use daybook_model::words::count;
use daybook_scenario::{Mistake, Played, Report, SCENARIO_BYTES_MAX, Scenario, Verdict};
use walkdir::WalkDir;

use crate::protocol::Exit;
use crate::{Window, render};

#[derive(Args)]
pub struct Scenarios {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also print each event and effect
    #[arg(long)]
    events: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one scenario's log as a bundle, with its content
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show one scenario's log in the Timeline, read-only
    #[arg(long)]
    open: bool,
}

pub fn run(
    scenarios: &Scenarios,
    json: bool,
    window: impl FnOnce(Window) -> anyhow::Result<()>,
) -> anyhow::Result<Exit> {
    let files = expand(&scenarios.files)?;
    let keeps_log = scenarios.open || scenarios.save.is_some();
    ensure!(
        !keeps_log || files.len() == 1,
        "`--open` and `--save` take one scenario, and there are {}.",
        files.len()
    );

    // `--junit *.toml` would otherwise replace the first scenario.
    if let Some(file) = scenarios.junit.iter().chain(&scenarios.save).find(|file| is_scenario(file)) {
        bail!("{} is named like a scenario. Give `--junit` or `--save` a file of its own.", file.display());
    }

    let (mut reports, mut bundle) = (Vec::new(), None);
    for file in &files {
        let name = file.display().to_string();
        let report = match read(file).and_then(|text| Scenario::parse(&text)) {
            Ok(scenario) => {
                let Played { report, log, ended, .. } =
                    scenario.play(&name).context("No scratch vault could be made")?;
                bundle =
                    keeps_log.then(|| Bundle::gather(&log, Disclosure::Everything, ended)).transpose()?;
                report
            }
            Err(mistake) => Report::refused(&name, mistake),
        };
        if !json {
            print(&describe(&report, scenarios.events))?;
        }
        reports.push(report);
    }
    if let Some(file) = &scenarios.junit {
        write_junit(&reports, file).with_context(|| format!("{} could not be written", file.display()))?;
    }
    if json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&reports)?)?;
    } else {
        print(&summary(&reports))?;
    }
    if let Some(bundle) = bundle {
        keep(&bundle, &files[0], scenarios, window)?;
    }
    Ok(if reports.iter().all(|report| report.verdict == Verdict::Passed) { Exit::Done } else { Exit::Failed })
}

/// A folder stands for the scenario files under it, in the order of their names.
fn expand(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry.map_err(|error| anyhow!("{error}"))?.into_path();
            if file.is_file() && is_scenario(&file) {
                files.push(file);
            }
        }
        ensure!(files.len() > before, "{} holds no .toml file.", path.display());
    }
    Ok(files)
}

fn is_scenario(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn read(file: &Path) -> Result<String, Mistake> {
    let text =
        File::open(file).map_err(UnreadableText::Io).and_then(|file| read_text(file, SCENARIO_BYTES_MAX));
    text.map_err(|cause| Mistake { line: 1, message: cause.to_string() })
}

fn describe(report: &Report, with_events: bool) -> String {
    let mut lines = vec![report.to_string()];
    if with_events {
        lines.extend(report.events.iter().map(|event| format!("{:>6}  {event}", event.position)));
        lines.extend(report.effects.iter().map(|effect| format!("effect  {}", serde_json::json!(effect))));
    }
    lines.join("\n")
}

fn summary(reports: &[Report]) -> String {
    let of = |verdict| reports.iter().filter(|report| report.verdict == verdict).count();
    let (passed, failed, refused) = (of(Verdict::Passed), of(Verdict::Failed), of(Verdict::Refused));
    format!("{}: {passed} passed, {failed} failed, {refused} refused.", count(reports.len(), "scenario"))
}

/// A scenario may come from someone else, so nothing reaches the terminal unfiltered.
fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", render::plain(text))
}

fn write_junit(reports: &[Report], file: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(file)?);
    daybook_scenario::junit(reports, &mut out)?;
    out.flush()
}

fn keep(
    bundle: &Bundle,
    scenario: &Path,
    scenarios: &Scenarios,
    window: impl FnOnce(Window) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir().context("No scratch folder could be made")?;
    // The window shows the bundle under its file's name.
    let file = scenarios
        .save
        .clone()
        .unwrap_or_else(|| scratch.path().join(scenario.file_name().unwrap_or_default()));
    bundle.save(&file).with_context(|| file.display().to_string())?;
    if scenarios.open {
        window(Window { profile: scratch.path().join("profile"), vault: None, timeline: Some(file) })?;
    }
    Ok(())
}
