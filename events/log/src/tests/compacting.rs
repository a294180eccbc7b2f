use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use proptest::prelude::*;

use super::*;
use crate::storage::Fault;
use crate::{Error, Gap, Plan, Reason, Tombstone};

fn retiring(log: &Log, numbers: &[u8]) -> Plan {
    Plan { head: log.head(), streams: numbers.iter().copied().map(stream).collect(), ..Plan::default() }
}

/// Three streams over several segments, with commits that span them. The third is erased.
fn woven(memory: &Memory) -> Log {
    let log = open(memory, tiny());
    for round in 0..8 {
        append(&log, &together([1, 2, 3].map(|number| say(number, round, &format!("{number}.{round}")))))
            .unwrap();
    }
    append(&log, &erase(scope(3))).unwrap();
    log
}

fn stories(log: &Log) -> [String; 3] {
    [1, 2, 3].map(|number| story(log, number))
}

fn log_bytes(memory: &Memory) -> usize {
    memory.files().iter().filter(|(path, _)| path.starts_with("log/")).map(|(_, bytes)| bytes.len()).sum()
}

#[test]
fn a_retired_stream_leaves_a_tombstone_and_nothing_else_moves() {
    let memory = Memory::new();
    let log = woven(&memory);
    let (kept, head) = (log.read_range(stream(1), .., true).unwrap(), log.head());
    let plan = retiring(&log, &[2]);
    let rehearsed = log.rehearse(&plan).unwrap();
    assert_eq!(log.compact(&plan).unwrap(), rehearsed);
    assert_eq!((rehearsed.streams, rehearsed.events, rehearsed.contents), (1, 8, 8));

    let without_index = copy_of(&memory);
    without_index.tamper("index/summary", None);
    for log in [log, open(&without_index, tiny())] {
        assert_eq!(log.read_range(stream(1), .., true).unwrap(), kept);
        assert_eq!([story(&log, 2), story(&log, 3)], [String::new(), ["<erased>"; 8].join(" ")]);
        assert_eq!((log.head(), log.revision(stream(2)).unwrap(), log.damage()), (head, 8, vec![]));
        assert_eq!(log.streams(1).unwrap(), [stream(1), stream(3)]);
        assert!(matches!(append(&log, &say(2, 0, "anew")), Err(AppendError::Stale { actual: 8, .. })));
        assert!(matches!(append(&log, &say(3, 8, "more")), Err(AppendError::Erased { .. })));
        assert_eq!(append(&log, &say(2, 8, "goes on")).unwrap().first, head + 1);
        assert_eq!(story(&log, 2), "goes on");
    }
    let report = reader(&without_index).verify().unwrap();
    assert_eq!((report.events, report.damage), (17, vec![]));
    let tombstones = vec![Tombstone { stream: stream(2), revision: 8, last: 23 }];
    assert_eq!(
        reader(&without_index).gaps().unwrap().pop(),
        Some(Gap { positions: 23..24, reason: Reason::Retired, tombstones })
    );
}

#[test]
fn erased_expired_and_superseded_content_leaves_the_disk() {
    let (memory, clock, long) = (Memory::new(), TestClock::default(), "x".repeat(5000));
    let log = open(&memory, clock.options());
    tell(&log, 1, [&*long]);
    append(&log, &erase(scope(1))).unwrap();
    append(&log, &say_in(Scope { expires: Some(10), ..scope(2) }, 2, 0, &long)).unwrap();
    tell(&log, 3, [&*long, "latest"]);
    clock.set(10);
    log.compact(&Plan { head: log.head(), contents: HashSet::from([3]), ..Plan::default() }).unwrap();

    assert!(log_bytes(&memory) < 1000);
    clock.set(0);
    assert_eq!(stories(&open(&memory.kill(), clock.options())), ["<erased>", "<expired>", "<erased> latest"]);
}

