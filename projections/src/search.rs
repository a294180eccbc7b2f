//! Finding conversations by what was said in them. It lives in memory, for one query.

use std::collections::HashMap;

use daybook_model::turn::{self, Voice};
use daybook_model::{Content, ConversationId, Fact, Recorded, Stream, TurnId, conversation};

const SNIPPET_CHARS_MAX: usize = 160;
const SNIPPET_LEAD_WORDS: usize = 4;

/// A conversation matches if its title, or one of its turns, holds every word, in any letter case.
pub struct ThreadSearch {
    words: Vec<String>,
    /// A reply is saved in pieces, so a turn is judged once it is whole.
    open: HashMap<TurnId, (ConversationId, String)>,
    titles: HashMap<ConversationId, String>,
    turns: HashMap<ConversationId, String>,
}

impl ThreadSearch {
    pub fn new(query: &str) -> Self {
        let words = query.split_whitespace().map(str::to_lowercase).collect();
        Self { words, open: HashMap::new(), titles: HashMap::new(), turns: HashMap::new() }
    }

    pub fn apply(&mut self, event: &Recorded) {
        match (event.stream, event.fact, event.content()) {
            (Stream::Conversation(id), Fact::Conversation(conversation::Fact::Titled), _) => {
                self.titles.remove(&id);
                self.titles.extend(self.snippet(event.text()).map(|snippet| (id, snippet)));
            }
            (
                Stream::Turn(id),
                Fact::Turn(turn::Fact::Started { conversation, .. }),
                Some(Content::Prompt(prompt)),
            ) if !self.turns.contains_key(&conversation) => {
                self.open.insert(id, (conversation, format!("{}\n", prompt.draft.text)));
            }
            (Stream::Turn(id), Fact::Turn(turn::Fact::Said { voice: Voice::Reply(_), .. }), _) => {
                self.open.entry(id).and_modify(|(_, text)| text.push_str(event.text()));
            }
            (Stream::Turn(id), Fact::Turn(turn::Fact::Ended { .. }), _) => {
                if let Some((conversation, text)) = self.open.remove(&id) {
                    self.turns.extend(self.snippet(&text).map(|snippet| (conversation, snippet)));
                }
            }
            _ => {}
        }
    }

    /// A line from the conversation, if it matches.
    pub fn found(&self, id: ConversationId) -> Option<&str> {
        self.turns.get(&id).or(self.titles.get(&id)).map(String::as_str)
    }

    fn snippet(&self, text: &str) -> Option<String> {
        let lower = text.to_lowercase();
        if !self.words.iter().all(|word| lower.contains(word)) {
            return None;
        }
        let first = self.words.first().map_or("", String::as_str);
        let at = lower.split_whitespace().position(|word| word.contains(first))?;
        let words = text.split_whitespace().skip(at.saturating_sub(SNIPPET_LEAD_WORDS));
        Some(
            words
                .flat_map(|word| word.chars().chain([' ']))
                .take(SNIPPET_CHARS_MAX)
                .collect::<String>()
                .trim_end()
                .into(),
        )
    }
}
