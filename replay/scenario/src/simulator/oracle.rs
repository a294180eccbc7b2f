//! The judge. It sees each durable event and each effect, and keeps its own account of what they allow.
//!
//! Its rules are written from Daybook's promises, and call none of the engine's decisions.

mod permits;
mod survival;
mod views;
mod work;

use std::fmt;
use std::path::Path;

use daybook_inspect::{ReplayError, Source, States, verify};
use daybook_log::Log;
use daybook_model::{Position, Recorded, Stream, Timestamp};
use serde::Serialize;

pub(super) use permits::Consent;
pub(super) use survival::HISTORY_DAYS;
pub(super) use views::Views;

use crate::stage::{Effect, Stage};
use permits::Permits;
use views::Replayed;
use work::Work;

/// The scheduler, and the scripted agent's wait for a prompt.
const LASTING_TASKS: usize = 2;

pub(super) type Checked<T = ()> = Result<T, Violation>;

#[derive(Clone, Default)]
pub(super) struct Oracle {
    /// Every event that was seen to be durable, but for what time has since taken.
    history: Vec<Recorded>,
    states: States,
    permits: Permits,
    work: Work,
    replayed: Replayed,
    /// The furthest that the clock has been.
    latest: Timestamp,
    /// The last position of the backup that was last restored, or 0.
    restored: Position,
    /// No start has been completed since then.
    is_newly_restored: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{promise}. {detail}")]
pub struct Violation {
    pub promise: Promise,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Promise {
    NothingLost,
    NothingUnapproved,
    NothingTwice,
    TrueRecord,
    LegalTransitions,
    Recovery,
    SameProjections,
    NoLeak,
    NoFault,
}

impl Oracle {
    pub fn unread(&self, log: &Log) -> Checked<Vec<Recorded>> {
        let read = self.states.position();
        if log.head() == read {
            return Ok(Vec::new());
        }
        match log.events_from(read + 1) {
            // What became durable as the log closed is read at the next start.
            Err(ReplayError::Log(daybook_log::Error::Closed)) => Ok(Vec::new()),
            events => events.or_else(|error| Promise::NothingLost.broken(error.to_string())),
        }
    }

    pub fn read(&mut self, event: Recorded) -> Checked {
        let revision = self.states.get(event.stream).map_or(0, |standing| standing.revision);
        if (event.position, event.revision) != (self.states.position() + 1, revision + 1) {
            return Promise::NothingLost.broken(format!("Something is missing before #{}.", event.position));
        }
        self.permits.read(&event, self.latest.max(event.time))?;
        self.work.read(&event)?;
        if let Err(impossible) = self.states.check(event.stream, event.fact) {
            return Promise::LegalTransitions.broken(format!("#{}: {impossible}.", event.position));
        }
        self.states.apply(&event);
        self.replayed.apply(&event);
        self.history.push(event);
        Ok(())
    }

    pub fn witness(&mut self, effect: &Effect) -> Checked {
        self.permits.witness(effect)?;
        self.work.witness(effect)
    }

    /// Call this once all that the last process wrote has been read.
    pub fn begin_life(&mut self) {
        self.permits.begin_life();
        self.work.begin_life();
    }

    /// After a restore. What has happened in the world since the backup stays done.
    pub fn go_back_to(&mut self, earlier: Self) {
        let present = std::mem::replace(self, earlier);
        self.permits.outlast_restore(present.permits);
        (self.latest, self.restored, self.is_newly_restored) = (present.latest, self.states.position(), true);
    }

    pub fn is_newly_restored(&self) -> bool {
        self.is_newly_restored
    }

    /// The first start after a restore leaves nothing that could act by itself, or be approved a second time.
    pub fn check_distrust(&mut self) -> Checked {
        if !std::mem::take(&mut self.is_newly_restored) {
            return Ok(());
        }
        self.permits.check_distrust()?;
        self.states.iter().try_for_each(|(stream, standing)| {
            let is_active = matches!(stream, Stream::Automation(_)) && standing.state.lifecycle() == "active";
            Promise::Recovery.require(!is_active, || format!("{stream} is active after a restore."))
        })
    }

