//! Google's sign-in and Gmail's drafts on loopback, as strict as the real ones.

use std::collections::{HashMap, VecDeque};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};
use mailparse::{MailAddr, MailHeaderMap};
use parking_lot::Mutex;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::{Answer, Site, Visit};

const CLIENT_ID: &str = "scripted.apps.googleusercontent.com";
const CLIENT_SECRET: &str = "GOCSPX-scripted";
const SCOPE: &str = "https://www.googleapis.com/auth/gmail.drafts.create";

type Form = HashMap<String, String>;

/// Its tokens all start with `token-`. An access token expires as soon as a newer one is issued.
pub struct ScriptedGoogle {
    site: Site,
    state: Arc<Mutex<State>>,
}

/// A draft, as read by a parser that shares nothing with the one that wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParsedDraft {
    /// Each name and address.
    pub to: Vec<(Option<String>, String)>,
    pub subject: String,
    pub body: String,
}

/// What becomes of one request for a draft.
#[derive(Clone, Copy, Debug)]
pub enum DraftFate {
    Created,
    Refused(u16),
    /// The draft is made, and the answer is lost.
    CreatedInSilence,
}

#[derive(Default)]
struct State {
    /// By code, what each consent asked for.
    consents: HashMap<String, Form>,
    refresh_token: Option<String>,
    access_token: Option<String>,
    fates: VecDeque<DraftFate>,
    drafts: Vec<ParsedDraft>,
    visits: usize,
}

impl ScriptedGoogle {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let served = state.clone();
        Self { site: Site::plain(move |visit| served.lock().answer(&visit)), state }
    }

    /// The JSON that Google would issue for a desktop client, pointing here.
    pub fn client_file(&self) -> String {
        let root = self.site.url();
        let client = json!({
            "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "redirect_uris": ["http://localhost"],
            "auth_uri": format!("{root}/o/oauth2/auth"), "token_uri": format!("{root}/token"),
        });
        json!({ "installed": client }).to_string()
    }

    /// Plays a user who allows what `url` asks for. Returns the address that the browser is sent back to.
    pub fn consent(&self, url: &str) -> Result<String, String> {
        self.state.lock().consent(&parse_form(url.split_once('?').unwrap_or_default().1))
    }

    /// Plays the browser, which here reaches loopback alone. Returns the whole response.
    pub fn browse(url: &str) -> std::io::Result<String> {
        let url = Url::parse(url).map_err(std::io::Error::other)?;
        let mut socket = TcpStream::connect((Ipv4Addr::LOCALHOST, url.port().unwrap_or_default()))?;
        socket.write_all(
            format!("GET /?{} HTTP/1.1\r\nhost: localhost\r\n\r\n", url.query().unwrap_or_default())
                .as_bytes(),
        )?;
        let mut response = String::new();
        socket.read_to_string(&mut response).map(|_| response)
    }

    /// As when the user withdraws access, or the refresh token expires.
    pub fn revoke(&self) {
        let mut state = self.state.lock();
        (state.refresh_token, state.access_token) = (None, None);
    }

    /// Queues what becomes of the next valid requests. After these, drafts are created.
    pub fn script(&self, fates: impl IntoIterator<Item = DraftFate>) {
        self.state.lock().fates.extend(fates);
    }

    pub fn drafts(&self) -> Vec<ParsedDraft> {
        self.state.lock().drafts.clone()
    }

    /// How many requests of any kind have arrived.
    pub fn visits(&self) -> usize {
        self.state.lock().visits
    }
}

impl State {
    fn answer(&mut self, visit: &Visit) -> Answer {
        self.visits += 1;
        let (path, query) = visit.path.split_once('?').unwrap_or((&visit.path, ""));
        match path {
            "/o/oauth2/auth" => self
                .consent(&parse_form(query))
                .map_or_else(|cause| Answer::Status(400, cause), Answer::Redirect),
            "/token" => match self.token(&parse_form(&visit.body)) {
                Ok(granted) => Answer::Status(200, granted.to_string()),
                Err(error) => Answer::Status(400, json!({ "error": error }).to_string()),
            },
            "/gmail/v1/users/me/drafts" => self.create(visit),
            _ => refusal(404, "Not found."),
        }
    }

