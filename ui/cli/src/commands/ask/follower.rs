//! Printing a turn as it goes.

use daybook_model::agent::{PlanEntry, Progress};
use daybook_model::turn::Voice;
use daybook_model::{ApprovalId, Refusal, TurnId};
use daybook_projections::{Part, Transcript, TurnView};

use crate::console::Console;
use crate::render;

/// Prints what is new each time the transcript changes.
pub struct Follower<'a> {
    console: &'a Console,
    turn: TurnId,
    shown_parts: usize,
    /// Of the part after those.
    shown_bytes: usize,
    mid_line: bool,
    asked: Vec<ApprovalId>,
    noticed: bool,
    plan: Vec<PlanEntry>,
    retrying: bool,
}

impl<'a> Follower<'a> {
    pub fn new(console: &'a Console, turn: TurnId) -> Self {
        Self {
            console,
            turn,
            shown_parts: 0,
            shown_bytes: 0,
            mid_line: false,
            asked: Vec::new(),
            noticed: false,
            plan: Vec::new(),
            retrying: false,
        }
    }

    pub fn show<'t>(&mut self, transcript: &'t Transcript) -> anyhow::Result<&'t TurnView> {
        let turn = transcript.turn(self.turn).ok_or(Refusal::ConversationErased)?;
        if let Some(notice) = turn.notice.filter(|_| !self.noticed) {
            self.noticed = true;
            self.note(notice.describe());
        }
        while let Some(part) = turn.parts.get(self.shown_parts) {
            let mut complete = self.shown_parts + 1 < turn.parts.len() || turn.has_ended();
            match part {
                Part::Said { voice: Voice::Reply(_), text } if !self.console.json => {
                    let fresh = &text[self.shown_bytes..];
                    if !fresh.is_empty() {
                        self.console.output(render::plain(fresh).into());
                        self.mid_line = !fresh.ends_with('\n');
                    }
                    self.shown_bytes = text.len();
                }
                Part::Said { .. } => {}
                Part::Tool(card) => {
                    // An agent's calls overlap, so one may still be open after later ones have begun.
                    complete = card.answer.is_some() || turn.has_ended();
                    if let Some(answer) = &card.answer {
                        self.note(&format!("{}: {}", card.title, answer.summary));
                    }
                }
            }
            if !complete {
                break;
            }
            self.end_line();
            (self.shown_parts, self.shown_bytes) = (self.shown_parts + 1, 0);
        }
        self.show_plan(&turn.plan);
        if turn.retrying.is_some() && !self.retrying {
            self.note("The provider is busy or out of reach. Trying again…");
        }
        self.retrying = turn.retrying.is_some();
        Ok(turn)
    }

    /// Only the entries that are new, or have moved on.
    fn show_plan(&mut self, plan: &[PlanEntry]) {
        let shown = std::mem::replace(&mut self.plan, plan.to_vec());
        for entry in plan.iter().filter(|entry| !shown.contains(entry)) {
            let mark = match entry.progress {
                Progress::Pending => ' ',
                Progress::InProgress => '>',
                Progress::Completed => 'x',
            };
            self.note(&format!("[{mark}] {}", entry.text));
        }
    }

    /// A proposal that the turn is waiting on, the first time that it is seen.
    pub fn question(&mut self, transcript: &Transcript) -> Option<ApprovalId> {
        let open = transcript.turn(self.turn)?.tools().filter(|card| card.answer.is_none());
        let mut reviews = open.filter_map(|card| transcript.review(card.approval?));
        let id = reviews.find(|review| review.needs_person() && !self.asked.contains(&review.id))?.id;
        self.asked.push(id);
        Some(id)
    }

    fn note(&mut self, text: &str) {
        self.end_line();
        self.console.progress(self.console.paint.dim(&format!("· {}", render::line(text))) + "\n");
    }

    pub fn end_line(&mut self) {
        if std::mem::take(&mut self.mid_line) {
            self.console.output("\n".into());
        }
    }
}
