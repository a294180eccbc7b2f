//! `daybook automation next`, which needs no profile.

use std::io::Write;

use clap::{Args, value_parser};
use jiff::Timestamp;

use super::trigger::Trigger;
use crate::protocol::Exit;
use crate::render;

const COUNT_MAX: i64 = 100_000;

#[derive(Args)]
#[command(mut_arg("at", |at| at.required(true)))]
pub struct Next {
    #[command(flatten)]
    trigger: Trigger,
    /// Print those after this instant, such as 2027-03-14T00:00:00Z [default: now]
    #[arg(long, value_name = "INSTANT", value_parser = instant)]
    from: Option<Timestamp>,
    /// How many to print
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(..=COUNT_MAX))]
    count: u32,
}

pub fn run(next: &Next, json: bool) -> anyhow::Result<Exit> {
    let recurrence = next.trigger.over(None)?;
    let coming = recurrence.after(next.from.unwrap_or_else(Timestamp::now)).take(next.count as usize);
    let text = if json {
        render::json(&coming.map(|instant| instant.to_string()).collect())
    } else {
        coming.map(|instant| format!("{instant}\n")).collect()
    };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(Exit::Done)
}

fn instant(typed: &str) -> Result<Timestamp, &'static str> {
    let expected = "It is not an instant. Give a date, a time and an offset, like 2027-03-14T00:00:00Z.";
    typed.trim().parse().map_err(|_| expected)
}
