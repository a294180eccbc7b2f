//! A custom action as the user saves it.

use daybook_model::words::is_same_name;
use reqwest::Url;
use reqwest::header::HeaderName;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Keychain, KeychainError};

const NAME_CHARS_MAX: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CustomAction {
    /// The target that workflows save. It is never reused, so a removed action cannot be swapped for another.
    pub id: String,
    pub name: String,
    pub description: String,
    pub enabled: bool,
    pub invocation: Invocation,
    /// The header or environment variable that carries its secret. Empty if it has none.
    pub secret_name: String,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Invocation {
    /// A POST. With a `json_field`, the body is an object with the text in that field.
    Request {
        url: String,
        json_field: String,
    },
    Program {
        program: String,
        arguments: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ActionError {
    #[error("Give the action a name of at most {NAME_CHARS_MAX} characters.")]
    Name,
    #[error("The address must be a full one that starts with https://.")]
    NotHttps,
    #[error("Take the user name and password out of the address. A secret header is kept in the keychain.")]
    Credentials,
    #[error("Name the program by its full path, or by its name alone if it is on the PATH.")]
    Program,
    #[error("`{0}` cannot name a header or a variable. Use letters, digits, - and _.")]
    SecretName(String),
    #[error("Name the header or variable that carries the secret.")]
    UnnamedSecret,
    #[error("A secret is one line of text.")]
    MalformedSecret,
    #[error("The keychain holds no secret for this destination. Enter the action's secret.")]
    NoSecret,
    #[error("An action's secret needs the keychain. {}", .0.cause())]
    Keychain(KeychainError),
}

/// A secret with the place it was entered for, so that editing an action cannot send it elsewhere.
#[derive(Serialize, Deserialize)]
struct SavedSecret {
    destination: String,
    secret: String,
}

impl CustomAction {
    pub fn check(&self) -> Result<(), ActionError> {
        if !(1..=NAME_CHARS_MAX).contains(&self.name.trim().chars().count()) {
            return Err(ActionError::Name);
        }
        if !self.secret_name.is_empty() && HeaderName::try_from(&self.secret_name).is_err() {
            return Err(ActionError::SecretName(self.secret_name.clone()));
        }
        self.destination().map(drop)
    }

    pub fn is_named(&self, name: &str) -> bool {
        is_same_name(&self.name, name)
    }

    /// Exactly what is sent, or written to standard input, for this upstream text.
    pub fn payload(&self, text: &str) -> String {
        self.json_field().map_or_else(|| text.to_owned(), |field| json!({ field: text }).to_string())
    }

    /// All that it does apart from its payload, for a reviewer.
    pub fn describe(&self) -> String {
        let secret = Some(&self.secret_name).filter(|name| !name.is_empty());
        match &self.invocation {
            Invocation::Request { url, .. } => {
                let secret = secret.map(|name| format!("\n{name}: [secret]")).unwrap_or_default();
                let url = https_url(url).map_or_else(|_| url.clone(), String::from);
                format!("POST {url}\nContent-Type: {}{secret}", self.media_type())
            }
            Invocation::Program { program, arguments } => {
                let words = [program].into_iter().chain(arguments).map(|word| quoted(word));
                secret
                    .map(|name| format!("{name}=[secret]"))
                    .into_iter()
                    .chain(words)
                    .collect::<Vec<_>>()
                    .join(" ")
            }
        }
    }

    /// `None` if it needs none.
    pub fn secret(&self, keychain: &Keychain) -> Result<Option<SecretString>, ActionError> {
        if self.secret_name.is_empty() {
            return Ok(None);
        }
        match keychain.get_record::<SavedSecret>(&self.id)? {
            Some(saved) if saved.destination == self.destination()? => Ok(Some(saved.secret.into())),
            _ => Err(ActionError::NoSecret),
        }
    }

    pub fn save_secret(&self, keychain: &Keychain, pasted: &str) -> Result<(), ActionError> {
        if self.secret_name.is_empty() {
            return Err(ActionError::UnnamedSecret);
        }
        let secret = pasted.trim().to_owned();
        if secret.is_empty() || secret.contains(char::is_control) {
            return Err(ActionError::MalformedSecret);
        }
        Ok(keychain.set_record(&self.id, &SavedSecret { destination: self.destination()?, secret })?)
    }

    pub fn remove_secret(&self, keychain: &Keychain) -> Result<(), ActionError> {
        if self.secret_name.is_empty() { Ok(()) } else { Ok(keychain.remove(&self.id)?) }
    }

    pub(super) fn media_type(&self) -> &'static str {
        if self.json_field().is_some() { "application/json" } else { "text/plain; charset=utf-8" }
    }

    fn json_field(&self) -> Option<&str> {
        match &self.invocation {
            Invocation::Request { json_field, .. } if !json_field.is_empty() => Some(json_field),
            _ => None,
        }
    }

    fn destination(&self) -> Result<String, ActionError> {
        match &self.invocation {
            Invocation::Request { url, .. } => Ok(https_url(url)?.origin().ascii_serialization()),
            Invocation::Program { program, .. } => {
                // A relative path would run whatever the open vault has put there.
                let path = std::path::Path::new(program);
                let is_fixed = path.is_absolute() || path.file_name() == Some(path.as_os_str());
                is_fixed.then(|| program.clone()).ok_or(ActionError::Program)
            }
        }
    }
}

/// Not as a source, which would be printed a second time with advice that is only for API keys.
impl From<KeychainError> for ActionError {
    fn from(error: KeychainError) -> Self {
        Self::Keychain(error)
    }
}

pub(super) fn https_url(typed: &str) -> Result<Url, ActionError> {
    let url = Url::parse(typed).ok().filter(|url| url.scheme() == "https").ok_or(ActionError::NotHttps)?;
    if url.username().is_empty() && url.password().is_none() {
        Ok(url)
    } else {
        Err(ActionError::Credentials)
    }
}

/// Shows where each argument starts and ends. No shell ever reads this.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_graphic() && c != '"');
    if is_plain { word.to_owned() } else { format!("{word:?}") }
}
