//! `edit_blocks` from its JSON to a ready preview: the checked edit and its diff.

use std::time::Duration;

use anyhow::{Context, Result};
use daybook_bench::{Table, percentile, time, timed};
use daybook_markdown::{NOTE_BYTES_MAX, Snapshots, diff};
use serde_json::json;

const PATH: &str = "note.md";
/// Leaves the largest note room for the edit.
const HEADROOM_BYTES: usize = 4096;

fn main() -> Result<()> {
    let mut table = Table::new(["Note", "Preview p50", "p99", "Per MiB", "Target"]);
    let sizes = [
        ("50 KB", 50_000, 300, "5ms"),
        ("1 MiB", 1 << 20, 30, "linear"),
        ("16 MiB", NOTE_BYTES_MAX - HEADROOM_BYTES, 5, "linear"),
    ];
    for (name, bytes, runs, target) in sizes {
        let note = note_of(bytes);
        let samples = (0..runs).map(|_| preview(&note)).collect::<Result<Vec<_>>>()?;
        let median = percentile(&samples, 50);
        let per_mebibyte = median.mul_f64(f64::from(1 << 20) / note.len() as f64);
        table.row([name, &time(median), &time(percentile(&samples, 99)), &time(per_mebibyte), target]);
    }
    print!("{table}");
    Ok(())
}

/// Changes both ends of the note, so that the diff cannot skip its middle.
fn preview(note: &str) -> Result<Duration> {
    let snapshots = Snapshots::default();
    let blocks = snapshots.read(PATH, note, None)?.blocks;
    let operations = json!([
        {"op": "update", "id": blocks[1].id, "type": "paragraph", "text": blocks[1].text.replace("garden", "orchard")},
        {"op": "delete", "ids": [blocks[2].id]},
        {"op": "insert", "at": "end", "type": "checklist", "items": ["Water the seedlings", "Order more soil"]},
    ]);
    let (elapsed, preview) = timed(|| -> Result<_> {
        let edit = snapshots.edit(PATH, note, &operations)?.context("the edit changed nothing")?;
        Ok(diff::lines(note, &edit.after()))
    });
    anyhow::ensure!(preview?.hunks.len() == 2, "the preview should show both ends of the note");
    Ok(elapsed)
}

fn note_of(bytes: usize) -> String {
    let prose = "The garden needs *a little* work before [[Spring]], and the [plan](https://example.com) says where to begin. ".repeat(10);
    let mut note = String::new();
    for day in 1.. {
        let section = format!(
            "## Day {day}\n\n{day}: {prose}\n\n- [ ] Weed bed {day}\n- Prune\n  - the **roses**\n\n\
             | Bed | Plants |\n|---|--:|\n| North | {day} |\n\n```sh\nwater --bed {day}\n```\n\n"
        );
        if note.len() + section.len() > bytes {
            break;
        }
        note += &section;
    }
    note
}
