//! Durable appends beside SQLite and a bare file.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use daybook_bench::{Table, percentile, rate, ratio, time, timed};
use daybook_log::{Append, Commit, Log, Options, Record, Scope, StreamId};
use rusqlite::Connection;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use uuid::Uuid;

const FACTS: [u8; 40] = [7; _];
const CONTENT: [u8; 160] = [7; _];
const PAYLOAD: [u8; FACTS.len() + CONTENT.len()] = [7; _];
const EVENTS_PER_TURN: u64 = 10;
const WRITERS: u64 = 64;
/// The contenders take turns, so that a noisy moment hits them alike.
const ROUNDS: usize = 9;
const APPENDS_ALONE: u64 = 400;
const APPENDS_EACH: u64 = 200;

pub fn measure(runtime: &Runtime, folder: &Path, table: &mut Table) -> Result<()> {
    let log = Log::open(folder.join("appends"), Options::default())?;
    let (mut bare, mut sqlite) = (bare_file(&folder.join("bare"))?, sqlite(&folder.join("sqlite"))?);
    let scope = Scope { id: Uuid::new_v4(), expires: None };
    let mut alone: [Vec<Duration>; 3] = Default::default();
    for _ in 0..ROUNDS {
        alone[0].extend(runtime.block_on(runtime.spawn(write_turns(
            log.clone(),
            scope,
            APPENDS_ALONE,
        )))??);
        for (samples, store) in alone[1..].iter_mut().zip([&mut bare, &mut sqlite]) {
            for _ in 0..APPENDS_ALONE {
                let (elapsed, written) = timed(|| store(&[(Uuid::new_v4(), 1)]));
                samples.push(written.map(|()| elapsed)?);
            }
        }
    }
    let [ours, file, peer] = alone.each_ref().map(|samples| percentile(samples, 50));
    let (file_cell, peer_cell) = (format!("bare file {}", time(file)), format!("SQLite {}", time(peer)));
    table.row(["Append, one writer (median)", &time(ours), &file_cell, &ratio(ours, file), "at most 1.15×"]);
    table.row(["", "", &peer_cell, &ratio(ours, peer), ""]);

    let (bare, sqlite) = (group_commit(bare), group_commit(sqlite));
    let mut together: [Vec<Duration>; 3] = Default::default();
    for _ in 0..ROUNDS {
        together[0].push(runtime.block_on(all_writers(|| write_turns(log.clone(), scope, APPENDS_EACH)))?);
        together[1].push(runtime.block_on(all_writers(|| send_turns(bare.clone())))?);
        together[2].push(runtime.block_on(all_writers(|| send_turns(sqlite.clone())))?);
    }
    let [ours, file, peer] = together.each_ref().map(|samples| percentile(samples, 50));
    let speed = |elapsed| rate(WRITERS * APPENDS_EACH, elapsed);
    let (file_cell, peer_cell) = (format!("bare file {}", speed(file)), format!("SQLite {}", speed(peer)));
    table.row(["Append, 64 writers", &speed(ours), &peer_cell, &ratio(peer, ours), "at least 2×"]);
    table.row(["", "", &file_cell, &ratio(file, ours), ""]);

    let new_scopes =
        (0..50).map(|_| write_turns(log.clone(), Scope { id: Uuid::new_v4(), expires: None }, 1));
    let firsts = new_scopes.map(|first| runtime.block_on(first)).collect::<Result<Vec<_>>>()?.concat();
    table.row(["Append with a new key (median)", &time(percentile(&firsts, 50)), "", "", ""]);
    Ok(log.close()?)
}

/// Appends one event at a time, ten to a stream, and returns how long each took.
async fn write_turns(log: Log, scope: Scope, appends: u64) -> Result<Vec<Duration>> {
    let mut samples = Vec::new();
    for (id, expected) in turns(appends) {
        let commit = commit(vec![append(StreamId { kind: 2, id }, expected, scope)]);
        let started = Instant::now();
        log.append(&commit).await?;
        samples.push(started.elapsed());
    }
    Ok(samples)
}

async fn send_turns(writer: mpsc::Sender<Request>) -> Result<()> {
    for event in turns(APPENDS_EACH) {
        let (reply, durable) = oneshot::channel();
        writer.send((event, reply))?;
        durable.await?;
    }
    Ok(())
}

fn turns(appends: u64) -> impl Iterator<Item = (Uuid, u64)> {
    let turns = std::iter::repeat_with(Uuid::new_v4);
    turns.flat_map(|id| (0..EVENTS_PER_TURN).map(move |revision| (id, revision))).take(appends as usize)
}

async fn all_writers<T: Send + 'static, F>(writer: impl Fn() -> F) -> Result<Duration>
where
    F: Future<Output = Result<T>> + Send + 'static,
{
    let started = Instant::now();
    let writers: JoinSet<_> = (0..WRITERS).map(|_| writer()).collect();
    writers.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(started.elapsed())
}

/// Durably stores one payload for each stream and revision.
type Store = Box<dyn FnMut(&[(Uuid, u64)]) -> Result<()> + Send>;
type Request = ((Uuid, u64), oneshot::Sender<()>);

/// The physical limit: a write and a sync, into a file that is already full of zeros.
fn bare_file(path: &Path) -> Result<Store> {
    let mut file = File::create(path)?;
    let bytes = ROUNDS * (APPENDS_ALONE + WRITERS * APPENDS_EACH) as usize * PAYLOAD.len();
    let page = [0; 4096];
    (0..bytes.div_ceil(page.len())).try_for_each(|_| file.write_all(&page))?;
    file.sync_all()?;
    file.rewind()?;
    Ok(Box::new(move |events| {
        file.write_all(&PAYLOAD.repeat(events.len()))?;
        Ok(file.sync_data()?)
    }))
}

fn sqlite(path: &Path) -> Result<Store> {
    let mut database = Connection::open(path)?;
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         CREATE TABLE events (position INTEGER PRIMARY KEY, stream BLOB, revision INTEGER, payload BLOB,
                              UNIQUE (stream, revision));",
    )?;
    Ok(Box::new(move |events| {
        let transaction = database.transaction()?;
        for (stream, revision) in events {
            let mut insert = transaction.prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?)")?;
            insert.execute((stream.as_bytes(), *revision as i64, PAYLOAD))?;
        }
        Ok(transaction.commit()?)
    }))
}

/// A thread that stores everything waiting at once.
fn group_commit(mut store: Store) -> mpsc::Sender<Request> {
    let (sender, requests) = mpsc::channel::<Request>();
    std::thread::spawn(move || {
        while let Ok(first) = requests.recv() {
            let (events, replies): (Vec<_>, Vec<_>) = [first].into_iter().chain(requests.try_iter()).unzip();
            store(&events).expect("the store takes the group");
            replies.into_iter().for_each(|reply| reply.send(()).expect("the writer is waiting"));
        }
    });
    sender
}

fn append(stream: StreamId, expected: u64, scope: Scope) -> Append {
    let record = Record { facts: FACTS.into(), content: Some((scope, CONTENT.into())) };
    let unfinished = expected + 1 < EVENTS_PER_TURN;
    Append { stream, expected, unfinished, despite_damage: false, records: vec![record] }
}

fn commit(appends: Vec<Append>) -> Commit {
    // The peers draw no ID for a command, so neither does this.
    let command = Uuid::from_u64_pair(appends[0].stream.id.as_u64_pair().0, appends[0].expected);
    Commit { command, time: 1_800_000_000_000, appends, ..Commit::default() }
}
