use serde_json::json;

use super::{PATH, convert, update};
use crate::{Refusal, Snapshots};

fn read(snapshots: &Snapshots, note: &str) -> Vec<String> {
    snapshots.read(PATH, note, None).unwrap().blocks.into_iter().map(|block| block.id).collect()
}

/// The note with the block set to `X`, or `None` when the ID is stale.
#[track_caller]
fn mark(snapshots: &Snapshots, note: &str, id: &str) -> Option<String> {
    match snapshots.edit(PATH, note, &json!([update(id, "X")])) {
        Err(Refusal::Stale(_)) => None,
        edit => Some(edit.unwrap().unwrap().after()),
    }
}

/// Each letter stands for a paragraph.
#[track_caller]
fn follow(read_as: &str, index: usize, now: &str, expected: Option<&str>) {
    let note = |letters: &str| letters.chars().map(|letter| format!("{letter}\n\n")).collect::<String>();
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, &note(read_as));
    assert_eq!(mark(&snapshots, &note(now), &ids[index]), expected.map(note));
}

#[test]
fn an_id_needs_no_memory_while_its_note_is_unchanged() {
    let ids = read(&Snapshots::default(), "a\n\na\n");
    assert_eq!(mark(&Snapshots::default(), "a\n\na\n", &ids[1]).unwrap(), "a\n\nX\n");
    assert_eq!(mark(&Snapshots::default(), "b\n\na\n", &ids[1]), None);
}

#[test]
fn an_id_belongs_to_one_note() {
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, "a\n");
    assert!(matches!(
        snapshots.edit("copy.md", "a\n", &json!([update(&ids[0], "b")])),
        Err(Refusal::Stale(_))
    ));
}

#[test]
fn an_id_follows_its_block_through_other_peoples_edits() {
    follow("abc", 1, "nmabc", Some("nmaXc"));
    follow("abc", 1, "nbm", Some("nXm"));
    follow("atbt", 3, "nabt", Some("nabX"));
    follow("tt", 0, "ntt", Some("nXt"));
}

#[test]
fn an_id_never_lands_on_another_block() {
    follow("abc", 1, "anc", None);
    follow("atbt", 1, "abt", None);
    follow("atbc", 1, "abct", None);
    follow("ttt", 1, "tt", None);
    follow("tt", 0, "ttt", None);
    follow("tt", 0, "nt", None);
    follow("at", 1, "tat", Some("taX"));
}

#[test]
fn an_id_survives_our_own_edits_even_among_twins() {
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, "a\n\na\n\na\n");
    let mut note = "a\n\na\n\na\n".to_owned();
    for operation in [
        super::delete(&[&ids[0]]),
        convert(&[&ids[1]], "heading"),
        update(&ids[1], "b"),
        update(&ids[2], "c"),
    ] {
        note = snapshots.edit(PATH, &note, &json!([operation])).unwrap().unwrap().after();
    }
    assert_eq!(note, "# b\n\nc\n");
    assert_eq!(mark(&snapshots, &note, &ids[0]), None);
}

#[test]
fn ids_survive_a_partly_kept_edit_and_later_typing() {
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, "a\n\nb\n");
    let edit = snapshots.edit(PATH, "a\n\nb\n", &json!([update(&ids[0], "c"), update(&ids[1], "d")]));
    let note = format!("typed\n\n{}", edit.unwrap().unwrap().after_skipping(&[1]));
    assert_eq!(mark(&snapshots, &note, &ids[0]).unwrap(), "typed\n\nX\n\nb\n");
    assert_eq!(mark(&snapshots, &note, &ids[1]).unwrap(), "typed\n\nc\n\nX\n");
}

#[test]
fn a_rejected_edit_does_not_lead_an_id_to_a_block_that_reads_like_its_result() {
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, "a\n\nb\n");
    snapshots.edit(PATH, "a\n\nb\n", &json!([update(&ids[0], "b"), update(&ids[1], "c")])).unwrap();
    assert_eq!(mark(&snapshots, "b\n", &ids[0]), None);
}

#[test]
fn old_snapshots_are_forgotten() {
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, "a\n");
    (0..600).for_each(|count| drop(read(&snapshots, &format!("a\n\n{count}\n"))));
    assert_eq!(mark(&snapshots, "a\n\nb\n", &ids[0]), None);
}

#[test]
fn a_cursor_follows_its_block_or_is_refused() {
    let snapshots = Snapshots::default();
    let ids = read(&snapshots, "a\n\nb\n");
    assert_eq!(snapshots.read(PATH, "n\n\na\n\nb\n", Some(&ids[1])).unwrap().blocks[0].text, "b");
    assert_eq!(snapshots.read(PATH, "a\n", Some(&ids[1])), Err(Refusal::StaleCursor));
}

#[test]
fn a_selection_names_every_block_it_touches() {
    let (snapshots, note) = (Snapshots::default(), "one\n\n- two\n  - three\n- four\n");
    let ids = read(&snapshots, note);
    assert_eq!(snapshots.ids_touching(PATH, note, 2..8).unwrap(), ids[..2]);
    assert_eq!(snapshots.ids_touching(PATH, note, 10..21).unwrap(), ids[2..3]);
}
