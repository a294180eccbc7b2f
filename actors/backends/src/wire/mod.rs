//! The three request formats. A wire only encodes and decodes: it never touches the network.

mod completions;
mod messages;
mod pictures;
mod responses;

use std::ops::ControlFlow;

use daybook_model::chat::{Exchange, Phase, Usage};
use serde_json::{Map, Value, json};

pub(crate) use completions::Completions;
pub(crate) use messages::Messages;
pub(crate) use pictures::encode_within_budgets;
use pictures::{data_url, user_message};
pub(crate) use responses::Responses;

use crate::{Host, ToolCall, ToolResult, TurnRequest, Update};

/// A format. A value of it is the decoder of one streamed answer.
pub(crate) trait Wire: Default + Send + 'static {
    /// Relative to the base URL.
    const PATH: &'static str;
    const HEADERS: &'static [(&'static str, &'static str)] = &[];
    /// The body's list that grows with each round of tool calls.
    const CONVERSATION: &'static str;
    const BODY_BYTES_MAX: usize = usize::MAX;
    const IMAGES_MAX: usize = usize::MAX;
    /// The type of the words in a message that also holds images.
    const TEXT_PART: &'static str = "text";

    fn encode_request(model: &str, request: &TurnRequest) -> Value;

    fn encode_image(media_type: &str, base64: &str) -> Value;

    fn encode_results(results: Vec<(String, ToolResult)>) -> Vec<Value>;

    /// Takes one event, reports what it shows, and breaks at the last one. Unknown events are ignored.
    fn decode(&mut self, event: &Value, host: &dyn Host) -> ControlFlow<()>;

    /// `None` when the final event never came.
    fn finish(self) -> Option<Answer>;
}

/// What the model said to one request.
pub(crate) struct Answer {
    pub ending: Ending,
    pub calls: Vec<Call>,
    /// The answer as the next request of this turn must repeat it.
    pub echo: Vec<Value>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The turn is over, unless the model called tools.
    Finished,
    /// The provider wants the answer sent back in order to carry on.
    Paused,
    OutputLimit,
    Declined,
    /// The provider itself disowns the answer.
    Invalid,
}

pub(crate) struct Call {
    pub id: String,
    pub tool: ToolCall,
}

impl Call {
    /// Makes up for servers that leave out the ID, or the arguments of a call that has none.
    fn new(id: &str, name: &str, arguments: &str) -> Self {
        // Some chat templates accept only nine letters and digits.
        let id = if id.is_empty() { (0..9).map(|_| fastrand::alphanumeric()).collect() } else { id.into() };
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        Self { id, tool: ToolCall { name: name.to_owned(), arguments: arguments.to_owned() } }
    }

    /// Servers refuse a conversation that holds malformed arguments, so those are echoed as an empty object.
    fn echoed_arguments(&self) -> Value {
        Value::Object(serde_json::from_str::<Map<_, _>>(&self.tool.arguments).unwrap_or_default())
    }
}

/// History and prompt as strictly alternating, non-empty messages, which is all that some servers accept.
fn alternating_messages<W: Wire>(request: &TurnRequest) -> impl Iterator<Item = Value> {
    let exchange = |exchange: &Exchange| {
        let texts = exchange.replies.iter().map(|reply| reply.text.as_str());
        let texts: Vec<_> = texts.filter(|text| !text.trim().is_empty()).collect();
        let reply = if texts.is_empty() { "(no reply)".to_owned() } else { texts.join("\n\n") };
        [user_message::<W>(&exchange.prompt, &exchange.pictures), message("assistant", &reply)]
    };
    request.history.iter().flat_map(exchange).chain([user_message::<W>(&request.prompt, &request.pictures)])
}

fn message(role: &str, content: &str) -> Value {
    json!({ "role": role, "content": content })
}

/// Some servers refuse an empty list of tools.
fn set_tools(body: &mut Value, tools: impl Iterator<Item = Value>) {
    let tools: Vec<_> = tools.collect();
    if !tools.is_empty() {
        body["tools"] = tools.into();
    }
}

fn show_text(host: &dyn Host, text: &str, phase: Option<Phase>) {
    if !text.is_empty() {
        host.report(Update::Text { text: text.to_owned(), phase });
    }
}

fn show_thought(host: &dyn Host, thought: &str) {
    if !thought.is_empty() {
        host.report(Update::Thought(thought.to_owned()));
    }
}

/// A string field, with absent and null read as empty.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Arguments arrive as JSON text, or from some servers as the JSON itself.
fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        parsed => parsed.to_string(),
    }
}

fn read_usage(usage: &Value, input: &str, output: &str) -> Option<Usage> {
    Some(Usage { input_tokens: usage[input].as_u64()?, output_tokens: usage[output].as_u64()? })
}
