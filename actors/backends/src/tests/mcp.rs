//! The MCP server, driven with JSON-RPC lines as a client writes them.

use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};
use tokio::task::JoinHandle;

use super::*;
use crate::mcp::{McpError, McpServer, ToolRunner};

/// `read` echoes its arguments, `refuse` refuses, and `write` waits until it is cancelled.
struct Runner {
    gave_up: CancellationToken,
}

impl ToolRunner for Runner {
    fn run(&self, call: ToolCall, cancel: CancellationToken) -> BoxFuture<'_, ToolResult> {
        Box::pin(async move {
            if call.name == "write" {
                cancel.cancelled().await;
                self.gave_up.cancel();
            }
            ToolResult { text: call.arguments, is_error: call.name == "refuse" }
        })
    }
}

struct Client {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
    server: JoinHandle<Result<(), McpError>>,
    gave_up: CancellationToken,
}

impl Client {
    async fn connect() -> Self {
        let gave_up = CancellationToken::new();
        let tools = [tool("read", true), tool("refuse", false), tool("write", false)];
        let mut server = McpServer::new(&tools, Arc::new(Runner { gave_up: gave_up.clone() }));
        server.progress_interval = Duration::from_millis(5);
        let ((input, server_input), (server_output, output)) = (duplex(1 << 16), duplex(1 << 16));
        let server = tokio::spawn(server.serve_streams(server_input, server_output));
        let mut client = Self { input, output: BufReader::new(output).lines(), server, gave_up };
        let name = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name });
        client.ask("initialize", hello).await;
        client.send(json!({ "method": "notifications/initialized" })).await;
        client
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.input.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    /// Sends request 1 and returns the server's next message.
    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params })).await;
        serde_json::from_str(&self.output.next_line().await.unwrap().unwrap()).unwrap()
    }

    async fn start_waiting_call(&mut self) -> Value {
        self.ask("tools/call", json!({ "name": "write", "_meta": { "progressToken": "p" } })).await
    }
}

#[tokio::test]
async fn tools_are_listed_with_whether_they_only_read() {
    let listing = Client::connect().await.ask("tools/list", json!({})).await;
    let tools = listing["result"]["tools"].as_array().unwrap().iter();
    let hints: Value = tools.map(|tool| json!([tool["name"], tool["annotations"]["readOnlyHint"]])).collect();
    assert_eq!(hints, json!([["read", true], ["refuse", false], ["write", false]]));
}

#[tokio::test]
async fn a_refusal_is_a_tool_error_and_an_unknown_tool_a_protocol_error() {
    let mut client = Client::connect().await;
    let read = client.ask("tools/call", json!({ "name": "read", "arguments": { "path": "猫" } })).await;
    let content = json!([{ "type": "text", "text": r#"{"path":"猫"}"# }]);
    assert_eq!(read["result"], json!({ "content": content, "isError": false }));
    assert_eq!(client.ask("tools/call", json!({ "name": "refuse" })).await["result"]["isError"], true);
    assert_eq!(client.ask("tools/call", json!({ "name": "other" })).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_waiting_call_reports_progress_and_hears_the_client_give_up() {
    let mut client = Client::connect().await;
    let progress = client.start_waiting_call().await;
    assert_eq!(progress["method"], "notifications/progress");
    assert_eq!(progress["params"]["progressToken"], "p");
    client.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 1 } })).await;
    client.gave_up.cancelled().await;
}

#[tokio::test]
async fn a_client_that_goes_away_ends_the_server_and_its_waiting_calls() {
    let mut client = Client::connect().await;
    client.start_waiting_call().await;
    drop((client.input, client.output));
    assert!(client.server.await.unwrap().is_ok());
    assert!(client.gave_up.is_cancelled());
}

#[tokio::test]
async fn over_http_a_waiting_call_reports_progress_and_hears_the_client_give_up() {
    let gave_up = CancellationToken::new();
    let mut server = McpServer::new(&[tool("write", false)], Arc::new(Runner { gave_up: gave_up.clone() }));
    server.progress_interval = Duration::from_millis(5);
    let server = server.serve_http().await.unwrap();
    let header = json!({ "name": "Authorization", "value": server.authorization() });
    let client =
        daybook_scenario::McpClient::connect(&json!({ "url": server.url(), "headers": [header] })).await;
    let mut call = client.start("write", json!({})).await;
    assert_eq!(call.next().await["method"], "notifications/progress");
    client.give_up(call).await;
    gave_up.cancelled().await;
}
