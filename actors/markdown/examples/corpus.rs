//! Edits every block of real Markdown in every way, checks each result, and prints the counts.
//!
//!     cargo run --release -p daybook-markdown --example corpus -- VAULT_FOLDER COMMONMARK_SPEC_TXT
//!
//! A folder stands for the notes in it, and a file for the CommonMark examples in it. Nothing is written.

#[path = "../src/tests/checks.rs"]
mod checks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use checks::{Family, HOSTILE, Outcome, Step};
use daybook_markdown::Refusal;

const PROSE: [&str; 6] =
    ["paragraph", "heading", "quote", "bulletListItem", "numberedListItem", "checkListItem"];
const FAILURES_SHOWN_MAX: usize = 12;

fn main() -> io::Result<ExitCode> {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    if paths.is_empty() {
        eprintln!("Give folders of notes, the CommonMark specification's spec.txt, or both.");
        return Ok(ExitCode::from(2));
    }
    let mut failures = 0;
    for path in paths {
        let notes = if path.is_dir() { notes_in(&path)? } else { examples_in(&fs::read_to_string(&path)?) };
        let mut tally = Tally::default();
        notes.iter().for_each(|note| tally.try_note(note));
        println!(
            "{}: {} texts, each also with CRLF, a byte-order mark and no final newline",
            path.display(),
            notes.len()
        );
        tally.print();
        failures += tally.failures.len();
    }
    Ok(ExitCode::from(u8::from(failures > 0)))
}

#[derive(Default)]
struct Tally {
    /// By kind of edit, then by outcome.
    outcomes: BTreeMap<&'static str, BTreeMap<String, usize>>,
    failures: Vec<String>,
}

impl Tally {
    fn try_note(&mut self, note: &str) {
        self.failures.extend(checks::check_variants_read_alike(note).err());
        for (variant, note) in checks::variants(note).iter().enumerate() {
            let families = checks::families(note);
            for block in families.iter().flatten() {
                self.count(
                    "blocks",
                    if block.editable {
                        "editable"
                    } else if block.depth > 0 {
                        "nested"
                    } else {
                        block.kind
                    },
                );
            }
            for (label, steps) in edits(&families, variant) {
                match checks::check(note, &families, &steps) {
                    Ok(Outcome::Edited) => self.count(label, "edited"),
                    Ok(Outcome::NoOp) => self.count(label, "no-op"),
                    Ok(Outcome::Refused(refusal)) => {
                        self.count(label, &format!("refused: {}", reason(&refusal)))
                    }
                    Err(failure) => self.failures.push(failure),
                }
            }
        }
    }

    fn count(&mut self, label: &'static str, outcome: &str) {
        *self.outcomes.entry(label).or_default().entry(outcome.to_owned()).or_default() += 1;
    }

    fn print(&self) {
        for (label, outcomes) in &self.outcomes {
            println!("  {label}: {}", outcomes.values().sum::<usize>());
            outcomes.iter().for_each(|(outcome, count)| println!("  {count:>9}  {outcome}"));
        }
        println!("  failed checks: {}", self.failures.len());
        self.failures.iter().take(FAILURES_SHOWN_MAX).for_each(|failure| println!("{failure}"));
    }
}

/// The hostile texts are dealt out over the variants of a note.
fn edits(families: &[Family], variant: usize) -> Vec<(&'static str, Vec<Step>)> {
    let new = |after, kind| Step::InsertAfter(after, kind, "New *text*".to_owned());
    let insertions = |after| {
        PROSE
            .into_iter()
            .chain(["codeBlock", "table", "divider"])
            .map(move |kind| ("insert", vec![new(after, kind)]))
    };
    let mut edits: Vec<_> = insertions(None).collect();
    let editable: Vec<_> = (0..families.len()).filter(|index| families[*index][0].editable).collect();
    for (place, &index) in editable.iter().enumerate() {
        let block = &families[index][0];
        let update = |text: &str| Step::Update(index, text.to_owned());
        edits.extend(insertions(Some(index)));
        edits.push(("delete", vec![Step::Delete(index)]));
        if block.kind == "divider" {
            continue;
        }
        edits.push(("update", vec![update("New text")]));
        edits.extend(
            HOSTILE
                .iter()
                .skip(variant)
                .step_by(4)
                .map(|text| ("update with hostile text", vec![update(text)])),
        );
        if block.table.is_none() {
            edits.push(("update to the same text", vec![update(&block.text)]));
            edits.push(("update", vec![update(&format!("{} more", block.text))]));
        }
        if PROSE.contains(&block.kind) {
            edits.extend(PROSE.map(|kind| ("convert", vec![Step::Convert(index, kind)])));
        }
        if let Some(&next) = editable.get(place + 1) {
            edits.push((
                "several at once",
                vec![update("New text"), new(Some(index), "paragraph"), Step::Delete(next)],
            ));
        }
    }
    edits
}

fn reason(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Unconvertible { reason, .. } => (*reason).to_owned(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    }
}

fn notes_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut notes = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            notes.extend(notes_in(&entry.path())?);
        } else if entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            notes.push(fs::read_to_string(entry.path())?);
        }
    }
    Ok(notes)
}

/// An example's Markdown runs from its fence to a line that holds one dot, and shows each tab as an arrow.
fn examples_in(specification: &str) -> Vec<String> {
    let markdown = |example: &str| {
        let lines = example.lines().skip(1).take_while(|line| *line != ".");
        lines.map(|line| line.replace('→', "\t") + "\n").collect()
    };
    specification.split(&format!("{} example", "`".repeat(32))).skip(1).map(markdown).collect()
}
