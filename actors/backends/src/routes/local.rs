//! Finding model servers on this machine.

use std::time::Duration;

use daybook_model::route::Provider;
use daybook_network::Address;
use futures_util::stream::FuturesOrdered;
use futures_util::{Stream, StreamExt};
use reqwest::Client;
use serde::Deserialize;

use super::settings::filled;
use super::{ProviderVariables, RouteSettings, Router, Unavailable};
use crate::catalog;

/// Where llama.cpp, Ollama and LM Studio listen unless told otherwise.
pub const USUAL_LOCAL_URLS: [&str; 3] =
    ["http://127.0.0.1:8080", "http://127.0.0.1:11434", "http://127.0.0.1:1234"];

/// Anything may be listening on the usual ports, and may never answer.
const GUESS_TIME_MAX: Duration = Duration::from_secs(2);
/// A server that the user named is slow while it loads a model or the machine is busy, but it is there.
const NAMED_TIME_MAX: Duration = Duration::from_secs(30);
const LISTING_BYTES_MAX: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalServer {
    /// Ready to be saved as `RouteSettings::local_url`.
    pub url: String,
    /// The models that can chat, in the server's order.
    pub models: Vec<String>,
}

impl Router {
    /// The servers that answer, for a setup card to offer.
    pub async fn local_servers(
        &self,
        settings: &RouteSettings,
        variables: &ProviderVariables,
    ) -> Result<Vec<LocalServer>, Unavailable> {
        let addresses = self.local_addresses(settings, variables)?;
        let found = self.probe_all(&addresses, settings).await?;
        Ok(found
            .map(|(address, models)| LocalServer { url: address.as_str().to_owned(), models })
            .collect()
            .await)
    }

    pub(super) async fn find_local(
        &self,
        wanted: Option<&str>,
        settings: &RouteSettings,
        variables: &ProviderVariables,
    ) -> Result<(Address, String), Unavailable> {
        let addresses = self.local_addresses(settings, variables)?;
        // The saved model belongs to the saved server, not to one that the environment names.
        let wanted =
            wanted.or(filled(&settings.local_model).filter(|_| variables.url(Provider::Local).is_none()));
        if let Some(model) = wanted {
            super::refuse_blocked(model)?;
            if let [address] = addresses.as_slice() {
                return Ok((address.clone(), model.to_owned()));
            }
        }
        let mut reason =
            Unavailable::NoLocalServer { tried: addresses.iter().map(Address::to_string).collect() };
        let mut found = std::pin::pin!(self.probe_all(&addresses, settings).await?);
        while let Some((address, models)) = found.next().await {
            match models.into_iter().find(|model| wanted.is_none_or(|wanted| is_same_model(model, wanted))) {
                Some(model) => return Ok((address, model)),
                None => reason = Unavailable::NoLocalModel { wanted: wanted.map(str::to_owned) },
            }
        }
        Err(reason)
    }

    fn local_addresses(
        &self,
        settings: &RouteSettings,
        variables: &ProviderVariables,
    ) -> Result<Vec<Address>, Unavailable> {
        match variables.url(Provider::Local).or(filled(&settings.local_url)) {
            Some(url) => Ok(vec![local_address(url)?]),
            None => self.local_candidates.iter().map(|url| local_address(url)).collect(),
        }
    }

    /// Asks all at once, and yields those that answer in the order given.
    async fn probe_all(
        &self,
        addresses: &[Address],
        settings: &RouteSettings,
    ) -> Result<impl Stream<Item = (Address, Vec<String>)> + use<>, Unavailable> {
        let time = if addresses.len() == 1 { NAMED_TIME_MAX } else { GUESS_TIME_MAX };
        let mut probes = FuturesOrdered::new();
        for address in addresses {
            probes.push_back(probe(self.client(address, settings).await?, address.clone(), time));
        }
        Ok(probes.filter_map(std::future::ready))
    }
}

pub(super) fn local_address(url: &str) -> Result<Address, Unavailable> {
    let address = Address::parse_compatible(url).ok_or(Unavailable::InvalidAddress(Provider::Local))?;
    if !address.is_on_this_machine() {
        return Err(Unavailable::NotOnThisMachine(address.to_string()));
    }
    Ok(address)
}

#[derive(Deserialize)]
struct Listing {
    /// Required, since anything may be listening on these ports, but null from an Ollama without models.
    #[serde(deserialize_with = "Option::deserialize")]
    data: Option<Vec<Listed>>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

async fn probe(client: Client, address: Address, time: Duration) -> Option<(Address, Vec<String>)> {
    let request = client.get(address.join("models")).timeout(time);
    let mut response = request.send().await.ok()?.error_for_status().ok()?;
    let mut body = Vec::new();
    while body.len() < LISTING_BYTES_MAX
        && let Some(chunk) = response.chunk().await.ok()?
    {
        body.extend_from_slice(&chunk);
    }
    let listing: Listing = serde_json::from_slice(&body).ok()?;
    let ids = listing.data.into_iter().flatten().map(|model| model.id);
    // The list does not say what a model is for, but embedding models do in their names.
    Some((
        address,
        ids.filter(|id| !id.to_lowercase().contains("embed") && !catalog::is_blocked(id)).collect(),
    ))
}

/// Ollama lists `name:latest` for what its users call `name`.
fn is_same_model(listed: &str, wanted: &str) -> bool {
    listed.eq_ignore_ascii_case(wanted) || listed.trim_end_matches(":latest").eq_ignore_ascii_case(wanted)
}
