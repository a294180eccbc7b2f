use proptest::prelude::*;

use super::*;
use crate::frame::{Frame, Header, Kind, Place};
use crate::{Error, FORMAT_VERSION, Problem, codec};

fn segment_of(frames: &[(Kind, u32, &[u8])]) -> Vec<u8> {
    let (mut bytes, mut first) = (Vec::new(), 1);
    for &(kind, events, body) in frames {
        let place = Place::start_of(0, 1).after(bytes.len());
        first = Frame::write(&mut bytes, place, Header { kind, synced: place.offset, first, events }, body)
            .next();
    }
    bytes
}

#[test]
fn a_log_in_a_newer_format_is_refused_untouched() {
    let profile = tempfile::tempdir().unwrap();
    let bytes = segment_of(&[(Kind::Format, 0, &codec::encode(&(FORMAT_VERSION + 1, "and more")))]);
    let path = profile.path().join(FIRST_SEGMENT);
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(&path, &bytes).unwrap();

    assert!(matches!(Log::open(profile.path(), plain()), Err(Error::NewerFormat { found: 2 })));
    assert!(matches!(Reader::open(profile.path()), Err(Error::NewerFormat { found: 2 })));
    assert_eq!((paths_in(profile.path()).len(), std::fs::read(&path).unwrap()), (2, bytes));
}

/// These bytes are a published format. If this fails, old profiles no longer open.
#[test]
fn a_profile_in_format_1_opens() {
    const SEGMENT: &str = "\
        db4c47eb842def01010000000000000001000000000000000000000001db4c472261437e02c300000000000000010000\
        0000000000020000001038aea55b9822401494eab0a5029a2bbd4d0377686f0110000000000000000000000000000000\
        020110000000000000000000000000000000010001000104736169640110000000000000000000000000000000010021\
        0518cd4d7bf95dc267ea90ab9ce4738a0d897aa81b759bafcf0e760be032d81f56011000000000000000000000000000\
        000002000000010473616964011000000000000000000000000000000002001c812f2d628a3e5c90ec163da18db34f8b\
        ab9e29cb526444933318882fdb4c474e2a06b30328000000fc0000000300000000000000000000000002011000000000\
        0000000000000000000000010101100000000000000000000000000000000201";
    const KEY: &str = "6d23ac61c92c6856c86533a63c1fd7a8fce872bfa5a244e926482f8bc32dc7ee4ad736bc";
    let bytes = |hex: &str| {
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
    };
    let memory = Memory::new();
    memory.tamper("log/00000000000000000001.segment", Some(bytes(SEGMENT)));
    memory.tamper("keys/00000000-0000-0000-0000-000000000001", Some(bytes(KEY)));

    let log = open(&memory, plain());
    assert_eq!([story(&log, 1), story(&log, 2)], ["hello", "<erased>"]);
    let event = log.read_range(stream(1), .., false).unwrap().events.remove(0);
    assert_eq!((event.time, &event.header[..], &event.facts[..]), (77, &b"who"[..], &b"said"[..]));
    assert_eq!(log.unfinished(), [stream(1)]);
}

#[test]
fn a_revision_out_of_order_is_damage_even_under_a_good_checksum() {
    let body =
        |expected| crate::body::CommitBody::encode(&say(1, expected, ""), &[], |_, _, _, _| Ok(Vec::new()));
    let memory = Memory::new();
    let bytes = segment_of(&[(Kind::Commit, 1, &body(0).unwrap()), (Kind::Commit, 1, &body(5).unwrap())]);
    memory.tamper(FIRST_SEGMENT, Some(bytes));
    assert_eq!(reader(&memory).verify().unwrap().damage[0].problem, Problem::WrongRevision);
}

#[test]
fn a_commit_must_hold_as_many_events_as_its_frame_says() {
    let body = crate::body::CommitBody::encode(&say(1, 0, ""), &[], |_, _, _, _| Ok(Vec::new())).unwrap();
    let is_read = |events| {
        let memory = Memory::new();
        memory.tamper(FIRST_SEGMENT, Some(segment_of(&[(Kind::Commit, events, &body)])));
        reader(&memory).verify().is_ok()
    };
    assert_eq!([0, 1, 2].map(is_read), [false, true, false]);
}

#[test]
fn a_frame_that_claims_an_absurd_position_is_not_believed() {
    let mut bytes = segment_of(&[(Kind::Format, 0, &codec::encode(&FORMAT_VERSION))]);
    let place = Place::start_of(0, 1).after(bytes.len());
    let header = Header { kind: Kind::Doubt, synced: u32::MAX, first: 1 << 60, events: 0 };
    Frame::write(&mut bytes, place, header, &codec::encode(&crate::Cause::Restored));
    let memory = Memory::new();
    memory.tamper(FIRST_SEGMENT, Some(bytes));
    assert_eq!(reader(&memory).verify().unwrap().head, 0);
}

#[test]
fn the_codec_refuses_trailing_bytes_and_absurd_lengths() {
    assert_eq!(codec::decode::<String>(&codec::encode("text")).as_deref(), Ok("text"));
    assert!(codec::decode::<String>(&codec::encode(&("text", 0u8))).is_err());
    assert!(codec::decode::<String>(&codec::encode(&u64::MAX)).is_err());
    assert!(codec::decode::<Vec<u64>>(&codec::encode(&(1u64 << 40))).is_err());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn nonsense_under_a_good_checksum_is_an_error_and_never_a_panic(
        kind in prop_oneof![Just(Kind::Commit), Just(Kind::Seal)],
        body in prop::collection::vec(any::<u8>(), 3..80),
    ) {
        let memory = Memory::new();
        memory.tamper(FIRST_SEGMENT, Some(segment_of(&[(kind, 1, &body)])));
        prop_assert!(reader(&memory).verify().is_err());
    }
}
