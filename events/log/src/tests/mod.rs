//! The log's promises, and the few helpers that their tests share.

mod appending;
mod backups;
mod compacting;
mod crashes;
mod damage;
mod format;
mod index;
mod kills;
mod privacy;
mod reading;
mod salvaging;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use proptest::test_runner::{Config, RngSeed};
use uuid::Uuid;

use crate::generation::{self, Listing};
use crate::storage::Memory;
use crate::{
    Append, AppendError, Commit, Committed, Content, Log, Options, Reader, Record, Scope, StoredEvent,
    StreamId, segment,
};

const FIRST_SEGMENT: &str = "log/00000000000000000001.segment";

fn stream(number: u8) -> StreamId {
    StreamId { kind: 1, id: Uuid::from_u128(number.into()) }
}

fn scope(number: u8) -> Scope {
    Scope { id: Uuid::from_u128(number.into()), expires: None }
}

/// One event for a stream, whose content is `text` in the scope of the same number.
fn say(number: u8, expected: u64, text: &str) -> Commit {
    say_in(scope(number), number, expected, text)
}

fn say_in(scope: Scope, number: u8, expected: u64, text: &str) -> Commit {
    let record = Record { facts: b"said".into(), content: Some((scope, text.into())) };
    let append = Append {
        stream: stream(number),
        expected,
        unfinished: false,
        despite_damage: false,
        records: vec![record],
    };
    Commit { command: Uuid::new_v4(), appends: vec![append], ..Commit::default() }
}

fn together(commits: impl IntoIterator<Item = Commit>) -> Commit {
    let appends = commits.into_iter().flat_map(|commit| commit.appends).collect();
    Commit { command: Uuid::new_v4(), appends, ..Commit::default() }
}

fn erase(scope: Scope) -> Commit {
    Commit { command: Uuid::new_v4(), erases: vec![scope.id], ..Commit::default() }
}

fn append(log: &Log, commit: &Commit) -> Result<Committed, AppendError> {
    thread_local! {
        static RUNTIME: tokio::runtime::Runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    }
    RUNTIME.with(|runtime| runtime.block_on(log.append(commit)))
}

/// Adds each text to the end of a stream, a commit apiece.
fn tell<'a>(log: &Log, number: u8, texts: impl IntoIterator<Item = &'a str>) {
    for text in texts {
        append(log, &say(number, log.revision(stream(number)).unwrap(), text)).unwrap();
    }
}

/// A stream's content as one line, such as `one <erased> (damaged)`.
fn story(log: &Log, number: u8) -> String {
    let history = log.read_range(stream(number), .., true).unwrap();
    let words = history.events.iter().map(word).chain(history.damaged.then(|| "(damaged)".to_owned()));
    words.collect::<Vec<_>>().join(" ")
}

/// The same for a whole log, as a reader without the lock sees it.
fn seen(reader: &Reader) -> String {
    let mut words = Vec::new();
    reader
        .scan(1, true, |event| {
            words.push(word(&event.owned()));
            ControlFlow::Continue(())
        })
        .unwrap();
    words.join(" ")
}

fn word(event: &StoredEvent) -> String {
    match &event.content {
        Content::Present(text) => String::from_utf8(text.clone()).unwrap(),
        absent => format!("<{absent:?}>").to_lowercase(),
    }
}

/// Options under which a few commits fill a segment and save the index.
fn tiny() -> Options {
    Options { segment_bytes: 1500, unindexed_bytes_max: 400, ..Options::default() }
}

/// Options under which a test's commits share one short segment and are never indexed.
fn plain() -> Options {
    Options { segment_bytes: 4096, ..Options::default() }
}

fn open(memory: &Memory, options: Options) -> Log {
    Log::open_in(Arc::new(memory.clone()), options).unwrap()
}

/// The files as they are now, without the index's cache. The original goes on.
fn copy_of(memory: &Memory) -> Memory {
    let copy = Memory::new();
    memory.files().into_iter().for_each(|(path, bytes)| copy.tamper(&path, Some(bytes)));
    copy
}

fn reader(memory: &Memory) -> Reader {
    Reader::open_in(Arc::new(memory.clone()), Options::default().clock).unwrap()
}

/// Where the next frame will go in the first segment.
fn end(memory: &Memory) -> usize {
    let end = segment::walk(memory, segment::Cursor::start_of(0), |_| Ok(ControlFlow::Continue(()))).unwrap();
    end.place.offset as usize
}

fn change_first_segment(memory: &Memory, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = memory.files().remove(FIRST_SEGMENT).unwrap();
    change(&mut bytes);
    memory.tamper(FIRST_SEGMENT, Some(bytes));
}

#[derive(Clone, Default)]
struct TestClock(Arc<AtomicU64>);

impl TestClock {
    fn set(&self, now: u64) {
        self.0.store(now, Ordering::SeqCst);
    }

    fn options(&self) -> Options {
        let now = self.0.clone();
        Options { clock: Arc::new(move || now.load(Ordering::SeqCst)), ..plain() }
    }
}

/// Every file and folder below `folder`.
fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| [if path.is_dir() { paths_in(&path) } else { Vec::new() }, vec![path]])
        .flatten()
        .collect()
}

/// `PROPTEST_CASES` raises the number of cases.
fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
