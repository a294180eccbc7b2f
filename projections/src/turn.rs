//! One turn of a transcript.

use std::sync::Arc;

use daybook_model::chat::{FailureKind, Usage};
use daybook_model::route::Provider;
use daybook_model::turn::{Fact, Status, Turn, Voice};
use daybook_model::{Aggregate, ApprovalId, Content, Draft, Position, Prompt, Recorded, Timestamp, TurnId};

#[derive(Clone, Debug, PartialEq)]
pub struct TurnView {
    pub id: TurnId,
    pub started_at: Timestamp,
    pub provider: Option<Provider>,
    pub prompt: Arc<Prompt>,
    pub parts: Vec<Part>,
    pub usage: Usage,
    /// Why it failed, for the user.
    pub detail: Option<String>,
    /// The request failed for this reason and is being tried again.
    pub retrying: Option<FailureKind>,
    /// Whether later turns may remind the model of it.
    pub remembered: bool,
    state: Turn,
    position: Position,
    /// Bytes that are on screen already and will come again in a checkpoint.
    unsaved_bytes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Said { voice: Voice, text: String },
    Tool(ToolCard),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCard {
    pub name: String,
    pub title: String,
    pub arguments: Arc<str>,
    pub approval: Option<ApprovalId>,
    /// `None` while the tool runs, and for good if the turn was interrupted first.
    pub answer: Option<ToolAnswer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolAnswer {
    pub failed: bool,
    pub summary: String,
    /// Exactly what the model was told.
    pub text: Arc<str>,
}

impl TurnView {
    pub(crate) fn new(id: TurnId, started_at: Timestamp) -> Self {
        Self {
            id,
            started_at,
            provider: None,
            prompt: Arc::default(),
            parts: Vec::new(),
            usage: Usage::default(),
            detail: None,
            retrying: None,
            remembered: false,
            state: Turn::default(),
            position: 0,
            unsaved_bytes: 0,
        }
    }

    pub fn status(&self) -> Status {
        self.state.status().unwrap_or(Status::Running)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status(), Status::Ended(_))
    }

    /// What the assistant said, without its thoughts; a blank line stands where tools ran.
    pub fn reply(&self) -> String {
        let replies = self.parts.iter().filter_map(|part| match part {
            Part::Said { voice: Voice::Reply(_), text } => Some(text.as_str()),
            _ => None,
        });
        replies.collect::<Vec<_>>().join("\n\n")
    }

    pub fn tools(&self) -> impl Iterator<Item = &ToolCard> {
        self.parts.iter().filter_map(|part| match part {
            Part::Tool(card) => Some(card),
            Part::Said { .. } => None,
        })
    }

    pub(crate) fn stream(&mut self, voice: Voice, text: &str) {
        self.unsaved_bytes += text.len();
        self.say(voice, text);
    }

    pub(crate) fn apply(&mut self, fact: Fact, event: &Recorded) {
        if event.position <= self.position {
            return;
        }
        self.position = event.position;
        self.state.apply(fact);
        let marker = || event.body.marker().to_owned();
        match (fact, event.content()) {
            (Fact::Started { provider, .. }, content) => {
                self.provider = Some(provider);
                self.prompt = match content {
                    Some(Content::Prompt(prompt)) => prompt.clone(),
                    _ => Arc::new(Prompt {
                        draft: Draft { text: marker(), ..Draft::default() },
                        ..Prompt::default()
                    }),
                };
            }
            (Fact::Said { bytes, .. }, _) if bytes <= self.unsaved_bytes => self.unsaved_bytes -= bytes,
            (Fact::Said { voice, .. }, _) => self.say(voice, event.text()),
            (Fact::Retried { cause, .. }, _) => self.retrying = Some(cause),
            (Fact::ToolCalled, content) => {
                let (name, title, arguments) = match content {
                    Some(Content::ToolCall { name, title, arguments }) => {
                        (name.clone(), title.clone(), &**arguments)
                    }
                    _ => (String::new(), marker(), ""),
                };
                self.retrying = None;
                let card =
                    ToolCard { name, title, arguments: arguments.into(), approval: None, answer: None };
                self.parts.push(Part::Tool(card));
            }
            (Fact::ReviewOpened { approval }, _) => {
                self.update_open_call(|card| card.approval = Some(approval))
            }
            (Fact::ToolAnswered { failed }, content) => {
                let (summary, text) = match content {
                    Some(Content::ToolAnswer { summary, text }) => (summary.clone(), &**text),
                    _ => (marker(), ""),
                };
                self.update_open_call(|card| {
                    card.answer = Some(ToolAnswer { failed, summary, text: text.into() })
                });
            }
            (Fact::StopRequested, _) => {}
            (Fact::Ended { usage, .. }, _) => {
                self.usage = usage;
                self.retrying = None;
                self.detail = Some(event.text().to_owned()).filter(|detail| !detail.is_empty());
            }
        }
    }

    fn say(&mut self, voice: Voice, more: &str) {
        self.retrying = None;
        match self.parts.last_mut() {
            Some(Part::Said { voice: last, text }) if *last == voice => text.push_str(more),
            _ => self.parts.push(Part::Said { voice, text: more.to_owned() }),
        }
    }

    fn update_open_call(&mut self, update: impl FnOnce(&mut ToolCard)) {
        if let Some(Part::Tool(card)) = self.parts.iter_mut().rfind(|part| matches!(part, Part::Tool(_))) {
            update(card);
        }
    }
}
