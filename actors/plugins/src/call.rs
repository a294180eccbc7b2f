//! One call into a plugin.
//!
//! The script runs in a process of its own and can only send requests to its supervisor here. Permissions and
//! the clock are judged on this side, where no `catch` reaches: a script that breaks a rule is never answered.

mod process;
mod script;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use crate::limits::{
    CALL_TIME_MAX, FETCHES_MAX, LOG_BYTES_MAX, PAGE_ALLOWANCE, READ_ALLOWANCE, SCRIPT_TIME_MAX, WRITES_MAX,
    WRITTEN_MIB_MAX,
};
use crate::{Entry, Fault, Host, Invalid, Kind, Manifest, Permission, Plugin, SampleHost, Sought};
use process::Running;
pub use process::isolate_scripts;
use script::{Job, Report};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// What the function returned.
    pub result: Result<String, Fault>,
    /// What it gave to `console`, as far as the limit.
    pub log: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    List {
        folder: String,
    },
    Search {
        query: String,
    },
    /// `texts` has one on each line.
    Find {
        texts: String,
        folder: String,
        after: String,
    },
    Read {
        path: String,
    },
    OpenNote {},
    Write {
        path: String,
        text: String,
    },
    Fetch {
        url: String,
    },
    Log {
        line: String,
    },
}

struct Supervisor<'a, H> {
    manifest: &'a Manifest,
    host: &'a mut H,
    is_panel: bool,
    log: String,
    writes: usize,
    written_bytes: usize,
    fetches: usize,
}

impl Plugin {
    /// Loads the code with nothing in its reach, and looks for each function that the manifest names.
    pub async fn check(&self) -> Result<(), Invalid> {
        let checked = self.supervise(Job::Check, false, &mut SampleHost::default(), SCRIPT_TIME_MAX).await;
        checked.result.map(drop).map_err(|fault| Invalid::because(format!("The code does not load. {fault}")))
    }

    /// Runs one of its entries in a fresh runtime. Dropping the future stops the script.
    pub async fn call(&self, entry: &Entry, input: &str, host: &mut impl Host) -> Outcome {
        self.call_within(SCRIPT_TIME_MAX, entry, input, host).await
    }

    pub(crate) async fn call_within(
        &self,
        time: Duration,
        entry: &Entry,
        input: &str,
        host: &mut impl Host,
    ) -> Outcome {
        let is_panel = matches!(self.manifest().entry(&entry.id), Some((Kind::Panel, _)));
        let job = Job::Call { function: entry.function.clone(), input: input.to_owned() };
        self.supervise(job, is_panel, host, time).await
    }

    async fn supervise(&self, job: Job, is_panel: bool, host: &mut impl Host, time: Duration) -> Outcome {
        let manifest = self.manifest();
        let mut supervisor = Supervisor {
            manifest,
            host,
            is_panel,
            log: String::new(),
            writes: 0,
            written_bytes: 0,
            fetches: 0,
        };
        let result = timeout(CALL_TIME_MAX, supervisor.run(self, job, time)).await;
        Outcome { result: result.unwrap_or(Err(Fault::WaitLimit)), log: supervisor.log }
    }
}

impl<H: Host> Supervisor<'_, H> {
    async fn run(&mut self, plugin: &Plugin, job: Job, mut time_left: Duration) -> Result<String, Fault> {
        let mut script = Running::start(plugin.clone(), job).await?;
        while !time_left.is_zero() {
            let resumed = Instant::now();
            let Ok(report) = timeout(time_left, script.reports.recv()).await else { break };
            let allowance = match report {
                Some(Report::Asks(Request::Read { .. }, _)) => READ_ALLOWANCE,
                Some(Report::Asks(Request::Find { .. }, _)) => PAGE_ALLOWANCE,
                _ => Duration::ZERO,
            };
            time_left = time_left.saturating_sub(resumed.elapsed().saturating_sub(allowance));
            match report.ok_or(Fault::Crashed)? {
                Report::Ended(result) => return result,
                Report::Asks(request, reply) => drop(reply.send(self.answer(request).await?)),
            }
        }
        Err(Fault::TimeLimit)
    }

    /// The inner error is the script's to catch. The outer one ends it.
    async fn answer(&mut self, request: Request) -> Result<Result<Value, String>, Fault> {
        if let Some((function, permission)) = request.needs().filter(|need| !self.manifest.permits(need.1)) {
            return Err(Fault::UndeclaredPermission { function: function.into(), permission });
        }
        Ok(match request {
            Request::List { folder } => self.host.list_notes(folder).await.map(Value::from),
            Request::Search { query } => self.host.search_notes(query).await.map(|found| json!(found)),
            Request::Find { texts, folder, after } => match Sought::new(&texts, folder, after) {
                Ok(sought) => self.host.find_lines(sought).await.map(|page| json!(page)),
                Err(cause) => Err(cause),
            },
            Request::Read { path } => self.host.read_note(path).await.map(Value::from),
            Request::OpenNote {} => self.host.open_note().await.map(|note| json!(note)),
            Request::Write { .. } if self.is_panel => return Err(Fault::PanelWrote),
            Request::Write { .. } if self.writes == WRITES_MAX => return Err(Fault::WriteLimit),
            Request::Write { path, text } => {
                self.writes += 1;
                self.written_bytes += text.len();
                if self.written_bytes > WRITTEN_MIB_MAX << 20 {
                    return Err(Fault::WriteLimit);
                }
                self.host.write_note(path, text).await.map(Value::from)
            }
            Request::Fetch { .. } if self.fetches == FETCHES_MAX => return Err(Fault::FetchLimit),
            Request::Fetch { url } => match Url::parse(&url) {
                Err(error) => Err(format!("That is not a web address: {error}. Start it with https://.")),
                Ok(parsed) if self.manifest.hosts.allow(&parsed) => {
                    self.fetches += 1;
                    self.host.fetch(url, &self.manifest.hosts).await.map(Value::from)
                }
                Ok(parsed) => return Err(Fault::UndeclaredHost(origin_of(&parsed))),
            },
            Request::Log { line } => {
                let line = line + "\n";
                self.log += &line[..line.floor_char_boundary(LOG_BYTES_MAX - self.log.len())];
                Ok(Value::Null)
            }
        })
    }
}

impl Request {
    fn needs(&self) -> Option<(&'static str, Permission)> {
        match self {
            Self::List { .. } => Some(("daybook.notes.list", Permission::ReadNotes)),
            Self::Search { .. } => Some(("daybook.notes.search", Permission::ReadNotes)),
            Self::Find { .. } => Some(("daybook.notes.find", Permission::ReadNotes)),
            Self::Read { .. } => Some(("daybook.notes.read", Permission::ReadNotes)),
            Self::OpenNote {} => Some(("daybook.openNote", Permission::OpenNote)),
            Self::Write { .. } => Some(("daybook.notes.write", Permission::ProposeEdits)),
            Self::Fetch { .. } | Self::Log { .. } => None,
        }
    }
}

fn origin_of(url: &Url) -> String {
    let origin = url.origin();
    if origin.is_tuple() { origin.ascii_serialization() } else { "an address that is not on the web".into() }
}
