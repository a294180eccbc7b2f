use tokio::task::JoinSet;

use super::*;
use crate::storage::Fault;
use crate::{COMMIT_BYTES_MAX, Error};

#[test]
fn a_commit_reads_back_as_it_was_given() {
    let log = open(&Memory::new(), plain());
    tell(&log, 2, ["before"]);
    let commit = Commit { time: 77, header: b"who".into(), ..together([say(1, 0, "one"), say(2, 1, "two")]) };

    assert_eq!(append(&log, &commit).unwrap(), Committed { first: 2, repeated: false });
    let expected = StoredEvent {
        position: 3,
        stream: stream(2),
        revision: 2,
        time: 77,
        command: commit.command,
        header: b"who".into(),
        facts: b"said".into(),
        content: Content::Present(b"two".into()),
    };
    assert_eq!(log.read_range(stream(2), 2.., true).unwrap().events, [expected]);
    assert_eq!(log.head(), 3);
}

#[test]
fn one_stale_revision_refuses_the_whole_commit() {
    let log = open(&Memory::new(), plain());
    tell(&log, 2, ["saved"]);
    for expected in [0, 2, u64::MAX] {
        let refusal = append(&log, &together([say(1, 0, "new"), say(2, expected, "late")]));
        assert!(matches!(refusal, Err(AppendError::Stale { stream: s, actual: 1 }) if s == stream(2)));
    }
    assert_eq!([story(&log, 1), story(&log, 2)], ["", "saved"]);
}

#[test]
fn an_append_without_records_only_checks_its_revision() {
    let log = open(&Memory::new(), plain());
    tell(&log, 2, ["guard"]);
    let guarded = |expected| {
        let mut commit = together([say(2, expected, ""), say(1, 0, "one")]);
        commit.appends[0].records.clear();
        append(&log, &commit)
    };
    assert!(matches!(guarded(0), Err(AppendError::Stale { actual: 1, .. })));
    guarded(1).unwrap();
    assert_eq!([story(&log, 1), story(&log, 2)], ["one", "guard"]);
}

#[test]
fn a_commit_may_name_a_stream_twice_if_the_revisions_follow() {
    let log = open(&Memory::new(), plain());
    assert!(append(&log, &together([say(1, 0, "a"), say(1, 0, "b")])).is_err());
    append(&log, &together([say(1, 0, "a"), say(1, 1, "b")])).unwrap();
    assert_eq!(story(&log, 1), "a b");
}

#[test]
fn a_commit_applies_once_however_late_it_is_repeated() {
    let memory = Memory::new();
    let log = open(&memory, tiny());
    let commit = say(1, 0, "once");
    append(&log, &commit).unwrap();
    tell(&log, 1, ["later"; 20]);

    let log = open(&memory.kill(), tiny());
    assert_eq!(append(&log, &commit).unwrap(), Committed { first: 1, repeated: true });
    append(&log, &erase(scope(1))).unwrap();
    assert_eq!(append(&log, &commit).unwrap(), Committed { first: 1, repeated: true });
    assert_eq!(log.head(), 21);
}

#[tokio::test]
async fn waiting_commits_share_one_write_and_one_sync() {
    let memory = Memory::new();
    let log = open(&memory, Options::default());
    log.append(&say(0, 0, "first")).await.unwrap();
    let before = memory.operations();

    let answers = at_once(&log, (1..=20).map(|number| say_in(scope(0), number, 0, "hello"))).await;
    assert!(answers.iter().all(Result::is_ok));
    assert_eq!((log.head(), memory.operations() - before), (21, 2));
}

#[tokio::test]
async fn of_rivals_in_one_group_exactly_one_wins() {
    let log = open(&Memory::new(), plain());
    let winner = say(1, 0, "first");
    let answers = at_once(&log, [winner.clone(), say(1, 0, "second"), winner]).await;
    assert!(matches!(
        answers[..],
        [
            Ok(Committed { repeated: false, .. }),
            Err(AppendError::Stale { actual: 1, .. }),
            Ok(Committed { repeated: true, .. })
        ]
    ));
    assert_eq!(story(&log, 1), "first");
}

