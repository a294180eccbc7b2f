//! What a bundle says of itself.

use std::collections::{BTreeMap, BTreeSet};

use daybook_log::Damage;
use daybook_model::words::count;
use daybook_model::{ConversationId, Position, Recorded, Timestamp, WorkflowId};
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::BUNDLE_FORMAT;
use crate::time::zoned;
use crate::{Absences, Outlook, wall_time};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub daybook_bundle: u64,
    /// Of the Daybook that wrote it.
    pub version: String,
    /// The operating system and processor.
    pub system: String,
    pub exported: Timestamp,
    /// Of the clock on the wall at the export. The zone's name would say where the user lives.
    pub utc_offset_seconds: i32,
    pub head: Position,
    /// The times of the first and the last event.
    pub span: Option<(Timestamp, Timestamp)>,
    /// How many events each kind of stream has.
    pub events: BTreeMap<String, u64>,
    pub disclosure: Disclosure,
    /// Of the conversations whose content is included.
    pub titles: BTreeMap<ConversationId, String>,
    /// Where the log was damaged when it was exported.
    pub damage: Vec<Damage>,
    pub absences: Absences,
    pub outlooks: BTreeMap<WorkflowId, Outlook>,
    /// The report of `daybook doctor`.
    pub checks: Vec<Check>,
}

/// Whose content a bundle holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Disclosure {
    /// With none, the bundle is content-free.
    Conversations(BTreeSet<ConversationId>),
    /// For a scratch profile. No export of a user's profile offers it.
    Everything,
}

/// One line of the doctor's report. It travels in bundles, so it holds no path, name, address or key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckStatus {
    Ok,
    /// Something optional is not there. Daybook works without it.
    Unavailable,
    Failed,
}

impl Manifest {
    /// The user's wall clock, as it stood to UTC at the export.
    pub fn zone(&self) -> TimeZone {
        Offset::from_seconds(self.utc_offset_seconds).map_or(TimeZone::UTC, TimeZone::fixed)
    }

    /// What the bundle holds and what it leaves out, as labelled sentences. The checks go with them.
    pub fn preview(&self) -> Vec<(&'static str, String)> {
        let zone = self.zone();
        let time = |time| wall_time(time, &zone);
        let offset = zoned(self.exported, &zone).strftime("%:z").to_string();
        let span = self.span.map(|(first, last)| format!(", from {} to {}", time(first), time(last)));
        let kinds: Vec<String> =
            self.events.iter().map(|(kind, events)| format!("{events} {kind}")).collect();
        let mut rows = vec![
            (
                "Exported",
                format!(
                    "{} (UTC{offset}), by Daybook {} on {}",
                    time(self.exported),
                    self.version,
                    self.system
                ),
            ),
            ("Events", format!("{}{}", self.total_events(), span.unwrap_or_default())),
        ];
        rows.extend((!kinds.is_empty()).then(|| ("Of which", kinds.join(", "))));
        rows.push((
            "Facts",
            "Kinds, times, random IDs, sizes, outcomes, who acted, and when automations were due".into(),
        ));
        match &self.disclosure {
            Disclosure::Everything => {
                rows.push(("Content", "All of it, readable by anyone with the file".into()))
            }
            Disclosure::Conversations(ids) if ids.is_empty() => {
                rows.push((
                    "Content",
                    "None: no prompts, replies, notes, titles, paths, commands or addresses".into(),
                ));
            }
            Disclosure::Conversations(ids) => {
                let content = format!(
                    "{}, readable by anyone with the file: prompts, replies, the notes that were read or edited, \
                     commands, and the vault's folder",
                    count(ids.len(), "conversation")
                );
                rows.push(("Content", content));
                let title = |id| self.titles.get(id).map_or("Untitled", String::as_str);
                rows.extend(ids.iter().map(|id| ("Conversation", format!("{} ({id})", title(id)))));
            }
        }
        rows.push(("Keys", "None: no key of the log, and nothing from the keychain".into()));
        rows.extend(self.absences.sentences().map(|sentence| ("Gone", sentence)));
        rows.extend(self.damage.iter().map(|damage| ("Damage", damage.to_string())));
        rows
    }

    pub fn total_events(&self) -> u64 {
        self.events.values().fold(0, |total, events| total.saturating_add(*events))
    }

    pub(super) fn new(disclosure: Disclosure, now: Timestamp) -> Self {
        Self {
            daybook_bundle: BUNDLE_FORMAT,
            version: VERSION.to_owned(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            exported: now,
            utc_offset_seconds: zoned(now, &TimeZone::system()).offset().seconds(),
            head: 0,
            span: None,
            events: BTreeMap::new(),
            disclosure,
            titles: BTreeMap::new(),
            damage: Vec::new(),
            absences: Absences::default(),
            outlooks: BTreeMap::new(),
            checks: Vec::new(),
        }
    }

    pub(super) fn count(&mut self, event: &Recorded) {
        self.head = event.position;
        self.span.get_or_insert((event.time, event.time)).1 = event.time;
        let kind = event.stream.kind_name();
        match self.events.get_mut(kind) {
            Some(events) => *events += 1,
            None => drop(self.events.insert(kind.to_owned(), 1)),
        }
    }
}

impl Check {
    pub fn new(name: impl Into<String>, status: CheckStatus, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status, detail: detail.into() }
    }
}

impl CheckStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unavailable => "unavailable",
            Self::Failed => "FAILED",
        }
    }
}
