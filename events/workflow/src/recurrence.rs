//! When an automation runs: on some days of the week, at one local time, in one zone.

mod days;

use std::fmt;

use daybook_model::Timestamp;
use jiff::ToSpan;
use jiff::civil::{Date, Time};
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};

pub use days::Days;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recurrence {
    pub at: TimeOfDay,
    pub days: Days,
    pub zone: Zone,
}

/// A whole minute on the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeOfDay(Time);

/// A time zone that has an IANA name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone(TimeZone);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRecurrence {
    #[error("“{0}” is not a time of day. Write it like 08:30, 17:00 or 5:00 pm.")]
    Time(String),
    #[error("“{0}” is not a day of the week. Write days like mon,fri or mon-fri.")]
    Day(String),
    #[error("Choose at least one day of the week.")]
    NoDays,
    #[error("“{0}” is not a known time zone. Use an IANA name, such as Europe/Paris or UTC.")]
    Zone(String),
}

impl Recurrence {
    /// Every occurrence later than `instant`, in order.
    pub fn after(&self, instant: jiff::Timestamp) -> impl Iterator<Item = jiff::Timestamp> {
        // A gap can push an occurrence past midnight.
        let first = self.zone.0.to_datetime(instant).date().saturating_sub(2.days());
        let mut last = instant;
        (first.series(1.day()).filter(|date| self.days.contains(date.weekday())))
            .filter_map(|date| self.on(date))
            .filter(move |&occurrence| {
                let is_new = occurrence > last;
                last = last.max(occurrence);
                is_new
            })
    }

    /// The same in the log's time.
    pub fn following(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        self.after(instant(time)).map(|occurrence| Timestamp(occurrence.as_millisecond().unsigned_abs()))
    }

    /// As a clock in this zone shows it, such as `Mon 4 Jan, 08:30`.
    pub fn local(&self, time: Timestamp) -> String {
        self.zone.0.to_datetime(instant(time)).strftime("%a %-d %b, %H:%M").to_string()
    }

    pub fn to_stored(&self) -> String {
        format!("{} {} {}", self.at, self.days.ids().join(","), self.zone)
    }

    pub fn from_stored(stored: &str, zones: &TimeZoneDatabase) -> Option<Self> {
        let [at, days, zone] = stored.split(' ').collect::<Vec<_>>().try_into().ok()?;
        Some(Self { at: at.parse().ok()?, days: days.parse().ok()?, zone: Zone::find(zone, zones).ok()? })
    }

    /// A time that the clocks skip falls on the first instant after the gap, and one that they repeat on
    /// the first of the two.
    fn on(&self, date: Date) -> Option<jiff::Timestamp> {
        let local = self.zone.0.to_ambiguous_timestamp(date.to_datetime(self.at.0));
        let earlier = local.earlier().ok()?;
        match local.offset() {
            AmbiguousOffset::Gap { .. } => self.zone.0.following(earlier).next().map(|gap| gap.timestamp()),
            AmbiguousOffset::Unambiguous { .. } | AmbiguousOffset::Fold { .. } => Some(earlier),
        }
    }
}

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    /// In any letter case, and with blanks for underscores.
    pub fn find(typed: &str, zones: &TimeZoneDatabase) -> Result<Self, BadRecurrence> {
        let name = typed.split_whitespace().collect::<Vec<_>>().join("_");
        zones.get(&name).ok().and_then(Self::of).ok_or_else(|| BadRecurrence::Zone(typed.trim().into()))
    }

    pub fn of(zone: TimeZone) -> Option<Self> {
        zone.iana_name().is_some().then_some(Self(zone))
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().expect("only a named zone is taken")
    }

    pub fn rules(&self) -> &TimeZone {
        &self.0
    }
}

impl std::str::FromStr for TimeOfDay {
    type Err = BadRecurrence;

    fn from_str(typed: &str) -> Result<Self, BadRecurrence> {
        let tidy = typed.split_whitespace().collect::<String>();
        let read = |format| Time::strptime(format, &tidy).ok();
        let has_whole_minutes = tidy
            .split(':')
            .nth(1)
            .is_none_or(|minutes| minutes.bytes().take_while(u8::is_ascii_digit).count() == 2);
        let time = ["%H:%M", "%H:%M:00", "%I:%M%p", "%I%p"].into_iter().find_map(read);
        time.filter(|_| has_whole_minutes).map(Self).ok_or_else(|| BadRecurrence::Time(typed.trim().into()))
    }
}

impl fmt::Display for Recurrence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {} ({})", self.days, self.at, self.zone)
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%H:%M").fmt(out)
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

fn instant(time: Timestamp) -> jiff::Timestamp {
    let milliseconds = i64::try_from(time.0).ok();
    milliseconds.and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok()).unwrap_or(jiff::Timestamp::MAX)
}
