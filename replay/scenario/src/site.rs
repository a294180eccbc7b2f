//! A web server on loopback that answers from a function.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::provider::http::{Incoming, read_request};

/// Stops when dropped.
pub struct Site {
    address: SocketAddr,
    certificate: Option<String>,
    closed: Arc<AtomicBool>,
}

#[derive(Clone, Debug)]
pub struct Visit {
    /// With its query.
    pub path: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Status(u16, String),
    Redirect(String),
    /// Closes the connection without a word.
    HangUp,
}

impl Site {
    pub fn plain(answer: impl Fn(Visit) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen(None, move |socket| serve(socket, &answer))
    }

    /// HTTPS, with a new certificate for `name` that only [`Self::certificate`] vouches for.
    pub fn secure(name: &str, answer: impl Fn(Visit) -> Answer + Send + Sync + 'static) -> Self {
        let made = rcgen::generate_simple_self_signed([name.to_owned()]).expect("the name is valid");
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[expect(deprecated, reason = "ring builds without CMake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into())
            });
        let config = Arc::new(config.expect("the key fits its certificate"));
        Self::listen(Some(made.cert.pem()), move |socket| {
            let connection = ServerConnection::new(config.clone()).map_err(io::Error::other)?;
            serve(StreamOwned::new(connection, socket), &answer)
        })
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.certificate.is_some() { "https" } else { "http" }, self.address)
    }

    /// As PEM. Empty for a plain site.
    pub fn certificate(&self) -> &str {
        self.certificate.as_deref().unwrap_or_default()
    }

    fn listen(
        certificate: Option<String>,
        serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a loopback port is free");
        let address = listener.local_addr().expect("it is bound");
        let (closed, serve) = (Arc::new(AtomicBool::new(false)), Arc::new(serve));
        let is_closed = closed.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                let serve = serve.clone();
                thread::spawn(move || serve(socket));
            }
        });
        Self { address, certificate, closed }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::SeqCst);
        // Only a connection wakes the listening thread.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: impl Read + Write, answer: &impl Fn(Visit) -> Answer) -> io::Result<()> {
    let Incoming { path, headers, body, .. } = read_request(&mut BufReader::new(&mut stream))?;
    let (status, location, body) =
        match answer(Visit { path, headers, body: String::from_utf8_lossy(&body).into() }) {
            Answer::Status(status, body) => (status, String::new(), body),
            Answer::Redirect(to) => (302, format!("location: {to}\r\n"), String::new()),
            Answer::HangUp => return Ok(()),
        };
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\n{location}content-length: {}\r\nconnection: close",
        body.len()
    );
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
    stream.flush()
}
