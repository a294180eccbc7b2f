//! A conversation: its vault, its draft, and which of its turns a model may be reminded of.

use serde::{Deserialize, Serialize};

use crate::{Aggregate, Content, ConversationId, Decision, Draft, Event, Refusal, Scope, Stream};
use crate::{Timestamp, TurnId, VaultId, filed_under};

const TITLE_CHARS_MAX: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    vault: Option<VaultId>,
    active: Option<TurnId>,
    titled: bool,
    erased: bool,
}

#[derive(Clone, Debug)]
pub enum Command {
    /// Starts the conversation if it is new, and otherwise checks that it belongs to this vault.
    Open {
        vault: VaultId,
        root: String,
    },
    SaveDraft(Draft),
    /// The first prompt gives the conversation its title.
    BeginTurn {
        turn: TurnId,
        prompt: String,
    },
    EndTurn {
        turn: TurnId,
        remembered: bool,
    },
    Erase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Started {
        vault: VaultId,
    },
    DraftSaved,
    Titled,
    TurnBegan {
        turn: TurnId,
    },
    /// `remembered` puts the turn into the model's history.
    TurnEnded {
        turn: TurnId,
        remembered: bool,
    },
    Erased,
}

impl Aggregate for Conversation {
    type Id = ConversationId;
    filed_under!(Conversation);

    fn stream(id: ConversationId) -> Stream {
        Stream::Conversation(id)
    }

    fn decide(&self, id: ConversationId, command: Command, _now: Timestamp) -> Decision<Fact> {
        let sealed = |fact, content| Event::sealed(fact, Scope::Conversation(id), content);
        match command {
            _ if self.erased => Err(Refusal::ConversationErased),
            Command::Open { vault, root } => match self.vault {
                None => Ok(vec![sealed(Fact::Started { vault }, Content::Text(root))]),
                Some(own) if own == vault => Ok(vec![]),
                Some(_) => Err(Refusal::OtherVault),
            },
            _ if self.vault.is_none() => Err(Refusal::NoConversation),
            Command::SaveDraft(draft) => Ok(vec![sealed(Fact::DraftSaved, Content::Draft(draft))]),
            Command::BeginTurn { .. } | Command::Erase if self.active.is_some() => Err(Refusal::TurnActive),
            Command::BeginTurn { turn, prompt } => {
                let title = (!self.titled).then(|| sealed(Fact::Titled, Content::Text(title_of(&prompt))));
                Ok(title.into_iter().chain([Event::bare(Fact::TurnBegan { turn })]).collect())
            }
            Command::EndTurn { turn, .. } if self.active != Some(turn) => Err(Refusal::TurnNotRunning),
            Command::EndTurn { turn, remembered } => {
                Ok(vec![Event::bare(Fact::TurnEnded { turn, remembered })])
            }
            Command::Erase => Ok(vec![Event::bare(Fact::Erased)]),
        }
    }

    fn apply(&mut self, fact: Fact) {
        match fact {
            Fact::Started { vault } => self.vault = Some(vault),
            Fact::DraftSaved => {}
            Fact::Titled => self.titled = true,
            Fact::TurnBegan { turn } => self.active = Some(turn),
            Fact::TurnEnded { .. } => self.active = None,
            Fact::Erased => self.erased = true,
        }
    }

    fn is_unfinished(&self) -> bool {
        self.active.is_some()
    }
}

impl Conversation {
    pub fn active(&self) -> Option<TurnId> {
        self.active
    }
}

fn title_of(prompt: &str) -> String {
    let words: Vec<&str> = prompt.split_whitespace().take(TITLE_CHARS_MAX).collect();
    let line = words.join(" ");
    match line.char_indices().nth(TITLE_CHARS_MAX) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::testing::given;

    const VAULT: VaultId = VaultId(Uuid::from_u128(1));
    const TURN: TurnId = TurnId(Uuid::from_u128(2));
    const STARTED: Fact = Fact::Started { vault: VAULT };
    const BEGAN: Fact = Fact::TurnBegan { turn: TURN };
    const ENDED: Fact = Fact::TurnEnded { turn: TURN, remembered: true };

    fn begin() -> Command {
        Command::BeginTurn { turn: TURN, prompt: "Hello".into() }
    }

    #[test]
    fn only_the_first_prompt_gives_a_title() {
        given::<Conversation>([STARTED]).when(begin()).then([Fact::Titled, BEGAN]);
        given::<Conversation>([STARTED, Fact::Titled, BEGAN, ENDED]).when(begin()).then([BEGAN]);
    }

    #[test]
    fn one_turn_runs_at_a_time() {
        given::<Conversation>([STARTED, BEGAN]).when(begin()).then_refused(Refusal::TurnActive);
    }

    #[test]
    fn a_conversation_stays_with_its_vault() {
        given::<Conversation>([STARTED])
            .when(Command::Open { vault: VaultId::default(), root: String::new() })
            .then_refused(Refusal::OtherVault);
    }

    #[test]
    fn an_erased_conversation_cannot_be_opened_again() {
        given::<Conversation>([STARTED, Fact::Erased])
            .when(Command::Open { vault: VAULT, root: String::new() })
            .then_refused(Refusal::ConversationErased);
    }

    #[test]
    fn a_title_is_one_short_line() {
        assert_eq!(title_of("  Plan\r\n my\tday "), "Plan my day");
        assert_eq!(title_of(&"猫".repeat(100)), format!("{}…", "猫".repeat(60)));
    }
}
