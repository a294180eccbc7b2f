//! A program that has been started, together with whatever it starts itself.

use std::process::ExitStatus;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::watchdog::Watchdog;

/// How long a program has to tidy up, and then how long the system has to kill it.
const GRACE: Duration = Duration::from_secs(2);
const GROUP_POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub struct Process {
    /// Also the ID of its process group.
    pub(super) id: u32,
    exit: watch::Sender<Option<Exit>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Killed,
}

impl Process {
    pub(crate) fn new(id: u32) -> Self {
        Self { id, exit: watch::Sender::new(None) }
    }

    /// Only the first report counts.
    pub(crate) fn report(&self, status: Option<ExitStatus>) {
        let exit = status.and_then(|status| status.code()).map_or(Exit::Killed, Exit::Code);
        self.exit.send_if_modified(|known| known.is_none() && known.replace(exit).is_none());
    }

    pub fn exit(&self) -> Option<Exit> {
        *self.exit.borrow()
    }

    pub async fn exited(&self) -> Exit {
        let exit = self.exit.subscribe().wait_for(Option::is_some).await.ok().and_then(|exit| *exit);
        exit.expect("this process holds the sender")
    }

    /// Asks it to end, and kills what is left after a short while or as soon as `hurry` is ready. Returns
    /// `false` if it is still there, as one that has become another user's can be.
    pub async fn end(&self, hurry: impl Future<Output = ()>) -> bool {
        // Its ID may be somebody else's by now.
        if self.exit().is_some() {
            return true;
        }
        group::ask_to_end(self.id);
        let gone = async {
            self.exited().await;
            while group::exists(self.id) {
                sleep(GROUP_POLL).await;
            }
        };
        tokio::select! {
            () = gone => return true,
            _ = timeout(GRACE, hurry) => group::kill(self.id),
        }
        timeout(GRACE, self.exited()).await.is_ok()
    }

    /// Kills the process groups that its descendants lead. Once it has ended, nothing would lead to them.
    pub(crate) async fn kill_groups_below(&self) {
        let id = self.id;
        if self.exit().is_none() {
            let _ = spawn_blocking(move || Watchdog::start().map(|watchdog| watchdog.kill_below(id))).await;
        }
    }

    pub(crate) fn kill(&self) {
        if self.exit().is_none() {
            group::kill(self.id);
        }
    }

    /// What the system does for a terminal that goes away.
    pub(super) fn hang_up(&self) {
        group::hang_up(self.id);
    }
}

#[cfg(unix)]
mod group {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    pub fn hang_up(id: u32) {
        send(id, Signal::HUP);
    }

    /// An interactive shell heeds only the first, and what runs under `nohup` only the second.
    pub fn ask_to_end(id: u32) {
        send(id, Signal::HUP);
        send(id, Signal::TERM);
    }

    pub fn kill(id: u32) {
        send(id, Signal::KILL);
    }

    pub fn exists(id: u32) -> bool {
        Pid::from_raw(id as i32).is_some_and(|group| test_kill_process_group(group).is_ok())
    }

    fn send(id: u32, signal: Signal) {
        // It fails when nobody is left to hear it.
        let _ = Pid::from_raw(id as i32).map(|group| kill_process_group(group, signal));
    }
}

/// A console program cannot be asked to end from outside its console, so its tree is killed at once.
#[cfg(windows)]
mod group {
    use std::process::{Command, Stdio};

    pub use self::kill as ask_to_end;

    pub fn hang_up(_id: u32) {}

    pub fn kill(id: u32) {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/T", "/F", "/PID", &id.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
        let _ = taskkill.spawn();
    }

    pub fn exists(_id: u32) -> bool {
        false
    }
}
