//! Just enough of an MCP client over streamable HTTP.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;

pub struct McpClient {
    pub address: String,
    /// Sent with every request.
    pub headers: Vec<(String, String)>,
    next_id: AtomicU64,
}

/// A request whose answer is still to be read.
pub struct McpCall {
    pub status: u16,
    id: u64,
    session: Option<String>,
    body: Lines<BufReader<TcpStream>>,
}

impl McpClient {
    /// `server` is an entry of an ACP session's `mcpServers`.
    pub async fn connect(server: &Value) -> Self {
        let text = |value: &Value| value.as_str().expect("the entry is complete").to_owned();
        let address = text(&server["url"]).trim_start_matches("http://").trim_end_matches("/mcp").to_owned();
        let headers = server["headers"].as_array().into_iter().flatten();
        let headers = headers.map(|header| (text(&header["name"]), text(&header["value"]))).collect();
        let mut client = Self { address, headers, next_id: AtomicU64::default() };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "scripted", "version": "0" } });
        let mut greeted = client.request("initialize", hello).await.expect("the server listens");
        client.headers.extend(greeted.session.take().map(|id| ("Mcp-Session-Id".into(), id)));
        greeted.next().await;
        client.notify("notifications/initialized", json!({})).await;
        client
    }

    pub async fn start(&self, tool: &str, arguments: Value) -> McpCall {
        let params = json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": tool } });
        self.request("tools/call", params).await.expect("the server listens")
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> String {
        self.start(tool, arguments).await.result().await
    }

    pub async fn give_up(&self, call: McpCall) {
        self.notify("notifications/cancelled", json!({ "requestId": call.id })).await;
    }

    pub async fn request(&self, method: &str, params: Value) -> io::Result<McpCall> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.post(id, json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).await
    }

    async fn notify(&self, method: &str, params: Value) {
        let message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        self.post(0, message).await.expect("the server listens");
    }

    /// As HTTP/1.0, whose body runs to the end of the connection and is never chunked.
    async fn post(&self, id: u64, message: Value) -> io::Result<McpCall> {
        let (body, address) = (message.to_string(), &self.address);
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let request = format!(
            "POST /mcp HTTP/1.0\r\nHost: {address}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(address).await?;
        stream.write_all(request.as_bytes()).await?;
        let mut body = BufReader::new(stream).lines();
        let first = body.next_line().await?.unwrap_or_default();
        let status =
            first.split(' ').nth(1).and_then(|code| code.parse().ok()).ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut session = None;
        while let Some(line) = body.next_line().await?.filter(|line| !line.is_empty()) {
            session = session.or(line.strip_prefix("mcp-session-id: ").map(str::to_owned));
        }
        Ok(McpCall { status, id, session, body })
    }
}

impl McpCall {
    pub async fn next(&mut self) -> Value {
        loop {
            let line = self.body.next_line().await.ok().flatten().expect("the server answers");
            if let Some(message) = line.strip_prefix("data:").and_then(|data| serde_json::from_str(data).ok())
            {
                return message;
            }
        }
    }

    /// The text that the tool answered.
    pub async fn result(mut self) -> String {
        loop {
            let message = self.next().await;
            if message["id"] == self.id {
                return message["result"]["content"][0]["text"].as_str().unwrap_or_default().to_owned();
            }
        }
    }
}
