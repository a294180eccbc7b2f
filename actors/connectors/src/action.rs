//! Custom actions: an HTTPS request or a local program. A workflow's text is only ever the body of the
//! one or the standard input of the other.

mod definition;
mod program;

use std::path::Path;
use std::time::Duration;

use daybook_model::action::Ending;
use daybook_network::{Address, Body, Network, Transport, read_body};
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use secrecy::{ExposeSecret, SecretString};

pub use definition::{ActionError, CustomAction, Invocation};

use crate::Failure;

const TIME_MAX: Duration = Duration::from_secs(60);
const OUTPUT_BYTES_MAX: usize = 256 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    pub ending: Ending,
    /// The answer's body or the program's output, with its error output if it failed.
    pub output: String,
}

/// One use of an action.
pub struct Call<'a> {
    pub action: &'a CustomAction,
    pub secret: Option<SecretString>,
    /// From [`CustomAction::payload`].
    pub payload: &'a str,
    /// Where a program runs.
    pub folder: &'a Path,
    /// Picks the variables of Daybook's environment that a program is not given.
    pub is_withheld: fn(&str) -> bool,
}

impl Call<'_> {
    /// Tries exactly once, and gives up as soon as `stop` is ready.
    pub async fn make(
        &self,
        network: &Network,
        transport: &Transport,
        stop: impl Future<Output = ()>,
    ) -> Result<Finished, Failure> {
        match &self.action.invocation {
            Invocation::Request { url, .. } => tokio::select! {
                biased;
                answered = self.request(url, network, transport) => answered,
                () = stop => Err(Failure::Unknown("It was stopped before an answer came.".into())),
            },
            Invocation::Program { program, arguments } => program::run(self, program, arguments, stop).await,
        }
    }

    async fn request(
        &self,
        url: &str,
        network: &Network,
        transport: &Transport,
    ) -> Result<Finished, Failure> {
        let url = definition::https_url(url).map_err(nothing_happened)?;
        let client =
            network.client(&Address::from(url.clone()), transport).await.map_err(nothing_happened)?;
        let mut request = client.post(url).timeout(TIME_MAX).header(CONTENT_TYPE, self.action.media_type());
        if let Some(secret) = &self.secret {
            let mut value = HeaderValue::from_str(secret.expose_secret()).map_err(nothing_happened)?;
            value.set_sensitive(true);
            request = request.header(&self.action.secret_name, value);
        }
        let response = request.body(self.payload.to_owned()).send().await?;
        let ending = Ending::Answered { status: response.status().as_u16() };
        Ok(Finished { ending, output: self.shown(&read_body(response, OUTPUT_BYTES_MAX).await?) })
    }

    /// Output is shown and printed, so an echoed secret is taken out.
    fn shown(&self, output: &Body) -> String {
        let mut text = String::from_utf8_lossy(&output.bytes).into_owned();
        if let Some(secret) = &self.secret {
            text = text.replace(secret.expose_secret(), "[secret]");
        }
        if output.is_cut { format!("{text}\n[Cut at {} KiB.]", OUTPUT_BYTES_MAX / 1024) } else { text }
    }
}

fn nothing_happened(cause: impl ToString) -> Failure {
    Failure::NothingHappened(cause.to_string())
}
