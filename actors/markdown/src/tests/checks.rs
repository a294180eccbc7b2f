//! What must hold for any edit of any note, checked through the public API alone.
//!
//! The property tests run these checks on generated notes, and the `corpus` example on real ones.

use daybook_markdown::diff::{self, Kind};
use daybook_markdown::{ListedBlock, Refusal, Snapshots, revert};
use daybook_model::edit::{NoteEdit, Review};
use serde_json::{Value, json};

pub const PATH: &str = "note.md";

/// Text that tries to leave its block.
pub const HOSTILE: &[&str] = &[
    "# a",
    "a #",
    "- a",
    "+ a",
    "1. a",
    "7) a",
    "> a",
    "---",
    "--",
    "***",
    "+++",
    "a\n===",
    "a\n---",
    "a\n- b",
    "a\n# b",
    "a\n> b",
    "a\r# b",
    "a\n\nb",
    "```",
    "~~~\na",
    "a\n```\nb",
    "    a",
    "<div>",
    "a\n<!-- b",
    "<details>",
    "[a]: /b",
    "[a]:\n/b",
    "[^a]: b",
    "[ ] a",
    "[!note] a",
    "a | b\n--|--",
    "| a |\n|:-:|",
    "a | b",
    "a\\",
    "%% a",
    "a %% b",
    "$$\na",
    "$$a$$",
    "^a",
    "\u{feff}a",
    "---\na: b\n---",
    "*a* `b` <c> &amp; [d](e)",
    "",
];

