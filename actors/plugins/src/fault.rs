//! Why a call was stopped.

use serde::{Deserialize, Serialize};

use crate::Permission;
use crate::limits::{
    CALL_TIME_MAX, FETCHES_MAX, MEMORY_MIB_MAX, OUTPUT_KIB_MAX, SCRIPT_TIME_MAX, WRITES_MAX, WRITTEN_MIB_MAX,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    #[error("It computed for more than {} seconds. Look for a loop that never ends.", SCRIPT_TIME_MAX.as_secs())]
    TimeLimit,
    #[error("It took more than {} seconds, waits included. It must read or fetch less.", CALL_TIME_MAX.as_secs())]
    WaitLimit,
    #[error("It used more than {MEMORY_MIB_MAX} MiB of memory. It must keep less at once.")]
    MemoryLimit,
    #[error("It ran out of stack. Look for a function that calls itself without end.")]
    StackLimit,
    #[error("It returned more than {OUTPUT_KIB_MAX} KiB of text. It must return less.")]
    OutputLimit,
    #[error(
        "It wrote more than {WRITES_MAX} times or {WRITTEN_MIB_MAX} MiB in one call, which is too much to review."
    )]
    WriteLimit,
    #[error("It fetched more than {FETCHES_MAX} times in one call.")]
    FetchLimit,
    #[error("It threw {0}")]
    Threw(String),
    /// QuickJS throws null when there is no memory left even for an error, and keeps no trace of having done so.
    #[error(
        "It threw null. If its code does that, it should throw an Error. If not, the engine did, because all {MEMORY_MIB_MAX} MiB of its memory were in use."
    )]
    ThrewNull,
    #[error("It called {function} without the permission \"{}\". Its plugin.toml must list that under `permissions`.", .permission.id())]
    UndeclaredPermission { function: String, permission: Permission },
    #[error("It tried to reach {0}, which its plugin.toml does not list under `hosts`.")]
    UndeclaredHost(String),
    #[error("A panel cannot write notes, because it runs without being asked. Use a command.")]
    PanelWrote,
    #[error("It waits for a promise that nothing will settle. There are no timers or events.")]
    NeverSettles,
    #[error("It returned a value of type {0}. It must return a string, or nothing.")]
    NotText(String),
    #[error(
        "main.js exports no function named `{0}`. Write `export function {0}() {{ … }}`, or correct plugin.toml."
    )]
    NotExported(String),
    #[error("It crashed the JavaScript engine. Look for something that is nested or chained very deeply.")]
    Crashed,
    #[error("The JavaScript engine failed: {0}.")]
    Engine(String),
}
