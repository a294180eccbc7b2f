//! Every backend is tested through its route, over a socket, against the scripted provider.

mod dialects;
mod failures;
mod fields;
mod mcp;
mod pictures;
mod routes;
mod turns;

use std::sync::Arc;

use daybook_model::chat::{Exchange, Failure};
use daybook_model::route::Provider;
use daybook_scenario::{Reply, ScriptedProvider, Wire};
use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::routes::{RouteSettings, Router};
use crate::{Backend, Finish, Host, ToolCall, ToolDefinition, ToolResult, TurnRequest, Update};

/// A backend with a provider of its own.
struct Rig {
    wire: Wire,
    provider: ScriptedProvider,
    backend: Arc<dyn Backend>,
}

/// What a turn showed and ran, and how it ended.
#[derive(Debug)]
struct Turn {
    outcome: Result<Finish, Failure>,
    updates: Vec<Update>,
    /// Each as `name arguments`.
    calls: Vec<String>,
}

/// When the user presses Stop.
#[derive(Clone, Copy, Default, PartialEq)]
enum StopAt {
    #[default]
    Never,
    Text,
    ToolCall,
    Retry,
}

#[derive(Default)]
struct Recorder {
    stop_at: StopAt,
    stop: CancellationToken,
    updates: Mutex<Vec<Update>>,
    calls: Mutex<Vec<String>>,
}

async fn on_every_wire(test: impl AsyncFn(Rig)) {
    join_all(Wire::ALL.map(async |wire| test(Rig::new(wire).await).await)).await;
}

impl Rig {
    /// Chat Completions goes by the Gateway route, so that every wire carries a key.
    async fn new(wire: Wire) -> Self {
        let provider = ScriptedProvider::start();
        let route = if wire == Wire::Completions { "gateway" } else { wire.route() }.parse().unwrap();
        let variables = provider.variables().into_iter().collect();
        let resolved = router(&[]).resolve(&route, &RouteSettings::default(), &variables).await.unwrap();
        Self { wire, provider, backend: resolved.backend }
    }

    fn given(&self, replies: impl IntoIterator<Item = Reply>) -> &Self {
        for reply in replies {
            self.provider.push(reply);
        }
        self
    }

    async fn ask(&self) -> Turn {
        self.run(request(Vec::new()), Recorder::default()).await
    }

    async fn ask_and_stop_at(&self, stop_at: StopAt) -> Turn {
        self.run(request(Vec::new()), Recorder { stop_at, ..Recorder::default() }).await
    }

    async fn run(&self, request: TurnRequest, host: Recorder) -> Turn {
        let outcome = self.backend.run(request, &host, &host.stop).await;
        Turn { outcome, updates: host.updates.into_inner(), calls: host.calls.into_inner() }
    }

    fn request_count(&self) -> usize {
        self.provider.requests().len()
    }
}

impl Turn {
    fn text(&self) -> String {
        let texts = self.updates.iter().filter_map(|update| match update {
            Update::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    #[track_caller]
    fn then_said(&self, text: &str) {
        assert_eq!((&self.outcome, self.text().as_str()), (&Ok(Finish::Completed), text));
    }

    #[track_caller]
    fn failure(&self) -> &Failure {
        self.outcome.as_ref().unwrap_err()
    }
}

impl Recorder {
    fn reach(&self, moment: StopAt) {
        if self.stop_at == moment {
            self.stop.cancel();
        }
    }
}

impl Host for Recorder {
    fn report(&self, update: Update) {
        match update {
            Update::Text { .. } => self.reach(StopAt::Text),
            Update::Retrying { .. } => self.reach(StopAt::Retry),
            _ => {}
        }
        self.updates.lock().push(update);
    }

    fn call_tool(&self, call: ToolCall) -> BoxFuture<'_, ToolResult> {
        self.calls.lock().push(format!("{} {}", call.name, call.arguments));
        self.reach(StopAt::ToolCall);
        let result = match (call.name.as_str(), serde_json::from_str::<serde_json::Value>(&call.arguments)) {
            (_, Err(_)) => ToolResult { text: "not JSON".to_owned(), is_error: true },
            // JSON writes each of these as six bytes.
            ("huge", _) => ToolResult { text: "\u{1}".repeat(5_400_000), is_error: false },
            (name, _) => ToolResult { text: format!("ran {name}"), is_error: false },
        };
        Box::pin(async { result })
    }
}

fn router(saved_keys: &'static [Provider]) -> Router {
    let keys = |provider: Provider| Ok(saved_keys.contains(&provider).then(|| "sk-saved-key".into()));
    Router::new(Arc::new(keys), &[])
}

fn request(history: Vec<Exchange>) -> TurnRequest {
    let tools = vec![tool("read", true)];
    TurnRequest {
        instructions: "Be brief.".to_owned(),
        history,
        prompt: "Hello".to_owned(),
        pictures: Vec::new(),
        tools,
    }
}

fn tool(name: &'static str, read_only: bool) -> ToolDefinition {
    ToolDefinition { name, description: "A tool.", schema: json!({ "type": "object" }), read_only }
}
