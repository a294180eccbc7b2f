//! The two things that Fetch asks of the network, behind a trait so that its guard is tested without one.

use std::net::IpAddr;

use daybook_network::{Transport, root_cause};
use futures_util::future::BoxFuture;
use reqwest::header::ACCEPT;
use reqwest::{Response, Url};

use super::FetchError;

pub trait Internet: Send + Sync {
    /// Empty if the name is not found.
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>>;

    /// One request, to one of `addresses`. A redirect is returned, not followed.
    fn get<'a>(
        &'a self,
        url: &'a Url,
        addresses: Vec<IpAddr>,
        transport: &'a Transport,
    ) -> BoxFuture<'a, Result<Response, FetchError>>;
}

pub struct SystemInternet;

impl Internet for SystemInternet {
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>> {
        Box::pin(async move {
            tokio::net::lookup_host((name, 0)).await.into_iter().flatten().map(|found| found.ip()).collect()
        })
    }

    fn get<'a>(
        &'a self,
        url: &'a Url,
        addresses: Vec<IpAddr>,
        transport: &'a Transport,
    ) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move {
            let request = transport.pinned_client(addresses).await?.get(url.clone());
            let sent = request.header(ACCEPT, "text/html, text/*;q=0.9, */*;q=0.5").send().await;
            sent.map_err(|error| FetchError::Connection(root_cause(&error)))
        })
    }
}
