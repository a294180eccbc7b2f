//! What a log must still hold after a crash, and the little that deletion and time may have taken from it.

use std::collections::{BTreeMap, BTreeSet};

use daybook_model::approval::{self, Caller, Target};
use daybook_model::{Body, DAY_MS, Fact, Position, Recorded, Stream, Timestamp};
use daybook_model::{conversation, image_lease, profile, run, turn, workflow};

use super::{Checked, Promise};

/// How long Gmail drafts and replaced versions stay readable.
const WEEK_MS: u64 = 7 * DAY_MS;
/// How long after its day all that belongs to no conversation or workflow is kept.
pub const HISTORY_DAYS: u64 = 90;

/// When the log is looked at.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: Timestamp,
    /// The furthest that the clock has been.
    pub latest: Timestamp,
    /// The last position of the backup that the log went on from, or 0.
    pub restored: Position,
}

#[derive(Default)]
struct Excuses {
    /// The conversation, run or workflow that a stream belongs to.
    owners: BTreeMap<Stream, Stream>,
    deleted: BTreeSet<Stream>,
    /// From when a replaced version may be unreadable.
    replaced: BTreeMap<Position, Timestamp>,
    latest_versions: BTreeMap<Stream, Position>,
    /// When the key of each Gmail approval expires.
    drafts: BTreeMap<Stream, Timestamp>,
    /// Approvals that await a decision, an effect or a review.
    open: BTreeSet<Stream>,
    /// The families of which an event has been found.
    surviving: BTreeSet<Stream>,
}

/// Takes from `history` what time has taken from the log, and says whether there was any.
pub fn check(history: &mut Vec<Recorded>, survivors: &[Recorded], moment: Moment) -> Checked<bool> {
    let seen_through = history.last().map_or(0, |event| event.position);
    let mut excuses = Excuses::default();
    let unseen = survivors.iter().filter(|event| event.position > seen_through);
    history.iter().chain(unseen).for_each(|event| excuses.apply(event));

    let (mut survivors, mut aged, mut has_changed) = (survivors.iter().peekable(), BTreeSet::new(), false);
    for seen in history.iter_mut() {
        let is_deleted = excuses.deleted.contains(&excuses.owner(seen.stream));
        let found = survivors.next_if(|found| found.position == seen.position);
        excuses.check_whole(seen, found.is_some())?;
        let Some(found) = found else {
            let has_aged = excuses.is_history(seen.stream) && end_of_history(seen.time) <= moment.latest;
            let may_go = (is_deleted || has_aged) && !excuses.open.contains(&seen.stream);
            Promise::NothingLost.require(may_go, || format!("The log has lost {seen:?}."))?;
            aged.extend((!is_deleted).then_some(seen.position));
            continue;
        };
        let has_body = seen.body != Body::Empty;
        // What a run says belongs to note history, which outlasts its workflow.
        let is_erased = has_body && is_deleted && !excuses.is_history(seen.stream);
        let expiry = excuses.expiry(seen).filter(|_| has_body);
        let is_withheld = excuses.drafts.contains_key(&seen.stream) && seen.position <= moment.restored;
        let may_be_gone = [expiry, excuses.replaced.get(&seen.position).copied()]
            .into_iter()
            .any(|time| time.is_some_and(|time| time <= moment.latest));
        let body_holds = match &found.body {
            Body::Erased | Body::Expired => is_erased || may_be_gone || is_withheld,
            body => *body == seen.body && !is_erased && expiry.is_none_or(|expiry| moment.now < expiry),
        };
        Promise::NothingLost.require(body_holds && envelope(found) == envelope(seen), || {
            format!("{seen:?} now reads as {found:?}.")
        })?;
        if found.body == Body::Expired && seen.body != Body::Expired {
            (seen.body, has_changed) = (Body::Expired, true);
        }
    }
    history.retain(|event| !aged.contains(&event.position));
    Ok(has_changed || !aged.is_empty())
}

pub fn end_of_history(time: Timestamp) -> Timestamp {
    Timestamp((time.0 / DAY_MS + 1 + HISTORY_DAYS) * DAY_MS)
}

impl Excuses {
    fn apply(&mut self, event: &Recorded) {
        use approval::Fact as A;
        let stream = event.stream;
        match event.fact {
            Fact::Conversation(conversation::Fact::Erased) | Fact::Workflow(workflow::Fact::Erased) => {
                self.deleted.insert(stream);
            }
            Fact::Turn(turn::Fact::Started { conversation, .. })
            | Fact::Image(image_lease::Fact::Staged { conversation, .. }) => {
                self.owners.insert(stream, Stream::Conversation(conversation));
            }
            Fact::Run(run::Fact::Queued { plan }) => {
                _ = self.owners.insert(stream, Stream::Workflow(plan.workflow))
            }
            Fact::Approval(A::Proposed { subject }) => {
                let owner = match subject.caller {
                    Caller::Run { run } => Some(Stream::Run(run)),
                    caller => caller.conversation().map(Stream::Conversation),
                };
                self.owners.extend(owner.map(|owner| (stream, owner)));
                self.open.insert(stream);
                if let Target::Gmail { prepared, .. } = subject.target {
                    self.drafts.insert(stream, Timestamp(prepared.0 + WEEK_MS));
                }
            }
            Fact::Approval(
                A::Rejected | A::Withdrawn | A::Applied | A::Conflicted | A::Resolved | A::Lapsed { .. },
            ) => _ = self.open.remove(&stream),
            Fact::Profile(profile::Fact::SettingsSaved)
            | Fact::Conversation(conversation::Fact::DraftSaved)
            | Fact::Workflow(workflow::Fact::Saved { .. }) => {
                let replaced = self.latest_versions.insert(stream, event.position);
                self.replaced.extend(replaced.map(|position| (position, Timestamp(event.time.0 + WEEK_MS))));
            }
            _ => {}
        }
    }

    /// A family goes whole, though it may begin again: nothing is gone after something that stays.
    fn check_whole(&mut self, event: &Recorded, is_found: bool) -> Checked {
        let family = self.family(event.stream);
        self.surviving.extend(is_found.then_some(family));
        Promise::NothingLost.require(is_found || !self.surviving.contains(&family), || {
            format!("{family} has lost {event:?}.")
        })
    }

    /// When the key to an event's content is destroyed, if time does that.
    fn expiry(&self, event: &Recorded) -> Option<Timestamp> {
        let of_history = || self.is_history(event.stream).then(|| end_of_history(event.time));
        self.drafts.get(&event.stream).copied().or_else(of_history)
    }

    fn is_history(&self, stream: Stream) -> bool {
        matches!(self.family(stream), Stream::Run(_) | Stream::Note(_) | Stream::Approval(_))
    }

    /// The stream with which this one is kept or removed.
    fn family(&self, stream: Stream) -> Stream {
        let stream = match stream {
            Stream::Run(_) => return stream,
            Stream::Automation(id) => Stream::Workflow(id),
            other => other.review().map_or(other, Stream::Approval),
        };
        self.owners.get(&stream).copied().unwrap_or(stream)
    }

    /// The stream whose deletion takes this one.
    fn owner(&self, stream: Stream) -> Stream {
        let family = self.family(stream);
        self.owners.get(&family).copied().unwrap_or(family)
    }
}

fn envelope(event: &Recorded) -> impl PartialEq {
    let Recorded { position, stream, revision, time, command, origin, fact, body: _ } = *event;
    (position, stream, revision, time, command, origin, fact)
}
