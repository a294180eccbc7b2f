//! One prompt and everything the assistant does in answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::chat::{FailureKind, Phase, Usage};
use crate::route::Provider;
use crate::{Aggregate, ApprovalId, Content, ConversationId, Decision, Event, Prompt, Refusal, Scope};
use crate::{Stream, Timestamp, TurnId, filed_under};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    conversation: ConversationId,
    status: Option<Status>,
    call_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Running,
    Stopping,
    Ended(Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Completed,
    /// The reply reached the model's output limit.
    CutShort,
    Stopped,
    /// The process ended while the turn was running.
    Interrupted,
    Failed(FailureKind),
    /// Torn down without waiting for the backend.
    ForceStopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Voice {
    Reply(Option<Phase>),
    Thought,
}

#[derive(Clone, Debug)]
pub enum Command {
    Start {
        conversation: ConversationId,
        provider: Provider,
        prompt: Arc<Prompt>,
        copy_of: Option<TurnId>,
    },
    /// Checkpoints the text that has streamed since the last checkpoint.
    Say {
        voice: Voice,
        text: String,
    },
    Retry {
        cause: FailureKind,
        wait_ms: u64,
    },
    CallTool {
        name: String,
        title: String,
        arguments: String,
    },
    OpenReview(ApprovalId),
    AnswerTool {
        failed: bool,
        summary: String,
        text: String,
    },
    Stop,
    End {
        outcome: Outcome,
        usage: Usage,
        detail: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    /// A copy, made by a fork, asks no model anything.
    Started {
        conversation: ConversationId,
        provider: Provider,
        copy_of: Option<TurnId>,
    },
    Said {
        voice: Voice,
        bytes: usize,
    },
    Retried {
        cause: FailureKind,
        wait_ms: u64,
    },
    ToolCalled,
    ReviewOpened {
        approval: ApprovalId,
    },
    ToolAnswered {
        failed: bool,
    },
    StopRequested,
    Ended {
        outcome: Outcome,
        usage: Usage,
    },
}

impl Aggregate for Turn {
    type Id = TurnId;
    filed_under!(Turn);

    fn stream(id: TurnId) -> Stream {
        Stream::Turn(id)
    }

    fn decide(&self, _id: TurnId, command: Command, _now: Timestamp) -> Decision<Fact> {
        let sealed = |fact, content| Event::sealed(fact, Scope::Conversation(self.conversation), content);
        let stopping = self.status == Some(Status::Stopping);
        let event = match command {
            Command::Start { .. } if self.status.is_some() => return Err(Refusal::AlreadyExists),
            Command::Start { conversation, provider, prompt, copy_of } => Event::sealed(
                Fact::Started { conversation, provider, copy_of },
                Scope::Conversation(conversation),
                Content::Prompt(prompt),
            ),
            Command::Stop if self.status != Some(Status::Running) => return Ok(vec![]),
            Command::Stop => Event::bare(Fact::StopRequested),
            _ if !self.is_unfinished() => return Err(Refusal::TurnNotRunning),
            Command::Say { voice, text } => {
                sealed(Fact::Said { voice, bytes: text.len() }, Content::Text(text))
            }
            Command::Retry { cause, wait_ms } => Event::bare(Fact::Retried { cause, wait_ms }),
            Command::CallTool { .. } | Command::OpenReview(_) if stopping => {
                return Err(Refusal::TurnStopping);
            }
            Command::CallTool { name, title, arguments } if !self.call_open => {
                sealed(Fact::ToolCalled, Content::ToolCall { name, title, arguments })
            }
            Command::OpenReview(approval) if self.call_open => Event::bare(Fact::ReviewOpened { approval }),
            Command::AnswerTool { failed, summary, text } if self.call_open => {
                sealed(Fact::ToolAnswered { failed }, Content::ToolAnswer { summary, text })
            }
            Command::CallTool { .. } | Command::OpenReview(_) | Command::AnswerTool { .. } => {
                return Err(Refusal::CallOutOfOrder);
            }
            Command::End { outcome, usage, detail: Some(detail) } => {
                sealed(Fact::Ended { outcome, usage }, Content::Text(detail))
            }
            Command::End { outcome, usage, detail: None } => Event::bare(Fact::Ended { outcome, usage }),
        };
        Ok(vec![event])
    }

    fn apply(&mut self, fact: Fact) {
        match fact {
            Fact::Started { conversation, .. } => {
                self.conversation = conversation;
                self.status = Some(Status::Running);
            }
            Fact::Said { .. } | Fact::Retried { .. } | Fact::ReviewOpened { .. } => {}
            Fact::ToolCalled => self.call_open = true,
            Fact::ToolAnswered { .. } => self.call_open = false,
            Fact::StopRequested => self.status = Some(Status::Stopping),
            Fact::Ended { outcome, .. } => self.status = Some(Status::Ended(outcome)),
        }
    }

    fn is_unfinished(&self) -> bool {
        matches!(self.status, Some(Status::Running | Status::Stopping))
    }
}

impl Turn {
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    pub fn conversation(&self) -> ConversationId {
        self.conversation
    }
}

impl Outcome {
    /// Any other turn stays on screen but never reaches a model again.
    pub fn is_remembered(self) -> bool {
        matches!(self, Self::Completed | Self::CutShort)
    }
}

impl Status {
    pub fn id(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Stopping => "stopping",
            Self::Ended(Outcome::Completed) => "completed",
            Self::Ended(Outcome::CutShort) => "cut-short",
            Self::Ended(Outcome::Stopped) => "stopped",
            Self::Ended(Outcome::ForceStopped) => "force-stopped",
            Self::Ended(Outcome::Interrupted) => "interrupted",
            Self::Ended(Outcome::Failed(_)) => "failed",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "Working",
            Self::Stopping => "Stopping",
            Self::Ended(Outcome::Completed) => "Completed",
            Self::Ended(Outcome::CutShort) => "Cut short at the model's output limit",
            Self::Ended(Outcome::Stopped) => "Stopped",
            Self::Ended(Outcome::ForceStopped) => "Force stopped",
            Self::Ended(Outcome::Interrupted) => "Interrupted",
            Self::Ended(Outcome::Failed(_)) => "Failed",
        }
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::testing::given;

    const STARTED: Fact =
        Fact::Started { conversation: ConversationId(Uuid::nil()), provider: Provider::Local, copy_of: None };
    const ENDED: Fact =
        Fact::Ended { outcome: Outcome::Completed, usage: Usage { input_tokens: 0, output_tokens: 0 } };

    fn call() -> Command {
        Command::CallTool { name: "list_notes".into(), title: String::new(), arguments: "{}".into() }
    }

    fn answer() -> Command {
        Command::AnswerTool { failed: false, summary: String::new(), text: String::new() }
    }

    #[test]
    fn no_tool_starts_and_no_review_opens_after_stop() {
        given::<Turn>([STARTED, Fact::StopRequested]).when(call()).then_refused(Refusal::TurnStopping);
        given::<Turn>([STARTED, Fact::ToolCalled, Fact::StopRequested])
            .when(Command::OpenReview(ApprovalId::default()))
            .then_refused(Refusal::TurnStopping);
    }

    #[test]
    fn a_tool_that_had_started_is_still_answered_after_stop() {
        given::<Turn>([STARTED, Fact::ToolCalled, Fact::StopRequested])
            .when(answer())
            .then([Fact::ToolAnswered { failed: false }]);
    }

    #[test]
    fn calls_and_answers_alternate() {
        given::<Turn>([STARTED]).when(answer()).then_refused(Refusal::CallOutOfOrder);
        given::<Turn>([STARTED, Fact::ToolCalled]).when(call()).then_refused(Refusal::CallOutOfOrder);
    }

    #[test]
    fn stopping_twice_or_too_late_changes_nothing() {
        given::<Turn>([STARTED, Fact::StopRequested]).when(Command::Stop).then([]);
        given::<Turn>([STARTED, ENDED]).when(Command::Stop).then([]);
    }

    #[test]
    fn an_ended_turn_takes_no_more_text() {
        given::<Turn>([STARTED, ENDED])
            .when(Command::Say { voice: Voice::Thought, text: "late".into() })
            .then_refused(Refusal::TurnNotRunning);
    }
}
