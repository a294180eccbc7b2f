//! Creating drafts in the user's Gmail, through their own OAuth client.

mod account;
mod client;
mod error;
mod message;
mod sign_in;
#[cfg(test)]
mod tests;
mod wrapping;

use std::time::Duration;

use daybook_network::{Address, Network, Transport, read_body};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

pub use account::{Account, Readiness};
pub use client::OAuthClient;
pub use error::GmailError;
pub use message::Message;
pub use sign_in::SignIn;
pub use wrapping::WrappingKey;

use crate::Failure;

/// It creates drafts, and can neither send nor read mail.
const SCOPE: &str = "https://www.googleapis.com/auth/gmail.drafts.create";
const ANSWER_BYTES_MAX: usize = 1 << 20;
const REQUEST_TIME_MAX: Duration = Duration::from_secs(60);

/// The Google that one OAuth client belongs to.
pub struct Google {
    client: OAuthClient,
    http: Client,
}

impl Google {
    pub async fn reach(
        client: OAuthClient,
        network: &Network,
        transport: &Transport,
    ) -> Result<Self, GmailError> {
        let http = network.client(&Address::from(client.token_url()), transport).await?;
        Ok(Self { client, http })
    }

    /// A fresh access token. Batches are rare, so none is kept.
    pub async fn access(&self, refresh_token: &str) -> Result<SecretString, GmailError> {
        let granted =
            self.token(&[("grant_type", "refresh_token"), ("refresh_token", refresh_token)]).await?;
        granted["access_token"].as_str().map(SecretString::from).ok_or(GmailError::NoToken)
    }

    /// Makes exactly one request, and returns the draft's ID.
    pub async fn create_draft(&self, access: &SecretString, message: &Message) -> Result<String, Failure> {
        let request = self.http.post(self.client.drafts_url()).bearer_auth(access.expose_secret());
        let (status, answer) = send(request.json(&json!({ "message": { "raw": message.raw() } }))).await?;
        let said = answer["error"]["message"].as_str().unwrap_or_default();
        match answer["id"].as_str() {
            Some(id) if status.is_success() => Ok(id.to_owned()),
            _ if status.is_client_error() && status != StatusCode::REQUEST_TIMEOUT => {
                Err(Failure::NothingHappened(
                    format!("Gmail refused the draft ({status}). {said}").trim_end().into(),
                ))
            }
            _ => Err(Failure::Unknown(format!("Gmail answered {status} without naming a draft."))),
        }
    }

    async fn token(&self, grant: &[(&str, &str)]) -> Result<Value, GmailError> {
        let form = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(grant)
            .extend_pairs([
                ("client_id", &self.client.client_id),
                ("client_secret", &self.client.client_secret),
            ])
            .finish();
        let request =
            self.http.post(self.client.token_url()).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let (status, answer) =
            send(request.body(form)).await.map_err(|failure| GmailError::Unreachable(failure.to_string()))?;
        match answer["error"].as_str() {
            Some("invalid_grant") => Err(GmailError::Revoked),
            Some(code @ ("invalid_client" | "unauthorized_client" | "deleted_client")) => {
                Err(GmailError::ClientRefused(code.to_owned()))
            }
            _ if status.is_success() => Ok(answer),
            _ => Err(GmailError::Unreachable(format!("It answered {status}."))),
        }
    }
}

async fn send(request: RequestBuilder) -> Result<(StatusCode, Value), Failure> {
    let response = request.timeout(REQUEST_TIME_MAX).send().await?;
    let status = response.status();
    let body = read_body(response, ANSWER_BYTES_MAX).await?;
    Ok((status, serde_json::from_slice(&body.bytes).unwrap_or_default()))
}
