//! The checked-in profile, which holds every kind of event and must always open.
//!
//! Its listing names each event. The profile is only ever added to, so a change of encoding cannot be
//! hidden by writing it again.

mod listing;
mod variants;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use daybook_connectors::Keychain;
use daybook_inspect::{Growth, Source, States, encode, key_scope};
use daybook_log::storage::Disk;
use daybook_log::{Log, Options, Reader};
use daybook_model::{Body, Recorded, Timestamp};
use walkdir::WalkDir;

use crate::{Engine, World};
use listing::Listed;

/// Every event has this time, and so has the clock, so that nothing expires.
const NOW: Timestamp = Timestamp(1_799_049_600_000);
const HOW_TO_EXTEND: &str = "add a line for each to the end of tests/profiles/format-1/events.jsonl if it is \
    missing there, and run `DAYBOOK_EXTEND_PROFILE=1 cargo test -p daybook-engine storage`";

/// Its folder, which has first been brought up to date if that was asked for.
fn fixture() -> PathBuf {
    static EXTENDED: Once = Once::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/profiles/format-1");
    if std::env::var_os("DAYBOOK_EXTEND_PROFILE").is_some() {
        // On a thread of its own, since the caller may be inside a runtime.
        EXTENDED.call_once(|| std::thread::scope(|threads| drop(threads.spawn(|| extend(&folder)))));
    }
    folder
}

fn options() -> Options {
    Options { clock: Arc::new(|| NOW.0), ..Options::default() }
}

fn scratch_copy(fixture: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    copy_files(&fixture.join("profile"), copy.path());
    copy
}

/// The segments, without the zeros ahead of their end, and the keys.
fn copy_files(from: &Path, to: &Path) {
    let files = ["log", "keys"].into_iter().flat_map(|folder| WalkDir::new(from.join(folder))).flatten();
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let (copy, mut bytes) =
            (to.join(file.path().strip_prefix(from).unwrap()), fs::read(file.path()).unwrap());
        // A closed log ends in a seal, whose last byte is a revision.
        while copy.extension().is_some_and(|extension| extension == "segment") && bytes.last() == Some(&0) {
            bytes.pop();
        }
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
}

fn events_in(profile: &Path) -> Vec<Recorded> {
    let reader = Reader::open_in(Arc::new(Disk::new(profile)), options().clock).unwrap();
    let events = reader.events_from(1);
    events.expect("an event no longer decodes; add variants at the end, and never add or reorder fields")
}

/// Appends the listed events that the profile does not hold yet.
#[tokio::main(flavor = "current_thread")]
async fn extend(fixture: &Path) {
    let (listing, copy) = (listing::read(fixture), scratch_copy(fixture));
    let log = Log::open(copy.path(), options()).unwrap();
    let mut states = States::at(&log, log.head()).unwrap();
    for Listed { recorded, event, .. } in &listing[log.head() as usize..] {
        let Recorded { position, stream, revision, command, origin, fact, .. } = *recorded;
        states.check(stream, fact).unwrap_or_else(|impossible| panic!("line {position}: {impossible}"));
        let unfinished = states.apply(recorded).state.is_unfinished();
        let growth =
            Growth { stream, expected: revision - 1, unfinished, events: std::slice::from_ref(event) };
        log.append(&encode(command, NOW, origin, [growth])).await.unwrap();
    }
    log.close().unwrap();
    fs::remove_dir_all(fixture.join("profile")).ok();
    copy_files(copy.path(), &fixture.join("profile"));
    variants::extend(fixture, &listing);
}

#[test]
fn every_event_reads_as_it_is_listed() {
    let (fixture, copy) = (fixture(), scratch_copy(&fixture()));
    let (listing, events) = (listing::read(&fixture), events_in(copy.path()));
    for (Listed { recorded, event, .. }, found) in listing.iter().zip(&events) {
        assert_eq!(found, recorded, "line {}: old profiles would be misread", recorded.position);
        if let (Some((scope, _)), Body::Open(_)) = (&event.content, &found.body) {
            let daybook_log::Scope { id, expires } = key_scope(*scope);
            let key = expires.map_or(id.to_string(), |expires| format!("expiring/{id}.{expires}"));
            assert!(copy.path().join("keys").join(key).exists(), "{scope:?} names another key than it did");
        }
    }
    assert_eq!(events.len(), listing.len(), "the profile lacks the last events; {HOW_TO_EXTEND}");
}

#[test]
fn every_kind_of_fact_content_and_scope_is_in_it() {
    let missing = variants::uncovered(&listing::read(&fixture()));
    assert!(missing.is_empty(), "the checked-in profile has no {}; {HOW_TO_EXTEND}", missing.join(", "));
}

#[test]
fn no_stored_enum_has_changed_its_order() {
    let fixture = fixture();
    let moved = variants::moved(&fixture, &listing::read(&fixture));
    assert!(moved.is_empty(), "variants are stored by number, so new ones go last; these were: {moved:#?}");
}

#[tokio::test]
async fn the_engine_opens_it_and_it_verifies_before_and_after() {
    let copy = scratch_copy(&fixture());
    let verify = || {
        let reader = Reader::open_in(Arc::new(Disk::new(copy.path())), options().clock).unwrap();
        let verdict = daybook_inspect::verify(&reader, None).unwrap();
        assert!(verdict.is_whole(), "{verdict:#?}");
    };
    verify();
    let world =
        World { clock: Arc::new(|| NOW), keychain: Arc::new(Keychain::in_memory()), ..World::default() };
    let engine = Engine::open(copy.path(), world).await.unwrap();

    let threads = engine.threads().await.unwrap();
    let thread = threads.iter().find(|thread| thread.title == "Move the date").unwrap();
    assert_eq!(engine.transcript(thread.id).await.unwrap().current().turns.len(), 1);
    assert_eq!(engine.automations().await.unwrap().all[0].name(), "Idle");
    assert_eq!(engine.overview().inbox.pending().count(), 1);
    assert!(engine.compact().await.unwrap().events > 0);
    engine.close().await;
    verify();
}
