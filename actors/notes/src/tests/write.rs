use std::fs;

use cap_std::fs::Dir;

use super::{Scratch, folder, note};
use crate::vault::leftover::{DraftName, SwapName};
use crate::vault::staged::{Replacement, Staged};
use crate::{Conflict, ReadOnly, Vault, VaultError, sample};

fn root(scratch: &Scratch) -> Dir {
    Dir::open_ambient_dir(scratch.vault.root(), cap_std::ambient_authority()).unwrap()
}

#[test]
fn a_write_stores_exactly_its_bytes_and_leaves_nothing_else() {
    let scratch = Scratch::with(&[]);
    let path = note("a/b/c.md");
    scratch.vault.write(&path, None, "\u{feff}one\r\n").unwrap();
    scratch.vault.write(&path, Some("\u{feff}one\r\n"), "\u{feff}two\r\nend").unwrap();
    assert_eq!(scratch.vault.read(&path).unwrap().text, "\u{feff}two\r\nend");
    assert_eq!(scratch.files(), ["a/b/c.md"]);
}

#[test]
fn a_write_never_overwrites_or_revives_what_it_did_not_expect() {
    let scratch = Scratch::with(&[("a.md", "theirs")]);
    assert_eq!(scratch.vault.write(&note("a.md"), None, "x"), Err(Conflict::Exists("a.md".into()).into()));
    assert_eq!(
        scratch.vault.write(&note("b.md"), Some(""), "x"),
        Err(Conflict::Removed(note("b.md")).into())
    );
    assert_eq!((scratch.files(), scratch.text("a.md")), (vec!["a.md".into()], "theirs".into()));
}

#[test]
fn an_outside_write_with_the_same_size_and_time_is_a_conflict_and_both_texts_survive() {
    let scratch = Scratch::with(&[("a.md", "first"), ("incoming", "other")]);
    let base = scratch.vault.read(&note("a.md")).unwrap();
    let time = fs::metadata(scratch.at("a.md")).unwrap().modified().unwrap();
    fs::File::options().write(true).open(scratch.at("incoming")).unwrap().set_modified(time).unwrap();
    fs::rename(scratch.at("incoming"), scratch.at("a.md")).unwrap();

    assert_eq!(
        scratch.vault.write(&base.path, Some(&base.text), "typed"),
        Err(Conflict::Changed(note("a.md")).into())
    );
    assert_eq!(scratch.vault.keep_copy(&base.path, "typed"), Ok(note("a (conflicted copy).md")));
    assert_eq!(scratch.vault.keep_copy(&base.path, "again"), Ok(note("a (conflicted copy 2).md")));
    let texts: Vec<_> = scratch.files().iter().map(|path| scratch.text(path)).collect();
    assert_eq!(texts, ["again", "typed", "other"]);
}

#[test]
fn a_save_that_lands_between_the_check_and_the_swap_is_kept() {
    let scratch = Scratch::with(&[("a.md", "base")]);
    let root = root(&scratch);
    let staged = Staged::new(&root, "ours", None).unwrap();
    scratch.put("a.md", "theirs");
    assert_eq!(staged.replace("a.md", "base").unwrap(), Replacement::Stale);
    assert_eq!((scratch.files(), scratch.text("a.md")), (vec!["a.md".into()], "theirs".into()));
}

#[cfg(unix)]
#[test]
fn leftovers_are_swept_but_displaced_text_becomes_a_note() {
    let sweeps: [fn(&Vault); 2] =
        [|vault| drop(vault.tree()), |vault| vault.write(&note("a-b.md"), Some("ours"), "later").unwrap()];
    for sweep in sweeps {
        let scratch = Scratch::with(&[("a-b.md", "ours"), (DraftName::random().as_str(), "ou")]);
        for held in ["base", "ours", "theirs"] {
            scratch.put(SwapName::new(&DraftName::random(), "a-b.md", "base", "ours").as_str(), held);
        }
        sweep(&scratch.vault);
        assert_eq!(scratch.files(), ["a-b (conflicted copy).md", "a-b.md"]);
        assert_eq!(scratch.text("a-b (conflicted copy).md"), "theirs");
    }
}

