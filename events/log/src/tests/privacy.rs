use super::*;
use crate::keys;
use crate::storage::Fault;

const EXPIRING: Scope = Scope { id: Uuid::from_u128(100), expires: Some(1000) };

#[test]
fn no_file_holds_plain_content_or_is_open_to_others() {
    let folder = tempfile::tempdir().unwrap();
    let log = Log::open(folder.path().join("profile"), tiny()).unwrap();
    tell(&log, 1, ["MARKER"; 30]);
    append(&log, &say_in(Scope { expires: Some(u64::MAX), ..EXPIRING }, 2, 0, "MARKER")).unwrap();
    log.close().unwrap();

    let paths = paths_in(folder.path());
    let holds = |text: &[u8]| {
        let files = paths.iter().filter_map(|path| std::fs::read(path).ok());
        files.into_iter().any(|bytes| bytes.windows(text.len()).any(|window| window == text))
    };
    assert!(holds(b"said") && !holds(b"MARKER"));
    #[cfg(unix)]
    for path in &paths {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn the_same_content_never_seals_to_the_same_bytes() {
    let key = crate::cipher::Key([1; 32]);
    let sealed: std::collections::HashSet<_> =
        (0..200).map(|_| key.seal(stream(1), 1, b"same").unwrap()).collect();
    assert_eq!(sealed.len(), 200);
}

#[test]
fn erased_content_is_gone_for_good_and_its_facts_stay() {
    let memory = Memory::new();
    let log = open(&memory, plain());
    tell(&log, 1, ["secret"]);
    tell(&log, 2, ["kept"]);
    assert_eq!(story(&log, 1), "secret");
    append(&log, &erase(scope(1))).unwrap();

    let check = |log: &Log, memory: &Memory| {
        assert!(matches!(append(log, &say(1, 1, "more")), Err(AppendError::Erased { .. })));
        log.prepare(scope(1)).unwrap();
        assert!(!memory.files().contains_key(&keys::path(scope(1))));
        assert_eq!(story(log, 1), "<erased>");
        assert_eq!(log.read_range(stream(1), .., false).unwrap().events[0].facts, b"said");
        assert_eq!(seen(&reader(memory)), "<erased> kept");
        assert_eq!(reader(memory).verify().unwrap().damage, []);
    };
    check(&log, &memory);
    let memory = memory.power_cut(1);
    check(&open(&memory, plain()), &memory);
}

#[test]
fn an_erasure_cut_short_hides_the_content_at_once_and_is_finished_at_the_next_start() {
    let memory = Memory::new();
    let log = open(&memory, plain());
    tell(&log, 1, ["secret"]);
    memory.inject(2, Fault::Crash);
    append(&log, &erase(scope(1))).unwrap();

    let memory = memory.kill();
    assert!(memory.files().contains_key(&keys::path(scope(1))));
    assert_eq!(seen(&reader(&memory)), "<erased>");
    open(&memory, plain());
    assert!(!memory.files().contains_key(&keys::path(scope(1))));
}

#[test]
fn a_removed_key_cannot_come_back_with_a_power_cut() {
    for (after, seed) in (2..10).flat_map(|after| (0..4).map(move |seed| (after, seed))) {
        let memory = Memory::new();
        let log = open(&memory, plain());
        tell(&log, 1, ["secret"]);
        memory.inject(after, Fault::Error);
        append(&log, &erase(scope(1))).unwrap();
        assert_eq!(story(&log, 1), "<erased>");

        assert!(!memory.power_cut(seed).files().contains_key(&keys::path(scope(1))));
    }
}

#[test]
fn an_expiring_scope_can_be_erased_early() {
    let memory = Memory::new();
    append(&open(&memory, TestClock::default().options()), &say_in(EXPIRING, 1, 0, "secret")).unwrap();
    append(&open(&memory, TestClock::default().options()), &erase(EXPIRING)).unwrap();
    assert!(!memory.files().contains_key(&keys::path(EXPIRING)));
}

#[test]
fn a_key_is_destroyed_by_the_first_read_or_start_after_it_expires() {
    for restart in [false, true] {
        let (memory, clock) = (Memory::new(), TestClock::default());
        let mut log = open(&memory, clock.options());
        append(&log, &say_in(EXPIRING, 1, 0, "secret")).unwrap();
        clock.set(999);
        assert_eq!(story(&log, 1), "secret");

        clock.set(1000);
        assert_eq!(seen(&reader(&memory)), "<expired>");
        if restart {
            log.close().unwrap();
            log = open(&memory, clock.options());
        } else {
            assert_eq!(story(&log, 1), "<expired>");
        }
        assert!(!memory.files().contains_key(&keys::path(EXPIRING)));

        assert!(matches!(append(&log, &say_in(EXPIRING, 1, 1, "more")), Err(AppendError::Erased { .. })));
        for now in [1000, 0] {
            clock.set(now);
            assert_eq!((story(&log, 1).as_str(), log.damage()), ("<expired>", Vec::new()));
        }
    }
}

#[test]
fn a_key_that_expired_on_a_full_disk_is_not_damage_once_the_clock_goes_back() {
    let (memory, clock) = (Memory::new(), TestClock::default());
    let log = open(&memory, clock.options());
    append(&log, &say_in(EXPIRING, 1, 0, "secret")).unwrap();
    memory.set_full(true);
    clock.set(1000);
    assert_eq!(story(&log, 1), "<expired>");
    assert!(!memory.files().contains_key(&keys::path(EXPIRING)));

    clock.set(999);
    memory.set_full(false);
    let log = open(&memory.power_cut(1), clock.options());
    assert_eq!((story(&log, 1).as_str(), log.damage()), ("<expired>", Vec::new()));
}

#[test]
fn a_scope_that_a_wrong_clock_expired_takes_content_again_once_the_clock_is_right() {
    let (memory, clock) = (Memory::new(), TestClock::default());
    let log = open(&memory, clock.options());
    append(&log, &say_in(EXPIRING, 1, 0, "before")).unwrap();
    clock.set(1_000_000);
    assert_eq!(story(&log, 1), "<expired>");

    clock.set(1);
    append(&log, &say_in(EXPIRING, 1, 1, "after")).unwrap();
    let log = open(&memory.power_cut(1), clock.options());
    assert_eq!(story(&log, 1), "<expired> after");
    assert_eq!(log.reader().verify().unwrap().damage, []);
}

#[test]
fn a_prepared_scope_leaves_its_first_commit_one_write_and_one_sync() {
    let memory = Memory::new();
    let log = open(&memory, plain());
    tell(&log, 1, ["one"]);
    log.prepare(scope(2)).unwrap();
    let before = memory.operations();
    tell(&log, 2, ["two"]);
    assert_eq!(memory.operations() - before, 2);
}

#[test]
fn hashes_are_stable_in_a_profile_and_differ_between_profiles() {
    let memory = Memory::new();
    let log = open(&memory, plain());
    let hash = log.hash(b"note");
    assert_ne!(log.hash(b"other"), hash);
    assert_ne!(open(&Memory::new(), plain()).hash(b"note"), hash);
    assert_eq!(open(&memory.power_cut(1), plain()).hash(b"note"), hash);
}

#[test]
fn a_log_without_its_keys_still_gives_its_facts() {
    let memory = Memory::new();
    tell(&open(&memory, plain()), 1, ["secret"]);
    memory.files().keys().filter(|path| path.starts_with("keys/")).for_each(|path| memory.tamper(path, None));

    let log = open(&memory, plain());
    assert_eq!(story(&log, 1), "<missing>");
    assert_eq!(log.damage().len(), 2);
    assert!(!memory.files().contains_key(keys::HASH_KEY));
}