#[test]
fn a_stream_that_is_unfinished_or_has_grown_is_not_retired() {
    let log = woven(&Memory::new());
    let outdated = retiring(&log, &[1]);
    let mut unfinished = say(1, 8, "waiting");
    unfinished.appends[0].unfinished = true;
    append(&log, &unfinished).unwrap();
    assert!(matches!(log.compact(&retiring(&log, &[1])), Err(Error::Overtaken)));
    tell(&log, 1, ["done"]);
    assert!(matches!(log.compact(&outdated), Err(Error::Overtaken)));
    assert!(story(&log, 1).starts_with("1.0"));
}

#[test]
fn damage_is_never_turned_into_a_gap() {
    let whole = Memory::new();
    drop(woven(&whole));
    for start in Listing::of(&whole).unwrap().live() {
        let path = generation::path(start);
        let bytes = whole.files().remove(&path).unwrap();
        for at in (0..segment::without_trailing_zeros(&bytes).len()).step_by(41) {
            let memory = whole.kill();
            let log = open(&memory, tiny());
            let mut bytes = bytes.clone();
            bytes[at] ^= 1;
            memory.tamper(&path, Some(bytes));
            let before = log_bytes(&memory);
            assert!(matches!(log.compact(&retiring(&log, &[2])), Err(Error::Damaged)), "{path} at {at}");
            assert_eq!(log_bytes(&memory), before);
        }
    }
}

#[test]
fn damage_to_a_compacted_log_is_still_damage() {
    let whole = Memory::new();
    let log = woven(&whole);
    log.compact(&retiring(&log, &[2])).unwrap();
    let first = generation::path(Listing::of(&whole).unwrap().live()[0]);
    let bytes = whole.files().remove(&first).unwrap();
    let flipped = (0..bytes.len()).step_by(13).map(|at| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1;
        Some(bytes)
    });
    for harmed in flipped.chain([None]) {
        let memory = whole.kill();
        memory.tamper(&first, harmed);
        assert_ne!(reader(&memory).verify().unwrap().damage, []);
    }
}

#[test]
fn a_fault_at_any_operation_leaves_the_old_log_or_the_new() {
    let start = Memory::new();
    let before = stories(&woven(&start));
    let after = [before[0].clone(), String::new(), before[2].clone()];
    for (operation, fault) in (0..).flat_map(|at| [(at, Fault::Crash), (at, Fault::Error)]) {
        let memory = start.kill();
        let log = open(&memory, tiny());
        let started = memory.operations();
        memory.inject(operation, fault);
        let compacted = log.compact(&retiring(&log, &[2])).is_ok();
        if memory.operations() <= started + operation {
            return assert!(compacted && operation > 15);
        }
        let said = append(&log, &say(4, 0, "since")).is_ok();
        assert_eq!(said, fault == Fault::Error);

        let cuts = (0..6).map(|seed| memory.power_cut(operation * 6 + seed));
        for memory in cuts.chain([memory.kill()]) {
            assert_eq!(reader(&memory).verify().unwrap().damage, [], "{fault:?} at {operation}");
            let log = open(&memory, tiny());
            assert!([&before, &after].contains(&&stories(&log)), "{fault:?} at {operation}");
            assert_eq!((story(&log, 4) == "since", log.revision(stream(2)).unwrap()), (said, 8));
            log.compact(&retiring(&log, &[2])).unwrap();
            assert_eq!(stories(&log), after);
            let files = memory
                .files()
                .into_keys()
                .filter(|path| path.starts_with("log/0") || path.ends_with(".draft"));
            assert_eq!(files.count(), Listing::of(&memory).unwrap().live().len());
        }
    }
}

#[test]
fn a_full_disk_leaves_the_log_as_it_was() {
    let memory = Memory::new();
    let log = woven(&memory);
    let before = (stories(&log), memory.files());
    memory.set_full(true);
    assert!(matches!(log.compact(&retiring(&log, &[2])), Err(Error::Io(_))));
    assert_eq!((stories(&log), memory.files()), before);
}