#[tokio::test]
async fn content_waiting_behind_an_erasure_is_refused() {
    let log = open(&Memory::new(), plain());
    let answers = at_once(&log, [erase(scope(1)), say(1, 0, "late")]).await;
    assert!(matches!(answers[..], [Ok(_), Err(AppendError::Erased { .. })]));
}

#[tokio::test]
async fn a_caller_that_gives_up_does_not_strand_the_others() {
    let log = open(&Memory::new(), plain());
    let impatient = async {
        let commit = say(1, 0, "one");
        tokio::select! { biased; _ = log.append(&commit) => {}, () = async {} => {} }
    };
    let commit = say(2, 0, "two");
    let ((), patient) = tokio::join!(impatient, log.append(&commit));
    patient.unwrap();
    assert_eq!(story(&log, 2), "two");
}

#[test]
fn a_full_disk_acknowledges_nothing_and_retry_loses_nothing() {
    let memory = Memory::new();
    tell(&open(&memory, tiny()), 1, ["old"; 10]);
    memory.set_full(true);
    let log = open(&memory, tiny());
    let commits = [say(1, 10, "new"), say(2, 0, "other")];
    for commit in &commits {
        let Err(AppendError::Write(cause)) = append(&log, commit) else { panic!("the disk is full") };
        assert_eq!(cause.kind(), std::io::ErrorKind::StorageFull);
    }
    assert_eq!(story(&log, 1), ["old"; 10].join(" "));

    memory.set_full(false);
    assert!(commits.iter().all(|commit| !append(&log, commit).unwrap().repeated));
    assert_eq!(seen(&reader(&memory.power_cut(1))), ["old"; 10].join(" ") + " new other");
}

#[test]
fn a_commit_whose_sync_failed_gives_way_to_the_next() {
    let memory = Memory::new();
    let log = open(&memory, plain());
    tell(&log, 1, ["one"]);
    memory.inject(1, Fault::Error);
    assert!(append(&log, &say(1, 1, &"abandoned".repeat(50))).is_err());
    tell(&log, 1, ["two"]);
    log.close().unwrap();

    assert_eq!(story(&open(&memory, plain()), 1), "one two");
    assert_eq!(reader(&memory).verify().unwrap().damage, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn both_sides_of_the_largest_note_fit_in_a_commit_and_the_limit_is_refused() {
    let profile = tempfile::tempdir().unwrap();
    let log = Log::open(profile.path(), Options::default()).unwrap();
    let note = "x".repeat(16 << 20);
    log.append(&together([say(1, 0, &note), say(1, 1, &note)])).await.unwrap();
    assert_eq!(story(&log, 1).len(), 2 * note.len() + 1);

    let refusal = log.append(&say(1, 2, &"x".repeat(COMMIT_BYTES_MAX))).await;
    assert!(matches!(refusal, Err(AppendError::TooLarge)));
    log.close().unwrap();
}

#[test]
fn a_profile_has_one_owner_and_is_free_once_closed() {
    let profile = tempfile::tempdir().unwrap();
    for round in 0..20 {
        let log = Log::open(profile.path(), tiny()).unwrap();
        assert!(matches!(Log::open(profile.path(), tiny()), Err(Error::Locked)));
        tell(&log, 1, ["again"; 3]);
        assert_eq!(log.head(), 3 * (round + 1));
        log.close().unwrap();
        assert!(matches!(append(&log, &say(2, 0, "late")), Err(AppendError::Closed)));
    }
}

/// Appends the commits concurrently, and returns the answers in the same order.
async fn at_once(
    log: &Log,
    commits: impl IntoIterator<Item = Commit>,
) -> Vec<Result<Committed, AppendError>> {
    let mut tasks = JoinSet::new();
    for (number, commit) in commits.into_iter().enumerate() {
        let log = log.clone();
        tasks.spawn(async move { (number, log.append(&commit).await) });
    }
    let mut answers = tasks.join_all().await;
    answers.sort_by_key(|(number, _)| *number);
    answers.into_iter().map(|(_, answer)| answer).collect()
}
