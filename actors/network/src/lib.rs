//! HTTP clients that follow the user's proxy and CA file. They must never know what a request is for.

mod address;

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Certificate, Client, Proxy, Response, redirect};

pub use address::Address;

const CONNECT_TIME_MAX: Duration = Duration::from_secs(10);
/// Not applied on this machine, where a large model can read a prompt for longer.
const SILENCE_MAX: Duration = Duration::from_secs(600);
const CA_FILE_BYTES_MAX: u64 = 16 << 20;

/// Each client is built once, since loading the system's roots is slow and connections are worth keeping.
#[derive(Default)]
pub struct Network {
    clients: Mutex<HashMap<Recipe, Client>>,
}

/// What Settings say about the way out.
#[derive(Clone, Debug, Default)]
pub struct Transport {
    pub proxy: Option<String>,
    pub ca_file: Option<PathBuf>,
}

/// Bytes that were read up to a limit.
#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetworkError {
    #[error("The proxy in Settings is not an http or https address. Correct it or clear it.")]
    Proxy,
    #[error("The CA file in Settings cannot be used: {0}. Choose a PEM file of certificates, or clear it.")]
    CaFile(String),
    #[error(
        "Secure connections cannot be set up: {0}. Install the system's CA certificates, or choose a CA file in Settings."
    )]
    Roots(String),
}

/// Everything that tells one client from another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    remote: bool,
    needs_roots: bool,
    proxy: Option<String>,
    ca_file: Option<PathBuf>,
    /// So that a corrected file takes effect without a restart.
    ca_file_modified: Option<SystemTime>,
    pinned: Option<Pinned>,
}

/// The only answer that a client gets for any name.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pinned(Vec<IpAddr>);

impl Network {
    pub async fn client(&self, address: &Address, transport: &Transport) -> Result<Client, NetworkError> {
        let recipe = Recipe::new(transport, !address.is_on_this_machine(), address.uses_tls());
        if let Some(client) = self.clients.lock().get(&recipe) {
            return Ok(client.clone());
        }
        let client = recipe.clone().follow().await?;
        Ok(self.clients.lock().entry(recipe).or_insert(client).clone())
    }
}

impl Transport {
    /// A client that connects to `addresses` and nowhere else. A proxy makes its own connections, so the
    /// environment's is ignored, and only one that the user chose in Settings lifts the pin.
    pub async fn pinned_client(&self, addresses: Vec<IpAddr>) -> Result<Client, NetworkError> {
        let pinned = self.proxy.is_none().then_some(Pinned(addresses));
        Recipe { pinned, ..Recipe::new(self, true, true) }.follow().await
    }
}

impl Body {
    pub fn extend(&mut self, more: &[u8], bytes_max: usize) {
        let room = bytes_max - self.bytes.len();
        self.is_cut |= more.len() > room;
        self.bytes.extend_from_slice(&more[..more.len().min(room)]);
    }
}

impl Resolve for Pinned {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses: Addrs = Box::new(self.0.clone().into_iter().map(|ip| SocketAddr::new(ip, 0)));
        Box::pin(std::future::ready(Ok(addresses)))
    }
}

impl Recipe {
    fn new(transport: &Transport, remote: bool, uses_tls: bool) -> Self {
        // Even a plain address may be reached through an https proxy.
        let needs_roots = remote || uses_tls;
        let ca_file = transport.ca_file.as_deref().filter(|path| needs_roots && !path.as_os_str().is_empty());
        Self {
            remote,
            needs_roots,
            proxy: transport.proxy.clone().filter(|_| remote),
            ca_file: ca_file.map(Path::to_owned),
            ca_file_modified: ca_file.and_then(|path| path.metadata().ok()?.modified().ok()),
            pinned: None,
        }
    }

    async fn follow(self) -> Result<Client, NetworkError> {
        tokio::task::spawn_blocking(move || self.build()).await.expect("building a client does not panic")
    }

    fn build(&self) -> Result<Client, NetworkError> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds without CMake")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("daybook/", env!("CARGO_PKG_VERSION")))
            // Following one would take the key and the user's notes to an address they never chose.
            .redirect(redirect::Policy::none());
        builder = if self.remote {
            builder.connect_timeout(CONNECT_TIME_MAX).read_timeout(SILENCE_MAX)
        } else {
            builder.no_proxy()
        };
        if let Some(pinned) = &self.pinned {
            builder = builder.no_proxy().dns_resolver(pinned.clone());
        }
        if let Some(proxy) = &self.proxy {
            builder = builder.proxy(parse_proxy(proxy).ok_or(NetworkError::Proxy)?);
        }
        if let Some(path) = &self.ca_file {
            builder = builder.tls_certs_merge(read_certificates(path).map_err(NetworkError::CaFile)?);
        }
        if !self.needs_roots {
            builder = builder.tls_certs_only([]);
        }
        builder.build().map_err(|error| match self.ca_file {
            Some(_) => NetworkError::CaFile(root_cause(&error)),
            None => NetworkError::Roots(root_cause(&error)),
        })
    }
}

fn parse_proxy(text: &str) -> Option<Proxy> {
    Proxy::all(Address::parse_proxy(text)?.as_str()).ok()
}

/// Only building a client shows whether the certificates themselves are sound.
pub fn check_ca_file(path: &Path) -> Result<(), String> {
    let ca_file = Some(path.to_owned());
    match Recipe::new(&Transport { proxy: None, ca_file }, false, true).build() {
        Err(NetworkError::CaFile(cause)) => Err(cause),
        _ => Ok(()),
    }
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>, String> {
    let file = path.metadata().map_err(|error| error.to_string())?;
    if !file.is_file() || file.len() > CA_FILE_BYTES_MAX {
        return Err(format!("it is not a file of at most {} MiB", CA_FILE_BYTES_MAX >> 20));
    }
    let pem = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let certificates = Certificate::from_pem_bundle(pem.trim_start_matches('\u{feff}').as_bytes())
        .map_err(|error| root_cause(&error))?;
    if certificates.is_empty() {
        return Err("it holds no certificate".to_owned());
    }
    Ok(certificates)
}

pub async fn read_body(mut response: Response, bytes_max: usize) -> reqwest::Result<Body> {
    let mut body = Body::default();
    while !body.is_cut
        && let Some(chunk) = response.chunk().await?
    {
        body.extend(&chunk, bytes_max);
    }
    Ok(body)
}

/// The innermost error says what happened; reqwest's own layers only add the URL.
pub fn root_cause(mut error: &(dyn std::error::Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    match error.downcast_ref::<io::Error>().map(io::Error::kind) {
        // rustls words this for programmers, with a link to its manual.
        Some(io::ErrorKind::UnexpectedEof) => "the connection closed early".into(),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_connection_is_described_in_plain_words() {
        let dropped = io::Error::new(io::ErrorKind::UnexpectedEof, "no close_notify: https://docs.rs/rustls");
        assert_eq!(root_cause(&dropped), "the connection closed early");
        assert_eq!(root_cause(&io::Error::other("connection refused")), "connection refused");
    }
}