#[test]
fn the_index_and_snapshots_are_ready_for_the_next_start_and_checkpoints_are_dropped() {
    let memory = Memory::new();
    let log = woven(&memory);
    [1, 2].into_iter().for_each(|number| log.save_snapshot(stream(number), 8, b"state"));
    log.save_checkpoint("list", log.head(), b"folded");
    log.compact(&retiring(&log, &[2])).unwrap();

    let memory = memory.kill();
    let summary = memory.files().remove("index/summary");
    let log = open(&memory, tiny());
    assert_eq!([1, 2].map(|number| log.snapshot(stream(number))), [Some((8, b"state".to_vec())), None]);
    assert_eq!((log.checkpoint("list"), memory.files().remove("index/summary")), (None, summary));
}

#[test]
fn a_scan_that_a_compaction_overtakes_goes_on_where_it_was() {
    let memory = Memory::new();
    let log = woven(&memory);
    let mut positions = Vec::new();
    let next = reader(&memory).scan(1, true, |event| {
        if event.position == 1 {
            log.compact(&retiring(&log, &[2])).unwrap();
        }
        positions.extend((event.stream == stream(1)).then_some(event.position));
        ControlFlow::Continue(())
    });
    assert_eq!((next.unwrap(), positions), (25, (1..25).step_by(3).collect()));
}

#[test]
fn appends_and_readers_go_on_beside_compactions_on_a_real_disk() {
    let profile = tempfile::tempdir().unwrap();
    let log = Log::open(profile.path(), Options { unindexed_bytes_max: 4000, ..tiny() }).unwrap();
    let done = AtomicBool::new(false);
    let said = std::thread::scope(|threads| {
        let writer = threads.spawn(|| {
            let mut said = 0;
            while !done.load(Ordering::SeqCst) {
                tell(&log, 1, ["on"]);
                said += 1;
                let history = log.read_range(stream(1), .., true).unwrap();
                assert_eq!((history.events.len(), history.damaged), (said, false));
            }
            said
        });
        threads.spawn(|| {
            while !done.load(Ordering::SeqCst) {
                assert_eq!(Reader::open(profile.path()).unwrap().verify().unwrap().damage, []);
            }
        });
        let rounds = (2..10).try_for_each(|number| {
            tell(&log, number, ["short", "lived"]);
            log.compact(&retiring(&log, &[number])).map(drop)
        });
        done.store(true, Ordering::SeqCst);
        rounds.unwrap();
        writer.join().unwrap()
    });
    assert_eq!(log.damage(), []);
    log.close().unwrap();
    assert_eq!(seen(&Reader::open(profile.path()).unwrap()), vec!["on"; said].join(" "));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_mix_of_commits_compactions_and_power_cuts_matches_the_model(
        steps in prop::collection::vec((0..5u8, prop::collection::btree_set(0..4u8, 1..4), 0..50u64), 1..30),
    ) {
        let mut memory = Memory::new();
        let mut log = open(&memory, tiny());
        let (mut revisions, mut words) = ([0; 4], [const { Vec::<String>::new() }; 4]);
        for (kind, numbers, chance) in steps {
            let numbers: Vec<u8> = numbers.into_iter().collect();
            if kind < 3 {
                append(&log, &together(numbers.iter().map(|&n| say(n, revisions[n as usize], &chance.to_string())))).unwrap();
                for number in numbers.into_iter().map(usize::from) {
                    revisions[number] += 1;
                    words[number].push(chance.to_string());
                }
                continue;
            }
            if kind == 4 {
                memory.inject(chance, Fault::Crash);
            }
            let compacted = log.compact(&retiring(&log, &numbers)).is_ok();
            if kind == 4 {
                memory = memory.power_cut(chance);
                log = open(&memory, tiny());
            }
            let gone = numbers.iter().all(|&number| story(&log, number).is_empty());
            prop_assert!(gone || kind == 4, "{compacted}");
            numbers.iter().filter(|_| gone).for_each(|&number| words[number as usize].clear());
            for number in 0..4 {
                prop_assert_eq!(story(&log, number), words[number as usize].join(" "));
                prop_assert_eq!(log.revision(stream(number)).unwrap(), revisions[number as usize]);
            }
            prop_assert_eq!(log.head(), revisions.iter().sum::<u64>());
            prop_assert_eq!(reader(&memory).verify().unwrap().damage, []);
        }
    }
}
