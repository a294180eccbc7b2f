//! What a plugin may hold and use.

use std::time::Duration;

pub const FILES_MAX: usize = 32;
/// All of it is put before a reviewer.
pub const PLUGIN_KIB_MAX: usize = 256;
/// Files and folders looked at in a plugin's folder, whether or not they are part of it.
pub(crate) const FOLDER_ENTRIES_MAX: usize = 2_000;
pub(crate) const PATH_CHARS_MAX: usize = 100;

pub(crate) const ID_CHARS_MAX: usize = 48;
pub(crate) const NAME_CHARS_MAX: usize = 60;
pub(crate) const DESCRIPTION_CHARS_MAX: usize = 300;
pub(crate) const ENTRIES_MAX: usize = 20;
/// Each is a tab in a narrow pane.
pub(crate) const PANELS_MAX: usize = 2;
pub(crate) const HOSTS_MAX: usize = 10;

/// Time spent in the script itself.
pub(crate) const SCRIPT_TIME_MAX: Duration = Duration::from_secs(5);
/// Not counted before each read of a note. Waking another process takes a while on a busy machine, and a plugin
/// that reads every note would otherwise be blamed for it.
pub(crate) const READ_ALLOWANCE: Duration = Duration::from_millis(10);
/// The same before each page of `find`, which brings thousands of lines to pass over and go through.
pub(crate) const PAGE_ALLOWANCE: Duration = Duration::from_secs(1);
/// A whole call, with its waits for the host.
pub(crate) const CALL_TIME_MAX: Duration = Duration::from_secs(60);
pub(crate) const MEMORY_MIB_MAX: usize = 64;
pub(crate) const STACK_BYTES_MAX: usize = 1 << 20;
pub(crate) const OUTPUT_KIB_MAX: usize = 256;
pub(crate) const LOG_BYTES_MAX: usize = 16 << 10;
pub(crate) const ERROR_CHARS_MAX: usize = 1_000;
/// Each costs a pass over every note.
pub(crate) const SOUGHT_TEXTS_MAX: usize = 20;
pub(crate) const WRITES_MAX: usize = 20;
/// All of a call's writes together. They are held outside the script's memory, and then go into the log.
pub(crate) const WRITTEN_MIB_MAX: usize = 16;
pub(crate) const FETCHES_MAX: usize = 20;
