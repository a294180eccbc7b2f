//! Just enough HTTP/1.1, written out because tests must choose chunk boundaries and break connections.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::Value;

const HEADERS_MAX: usize = 64;

pub(super) struct Connection<'a> {
    socket: &'a TcpStream,
    reader: BufReader<&'a TcpStream>,
    queued: Vec<u8>,
}

pub(crate) struct Incoming {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    pub arrived: Instant,
}

impl<'a> Connection<'a> {
    pub fn new(socket: &'a TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        Ok(Self { socket, reader: BufReader::new(socket), queued: Vec::new() })
    }

    pub fn read_request(&mut self) -> io::Result<Incoming> {
        read_request(&mut self.reader)
    }

    pub fn queue_head(&mut self, status: u16, content_type: &str, headers: &[(String, String)]) {
        let mut head = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n"
        );
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        self.queued.extend(head.bytes().chain(*b"\r\n"));
    }

    pub fn queue_chunk(&mut self, bytes: &[u8]) {
        // An empty chunk would end the body.
        if !bytes.is_empty() {
            self.queued.extend(format!("{:x}\r\n", bytes.len()).bytes());
            self.queued.extend_from_slice(bytes);
            self.queued.extend_from_slice(b"\r\n");
        }
    }

    pub fn queue_end(&mut self) {
        self.queued.extend_from_slice(b"0\r\n\r\n");
    }

    pub fn queue_json(&mut self, status: u16, headers: &[(String, String)], body: &Value) {
        self.queue_head(status, "application/json", headers);
        self.queue_chunk(body.to_string().as_bytes());
        self.queue_end();
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.socket.write_all(&std::mem::take(&mut self.queued))
    }

    /// Waits for `duration` or for ever, and fails as soon as either end closes the connection.
    pub fn idle(&mut self, duration: Option<Duration>) -> io::Result<()> {
        self.socket.set_read_timeout(duration)?;
        match self.socket.peek(&mut [0]) {
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                self.socket.set_read_timeout(None)
            }
            _ => Err(io::ErrorKind::ConnectionAborted.into()),
        }
    }
}

pub(crate) fn read_request(reader: &mut impl BufRead) -> io::Result<Incoming> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; HEADERS_MAX];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let headers: BTreeMap<_, _> = parsed
        .headers
        .iter()
        .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned()))
        .collect();
    let length = headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    let mut body = Vec::new();
    reader.by_ref().take(length).read_to_end(&mut body)?;
    Ok(Incoming { path: parsed.path.unwrap_or_default().to_owned(), headers, body, arrived: Instant::now() })
}
