use super::{COMPOSED, DECOMPOSED, Scratch, folder, note};
use crate::{Conflict, VaultError};

#[test]
fn the_tree_is_in_natural_order_and_holds_only_visible_notes() {
    let names = [
        "day 10.md",
        "Day 2.MD",
        "Zoo.markdown",
        "Éclair.md",
        "10/a.md",
        "9/a.md",
        "a.png",
        ".git/a.md",
        ".a.md",
    ];
    let scratch = Scratch::with(&names.map(|name| (name, "")));
    scratch.vault.create_folder(&folder("Empty/Inner")).unwrap();
    assert_eq!(scratch.listed(), ["Day 2.MD", "day 10.md", "Éclair.md", "Zoo.markdown", "9/a.md", "10/a.md"]);
    let tree = scratch.vault.tree();
    let folders: Vec<_> =
        tree.root().folders.iter().map(|folder| (folder.path.name(), folder.folders.len())).collect();
    assert_eq!(folders, [("9", 0), ("10", 0), ("Empty", 1)]);
}

#[test]
fn notes_and_folders_move_and_are_renamed() {
    let scratch = Scratch::with(&[("a.md", "text"), ("old/picture.png", "")]);
    scratch.vault.move_note(&note("a.md"), &note("old/deep/b.md")).unwrap();
    scratch.vault.move_note(&note("old/deep/b.md"), &note("old/deep/B.md")).unwrap();
    scratch.vault.move_folder(&folder("old"), &folder("older")).unwrap();
    assert_eq!(scratch.files(), ["older/deep/B.md", "older/picture.png"]);
    assert_eq!(note("old/deep/B.md").moved(&folder("old"), &folder("older")), Some(note("older/deep/B.md")));
    assert_eq!(note("older/B.md").moved(&folder("old"), &folder("new")), None);
}

#[test]
fn a_move_never_overwrites() {
    let scratch = Scratch::with(&[
        ("a.md", "a"),
        ("b.md", "b"),
        (&format!("{DECOMPOSED}.md"), "c"),
        ("full/d.md", "d"),
    ]);
    let (vault, before) = (&scratch.vault, scratch.files());
    vault.create_folder(&folder("empty")).unwrap();
    for taken in ["b.md".into(), format!("{COMPOSED}.md")] {
        assert_eq!(vault.move_note(&note("a.md"), &note(&taken)), Err(Conflict::Exists(taken).into()));
    }
    assert_eq!(
        vault.move_folder(&folder("full"), &folder("empty")),
        Err(Conflict::Exists("empty".into()).into())
    );
    assert_eq!(vault.create_folder(&folder("full")), Err(Conflict::Exists("full".into()).into()));
    assert_eq!(
        vault.move_folder(&folder("full"), &folder("full/in")),
        Err(VaultError::IntoItself("full".into()))
    );
    assert_eq!(vault.move_folder(&folder(""), &folder("all")), Err(VaultError::EmptyPath));
    assert_eq!(
        vault.move_note(&note("gone.md"), &note("new/x.md")),
        Err(VaultError::NotFound("gone.md".into()))
    );
    assert_eq!(scratch.files(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn what_is_trashed_can_be_found_in_the_system_trash() {
    const SCRATCH_HOME_VARIABLE: &str = "DAYBOOK_TEST_HOME";
    // The trash is found through the environment, so the work is done in a process with a scratch home.
    if let Some(home) = std::env::var_os(SCRATCH_HOME_VARIABLE) {
        let vault = crate::Vault::open(std::path::Path::new(&home).join("vault")).unwrap();
        assert_eq!(vault.trash_folder(&folder("")), Err(VaultError::EmptyPath));
        vault.trash_note(&note("link.md")).unwrap();
        vault.trash_note(&note("a.md")).unwrap();
        return vault.trash_folder(&folder("old")).unwrap();
    }
    let scratch = Scratch::with(&[("a.md", "a"), ("old/b.md", "b"), ("kept.md", "")]);
    scratch.link("link.md", "kept.md");
    let home = scratch.vault.root().parent().unwrap();
    let mut command = super::rerun("tests::arrange::what_is_trashed_can_be_found_in_the_system_trash");
    command.envs([SCRATCH_HOME_VARIABLE, "HOME", "XDG_DATA_HOME"].map(|name| (name, home)));
    assert!(command.output().unwrap().status.success());
    assert_eq!(scratch.files(), ["kept.md"]);
    assert_eq!([scratch.text("../Trash/files/a.md"), scratch.text("../Trash/files/old/b.md")], ["a", "b"]);
}

#[test]
fn quick_open_prefers_titles_and_marks_the_letters_it_matched() {
    let cafe = format!("{DECOMPOSED} list.md");
    let scratch =
        Scratch::with(&[("Plans/Budget.md", ""), ("Work/Plan.md", ""), ("Other.md", ""), (&cafe, "")]);
    let tree = scratch.vault.tree();
    let open = |query| -> Vec<String> {
        let describe = |found: crate::NameMatch| {
            let letters: Vec<_> =
                found.ranges.iter().map(|range| &found.path.as_str()[range.clone()]).collect();
            format!("{}: {}", found.path, letters.join("+"))
        };
        tree.quick_open(query, 2).into_iter().map(describe).collect()
    };
    assert_eq!(open("PLAN"), ["Work/Plan.md: Plan", "Plans/Budget.md: Plan"]);
    assert_eq!(open("pl bud"), ["Plans/Budget.md: Pl+Bud"]);
    assert_eq!(open("caf\u{e9} li"), [format!("{cafe}: {DECOMPOSED}+li")]);
    assert_eq!((open("").len(), open("md").len()), (2, 0));
}