#[test]
fn a_sweep_leaves_a_write_in_progress_alone() {
    let scratch = Scratch::with(&[("a.md", "base")]);
    let root = root(&scratch);
    let staged = Staged::new(&root, "ours", None).unwrap();
    assert_eq!(scratch.listed(), ["a.md"]);
    assert_eq!(staged.replace("a.md", "base").unwrap(), Replacement::Done);
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_in_mid_write_leaves_a_whole_note_and_nothing_else() {
    use std::io::{BufRead, BufReader};
    const VAULT_VARIABLE: &str = "DAYBOOK_TEST_VAULT";
    let versions = ["a", "b"].map(|letter| letter.repeat(50_000));
    if let Some(folder) = std::env::var_os(VAULT_VARIABLE) {
        let vault = Vault::open(folder).unwrap();
        for _ in 0..1000 {
            let base = vault.read(&note("a.md")).unwrap().text;
            vault.write(&note("a.md"), Some(&base), &versions[usize::from(base == versions[0])]).unwrap();
            println!("written");
        }
        return;
    }
    let scratch = Scratch::with(&[("a.md", &versions[0])]);
    for round in 0..20 {
        let mut command =
            super::rerun("tests::write::a_kill_in_mid_write_leaves_a_whole_note_and_nothing_else");
        let mut child = command.env(VAULT_VARIABLE, scratch.vault.root()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("written")));
        std::thread::sleep(std::time::Duration::from_micros(150 * round));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!((scratch.listed(), scratch.files()), (vec!["a.md".into()], vec!["a.md".into()]));
        assert!(versions.contains(&scratch.text("a.md")));
    }
}

#[test]
fn of_writers_with_one_base_exactly_one_wins() {
    let scratch = Scratch::with(&[("a.md", "base")]);
    for (path, base) in [("a.md", Some("base")), ("b.md", None)] {
        let write = |text: &'static str| scratch.vault.write(&note(path), base, text).is_ok().then_some(text);
        let winners: Vec<_> = std::thread::scope(|scope| {
            let writers = ["1", "2", "3", "4"].map(|text| scope.spawn(move || write(text)));
            writers.into_iter().filter_map(|writer| writer.join().unwrap()).collect()
        });
        assert_eq!(winners, [scratch.text(path)]);
    }
    assert_eq!(scratch.files(), ["a.md", "b.md"]);
}

#[cfg(unix)]
#[test]
fn a_write_keeps_permissions_and_symlinks() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::with(&[("real/a.md", "1")]);
    fs::set_permissions(scratch.at("real/a.md"), fs::Permissions::from_mode(0o640)).unwrap();
    scratch.link("relative.md", "real/a.md");
    scratch.link("absolute", scratch.at("real"));
    scratch.vault.write(&note("relative.md"), Some("1"), "2").unwrap();
    scratch.vault.write(&note("absolute/a.md"), Some("2"), "3").unwrap();
    assert!(scratch.at("relative.md").is_symlink());
    assert_eq!(scratch.text("real/a.md"), "3");
    assert_eq!(fs::metadata(scratch.at("real/a.md")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_read_only_file_is_refused() {
    let scratch = Scratch::with(&[("a.md", "base")]);
    let mut permissions = fs::metadata(scratch.at("a.md")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.at("a.md"), permissions).unwrap();
    assert_eq!(scratch.vault.read(&note("a.md")).unwrap().read_only, Some(ReadOnly::Permissions));
    let refusal = VaultError::ReadOnly { path: note("a.md"), reason: ReadOnly::Permissions };
    assert_eq!(scratch.vault.write(&note("a.md"), Some("base"), "x"), Err(refusal));
}

#[test]
fn a_note_with_the_longest_name_can_be_written_and_copied() {
    let path = note(&("猫".repeat(84) + ".md"));
    let scratch = Scratch::with(&[(path.as_str(), "base")]);
    scratch.vault.write(&path, Some("base"), "new").unwrap();
    let copy = scratch.vault.keep_copy(&path, "copy").unwrap();
    assert_eq!([scratch.text(path.as_str()), scratch.text(copy.as_str())], ["new", "copy"]);
}

#[test]
fn untitled_notes_take_the_next_free_name() {
    let scratch = Scratch::with(&[("a/Untitled.md", "mine")]);
    assert_eq!(scratch.vault.create_untitled(&folder("a")), Ok(note("a/Untitled 2.md")));
    assert_eq!(scratch.text("a/Untitled.md"), "mine");
}

#[test]
fn the_sample_vault_never_overwrites() {
    let scratch = Scratch::with(&[(sample::WELCOME, "mine")]);
    sample::create(scratch.vault.root()).unwrap();
    assert_eq!((scratch.files().len(), scratch.text(sample::WELCOME)), (6, "mine".into()));
}
