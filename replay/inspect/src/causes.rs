//! What led to an event.
//!
//! A commit records one cause for all its events. Their facts often say more, such as which proposal a
//! decision answers or which pause an occurrence fell into, and then the facts are followed.

use std::collections::{BTreeSet, HashMap};

use daybook_model::approval::Caller;
use daybook_model::automation::Skip;
use daybook_model::{Fact, Position, Recorded, Stream, Who};
use daybook_model::{approval, automation, conversation, note, profile, run, turn};

use crate::state::begins_effect;
use crate::{ReplayError, Source};

/// The links between the events of a log. A cause may be an event that was lost or has expired.
#[derive(Clone, Debug, Default)]
pub struct Causes {
    /// Each event with one of its direct causes, in the order of the events.
    links: Vec<(Position, Position)>,
    marks: HashMap<Stream, Marks>,
}

/// The events of a stream that later ones refer to.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    first: Option<Position>,
    last: Option<Position>,
    /// What set the stream's course: an acceptance, a policy, an activation, a pause, a stop or a failed step.
    ruling: Option<Position>,
    /// An automation's latest claim.
    claim: Option<Position>,
    /// The conversation of an approval, whose own policy has a say in it.
    conversation: Option<Stream>,
}

impl Causes {
    pub fn read(source: &impl Source) -> Result<Self, ReplayError> {
        let mut causes = Self::default();
        source.each(1, false, |event| causes.apply(event))?;
        Ok(causes)
    }

    /// Takes events in the order of their positions.
    pub fn apply(&mut self, event: &Recorded) {
        let position = event.position;
        self.link(position, self.derive(event).or(event.origin.cause));
        match event.fact {
            Fact::Approval(approval::Fact::Accepted { .. }) if event.origin.by == Who::Policy => {
                self.link(position, self.marks(Stream::Profile).ruling);
                let conversation = self.marks(event.stream).conversation;
                self.link(position, conversation.and_then(|stream| self.marks(stream).ruling));
            }
            // A claim is filed after the run that it queues, in the same commit.
            Fact::Automation(
                automation::Fact::Claimed { run, .. } | automation::Fact::RunRequested { run, .. },
            ) => {
                if let Some(queued) = self.marks(Stream::Run(run)).first {
                    self.link(queued, Some(position));
                }
                self.marks.entry(event.stream).or_default().claim = Some(position);
            }
            _ => {}
        }
        let marks = self.marks.entry(event.stream).or_default();
        marks.first.get_or_insert(position);
        marks.last = Some(position);
        if is_ruling(event.fact) {
            marks.ruling = Some(position);
        }
        if let Fact::Approval(approval::Fact::Proposed { subject }) = event.fact {
            marks.conversation = subject.caller.conversation().map(Stream::Conversation);
        }
    }

    /// The direct causes of an event.
    pub fn direct(&self, position: Position) -> impl Iterator<Item = Position> {
        let start = self.links.partition_point(|(event, _)| *event < position);
        self.links[start..].iter().take_while(move |(event, _)| *event == position).map(|(_, cause)| *cause)
    }

    /// Everything that led to an event, each cause before what it caused. The event itself comes last.
    pub fn chain(&self, position: Position) -> Vec<Position> {
        let (mut chain, mut seen) = (Vec::new(), BTreeSet::new());
        let mut open = vec![(position, false)];
        while let Some((event, is_explained)) = open.pop() {
            if is_explained {
                chain.push(event);
            } else if seen.insert(event) {
                open.push((event, true));
                open.extend(self.direct(event).map(|cause| (cause, false)));
            }
        }
        chain
    }

    /// The streams that have events, each with the position of its latest.
    pub fn streams(&self) -> impl Iterator<Item = (Stream, Position)> {
        self.marks.iter().filter_map(|(stream, marks)| Some((*stream, marks.last?)))
    }

    fn derive(&self, event: &Recorded) -> Option<Position> {
        let own = self.marks(event.stream);
        match event.fact {
            Fact::Conversation(conversation::Fact::TurnEnded { turn, .. }) => {
                self.marks(Stream::Turn(turn)).first
            }
            Fact::Turn(turn::Fact::Ended { .. }) | Fact::Run(run::Fact::Ended { .. }) => {
                own.ruling.or(own.first)
            }
            Fact::Turn(_) => event.origin.cause.or(own.first),
            Fact::Run(_) => own.first,
            Fact::Approval(approval::Fact::Proposed { subject }) => match subject.caller {
                Caller::Turn { turn, .. } => event.origin.cause.or(self.marks(Stream::Turn(turn)).first),
                Caller::Run { run } => self.marks(Stream::Run(run)).first,
                Caller::Revert { of } => self.marks(Stream::Approval(of)).last,
                Caller::Plugin { plugin } => event.origin.cause.or(self.marks(Stream::Plugin(plugin)).last),
                Caller::Mcp => None,
            },
            fact if begins_effect(fact) => self.marks(Stream::Approval(event.stream.review()?)).ruling,
            Fact::Approval(_) | Fact::Terminal(_) | Fact::Action(_) | Fact::Gmail(_) => {
                let streams = Stream::of_review(event.stream.review()?);
                streams.into_iter().filter_map(|stream| self.marks(stream).last).max()
            }
            Fact::Note(note::Fact::Written { write }) => self.marks(Stream::Approval(write.approval)).last,
            Fact::Image(_) => own.last,
            Fact::Automation(automation::Fact::Skipped { reason: Skip::Overlap, .. }) => own.claim,
            Fact::Automation(automation::Fact::Skipped { .. } | automation::Fact::Claimed { .. }) => {
                own.ruling
            }
            Fact::Automation(automation::Fact::RunEnded { run, .. }) => self.marks(Stream::Run(run)).last,
            _ => None,
        }
    }

    fn marks(&self, stream: Stream) -> Marks {
        self.marks.get(&stream).copied().unwrap_or_default()
    }

    fn link(&mut self, event: Position, cause: Option<Position>) {
        if let Some(cause) = cause {
            let after =
                self.links.iter().rposition(|(other, _)| *other <= event).map_or(0, |index| index + 1);
            self.links.insert(after, (event, cause));
        }
    }
}

fn is_ruling(fact: Fact) -> bool {
    use automation::Fact::{Activated, Distrusted, Paused};
    match fact {
        Fact::Run(run::Fact::StepEnded { report }) => report.outcome.ends_run().is_some(),
        fact => matches!(
            fact,
            Fact::Profile(profile::Fact::CeilingSet { .. })
                | Fact::Conversation(conversation::Fact::PolicySet { .. })
                | Fact::Turn(turn::Fact::StopRequested)
                | Fact::Run(run::Fact::StopRequested)
                | Fact::Approval(approval::Fact::Accepted { .. })
                | Fact::Automation(Activated { .. } | Paused | Distrusted { .. })
        ),
    }
}
