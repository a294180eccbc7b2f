//! HTTP clients. Each is built once, since loading the system's roots is slow and connections are worth keeping.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reqwest::{Certificate, Client, Proxy, redirect};

use crate::address::Address;

const CONNECT_TIME_MAX: Duration = Duration::from_secs(10);
/// Not applied on this machine, where a large model can read a prompt for longer.
const SILENCE_MAX: Duration = Duration::from_secs(600);
const CA_FILE_BYTES_MAX: u64 = 16 << 20;

#[derive(Default)]
pub(crate) struct Network {
    clients: Mutex<HashMap<Recipe, Client>>,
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
}

impl Network {
    pub async fn client(
        &self,
        address: &Address,
        proxy: Option<&str>,
        ca_file: Option<&Path>,
    ) -> Result<Client, NetworkError> {
        let remote = !address.is_on_this_machine();
        // Even a plain address may be reached through an https proxy.
        let needs_roots = remote || address.uses_tls();
        let ca_file = ca_file.filter(|path| needs_roots && !path.as_os_str().is_empty());
        let recipe = Recipe {
            remote,
            needs_roots,
            proxy: proxy.filter(|_| remote).map(str::to_owned),
            ca_file: ca_file.map(Path::to_owned),
            ca_file_modified: ca_file.and_then(|path| path.metadata().ok()?.modified().ok()),
        };
        if let Some(client) = self.clients.lock().get(&recipe) {
            return Ok(client.clone());
        }
        let (client, recipe) = tokio::task::spawn_blocking(|| (recipe.build(), recipe))
            .await
            .expect("building a client does not panic");
        Ok(self.clients.lock().entry(recipe).or_insert(client?).clone())
    }
}

impl Recipe {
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
pub(crate) fn check_ca_file(path: &Path) -> Result<(), String> {
    let ca_file = Some(path.to_owned());
    match (Recipe { remote: false, needs_roots: true, proxy: None, ca_file, ca_file_modified: None }).build()
    {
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

/// The innermost error says what happened; reqwest's own layers only add the URL.
pub(crate) fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
