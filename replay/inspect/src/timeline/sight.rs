//! What is in view after a look.

use std::collections::VecDeque;
use std::sync::Arc;

use daybook_model::{Body, Position, Recorded, Stream, Timestamp, Who};
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use super::index::Slot;
use super::{Lanes, Scene, Timeline, Weight, excerpt};
use crate::{Manifest, ReplayError, State, describe, sentence, stream_kinds};

const CAUSES_MAX: usize = 24;
const EFFECTS_MAX: usize = 8;
/// What an event led to is looked for among this many after it.
const EFFECTS_WITHIN_EVENTS: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Sight {
    pub lanes: Arc<Lanes>,
    /// The part of the list that there is room for.
    pub rows: Vec<Row>,
    pub first_row: usize,
    /// How many events there are, and how many of them meet the criteria. With no criteria the two agree.
    pub events: usize,
    pub matches: usize,
    /// The event under the playhead.
    pub chosen: Option<Chosen>,
    pub is_following: bool,
    pub can_go_back: bool,
    /// The kinds of actor that this log has.
    pub kinds: Vec<&'static str>,
    /// The name of the actor that the criteria keep to.
    pub within: Option<Arc<str>>,
    pub damage: Vec<String>,
    /// Why the last move did nothing.
    pub notice: Option<&'static str>,
    pub manifest: Option<Arc<Manifest>>,
    /// A bundle's times are those of its user's wall clock, and its present is its export.
    pub zone: TimeZone,
    pub now: Timestamp,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub position: Position,
    pub time: Timestamp,
    pub stream: Stream,
    pub by: Who,
    pub weight: Weight,
    pub sentence: String,
    /// A few words of its content, or else its actor's name with any marker.
    pub excerpt: Arc<str>,
    /// Its place in the lanes: from 0 to 1 while it is in view.
    pub across: f32,
    /// The damage between the row before and this one.
    pub damage: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Chosen {
    pub row: Row,
    /// Without its content.
    pub event: Recorded,
    /// Such as `note.Written`.
    pub kind: String,
    pub fields: Vec<(String, String)>,
    pub content: Option<String>,
    /// Its actor's, once it is applied.
    pub state: Vec<(String, String)>,
    /// Nearest first.
    pub causes: Vec<Cause>,
    pub effects: Vec<Row>,
    /// What its actor works for, from the top down to itself, with their names. Then the note it would change.
    pub lineage: Vec<(Stream, Arc<str>)>,
    pub scene: Scene,
}

#[derive(Clone, Debug)]
pub struct Cause {
    pub position: Position,
    /// The chosen event, or a nearer cause.
    pub of: Position,
    /// `None` if it is no longer in the log.
    pub row: Option<Row>,
}

impl Timeline {
    pub(super) fn sight(&mut self, notice: Option<&'static str>) -> Result<Sight, ReplayError> {
        let mut rows = Vec::new();
        for rank in (self.first_row..self.matches.len()).take(self.room.rows) {
            let (slot, before) = (self.matches[rank], rank.checked_sub(1).map(|before| self.matches[before]));
            let between = self.losses.iter().filter(|loss| before < loss.place && loss.place <= Some(slot));
            rows.push(Row { damage: between.map(|loss| loss.words.clone()).collect(), ..self.row(slot)? });
        }
        let within = self.criteria.within.and_then(|stream| self.index.find(stream));
        let present = || Timestamp(jiff::Timestamp::now().as_millisecond().cast_unsigned());
        Ok(Sight {
            lanes: self.lanes()?,
            rows,
            first_row: self.first_row,
            events: if self.is_unfiltered() { self.matches.len() } else { self.index.entries.len() },
            matches: self.matches.len(),
            chosen: self.playhead.map(|slot| self.chosen(slot)).transpose()?,
            is_following: self.is_following,
            can_go_back: !self.trail.is_empty(),
            kinds: stream_kinds().filter(|kind| self.index.kinds.contains(kind)).collect(),
            within: within.map(|actor| self.name(actor)).transpose()?,
            damage: self.losses.iter().map(|loss| loss.words.clone()).collect(),
            notice,
            manifest: self.manifest.clone(),
            zone: self.zone.clone(),
            now: self.manifest.as_ref().map_or_else(present, |manifest| manifest.exported),
        })
    }

    fn row(&mut self, slot: Slot) -> Result<Row, ReplayError> {
        let (event, actor) = (self.index.facts(slot), self.index.entry(slot).actor);
        let excerpt = match self.excerpt(slot)? {
            Ok(words) => words,
            Err("") => self.name(actor)?,
            Err(marker) => format!("{} {marker}", self.name(actor)?).into(),
        };
        Ok(Row {
            position: event.position,
            time: event.time,
            stream: event.stream,
            by: event.origin.by,
            weight: self.index.entry(slot).weight,
            sentence: sentence(event.fact, &self.zone),
            excerpt,
            across: self.span().across(self.rank_of(slot)),
            damage: Vec::new(),
        })
    }

    fn chosen(&mut self, slot: Slot) -> Result<Chosen, ReplayError> {
        let event = self.event(slot)?;
        let mut state = State::new(event.stream);
        self.index
            .events(event.stream, slot)
            .iter()
            .for_each(|slot| state.apply(self.index.facts(*slot).fact));
        let mut standing = vec![("lifecycle".to_owned(), state.lifecycle().to_owned())];
        standing.extend(state.json().as_object().map(flattened).unwrap_or_default());

        let follows = |later: &Slot| {
            self.causes.direct(self.index.facts(*later).position).any(|cause| cause == event.position)
        };
        let effects: Vec<_> = (slot + 1..self.index.len())
            .take(EFFECTS_WITHIN_EVENTS)
            .filter(follows)
            .take(EFFECTS_MAX)
            .collect();
        let own = self.index.entry(slot).actor;
        let mut lineage: Vec<_> =
            std::iter::successors(Some(own), |actor| self.index.actor(*actor).parent).collect();
        lineage.reverse();
        lineage.extend(self.index.lineage(own).find_map(|actor| actor.note));
        let named = lineage.into_iter().map(|actor| Ok((self.index.actor(actor).stream, self.name(actor)?)));
        let (kind, fields) = describe(event.fact);
        Ok(Chosen {
            lineage: named.collect::<Result<_, ReplayError>>()?,
            row: self.row(slot)?,
            kind,
            fields: flattened(&fields),
            content: excerpt::content(&event),
            state: standing,
            causes: self.causes_of(event.position)?,
            effects: effects.into_iter().map(|slot| self.row(slot)).collect::<Result<_, _>>()?,
            scene: self.scene(slot)?,
            event: Recorded { body: Body::Empty, ..event },
        })
    }

    fn causes_of(&mut self, event: Position) -> Result<Vec<Cause>, ReplayError> {
        let (mut found, mut open) = (Vec::<Cause>::new(), VecDeque::from([event]));
        while let Some(of) = open.pop_front().filter(|_| found.len() < CAUSES_MAX) {
            for position in self.causes.direct(of).collect::<Vec<_>>() {
                if position != event && found.iter().all(|known| known.position != position) {
                    let row = self.index.slot_at(position).map(|slot| self.row(slot)).transpose()?;
                    found.push(Cause { position, of, row });
                    open.push_back(position);
                }
            }
        }
        Ok(found)
    }
}

/// Each value that is there, under its own name, or its parent's and its own where it is nested.
fn flattened(fields: &Map<String, Value>) -> Vec<(String, String)> {
    fn visit(parent: Option<&str>, fields: &Map<String, Value>, lines: &mut Vec<(String, String)>) {
        for (name, value) in fields {
            let label = parent.map_or_else(|| name.clone(), |parent| format!("{parent} {name}"));
            match value {
                Value::Null => {}
                Value::Object(inner) => visit(Some(name), inner, lines),
                Value::String(text) => lines.push((label.replace('_', " "), text.clone())),
                value => lines.push((label.replace('_', " "), value.to_string())),
            }
        }
    }
    let mut lines = Vec::new();
    visit(None, fields, &mut lines);
    lines
}
