//! An opened log, and what typed IDs and times mean in it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, bail};
use daybook_inspect::{Filter, Period, Recording, Short, Source, StreamPattern, wall_time};
use daybook_model::{Position, Recorded, Stream, Timestamp};
use jiff::tz::TimeZone;

use super::arguments::{Choice, Reading, Time};

/// How many of the streams that fit an ambiguous name are offered.
const CANDIDATES_MAX: usize = 6;

pub struct Opened {
    pub recording: Recording,
    pub zone: TimeZone,
    /// For a bundle, the time of its export: "yesterday" in a ticket is the user's yesterday.
    pub now: Timestamp,
}

impl Reading {
    pub fn open(&self, profile: &Path) -> anyhow::Result<Opened> {
        let recording = match &self.bundle {
            Some(file) => Recording::bundle(file).with_context(|| file.display().to_string())?,
            None => Recording::profile(profile)?,
        };
        let (zone, now) = match &recording {
            Recording::Profile(_) => (TimeZone::system(), now()),
            Recording::Bundle(bundle) => (bundle.manifest.zone(), bundle.manifest.exported),
        };
        Ok(Opened { recording, zone: self.zone.clone().unwrap_or(zone), now })
    }
}

impl Choice {
    pub fn filter(&self, opened: &Opened) -> anyhow::Result<Filter> {
        let period = |time: &Option<Time>| time.as_ref().or(self.on.as_ref()).map(|time| opened.period(time));
        Ok(Filter {
            kinds: self.kinds.clone(),
            since: period(&self.since).transpose()?.map(|period| period.start),
            until: period(&self.until).transpose()?.map(|period| period.end),
            who: self.by.clone(),
            text: self.text.clone().unwrap_or_default(),
            ..opened.only(&self.streams)?
        })
    }
}

impl Opened {
    pub fn period(&self, time: &Time) -> anyhow::Result<Period> {
        Ok(Period::parse(&time.0, self.now, &self.zone)?)
    }

    pub fn time(&self, time: Timestamp) -> String {
        wall_time(time, &self.zone)
    }

    /// Visits every event, without its content.
    pub fn each(&self, visit: impl FnMut(&Recorded)) -> anyhow::Result<()> {
        self.recording.each(1, false, visit)?;
        Ok(())
    }

    /// The last event that is wanted, or 0.
    pub fn last(&self, wanted: impl Fn(&Recorded) -> bool) -> anyhow::Result<Position> {
        let mut last = 0;
        self.each(|event| last = if wanted(event) { event.position } else { last })?;
        Ok(last)
    }

    /// A filter for these streams. Each ID among them has to name one thing.
    pub fn only(&self, patterns: &[StreamPattern]) -> anyhow::Result<Filter> {
        let named: Vec<_> = patterns.iter().filter(|pattern| pattern.has_id()).collect();
        let mut known = BTreeSet::new();
        if !named.is_empty() {
            let is_named = |stream: &Stream| named.iter().any(|pattern| pattern.matches(*stream));
            self.each(|event| known.extend(Some(event.stream).filter(is_named)))?;
        }
        for pattern in named {
            find(pattern, known.iter().copied())?;
        }
        Ok(Filter { streams: patterns.to_vec(), ..Filter::default() })
    }
}

/// The streams of the one ID that fits: an approval shares its ID with its effect, and a workflow with its
/// automation.
pub fn find(
    pattern: &StreamPattern,
    known: impl Iterator<Item = Stream>,
) -> anyhow::Result<BTreeSet<Stream>> {
    let found: BTreeSet<_> = known.filter(|stream| pattern.matches(*stream)).collect();
    let Some(first) = found.first() else {
        bail!("This log has no stream `{pattern}`. `daybook log state --stream KIND` lists those of a kind.");
    };
    if found.iter().any(|stream| stream.parts().1 != first.parts().1) {
        let names: Vec<_> =
            found.iter().take(CANDIDATES_MAX).map(|stream| Short(*stream).to_string()).collect();
        let more = if found.len() > names.len() { ", and more" } else { "" };
        bail!("`{pattern}` fits {}{more}. Give more of the ID.", names.join(", "));
    }
    Ok(found)
}

pub fn now() -> Timestamp {
    Timestamp(u64::try_from(jiff::Timestamp::now().as_millisecond()).unwrap_or_default())
}
