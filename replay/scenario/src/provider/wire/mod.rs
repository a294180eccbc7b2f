//! The events that each provider's API sends at each moment of a reply.

mod completions;
mod messages;
mod responses;

use serde_json::{Value, json};

use super::Ending;

/// The usage that every reply reports.
const INPUT_TOKENS: u64 = 10;
const OUTPUT_TOKENS: u64 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// OpenAI's Responses API.
    Responses,
    /// Anthropic's Messages API.
    Messages,
    /// Chat Completions, as local servers and gateways speak it.
    Completions,
}

/// A run of text, a run of thought, or one tool call with its arguments as the text.
pub(super) struct Part {
    pub id: String,
    pub kind: Kind,
    pub text: String,
}

#[derive(PartialEq, Eq)]
pub(super) enum Kind {
    Text { phase: &'static str },
    Thought,
    Call { name: String },
}

/// `Open`, `Delta` and `Close` concern the last part so far.
#[derive(Clone, Copy)]
pub(super) enum Moment<'a> {
    Begin,
    Open,
    Delta(&'a str),
    Close,
    End(Ending),
    Error { code: &'a str, message: &'a str },
}

impl Wire {
    pub const ALL: [Self; 3] = [Self::Responses, Self::Messages, Self::Completions];

    /// The route that speaks this wire, as `--with` takes it.
    pub fn route(self) -> &'static str {
        match self {
            Self::Responses => "openai",
            Self::Messages => "anthropic",
            Self::Completions => "local",
        }
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Responses => "/v1/responses",
            Self::Messages => "/v1/messages",
            Self::Completions => "/v1/chat/completions",
        }
    }

    /// A client that takes this server for a proxy sends a whole URL in place of the path.
    pub(super) fn at(target: &str) -> Option<Self> {
        let path = target.strip_prefix("http://").map_or(target, |url| url.trim_start_matches(|c| c != '/'));
        Self::ALL.into_iter().find(|wire| wire.path() == path)
    }

    pub(super) fn events(self, moment: Moment, parts: &[Part], model: &Value) -> Vec<Value> {
        match (self, moment) {
            (Self::Responses, Moment::Error { code, message }) => {
                vec![json!({ "type": "error", "code": code, "message": message, "param": null })]
            }
            (_, Moment::Error { code, message }) => vec![self.error_body(code, message)],
            (Self::Responses, _) => responses::events(moment, parts, model),
            (Self::Messages, _) => messages::events(moment, parts, model),
            (Self::Completions, _) => completions::events(moment, parts, model),
        }
    }

    pub(super) fn error_body(self, code: &str, message: &str) -> Value {
        match self {
            Self::Messages => json!({
                "type": "error",
                "error": { "type": "api_error", "message": message, "details": { "error_code": code } },
            }),
            _ => json!({ "error": { "type": "api_error", "code": code, "message": message, "param": null } }),
        }
    }
}

fn call_count(parts: &[Part]) -> usize {
    parts.iter().filter(|part| matches!(part.kind, Kind::Call { .. })).count()
}
