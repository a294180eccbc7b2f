//! `daybook log why`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use anyhow::{bail, ensure};
use daybook_inspect::{Causes, Period, Schedule, Short, Source};
use daybook_model::words::count;
use daybook_model::{Aggregate, Position, Recorded, Stream, WorkflowId};
use serde_json::{Value, json};

use super::arguments::Why;
use super::opened::{Opened, find};
use super::{Printer, show};
use crate::render;

/// How many of an automation's latest occurrences are explained when no day is given.
const OCCURRENCES_SHOWN: usize = 7;
/// Eight digits, as IDs are printed. A smaller number past the end of the log is a mistaken position.
const ID_NUMBER_MIN: Position = 10_000_000;

pub fn run(why: &Why, opened: &Opened, out: &mut Printer) -> anyhow::Result<()> {
    let period = why.on.as_ref().map(|day| opened.period(day)).transpose()?;
    let causes = Causes::read(&opened.recording)?;
    let (typed, head) = (why.what.trim(), causes.streams().map(|(_, last)| last).max().unwrap_or(0));
    // The start of an ID can be all digits too.
    let number = typed.parse::<Position>().ok().filter(|number| number.to_string() == typed);
    let events = match number {
        Some(position) if (1..=head).contains(&position) => {
            ensure!(period.is_none(), "--on goes with a stream. A position is one event already.");
            vec![position]
        }
        _ => {
            let known = causes.streams().map(|(stream, _)| stream);
            let streams = match (find(&typed.parse()?, known), number) {
                (Ok(streams), None | Some(ID_NUMBER_MIN..)) => streams,
                (_, Some(position)) => bail!("There is no event {position}: the log ends at {head}."),
                (Err(error), None) => return Err(error),
            };
            if let Some(&Stream::Automation(id)) = streams.last() {
                return automation(id, period, causes, opened, out);
            }
            match period {
                Some(period) => events_in(period, &streams, opened)?,
                None => {
                    let own = causes.streams().filter(|(stream, _)| streams.contains(stream));
                    Vec::from_iter(own.map(|(_, last)| last).max())
                }
            }
        }
    };
    let chains = Chains::read(causes, &events, opened)?;
    if out.json {
        return Ok(out.value(&json!({ "events": chains.to_json(&events, opened) }))?);
    }
    chains.print(&events, opened, out)
}

fn events_in(period: Period, streams: &BTreeSet<Stream>, opened: &Opened) -> anyhow::Result<Vec<Position>> {
    let mut events = Vec::new();
    opened.each(|event| {
        events
            .extend((streams.contains(&event.stream) && period.holds(event.time)).then_some(event.position));
    })?;
    let (start, end) = (opened.time(period.start), opened.time(period.end));
    ensure!(!events.is_empty(), "That stream has no event from {start} to {end}.");
    Ok(events)
}

fn automation(
    id: WorkflowId,
    period: Option<Period>,
    causes: Causes,
    opened: &Opened,
    out: &mut Printer,
) -> anyhow::Result<()> {
    let schedule = Schedule::read(&opened.recording, id, opened.now)?;
    let all = &schedule.occurrences;
    let shown: Vec<_> = match period {
        Some(period) => all.iter().filter(|occurrence| period.holds(occurrence.time)).collect(),
        None => all[all.len().saturating_sub(OCCURRENCES_SHOWN)..].iter().collect(),
    };
    let is_earlier = |time| period.is_none_or(|period| time <= period.end);
    let changes: Vec<_> =
        schedule.changes.iter().filter(|(time, _)| is_earlier(*time)).map(|(_, event)| *event).collect();
    let explained = shown.iter().filter_map(|occurrence| occurrence.event);
    let chains = Chains::read(causes, &explained.chain(changes.iter().copied()).collect::<Vec<_>>(), opened)?;
    let (stream, lifecycle, next) =
        (Stream::Automation(id), schedule.state.lifecycle(), schedule.outlook.next);
    if out.json {
        let occurrences = shown.iter().map(|occurrence| {
            let events = chains.to_json(occurrence.event.as_slice(), opened);
            json!({ "time": render::instant(occurrence.time), "fate": occurrence.fate, "events": events })
        });
        return Ok(out.value(&json!({
            "stream": stream.to_string(),
            "lifecycle": lifecycle,
            "next": next.map(render::instant),
            "trouble": schedule.outlook.trouble,
            "occurrences": occurrences.collect::<Vec<_>>(),
            "events": chains.to_json(&changes, opened),
        }))?);
    }
    let next = next.map(|next| format!(" Its next occurrence is {}.", opened.time(next))).unwrap_or_default();
    let trouble = schedule.outlook.trouble.as_deref().unwrap_or_default();
    out.line(format!("{} is {lifecycle}.{next} {trouble}", Short(stream)))?;
    for occurrence in &shown {
        out.line("")?;
        out.line(format!("{} {}", opened.time(occurrence.time), occurrence.fate))?;
        chains.print(occurrence.event.as_slice(), opened, out)?;
    }
    if shown.is_empty() {
        out.line(match (changes.is_empty(), period) {
            (true, _) => "It did not exist yet at that time.",
            (false, Some(period)) if period.start > opened.now => {
                "That time had not come yet, so the log cannot tell. So far its schedule was changed by:"
            }
            (false, Some(_)) => "No occurrence fell in that time. Up to then, its schedule was changed by:",
            (false, None) => "No occurrence has fallen yet. Its schedule was changed by:",
        })?;
        chains.print(&changes, opened, out)?;
    } else if period.is_none() && shown.len() < all.len() {
        out.line("")?;
        out.line(format!(
            "It has {} before these. --on DAY explains one.",
            count(all.len() - shown.len(), "occurrence")
        ))?;
    }
    Ok(())
}

/// The links of a log, with the events that explain some of them.
struct Chains {
    causes: Causes,
    events: BTreeMap<Position, Recorded>,
}

impl Chains {
    fn read(causes: Causes, explained: &[Position], opened: &Opened) -> anyhow::Result<Self> {
        let wanted: BTreeSet<_> = explained.iter().flat_map(|event| causes.chain(*event)).collect();
        let mut events = BTreeMap::new();
        opened.recording.replay(wanted.first().copied().unwrap_or(1), false, |event| {
            events.extend(wanted.contains(&event.position).then(|| (event.position, event.clone())));
            if wanted.last() > Some(&event.position) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        Ok(Self { causes, events })
    }

    /// Each cause comes once, before what it caused.
    fn positions(&self, explained: &[Position]) -> impl Iterator<Item = Position> {
        let mut seen = BTreeSet::new();
        explained.iter().flat_map(|event| self.causes.chain(*event)).filter(move |event| seen.insert(*event))
    }

    fn print(&self, explained: &[Position], opened: &Opened, out: &mut Printer) -> anyhow::Result<()> {
        for position in self.positions(explained) {
            out.line(match self.events.get(&position) {
                Some(event) => show::line(event, opened),
                None => {
                    format!("{position:>6}  This event is no longer in the log: it was deleted, expired or was lost.")
                }
            })?;
        }
        Ok(())
    }

    fn to_json(&self, explained: &[Position], opened: &Opened) -> Vec<Value> {
        let describe = |position| {
            let gone = || json!({ "position": position, "gone": true });
            let mut event =
                self.events.get(&position).map_or_else(gone, |event| show::to_json(event, opened));
            event["causes"] = self.causes.direct(position).collect();
            event
        };
        self.positions(explained).map(describe).collect()
    }
}