/// One operation, with its block given by index among the top-level blocks.
#[derive(Clone, Debug)]
pub enum Step {
    /// Sets a block's text, or a table's last header.
    Update(usize, String),
    InsertAfter(Option<usize>, &'static str, String),
    Delete(usize),
    Convert(usize, &'static str),
}

/// A top-level block and the blocks beneath it.
pub type Family = Vec<ListedBlock>;

pub enum Outcome {
    Edited,
    NoOp,
    Refused(Refusal),
}

/// The note as it is, with CRLF, with a byte-order mark, and without its final line ending.
pub fn variants(note: &str) -> [String; 4] {
    let crlf = note.replace("\r\n", "\n").replace('\n', "\r\n");
    [note.to_owned(), crlf, format!("\u{feff}{note}"), note.trim_end_matches(['\r', '\n']).to_owned()]
}

pub fn families(note: &str) -> Vec<Family> {
    let (snapshots, mut families, mut cursor) = (Snapshots::default(), Vec::<Family>::new(), None);
    loop {
        let page = snapshots.read(PATH, note, cursor.as_deref()).expect("the note is within the limits");
        for block in page.blocks {
            match families.last_mut() {
                Some(family) if block.depth > 0 => family.push(block),
                _ => families.push(vec![block]),
            }
        }
        cursor = page.next;
        if cursor.is_none() {
            return families;
        }
    }
}

pub fn check_variants_read_alike(note: &str) -> Result<(), String> {
    let read = |note: &String| families(note).iter().map(Reading::of).collect::<Vec<_>>();
    let [plain, crlf, marked, _] = variants(note).each_ref().map(read);
    ensure(plain == crlf && plain == marked, || {
        format!("CRLF or a byte-order mark changes the blocks of {note:?}")
    })
}

/// Makes the edit, and says which promise it broke if it broke one.
pub fn check(note: &str, old: &[Family], steps: &[Step]) -> Result<Outcome, String> {
    let operations: Value = steps.iter().map(|step| operation(step, old)).collect();
    let edit = match Snapshots::default().edit(PATH, note, &operations) {
        Ok(edit) => edit,
        Err(refusal) => return Ok(Outcome::Refused(refusal)),
    };
    let after = edit.as_ref().map_or_else(|| note.to_owned(), NoteEdit::after);
    let new: Vec<_> = families(&after).iter().map(Reading::of).collect();
    let checked = reads_back(old, steps, &new).and_then(|()| {
        let Some(edit) = &edit else { return Ok(Outcome::NoOp) };
        touches_only_its_blocks(note, edit, old, steps)?;
        keeps_the_file_style(note, &after)?;
        every_subset_is_sound(edit, old, &new)?;
        reverts(note, &after)?;
        check_diff(note, &after).map(|()| Outcome::Edited)
    });
    checked
        .map_err(|problem| format!("{problem}\n  steps: {steps:?}\n  before: {note:?}\n  after: {after:?}"))
}

pub fn check_diff(before: &str, after: &str) -> Result<(), String> {
    let spans = diff::words(before, after);
    let without = |kind| {
        spans.iter().filter(|span| span.kind != kind).map(|span| span.text.as_str()).collect::<String>()
    };
    ensure(without(Kind::Added) == before && without(Kind::Removed) == after, || {
        "the word diff loses text".into()
    })?;
    ensure(diff::lines(before, after).hunks.is_empty() == (before == after), || {
        "the line diff hides a change".into()
    })
}

/// A family as a reader sees it. Escapes and spacing are left out of prose, since writing may change them.
#[derive(Clone, Debug, PartialEq)]
struct Reading {
    kind: &'static str,
    text: String,
    children: Vec<(&'static str, usize, String)>,
}

impl Reading {
    fn new(kind: &'static str, text: &str) -> Self {
        let text = match kind {
            "codeBlock" => text.replace("\r\n", "\n").replace('\r', "\n"),
            "divider" => String::new(),
            _ => text.replace(['\\', ' ', '\t', '\n', '\r'], ""),
        };
        Self { kind, text, children: Vec::new() }
    }

    fn of(family: &Family) -> Self {
        let text =
            family[0].table.as_ref().map_or_else(|| family[0].text.clone(), |table| cells(&json!(table)));
        let child = |child: &ListedBlock| (child.kind, child.depth, Self::new(child.kind, &child.text).text);
        Self { children: family[1..].iter().map(child).collect(), ..Self::new(family[0].kind, &text) }
    }
}

fn cells(table: &Value) -> String {
    let row = |row: &Value| {
        row.as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join("|")
    };
    let rows = table["rows"].as_array().into_iter().flatten();
    [&table["headers"]].into_iter().chain(rows).map(row).collect::<Vec<_>>().join("/")
}

fn with_last_header(block: &ListedBlock, text: &str) -> Option<Value> {
    let mut table = json!(block.table.as_ref()?);
    for pointer in ["/headers", "/rich/headers"] {
        if let Some(header) =
            table.pointer_mut(pointer).and_then(|headers| headers.as_array_mut()?.last_mut())
        {
            *header = json!(text);
        }
    }
    Some(table)
}

fn new_table(text: &str) -> Value {
    json!({"headers": ["A", text], "rows": [[text, ""]]})
}

fn operation(step: &Step, old: &[Family]) -> Value {
    let id = |index: &usize| &old[*index][0].id;
    match step {
        Step::Update(index, text) => match with_last_header(&old[*index][0], text) {
            Some(table) => json!({"op": "update", "id": id(index), "type": "table", "table": table}),
            None => json!({"op": "update", "id": id(index), "text": text}),
        },
        Step::InsertAfter(index, kind, text) => {
            let mut operation = json!({"op": "insert", "after": index.as_ref().map(id), "type": kind});
            match *kind {
                "table" => operation["table"] = new_table(text),
                "divider" => {}
                _ => operation["text"] = json!(text),
            }
            operation
        }
        Step::Delete(index) => json!({"op": "delete", "ids": [id(index)]}),
        Step::Convert(index, kind) => json!({"op": "convert", "ids": [id(index)], "type": kind}),
    }
}

fn reads_back(old: &[Family], steps: &[Step], new: &[Reading]) -> Result<(), String> {
    let mut blocks: Vec<_> = old.iter().map(|family| Some(Reading::of(family))).collect();
    let mut insertions = vec![Vec::new(); old.len() + 1];
    let is = |index: usize, kind| usize::from(old.get(index).is_some_and(|family| family[0].kind == kind));
    for step in steps {
        match step {
            Step::Update(index, text) => {
                let text = with_last_header(&old[*index][0], text)
                    .map_or_else(|| text.clone(), |table| cells(&table));
                let Reading { kind, text, .. } = Reading::new(old[*index][0].kind, &text);
                blocks[*index] = Some(Reading { kind, text, ..Reading::of(&old[*index]) });
            }
            Step::InsertAfter(index, kind, text) => {
                let place =
                    index.map_or(is(0, "frontmatter"), |index| index + 1 + is(index + 1, "blockReference"));
                insertions[place].push(Reading::new(
                    kind,
                    &if *kind == "table" { cells(&new_table(text)) } else { text.clone() },
                ));
            }
            Step::Delete(index) => blocks[*index] = None,
            Step::Convert(index, kind) => {
                blocks[*index] = Some(Reading { kind, ..Reading::of(&old[*index]) })
            }
        }
    }
    blocks.push(None);
    let expected: Vec<_> =
        insertions.into_iter().zip(blocks).flat_map(|(new, block)| new.into_iter().chain(block)).collect();
    // An updated block keeps a `^name` that its new text forgot.
    let agree = |(asked, read): (&Reading, &Reading)| {
        let with_name = read.text.rsplit_once('^').is_some_and(|(text, _)| text == asked.text);
        (asked.kind, &asked.children) == (read.kind, &read.children) && (asked.text == read.text || with_name)
    };
    ensure(expected.len() == new.len() && expected.iter().zip(new).all(agree), || {
        format!("asked for {expected:?}, read {new:?}")
    })
}

fn touches_only_its_blocks(
    note: &str,
    edit: &NoteEdit,
    old: &[Family],
    steps: &[Step],
) -> Result<(), String> {
    let allowed = |step: &Step| match step {
        Step::Update(index, _) => &old[*index][..1],
        Step::Delete(index) | Step::Convert(index, _) => &old[*index][..],
        Step::InsertAfter(..) => &[],
    };
    let allowed: Vec<_> = steps.iter().flat_map(allowed).map(|block| &block.id).collect();
    let at_line_edge = |offset: usize| {
        let (above, below) = note.split_at(offset);
        matches!(above, "" | "\u{feff}")
            || above.ends_with(['\n', '\r'])
            || below.is_empty()
            || below.starts_with(['\n', '\r'])
    };
    ensure(edit.changes.windows(2).all(|pair| pair[0].end <= pair[1].start), || "changes overlap".into())?;
    edit.changes.iter().try_for_each(|change| {
        ensure(at_line_edge(change.start) && at_line_edge(change.end), || "a change splits a line".into())?;
        let range = change.start..change.end;
        let touched = Snapshots::default()
            .ids_touching(PATH, note, range.clone())
            .map_err(|refusal| refusal.to_string())?;
        ensure(range.is_empty() || touched.iter().all(|id| allowed.contains(&id)), || {
            "a change covers another block".into()
        })
    })
}

fn keeps_the_file_style(before: &str, after: &str) -> Result<(), String> {
    let is_crlf = |text: &str| !text.replace("\r\n", "").contains(['\r', '\n']);
    let has_body = |text: &str| !text.trim_start_matches('\u{feff}').trim().is_empty();
    ensure(before.starts_with('\u{feff}') == after.starts_with('\u{feff}'), || {
        "the byte-order mark changed".into()
    })?;
    ensure(!(before.contains("\r\n") && is_crlf(before)) || is_crlf(after), || {
        "a CRLF note got an LF".into()
    })?;
    ensure(before.contains('\r') || !after.contains('\r'), || "an LF note got a CR".into())?;
    let emptied = !has_body(before) || families(after).iter().all(|family| family[0].kind == "frontmatter");
    let ends_in_blanks = before.ends_with([' ', '\t']);
    ensure(
        emptied || ends_in_blanks || before.ends_with(['\n', '\r']) == after.ends_with(['\n', '\r']),
        || "the final line ending changed".into(),
    )
}

/// Each change adds and removes the same blocks whichever of the others are kept.
fn every_subset_is_sound(edit: &NoteEdit, old: &[Family], new: &[Reading]) -> Result<(), String> {
    let count = edit.changes.len();
    if edit.review == Review::Whole || count < 2 {
        return Ok(());
    }
    let old: Vec<_> = old.iter().map(Reading::of).collect();
    let keeping = |kept: usize| {
        let text =
            edit.after_skipping(&(0..count).filter(|index| kept >> index & 1 == 0).collect::<Vec<_>>());
        families(&text).iter().map(Reading::of).collect::<Vec<_>>()
    };
    let growth = |blocks: &[Reading]| blocks.len().cast_signed() - old.len().cast_signed();
    let growths: Vec<_> = (0..count).map(|index| growth(&keeping(1 << index))).collect();
    (1..1 << count).try_for_each(|kept: usize| {
        let blocks = keeping(kept);
        let expected: isize =
            (0..count).filter(|index| kept >> index & 1 == 1).map(|index| growths[index]).sum();
        let is_sound = growth(&blocks) == expected
            && blocks.iter().all(|block| old.contains(block) || new.contains(block));
        ensure(is_sound, || format!("keeping the changes {kept:b} gives {blocks:?}"))
    })
}

fn reverts(before: &str, after: &str) -> Result<(), String> {
    let (plain, typed) = (
        |text: &str| format!("{text}\nThe end\nof it\n"),
        |text: &str| format!("{text}\nThe end\nof it all\n"),
    );
    let reverted = revert(&plain(before), &plain(after), &typed(after));
    ensure(reverted == Ok(typed(before)), || format!("reverting under a later edit gives {reverted:?}"))
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}
