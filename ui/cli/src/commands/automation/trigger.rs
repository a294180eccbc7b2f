//! A recurrence as it is typed.

use anyhow::Context;
use clap::Args;
use daybook_workflow::{BadRecurrence, Days, Recurrence, TimeOfDay, Zone};
use jiff::tz::{self, TimeZone};
use serde::{Deserialize, Serialize};

/// Checked as it is parsed, so that a slip is wrong usage, and kept as text to reach the profile's owner.
#[derive(Args, Serialize, Deserialize)]
pub struct Trigger {
    /// The local time, such as 08:30 or 5pm
    #[arg(long, value_name = "HH:MM", value_parser = checked(str::parse::<TimeOfDay>))]
    at: Option<String>,
    /// Such as mon,fri or mon-fri [default: every day]
    #[arg(long, value_parser = checked(str::parse::<Days>))]
    days: Option<String>,
    /// An IANA time zone, such as Europe/Paris [default: this computer's]
    #[arg(long, value_name = "TZ", value_parser = checked(find_zone))]
    zone: Option<String>,
}

impl Trigger {
    /// What was not typed is as in `old`, or else has its default.
    pub fn over(&self, old: Option<&Recurrence>) -> anyhow::Result<Recurrence> {
        let at = self.at.as_deref().map(str::parse).transpose()?.or(old.map(|old| old.at));
        let days = self.days.as_deref().map(str::parse).transpose()?.or(old.map(|old| old.days));
        let zone = self.zone.as_deref().map(find_zone).transpose()?.or(old.map(|old| old.zone.clone()));
        Ok(Recurrence {
            at: at.context("Give the time with --at.")?,
            days: days.unwrap_or(Days::EVERY),
            zone: (zone.or_else(|| Zone::of(TimeZone::system())))
                .context("This computer's time zone has no name. Give one with --zone.")?,
        })
    }
}

fn find_zone(typed: &str) -> Result<Zone, BadRecurrence> {
    Zone::find(typed, tz::db())
}

fn checked<T>(
    parse: fn(&str) -> Result<T, BadRecurrence>,
) -> impl Fn(&str) -> Result<String, BadRecurrence> + Clone {
    move |typed| parse(typed).map(|_| typed.to_owned())
}
