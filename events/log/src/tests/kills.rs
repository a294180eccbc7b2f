//! Real processes, killed while they write to a real disk.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::*;

const KILLS: u64 = 200;
const WRITERS: u8 = 4;
/// Set for the process that is to be killed, which is this same test run again.
const VICTIM_PROFILE: &str = "DAYBOOK_TEST_VICTIM_PROFILE";

fn options() -> Options {
    Options { segment_bytes: 8 << 10, unindexed_bytes_max: 4 << 10, ..Options::default() }
}

#[test]
fn two_hundred_kills_lose_no_acknowledged_commit() {
    if let Some(profile) = std::env::var_os(VICTIM_PROFILE) {
        return write_until_killed(profile.into());
    }
    let profile = tempfile::tempdir().unwrap();
    let mut acknowledged = [0; WRITERS as usize];
    for kill in 0..KILLS {
        let mut victim = Command::new(std::env::current_exe().unwrap())
            .args(["two_hundred_kills", "--nocapture"])
            .env(VICTIM_PROFILE, profile.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines().map(Result::unwrap);
        // One kill in four falls during recovery, and the others among the writes.
        let signal = if kill % 4 == 0 { "opening" } else { "opened" };
        assert!(lines.any(|line| line.ends_with(signal)), "the victim failed to start");
        std::thread::sleep(Duration::from_micros(kill * 7919 % 12_000));
        victim.kill().unwrap();
        victim.wait().unwrap();
        for line in lines {
            if let Some((writer, revision)) =
                line.strip_prefix("saved ").and_then(|rest| rest.split_once(' '))
            {
                let (writer, revision): (usize, u64) = (writer.parse().unwrap(), revision.parse().unwrap());
                // Had a kill lost a commit, its revision would be acknowledged a second time.
                assert!(revision > acknowledged[writer], "kill {kill} undid a commit");
                acknowledged[writer] = revision;
            }
        }
    }

    let log = Log::open(profile.path(), options()).unwrap();
    for (writer, acknowledged) in (0..).zip(acknowledged) {
        let revision = log.revision(stream(writer)).unwrap();
        assert!(revision >= acknowledged && acknowledged > 0);
        let expected = (0..revision).map(|number| number.to_string()).collect::<Vec<_>>().join(" ");
        assert_eq!(story(&log, writer), expected);
        assert_eq!(story(&log, WRITERS + writer), expected, "commits are atomic");
    }
    assert_eq!(Reader::open(profile.path()).unwrap().verify().unwrap().damage, []);
    log.close().unwrap();
}

/// Ends by itself if its parent has gone, since printing then fails.
fn write_until_killed(profile: PathBuf) {
    println!("opening");
    let log = &Log::open(profile, options()).unwrap();
    println!("opened");
    std::thread::scope(|threads| {
        for writer in 0..WRITERS {
            threads.spawn(move || {
                for expected in log.revision(stream(writer)).unwrap().. {
                    let scope =
                        Scope { id: Uuid::from_u64_pair(writer.into(), expected / 16), expires: None };
                    let halves = [writer, WRITERS + writer];
                    append(log, &together(halves.map(|n| say_in(scope, n, expected, &expected.to_string()))))
                        .unwrap();
                    println!("saved {writer} {}", expected + 1);
                }
            });
        }
    });
}
