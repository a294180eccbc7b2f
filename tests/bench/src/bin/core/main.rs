//! The log and the engine: durable appends, replay, starting after a kill, and a turn's overhead.
//!
//! `cargo run --release -p daybook-bench --bin core [EVENTS]`. Files go in the temporary folder, so point
//! `TMPDIR` at a real disk.

mod append;
mod large_log;
mod turn;

use anyhow::{Context, Result};
use daybook_bench::Table;
use tokio::runtime::Runtime;

const LARGE_LOG_EVENTS: u64 = 1_000_000;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let runtime = Runtime::new()?;
    let events = match arguments.as_slice() {
        [mode, folder, events] if mode == "fill" => {
            return runtime.block_on(large_log::fill(folder.as_ref(), events.parse()?));
        }
        [events] => events.parse().context("give the number of events in the large log")?,
        _ => LARGE_LOG_EVENTS,
    };
    let folder = tempfile::tempdir()?;
    let mut table = Table::new(["Work", "Daybook", "Beside", "Ratio", "Target"]);
    append::measure(&runtime, folder.path(), &mut table)?;
    runtime.block_on(turn::measure(folder.path(), &mut table))?;
    runtime.block_on(large_log::measure(folder.path(), events, &mut table))?;
    print!("{table}");
    Ok(())
}