    /// What `daybook log verify` would say, snapshots included.
    pub fn check_log(&self, log: &Log) -> Checked {
        match verify(&log.reader(), Some(log)) {
            Ok(verdict) if verdict.is_whole() => Ok(()),
            verdict => Promise::SameProjections.broken(format!("The log does not verify: {verdict:?}")),
        }
    }

    pub fn consent(&mut self, consent: Consent) {
        self.permits.consent(consent);
    }

    pub fn edited_outside(&mut self, path: &str, text: Option<String>) {
        self.permits.notes.insert(path.to_owned(), text);
    }

    /// `None` if there is no such note.
    pub fn note(&self, path: &str) -> Option<&str> {
        self.permits.notes.get(path)?.as_deref()
    }

    pub fn note_time(&mut self, now: Timestamp) {
        self.latest = self.latest.max(now);
    }

    pub fn lifecycle(&self, stream: Stream) -> Option<&'static str> {
        Some(self.states.get(stream)?.state.lifecycle())
    }

    pub fn history(&self) -> &[Recorded] {
        &self.history
    }

    /// Everything that was durable is still there, word for word, and what was deleted cannot be read.
    pub fn check_survival(&mut self, log: &Log, now: Timestamp) -> Checked {
        self.note_time(now);
        if let Some(damage) = log.damage().first() {
            return Promise::NothingLost.broken(format!("A crash left damage: {damage}"));
        }
        let moment = survival::Moment { now, latest: self.latest, restored: self.restored };
        if survival::check(&mut self.history, &events_from(log, 1)?, moment)? {
            self.replayed = Replayed::default();
            self.history.iter().for_each(|event| self.replayed.apply(event));
        }
        Ok(())
    }

    /// For when nothing is left to run, and the disk is well.
    pub fn check_quiet(&self, views: &Views, vault: &Path) -> Checked {
        self.work.check_recovered()?;
        self.permits.check_recovered()?;
        self.permits.check_notes(vault)?;
        self.replayed.compare(views, self.latest)
    }

    /// For when the user has ended everything.
    pub fn check_leaks(&self, stage: &Stage) -> Checked {
        let engine = stage.engine();
        let unfinished = self.states.iter().filter(|(_, standing)| standing.state.is_unfinished());
        let mut leaks: Vec<_> = unfinished
            .map(|(stream, standing)| format!("{stream} is {}", standing.state.lifecycle()))
            .collect();
        let counts = [
            (self.work.under_way(), "turns, runs, leases or queued prompts under way"),
            (stage.log().unfinished().len(), "streams marked as unfinished"),
            (engine.awake().len(), "actors awake"),
            (engine.image_bytes(), "bytes of images"),
            (stage.tasks().saturating_sub(LASTING_TASKS), "tasks"),
            (stage.cast.running_agents(), "agent processes"),
        ];
        leaks.extend(
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")),
        );
        if leaks.is_empty() { Ok(()) } else { Promise::NoLeak.broken(format!("Left: {}.", leaks.join(", "))) }
    }
}

impl Promise {
    pub(super) fn broken<T>(self, detail: impl Into<String>) -> Checked<T> {
        Err(Violation { promise: self, detail: detail.into() })
    }

    fn require(self, holds: bool, detail: impl FnOnce() -> String) -> Checked {
        if holds { Ok(()) } else { self.broken(detail()) }
    }
}

/// As what went wrong.
impl fmt::Display for Promise {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NothingLost => "Something acknowledged was lost",
            Self::NothingUnapproved => "Something happened without approval",
            Self::NothingTwice => "Something happened twice",
            Self::TrueRecord => "The log does not tell what happened",
            Self::LegalTransitions => "A transition is not legal",
            Self::Recovery => "Recovery broke its rules",
            Self::SameProjections => "A live projection differs from its replay",
            Self::NoLeak => "Something leaked",
            Self::NoFault => "The engine hit an internal fault",
        })
    }
}

fn events_from(log: &Log, first: Position) -> Checked<Vec<Recorded>> {
    log.events_from(first).or_else(|error| Promise::NothingLost.broken(error.to_string()))
}
