use std::fs;

use super::*;

const BASE: &str = "one\n\ntwo\n\nthree\n\nfour\n";

/// A vault with `a.md` open in a stand-in for the editor.
struct Desk {
    folder: tempfile::TempDir,
    vault: Vault,
    note: OpenNote,
    editor: String,
}

impl Desk {
    fn with(bytes: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.md"), bytes).unwrap();
        let vault = Vault::open(folder.path()).unwrap();
        let note = OpenNote::new(NotePath::new("a.md").unwrap());
        let mut desk = Self { folder, vault, note, editor: String::new() };
        desk.settle();
        desk
    }

    fn types(&mut self, old: &str, new: &str) {
        self.editor = self.editor.replacen(old, new, 1);
        self.note.edited();
    }

    fn outside(&mut self, text: Option<&str>) {
        let path = self.folder.path().join("a.md");
        text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        self.note.touched();
    }

    fn begin(&mut self) -> Option<Outcome> {
        self.note.flush();
        Some(self.note.start(|| self.editor.clone())?.run(&self.vault))
    }

    fn end(&mut self, outcome: Outcome) -> Update {
        let update = self.note.finish(outcome);
        match &update {
            Update::Reload { text, .. } => self.editor = text.to_string(),
            Update::Merge(text) => self.editor = text.clone(),
            _ => {}
        }
        update
    }

    /// Runs jobs until none is left or one fails, and returns what the editor was told.
    fn settle(&mut self) -> Vec<Update> {
        let mut updates = Vec::new();
        while let Some(outcome) = self.begin() {
            updates.push(self.end(outcome));
            if self.note.failure().is_some() {
                break;
            }
        }
        updates.retain(|update| *update != Update::None);
        updates
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

#[test]
fn opening_writes_nothing() {
    let mut desk = Desk::with("\u{feff}one\r\ntwo");
    assert_eq!(desk.editor, "\u{feff}one\r\ntwo");
    assert!(desk.begin().is_none());
    assert_eq!(desk.note.saving(), Saving::Done);
}

#[test]
fn our_own_save_does_not_reload_the_editor() {
    let mut desk = Desk::with(BASE);
    desk.types("one", "ONE");
    desk.settle();
    desk.note.touched();
    assert_eq!(desk.settle(), []);
    assert_eq!(desk.file("a.md"), desk.editor);
}

#[test]
fn typing_during_a_save_is_saved_next() {
    let mut desk = Desk::with(BASE);
    desk.types("one", "ONE");
    let save = desk.begin().unwrap();
    desk.types("two", "TWO");
    assert!(desk.begin().is_none(), "one job runs at a time");
    desk.end(save);
    assert_eq!(desk.note.saving(), Saving::Underway);
    desk.settle();
    assert_eq!(desk.file("a.md"), "ONE\n\nTWO\n\nthree\n\nfour\n");
}

#[test]
fn a_clean_note_follows_its_file() {
    let mut desk = Desk::with(BASE);
    desk.outside(Some("new\n"));
    assert_eq!(desk.settle(), [Update::Reload { previous: File::Holds(BASE.into()), text: "new\n".into() }]);
}

#[test]
fn changes_to_different_lines_are_merged_even_while_typing_goes_on() {
    let mut desk = Desk::with(BASE);
    desk.types("one", "ONE");
    desk.outside(Some(&BASE.replace("four", "FOUR")));
    let save = desk.begin().unwrap();
    desk.types("ONE", "ONE!");
    desk.end(save);
    desk.settle();
    assert_eq!(desk.file("a.md"), "ONE!\n\ntwo\n\nthree\n\nFOUR\n");
    assert_eq!(desk.editor, desk.file("a.md"));
}

#[test]
fn changes_to_one_line_keep_both_texts() {
    let mut desk = Desk::with(BASE);
    desk.outside(Some(&BASE.replace("one", "theirs")));
    let read = desk.begin().unwrap();
    desk.types("one", "mine");
    desk.end(read);
    assert_eq!(desk.settle(), [Update::Diverted { original: NotePath::new("a.md").unwrap() }]);
    desk.types("two", "more");
    desk.settle();
    assert_eq!(desk.file("a.md"), BASE.replace("one", "theirs"));
    assert_eq!(desk.file("a (conflicted copy).md"), "mine\n\nmore\n\nthree\n\nfour\n");
}

#[test]
fn typing_is_never_merged_into_a_passage_that_was_rewritten() {
    let mut desk = Desk::with("hello again \n");
    desk.types("again ", "again now");
    desk.outside(Some("outside\n"));
    desk.settle();
    assert_eq!(desk.file("a.md"), "outside\n");
    assert_eq!(desk.file("a (conflicted copy).md"), "hello again now\n");
}

#[test]
fn a_note_deleted_outside_loses_no_typing() {
    let mut desk = Desk::with(BASE);
    desk.types("one", "ONE");
    desk.outside(None);
    assert_eq!(desk.settle(), [Update::Recreated]);
    assert_eq!(desk.file("a.md"), desk.editor);
}

#[test]
fn a_clean_note_deleted_outside_stays_deleted_but_readable() {
    let mut desk = Desk::with(BASE);
    desk.outside(None);
    desk.settle();
    assert_eq!((desk.note.file(), desk.editor.as_str()), (&File::Absent, BASE));
    assert!(!desk.folder.path().join("a.md").exists());
}

#[test]
fn a_failed_save_holds_the_text_until_a_retry_works() {
    let mut desk = Desk::with(BASE);
    let path = desk.folder.path().join("a.md");
    let writable = fs::metadata(&path).unwrap().permissions();
    let mut locked = writable.clone();
    locked.set_readonly(true);
    desk.types("one", "ONE");
    fs::set_permissions(&path, locked).unwrap();
    desk.settle();
    assert_eq!(desk.note.saving(), Saving::Failed);

    fs::set_permissions(&path, writable).unwrap();
    desk.settle();
    assert_eq!((desk.note.saving(), desk.note.failure()), (Saving::Done, None));
    assert_eq!(desk.file("a.md"), desk.editor);
}

#[test]
fn a_file_that_is_not_utf8_opens_read_only() {
    assert_eq!(Desk::with(b"caf\xe9").note.read_only(), Some(ReadOnly::NotUtf8));
}