    fn consent(&mut self, asked: &Form) -> Result<String, String> {
        let required = [
            ("client_id", CLIENT_ID),
            ("response_type", "code"),
            ("scope", SCOPE),
            ("access_type", "offline"),
            ("code_challenge_method", "S256"),
        ];
        if let Some((name, _)) = required.into_iter().find(|(name, value)| field(asked, name) != *value) {
            return Err(format!("{name} is wrong"));
        }
        let back =
            Url::parse(field(asked, "redirect_uri")).ok().filter(|back| back.host_str() == Some("127.0.0.1"));
        let mut back = back.ok_or("redirect_uri is not on loopback")?;
        if field(asked, "state").len() < 16 {
            return Err("state can be guessed".into());
        }
        let code = format!("4/code-{}", self.visits + self.consents.len());
        back.query_pairs_mut().append_pair("state", field(asked, "state")).append_pair("code", &code);
        self.consents.insert(code, asked.clone());
        Ok(back.into())
    }

    fn token(&mut self, form: &Form) -> Result<Value, &'static str> {
        if (field(form, "client_id"), field(form, "client_secret")) != (CLIENT_ID, CLIENT_SECRET) {
            return Err("invalid_client");
        }
        let mut granted = json!({ "token_type": "Bearer", "expires_in": 3599, "scope": SCOPE });
        match field(form, "grant_type") {
            "authorization_code" => {
                let asked = self.consents.remove(field(form, "code")).ok_or("invalid_grant")?;
                let verifier = field(form, "code_verifier");
                let is_proven = (43..=128).contains(&verifier.len())
                    && URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()))
                        == field(&asked, "code_challenge");
                if !is_proven || field(form, "redirect_uri") != field(&asked, "redirect_uri") {
                    return Err("invalid_grant");
                }
                granted["refresh_token"] =
                    json!(self.refresh_token.insert(format!("token-1//refresh+{}", self.visits)));
            }
            "refresh_token"
                if form
                    .get("refresh_token")
                    .is_some_and(|token| Some(token) == self.refresh_token.as_ref()) => {}
            _ => return Err("invalid_grant"),
        }
        granted["access_token"] = json!(self.access_token.insert(format!("token-access-{}", self.visits)));
        Ok(granted)
    }

    fn create(&mut self, visit: &Visit) -> Answer {
        let bearer = visit.headers.get("authorization").and_then(|value| value.strip_prefix("Bearer "));
        if bearer.is_none() || bearer != self.access_token.as_deref() {
            return refusal(401, "Invalid credentials.");
        }
        let Some(draft) = parse_draft(&visit.body) else { return refusal(400, "Invalid message.") };
        let fate = self.fates.pop_front().unwrap_or(DraftFate::Created);
        if let DraftFate::Refused(status) = fate {
            return refusal(status, "Scripted refusal.");
        }
        self.drafts.push(draft);
        match fate {
            DraftFate::CreatedInSilence => Answer::HangUp,
            _ => Answer::Status(
                200,
                json!({ "id": format!("r{}", self.drafts.len()), "message": {} }).to_string(),
            ),
        }
    }
}

fn parse_draft(request: &str) -> Option<ParsedDraft> {
    let raw =
        URL_SAFE.decode(serde_json::from_str::<Value>(request).ok()?["message"]["raw"].as_str()?).ok()?;
    let is_well_formed = raw.is_ascii() && raw.split(|&byte| byte == b'\n').all(|line| line.len() <= 999);
    let mail = mailparse::parse_mail(&raw).ok().filter(|_| is_well_formed)?;
    let to = mailparse::addrparse_header(mail.headers.get_first_header("To")?).ok()?.into_inner();
    let to = to.into_iter().map(|address| match address {
        MailAddr::Single(single) => Some((single.display_name, single.addr)),
        MailAddr::Group(_) => None,
    });
    Some(ParsedDraft {
        to: to.collect::<Option<_>>()?,
        subject: mail.headers.get_first_value("Subject")?,
        // On the wire every line ends in CRLF.
        body: mail.get_body().ok()?.replace("\r\n", "\n"),
    })
}

fn refusal(status: u16, message: &str) -> Answer {
    Answer::Status(status, json!({ "error": { "code": status, "message": message } }).to_string())
}

fn parse_form(text: &str) -> Form {
    form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

fn field<'a>(form: &'a Form, name: &str) -> &'a str {
    form.get(name).map_or("", String::as_str)
}
