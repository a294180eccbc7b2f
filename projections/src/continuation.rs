//! What an external agent can be expected to remember of a conversation.

use daybook_model::agent::{Agent, Notice};
use daybook_model::chat::FailureKind;
use daybook_model::route::Answerer;
use daybook_model::turn::{Outcome, Status};

use crate::{Transcript, TurnView};

impl Transcript {
    /// The session that was sent this agent's latest prompt.
    pub fn session_of(&self, agent: Agent) -> Option<&str> {
        let own = self.turns.iter().filter(|turn| turn.answerer == Some(Answerer::Agent(agent)));
        own.rev().find_map(|turn| turn.session.as_deref())
    }

    /// How the memory of this session differs from the turns that have ended.
    pub fn notice_for(&self, agent: Agent, session: &str) -> Option<Notice> {
        let is_own = |turn: &TurnView| {
            turn.answerer == Some(Answerer::Agent(agent)) && turn.session.as_deref() == Some(session)
        };
        let mut missed = false;
        for turn in self.turns.iter().rev().filter(|turn| turn.has_ended()) {
            if is_own(turn) {
                return if was_cut_off(turn) {
                    Some(Notice::Interrupted)
                } else {
                    missed.then_some(Notice::MissedTurns)
                };
            }
            missed |= !turn.parts.is_empty();
        }
        missed.then_some(Notice::TranscriptOnly)
    }
}

fn was_cut_off(turn: &TurnView) -> bool {
    use FailureKind::{Disconnected, Internal};
    matches!(
        turn.status(),
        Status::Ended(
            Outcome::Interrupted | Outcome::ForceStopped | Outcome::Failed(Disconnected | Internal)
        )
    )
}
