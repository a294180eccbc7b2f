use std::fs;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::{Scratch, folder, note};
use crate::{Changes, Watch};

/// Only reached when a test is failing.
const PATIENCE: Duration = Duration::from_secs(30);

fn watch(scratch: &Scratch) -> (Watch, Receiver<Changes>) {
    let (sender, receiver) = mpsc::channel();
    (scratch.vault.watch(move |changes| drop(sender.send(changes))).unwrap(), receiver)
}

/// Every report up to that of a marker note, which is written now and so comes last.
fn reports(scratch: &Scratch, receiver: &Receiver<Changes>, marker: &str) -> Vec<Changes> {
    scratch.put(marker, "");
    let mut reports: Vec<Changes> = Vec::new();
    while !reports.last().is_some_and(|last| last.touches(&note(marker))) {
        reports.push(receiver.recv_timeout(PATIENCE).unwrap());
    }
    reports
}

#[test]
fn outside_changes_reach_the_tree_and_the_search() {
    let scratch = Scratch::with(&[
        ("edited.md", "old"),
        ("removed.md", "old"),
        ("from/a.md", "moved"),
        ("from 2/a.md", ""),
    ]);
    let (_watch, receiver) = watch(&scratch);
    assert_eq!(scratch.found("old").len(), 2);
    scratch.put("edited.md", "fresh");
    scratch.put("new/deep/b.md", "fresh");
    fs::remove_file(scratch.at("removed.md")).unwrap();
    fs::rename(scratch.at("from"), scratch.at("to")).unwrap();

    let heard = reports(&scratch, &receiver, "1.md");
    for path in ["edited.md", "removed.md", "from/a.md", "to/a.md", "new/deep/b.md"] {
        assert!(heard.iter().any(|changes| changes.touches(&note(path))), "{path}");
    }
    assert!(heard.iter().any(|changes| changes.tree.is_some()));
    assert_eq!(scratch.listed(), ["1.md", "edited.md", "from 2/a.md", "new/deep/b.md", "to/a.md"]);
    assert_eq!((scratch.found("old").len(), scratch.found("fresh").len()), (0, 2));

    scratch.put("to/a.md", "still watched");
    reports(&scratch, &receiver, "2.md");
    assert_eq!(scratch.found("still"), ["to/a.md"]);
}

#[test]
fn our_own_changes_show_without_waiting_for_the_watcher() {
    let scratch = Scratch::with(&[("a.md", "old")]);
    let _watch = watch(&scratch);
    assert_eq!(scratch.found("old"), ["a.md"]);
    scratch.vault.write(&note("a.md"), Some("old"), "fresh").unwrap();
    assert_eq!(scratch.found("fresh"), ["a.md"]);
    scratch.vault.move_note(&note("a.md"), &note("x/y/a.md")).unwrap();
    scratch.vault.move_folder(&folder("x"), &folder("z")).unwrap();
    assert_eq!(
        (scratch.listed(), scratch.found("fresh")),
        (vec!["z/y/a.md".into()], vec!["z/y/a.md".into()])
    );
}

// Elsewhere the system may replay the changes that set the vault up.
#[cfg(target_os = "linux")]
#[test]
fn reads_and_hidden_folders_are_not_reported_and_an_edit_keeps_the_tree() {
    let scratch = Scratch::with(&[("a.md", "text"), ("marker.md", "text"), (".git/index", "")]);
    let (_watch, receiver) = watch(&scratch);
    scratch.vault.read(&note("a.md")).unwrap();
    scratch.put(".git/b.md", "text");
    let [changes] = &reports(&scratch, &receiver, "marker.md")[..] else { panic!("more than one report") };
    assert!(changes.tree.is_none() && !changes.touches(&note("a.md")));
    assert_eq!(scratch.found("text"), ["a.md"]);
}

#[test]
fn a_flood_of_changes_is_coalesced_and_loses_nothing() {
    const NOTES: usize = 2500;
    let scratch = Scratch::with(&[]);
    let (_watch, receiver) = watch(&scratch);
    (0..NOTES).for_each(|number| scratch.put(&format!("{number}.md"), "flood"));
    let mut reports = 0;
    while scratch.vault.search("flood", NOTES).unwrap().len() < NOTES {
        receiver.recv_timeout(PATIENCE).unwrap();
        reports += 1;
    }
    assert!(reports + receiver.try_iter().count() < NOTES / 10);
    assert_eq!(scratch.listed().len(), NOTES);
}

#[test]
fn dropping_the_watch_ends_its_thread() {
    let scratch = Scratch::with(&[]);
    let (watch, receiver) = watch(&scratch);
    drop(watch);
    let end = std::iter::repeat_with(|| receiver.recv_timeout(PATIENCE)).find_map(Result::err);
    assert_eq!(end, Some(mpsc::RecvTimeoutError::Disconnected));
}

#[cfg(target_os = "linux")]
#[test]
fn a_vault_whose_folder_is_replaced_answers_from_the_new_one() {
    let scratch = Scratch::with(&[("a.md", "old")]);
    let (_watch, receiver) = watch(&scratch);
    fs::rename(scratch.vault.root(), scratch.vault.root().with_file_name("backup")).unwrap();
    assert!(receiver.recv_timeout(PATIENCE).unwrap().touches(&note("a.md")));
    assert!(scratch.vault.write(&note("b.md"), None, "").is_err());
    scratch.put("a.md", "fresh");
    assert_eq!(
        (scratch.vault.read(&note("a.md")).unwrap().text, scratch.found("fresh")),
        ("fresh".into(), vec!["a.md".into()])
    );
}
