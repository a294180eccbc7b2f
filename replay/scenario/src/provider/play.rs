//! Playing a reply's steps onto a connection.

use std::io;
use std::time::Duration;

use serde_json::Value;

use super::http::Connection;
use super::reply::{Reply, Step};
use super::wire::{Kind, Moment, Part};
use super::{Request, Wire};

const GATE_POLL: Duration = Duration::from_millis(2);

struct Player<'a, 'socket> {
    reply: &'a Reply,
    request: &'a Request,
    /// The request's number, which keeps IDs unique across a conversation.
    number: usize,
    connection: &'a mut Connection<'socket>,
    parts: Vec<Part>,
    begun: bool,
    event_count: usize,
}

/// Leaves the last bytes queued. An error means that the connection is to be dropped.
pub(super) fn play(
    reply: &Reply,
    request: &Request,
    number: usize,
    connection: &mut Connection,
) -> io::Result<()> {
    Player { reply, request, number, connection, parts: Vec::new(), begun: false, event_count: 0 }.play()
}

impl Player<'_, '_> {
    fn play(mut self) -> io::Result<()> {
        let Reply { steps, headers, ending } = self.reply;
        let wire = self.request.wire;
        for step in steps {
            match step {
                Step::Text { text, phase } => self.extend(Kind::Text { phase }, text),
                Step::Thought(text) => self.extend(Kind::Thought, text),
                Step::Call { name, arguments } => self.call(name, &arguments(self.request)),
                Step::Pause(duration) => std::thread::sleep(*duration),
                Step::Wait(gate) => {
                    while !gate.is_open() {
                        self.connection.idle(Some(GATE_POLL))?;
                    }
                }
                Step::Hang => self.connection.idle(None)?,
                Step::Cut => return Err(io::ErrorKind::ConnectionAborted.into()),
                Step::StreamError { code, message } => {
                    self.emit(Moment::Error { code, message });
                    self.connection.queue_end();
                    return Ok(());
                }
                Step::Failure { status, code, message } => {
                    self.connection.queue_json(*status, headers, &wire.error_body(code, message));
                    return Ok(());
                }
                Step::Raw(chunks) => {
                    self.connection.queue_head(200, "text/event-stream", headers);
                    chunks.iter().for_each(|chunk| self.connection.queue_chunk(chunk));
                    self.connection.queue_end();
                    return Ok(());
                }
            }
            self.connection.flush()?;
        }
        self.close_part();
        self.emit(Moment::End(*ending));
        if wire == Wire::Completions {
            self.connection.queue_chunk(b"data: [DONE]\n\n");
        }
        self.connection.queue_end();
        Ok(())
    }

    fn extend(&mut self, kind: Kind, delta: &str) {
        if self.parts.last().is_none_or(|part| part.kind != kind) {
            self.open_part(kind);
        }
        self.add_delta(delta);
    }

    /// Sends the arguments in two deltas, so that a client has to join them.
    fn call(&mut self, name: &str, arguments: &str) {
        self.open_part(Kind::Call { name: name.to_owned() });
        let (first, second) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
        self.add_delta(first);
        self.add_delta(second);
    }

    fn open_part(&mut self, kind: Kind) {
        self.close_part();
        self.begin();
        self.parts.push(Part {
            id: format!("{}_{}", self.number, self.parts.len()),
            kind,
            text: String::new(),
        });
        self.emit(Moment::Open);
    }

    fn add_delta(&mut self, delta: &str) {
        self.parts.last_mut().expect("a part is open").text.push_str(delta);
        self.emit(Moment::Delta(delta));
    }

    fn close_part(&mut self) {
        if !self.parts.is_empty() {
            self.emit(Moment::Close);
        }
    }

    fn begin(&mut self) {
        if !std::mem::replace(&mut self.begun, true) {
            self.connection.queue_head(200, "text/event-stream", &self.reply.headers);
            self.emit(Moment::Begin);
        }
    }

    fn emit(&mut self, moment: Moment) {
        self.begin();
        let wire = self.request.wire;
        for mut event in wire.events(moment, &self.parts, &self.request.body["model"]) {
            if wire == Wire::Responses {
                event["sequence_number"] = self.event_count.into();
            }
            self.event_count += 1;
            self.connection.queue_chunk(frame(&event).as_bytes());
        }
    }
}

fn frame(event: &Value) -> String {
    match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    }
}
