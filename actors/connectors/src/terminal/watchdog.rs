//! Ends a program's process group even when Daybook is killed outright, and can do nothing itself.

#[cfg(unix)]
pub(crate) use unix::Watchdog;
#[cfg(windows)]
pub(crate) use windows::Watchdog;

#[cfg(unix)]
mod unix {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    const SCRIPT: &str = include_str!("watchdog.sh");

    /// A small shell that kills the group, and those that its descendants lead, once this is dropped or Daybook
    /// dies. It acts at that very moment, so no process ID is kept until somebody else could have it.
    pub(crate) struct Watchdog(Child);

    impl Watchdog {
        /// Call this before starting the program, so that none starts that could not be watched.
        pub fn start() -> io::Result<Self> {
            let mut shell = Command::new("/bin/sh");
            // In a group of its own, it does not hear the Ctrl+C or the hang-up that ends Daybook.
            shell.args(["-c", SCRIPT]).env_clear().current_dir("/").process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
        }

        pub fn watch(&mut self, group: u32) {
            self.tell(&format!("{group}\n"));
        }

        /// Leaves what is still in the group running.
        pub fn dismiss(mut self) {
            self.tell("spare\n");
        }

        /// Kills only the groups that descendants lead, and waits for that.
        pub fn kill_below(mut self, group: u32) {
            self.tell(&format!("{group}\nbelow\n"));
        }

        fn tell(&mut self, line: &str) {
            // It fails only if somebody has killed the watchdog.
            let _ = self.0.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            // Waiting closes its input first.
            let _ = self.0.wait();
        }
    }
}

/// There are no process groups to kill. Node ends its own children when it exits, and an adapter exits when
/// its input closes.
#[cfg(windows)]
mod windows {
    pub(crate) struct Watchdog;

    impl Watchdog {
        pub fn start() -> std::io::Result<Self> {
            Ok(Self)
        }

        pub fn watch(&mut self, _group: u32) {}

        pub fn dismiss(self) {}

        pub fn kill_below(self, _group: u32) {}
    }
}
