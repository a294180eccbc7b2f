//! The projections, folded in the log's order from events that were read back, beside the engine's own.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use daybook_engine::{Overview, ThreadSummary};
use daybook_model::profile::{self, Policy};
use daybook_model::{ConversationId, Fact, Recorded, RunId, Stream, Timestamp, run};
use daybook_projections::{
    AutomationView, Automations, Inbox, Leases, ReviewView, Threads, Transcript, Workflows,
};
use tokio::sync::watch;

use super::{Checked, Promise};

/// So much is shown on each side of where two projections first differ.
const CONTEXT_CHARS: usize = 100;

/// What the engine shows.
pub struct Views {
    pub overview: watch::Receiver<Overview>,
    pub workflows: watch::Receiver<Workflows>,
    pub automations: watch::Receiver<Automations>,
    pub transcripts: Vec<Transcript>,
    pub threads: Vec<ThreadSummary>,
}

#[derive(Clone, Default)]
pub(super) struct Replayed {
    ceiling: Policy,
    inbox: Inbox,
    leases: Leases,
    runs: Vec<RunId>,
    workflows: Workflows,
    automations: Automations,
    threads: Threads,
    transcripts: BTreeMap<ConversationId, Transcript>,
}

impl Replayed {
    pub fn apply(&mut self, event: &Recorded) {
        self.inbox.apply(event);
        self.leases.apply(event);
        self.workflows.apply(event);
        self.automations.apply(event, jiff::tz::db());
        self.threads.apply(event);
        match (event.stream, event.fact) {
            (_, Fact::Profile(profile::Fact::CeilingSet { ceiling })) => self.ceiling = ceiling,
            (Stream::Run(id), Fact::Run(run::Fact::Queued { .. })) => self.runs.push(id),
            (Stream::Run(id), Fact::Run(run::Fact::Ended { .. })) => self.runs.retain(|run| *run != id),
            (Stream::Conversation(id), _) => {
                _ = self.transcripts.entry(id).or_insert_with(|| Transcript::new(id))
            }
            _ => {}
        }
        self.transcripts.values_mut().for_each(|transcript| _ = transcript.apply(event));
    }

    /// `latest` is the furthest that the clock has been.
    pub fn compare(&self, live: &Views, latest: Timestamp) -> Checked {
        let (overview, workflows) = (live.overview.borrow(), live.workflows.borrow());
        same("ceiling", overview.ceiling, self.ceiling)?;
        same("inbox", unsettled(&overview.inbox, latest), unsettled(&self.inbox, latest))?;
        same("leases", &overview.images, &self.leases)?;
        same("list of runs", &overview.runs, &self.runs)?;
        let mut busy: Vec<_> = workflows.runs.iter().filter(|run| run.is_busy).map(|run| run.id).collect();
        busy.retain(|run| !self.runs.contains(run));
        Promise::NoLeak.require(busy.is_empty(), || format!("{busy:?} ended, and still holds its locks."))?;
        same("workflows", &workflows.drafts, &self.workflows.drafts)?;
        same("automations", shown(&live.automations.borrow(), latest), shown(&self.automations, latest))?;

        let mut running = overview.running.clone();
        running.sort();
        let active = self.transcripts.values().filter_map(|each| Some((each.id, each.active()?.id)));
        same("list of turns", running, active.collect())?;
        let listed = live.threads.iter().map(|thread| (thread.id, thread.turns, thread.title.as_str()));
        let title = |id| self.transcripts[&id].title.as_str();
        let replayed =
            self.threads.list().into_iter().map(|thread| (thread.id, thread.turns, title(thread.id)));
        same("list of conversations", listed.collect::<Vec<_>>(), replayed.collect())?;
        live.transcripts.iter().try_for_each(|transcript| {
            let replayed =
                self.transcripts.get(&transcript.id).cloned().unwrap_or(Transcript::new(transcript.id));
            same("transcript", saved_part(transcript.clone()), saved_part(replayed))
        })
    }
}

fn same<T: PartialEq + Debug>(what: &str, live: T, replayed: T) -> Checked {
    Promise::SameProjections.require(live == replayed, || {
        let (live, replayed) = (format!("{live:?}"), format!("{replayed:?}"));
        let shared = live.chars().zip(replayed.chars()).take_while(|(one, other)| one == other).count();
        let excerpt = |text: &str| {
            text.chars()
                .skip(shared.saturating_sub(CONTEXT_CHARS))
                .take(2 * CONTEXT_CHARS)
                .collect::<String>()
        };
        format!("The {what}:\n  live      …{}…\n  replayed  …{}…", excerpt(&live), excerpt(&replayed))
    })
}

/// Without content that has expired, which the engine lets go of in its own time.
fn unsettled(inbox: &Inbox, latest: Timestamp) -> Vec<impl PartialEq + Debug> {
    let summary = |review: &Arc<ReviewView>| {
        let review = review.as_of(latest);
        let ReviewView { id, position, subject, run, action_effect, decided, .. } = *review;
        let content = (review.proposal.clone(), review.command.clone(), review.skipped.clone());
        let effects = (run, action_effect, review.gmail_effect.clone(), review.receipts.clone());
        (id, position, subject, review.status(), review.awaits_policy(), decided, content, effects)
    };
    inbox.unsettled().map(summary).collect()
}

/// Without runs that are too old to show, whose events compaction may have removed.
fn shown(automations: &Automations, latest: Timestamp) -> Vec<impl PartialEq + Debug> {
    let summary = |automation: &Arc<AutomationView>| {
        let AutomationView { id, state, live, root, recurrence, .. } = AutomationView::clone(automation);
        (id, state, live, root, recurrence, automation.history(latest).cloned().collect::<Vec<_>>())
    };
    automations.all.iter().map(summary).collect()
}

/// A running turn shows text before it is saved, and compaction leaves no trace of a deleted conversation.
fn saved_part(mut transcript: Transcript) -> Transcript {
    transcript.turns.retain(|turn| turn.has_ended());
    if transcript.erased { Transcript::new(transcript.id) } else { transcript }
}
