//! `daybook log state` and `daybook log diff`.

use std::collections::BTreeMap;

use anyhow::ensure;
use daybook_inspect::{Change, Short, Standing, States, StreamPattern};
use daybook_model::words::count;
use daybook_model::{Position, Stream, Timestamp};
use serde_json::{Value, json};

use super::Printer;
use super::arguments::{Diff, Point, State};
use super::opened::Opened;
use crate::render;

pub fn state(state: &State, opened: &Opened, out: &mut Printer) -> anyhow::Result<()> {
    let filter = opened.only(&state.streams)?;
    let states = States::at(&opened.recording, end_of(state.at.as_ref(), opened)?)?;
    let chosen: Vec<_> = states.iter().filter(|(stream, _)| filter.takes_stream(*stream)).collect();
    if out.json {
        let streams: Vec<_> = chosen.iter().map(|(stream, standing)| to_json(*stream, standing)).collect();
        return Ok(out.value(&json!({ "position": states.position(), "streams": streams }))?);
    }
    out.line(format!("At {}: {}.", point(&states, opened), count(chosen.len(), "stream")))?;
    if state.streams.is_empty() {
        return overview(&chosen, opened, out);
    }
    for (stream, standing) in chosen {
        out.line(row(stream, standing, opened))?;
        if is_named(stream, &state.streams) {
            for (field, value) in standing.state.fields(&opened.zone) {
                out.line(format!("    {field}: {value}"))?;
            }
        }
    }
    Ok(())
}

pub fn diff(diff: &Diff, opened: &Opened, out: &mut Printer) -> anyhow::Result<()> {
    let filter = opened.only(&diff.streams)?;
    let from = match &diff.from {
        Point::Time(time) => {
            let start = opened.period(time)?.start;
            opened.last(|event| event.time < start)?
        }
        position => end_of(Some(position), opened)?,
    };
    let to = end_of(diff.to.as_ref(), opened)?;
    ensure!(from <= to, "The first point, event {from}, comes after the second, event {to}. Swap them.");
    let before = States::at(&opened.recording, from)?;
    let mut after = before.clone();
    after.advance(&opened.recording, to)?;
    let changes: Vec<_> =
        after.changes_since(&before).filter(|change| filter.takes_stream(change.stream)).collect();
    if out.json {
        let changes = changes.iter().map(|Change { stream, before, after }| {
            let before = before.map(|before| to_json(*stream, before));
            json!({ "stream": stream.to_string(), "before": before, "after": to_json(*stream, after) })
        });
        let changes: Vec<_> = changes.collect();
        return Ok(
            out.value(&json!({ "from": before.position(), "to": after.position(), "changes": changes }))?
        );
    }
    let changed = count(changes.len(), "stream");
    out.line(format!("From {} to {}: {changed} changed.", point(&before, opened), point(&after, opened)))?;
    for change in changes {
        let (was, is) =
            (change.before.map(|before| before.state.lifecycle()), change.after.state.lifecycle());
        let lifecycle = match was {
            None => format!("new, {is}"),
            Some(was) if was == is => format!("still {is}"),
            Some(was) => format!("{was} → {is}"),
        };
        let (stream, events) = (Short(change.stream).to_string(), count(change.events(), "event"));
        out.line(format!("{stream:<21}  {lifecycle:<24}  {events}, up to {}", change.after.position))?;
        if change.before.is_some() || is_named(change.stream, &diff.streams) {
            for (field, was, is) in change.fields(&opened.zone) {
                out.line(format!("    {field}: {was} → {is}"))?;
            }
        }
    }
    Ok(())
}

/// How many streams of each kind stand where, and then each one that is still under way.
fn overview(streams: &[(Stream, &Standing)], opened: &Opened, out: &mut Printer) -> anyhow::Result<()> {
    for kind in streams.chunk_by(|(one, _), (other, _)| one.kind_name() == other.kind_name()) {
        let mut counts = BTreeMap::<_, u64>::new();
        kind.iter().for_each(|(_, standing)| *counts.entry(standing.state.lifecycle()).or_default() += 1);
        let counts: Vec<_> = counts.iter().map(|(lifecycle, count)| format!("{count} {lifecycle}")).collect();
        out.line(format!("{:<21}  {}", kind[0].0.kind_name(), counts.join(", ")))?;
    }
    let mut unfinished = streams.iter().filter(|(_, standing)| standing.state.is_unfinished()).peekable();
    if unfinished.peek().is_some() {
        out.line("")?;
        out.line("Under way:")?;
    }
    Ok(unfinished.try_for_each(|(stream, standing)| out.line(row(*stream, standing, opened)))?)
}

fn end_of(point: Option<&Point>, opened: &Opened) -> anyhow::Result<Position> {
    match point {
        None => Ok(Position::MAX),
        Some(Point::Position(position)) => {
            let head = opened.last(|_| true)?;
            ensure!(*position <= head, "There is no event {position}: the log ends at {head}.");
            Ok(*position)
        }
        Some(Point::Time(time)) => {
            let end = opened.period(time)?.end;
            opened.last(|event| event.time <= end)
        }
    }
}

fn point(states: &States, opened: &Opened) -> String {
    let latest: Option<Timestamp> =
        states.iter().max_by_key(|(_, standing)| standing.position).map(|(_, standing)| standing.time);
    latest.map_or("the start".into(), |time| format!("event {} ({})", states.position(), opened.time(time)))
}

fn is_named(stream: Stream, patterns: &[StreamPattern]) -> bool {
    patterns.iter().any(|pattern| pattern.matches(stream) && (pattern.has_id() || stream == Stream::Profile))
}

fn row(stream: Stream, standing: &Standing, opened: &Opened) -> String {
    let Standing { state, position, time, is_partial, .. } = standing;
    let partial = if *is_partial { "; some of its events are gone" } else { "" };
    let (stream, time) = (Short(stream).to_string(), opened.time(*time));
    format!("{stream:<21}  {:<16}  last event {position} ({time}){partial}", state.lifecycle())
}

fn to_json(stream: Stream, standing: &Standing) -> Value {
    json!({
        "stream": stream.to_string(),
        "lifecycle": standing.state.lifecycle(),
        "revision": standing.revision,
        "position": standing.position,
        "time": render::instant(standing.time),
        "partial": standing.is_partial,
        "state": standing.state,
    })
}
