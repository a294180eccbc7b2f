//! OAuth for a desktop app: the browser goes to Google, and comes back to a port on this machine.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::Url;
use ring::digest::{SHA256, digest};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::wrapping::random;
use super::{Account, GmailError, Google, SCOPE};

const SIGN_IN_TIME_MAX: Duration = Duration::from_secs(10 * 60);
/// Room for the cookies that other local servers have left in the browser.
const REQUEST_BYTES_MAX: u64 = 256 * 1024;

type Query = HashMap<String, String>;

/// A sign-in that waits for the browser. Dropping it closes the port.
pub struct SignIn {
    google: Google,
    listener: TcpListener,
    redirect: String,
    state: String,
    verifier: String,
}

impl SignIn {
    pub async fn begin(google: Google) -> Result<Self, GmailError> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?;
        let redirect = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);
        let [state, verifier] = [(); 2].map(|()| URL_SAFE_NO_PAD.encode(random::<32>()));
        Ok(Self { google, listener, redirect, state, verifier })
    }

    /// The page to open in the browser.
    pub fn url(&self) -> String {
        let mut url = self.google.client.auth_url();
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.google.client.client_id),
            ("redirect_uri", &self.redirect),
            ("scope", SCOPE),
            ("state", &self.state),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(digest(&SHA256, self.verifier.as_bytes()))),
            ("code_challenge_method", "S256"),
            ("access_type", "offline"),
            // Otherwise a second sign-in brings no refresh token.
            ("prompt", "consent"),
        ]);
        url.into()
    }

    pub async fn finish(self) -> Result<Account, GmailError> {
        let returned = tokio::time::timeout(SIGN_IN_TIME_MAX, self.returned()).await;
        let (mut browser, query) = returned.map_err(|_| GmailError::Abandoned)??;
        let token = self.exchange(&query).await;
        let words = match token {
            Ok(_) => "You are signed in. Close this tab and return to Daybook.",
            Err(_) => "Gmail was not connected. Return to Daybook to see why.",
        };
        answer(&mut browser, "200 OK", words).await;
        Ok(Account { client: self.google.client, refresh_token: Some(token?) })
    }

    /// Browsers open spare connections and ask for icons, and any page can call this port. Only the
    /// request that brings `state` back counts, and none of the others can hold it up.
    async fn returned(&self) -> Result<(TcpStream, Query), GmailError> {
        let mut visitors = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    visitors.spawn(read_query(accepted.map_err(cannot_listen)?.0));
                }
                Some(read) = visitors.join_next() => {
                    let Ok(Some((mut visitor, query))) = read else { continue };
                    if query.get("state") == Some(&self.state) {
                        return Ok((visitor, query));
                    }
                    answer(&mut visitor, "404 Not Found", "This is not the sign-in that Daybook is waiting for.").await;
                }
            }
        }
    }

    async fn exchange(&self, query: &Query) -> Result<String, GmailError> {
        let denied = || GmailError::Denied(query.get("error").map_or("no code", String::as_str).to_owned());
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", query.get("code").ok_or_else(denied)?),
            ("code_verifier", &self.verifier),
            ("redirect_uri", &self.redirect),
        ];
        let granted = self.google.token(&grant).await?;
        // The consent page lets the user untick a permission.
        if granted["scope"].as_str().is_some_and(|scopes| !scopes.split(' ').any(|scope| scope == SCOPE)) {
            return Err(GmailError::Denied("creating drafts was left out".into()));
        }
        granted["refresh_token"].as_str().map(str::to_owned).ok_or(GmailError::NoToken)
    }
}

async fn read_query(mut visitor: TcpStream) -> Option<(TcpStream, Query)> {
    let mut lines = BufReader::new((&mut visitor).take(REQUEST_BYTES_MAX)).lines();
    let request = lines.next_line().await.ok()??;
    // Closing with headers unread would reset the connection before the browser shows the answer.
    while lines.next_line().await.is_ok_and(|header| header.is_some_and(|header| !header.is_empty())) {}
    let url = Url::parse(&format!("http://localhost{}", request.split(' ').nth(1)?)).ok()?;
    Some((visitor, url.query_pairs().into_owned().collect()))
}

async fn answer(visitor: &mut TcpStream, status: &str, words: &str) {
    let page = format!(
        "<!doctype html><title>Daybook</title><p style=\"font: 18px system-ui; margin: 20vh auto; text-align: center\">{words}"
    );
    let head = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/html\r\ncontent-length: {}\r\nconnection: close",
        page.len()
    );
    // The tab may be closed already, which changes nothing.
    let _ = visitor.write_all(format!("{head}\r\n\r\n{page}").as_bytes()).await;
}

fn cannot_listen(error: std::io::Error) -> GmailError {
    GmailError::Listener(error.to_string())
}
