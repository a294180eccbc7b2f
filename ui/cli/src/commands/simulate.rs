//! `daybook simulate`, which touches no profile.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;

use anyhow::Context;
use clap::{Args, value_parser};
use daybook_model::words::count;
use daybook_scenario::simulator::{self, NO_VIOLATION, Outcome, Report, Tally};
use serde_json::json;

use crate::protocol::Exit;
use crate::render;

const CRASHES_MAX: u64 = 1_000_000_000;
/// How much of a failure's story is shown unasked.
const LAST_LINES: usize = 25;

#[derive(Args)]
pub struct Simulate {
    /// The first seed. Each gives ten crashes, and then the next one follows
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many crashes to simulate, rounded up to ten
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(1..=CRASHES_MAX))]
    crashes: u64,
    /// Play the one seed, and print each of its commands, events, effects and crashes
    #[arg(long, conflicts_with = "crashes")]
    story: bool,
}

pub fn run(&Simulate { seed, crashes, story }: &Simulate, json: bool) -> anyhow::Result<Exit> {
    const NO_VAULT: &str = "Could not make a scratch vault in the temporary folder";
    let (tally, told) = if story {
        let outcome = simulator::play(seed).context(NO_VAULT)?;
        (outcome.tally.clone(), Some(outcome))
    } else {
        let Report { tally, failure } = with_progress(seed, crashes).context(NO_VAULT)?;
        (tally, failure)
    };
    let mut lines = told.as_ref().map(Outcome::story).unwrap_or_default();
    if !story {
        lines.drain(..lines.len().saturating_sub(LAST_LINES));
    }
    let failure = told.as_ref().and_then(|outcome| Some((outcome, outcome.violation.as_ref()?)));

    let text = if json {
        let failure = failure.map(|(outcome, violation)| {
            json!({ "seed": outcome.seed, "violation": violation, "command": outcome.command() })
        });
        render::json(
            &json!({ "tally": tally, "untouched": tally.untouched(), "story": lines, "failure": failure }),
        )
    } else {
        let verdict = told.as_ref().map_or(NO_VIOLATION.into(), Outcome::verdict);
        let story = if lines.is_empty() { String::new() } else { lines.join("\n") + "\n\n" };
        format!("{}\n{story}{verdict}\n", describe(&tally))
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(if failure.is_some() { Exit::Failed } else { Exit::Done })
}

fn with_progress(seed: u64, crashes: u64) -> io::Result<Report> {
    let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let is_watched = io::stderr().is_terminal();
    let show = |text: String| {
        if is_watched {
            eprint!("\r{text:40}\r");
        }
    };
    let report =
        simulator::simulate(seed, crashes, threads, |done| show(format!("{done} of {crashes} crashes")));
    show(String::new());
    report
}

fn describe(tally: &Tally) -> String {
    let mut text = format!("{} crashes from {}\n", tally.all_crashes(), count(tally.seeds, "seed"));
    for (heading, counts) in
        [("Crashes", &tally.crashes), ("Effects", &tally.effects), ("In all", &tally.others)]
    {
        let _ = writeln!(text, "\n{heading}");
        text.extend(counts.iter().map(|(name, count)| format!("  {name:24}{count:>10}\n")));
    }
    let untouched = tally.untouched();
    if !untouched.is_empty() {
        let _ = writeln!(text, "\nThis run says nothing about: {}.", untouched.join(", "));
    }
    text
}
