//! A set of days of the week.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Weekday;

use super::BadRecurrence;

const NAMES: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// Fewer letters could mean either of two days.
const LETTERS_MIN: usize = 2;

/// Never empty. Monday is the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days(u8);

impl Days {
    pub const EVERY: Self = Self(0b111_1111);
    pub const WEEKDAYS: Self = Self(0b001_1111);
    pub const WEEKENDS: Self = Self(0b110_0000);

    /// Monday first, each with its short name.
    pub fn week() -> impl Iterator<Item = (Weekday, &'static str)> {
        Weekday::Monday.cycle_forward().zip(NAMES.map(|name| &name[..3]))
    }

    pub fn contains(self, day: Weekday) -> bool {
        self.0 & bit(day) != 0
    }

    /// With `day` added or taken out, unless it is the only one.
    pub fn toggled(self, day: Weekday) -> Self {
        Self::of(self.0 ^ bit(day)).unwrap_or(self)
    }

    /// Such as `mon` and `fri`.
    pub fn ids(self) -> Vec<String> {
        self.names().map(str::to_lowercase).collect()
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        Self::week().filter(move |(day, _)| self.contains(*day)).map(|(_, name)| name)
    }

    fn of(bits: u8) -> Option<Self> {
        (bits != 0).then_some(Self(bits))
    }
}

impl FromStr for Days {
    type Err = BadRecurrence;

    fn from_str(typed: &str) -> Result<Self, BadRecurrence> {
        let tidy = typed.to_lowercase().split('-').map(str::trim).collect::<Vec<_>>().join("-");
        let mut bits = 0;
        for word in tidy.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty()) {
            bits |= match word {
                "daily" => Self::EVERY.0,
                "weekdays" => Self::WEEKDAYS.0,
                "weekends" => Self::WEEKENDS.0,
                _ => range(word).ok_or_else(|| BadRecurrence::Day(word.into()))?,
            };
        }
        Self::of(bits).ok_or(BadRecurrence::NoDays)
    }
}

impl fmt::Display for Days {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::EVERY => out.write_str("Every day"),
            Self::WEEKDAYS => out.write_str("Weekdays"),
            Self::WEEKENDS => out.write_str("Weekends"),
            days => out.write_str(&days.names().collect::<Vec<_>>().join(", ")),
        }
    }
}

/// One day, or a range such as `fri-mon`.
fn range(word: &str) -> Option<u8> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    let (first, last) = (named(first)?, named(last)?);
    Some(first.cycle_forward().take_while(|day| *day != last).map(bit).sum::<u8>() | bit(last))
}

fn named(word: &str) -> Option<Weekday> {
    let is_meant = |name: &str| word.len() >= LETTERS_MIN && name.to_lowercase().starts_with(word);
    Weekday::Monday.cycle_forward().zip(NAMES).find(|(_, name)| is_meant(name)).map(|(day, _)| day)
}

fn bit(day: Weekday) -> u8 {
    1 << day.to_monday_zero_offset()
}
