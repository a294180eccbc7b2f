use super::{COMPOSED, DECOMPOSED, Scratch, folder, note};
use crate::{Conflict, NOTE_BYTES_MAX, NotePath, ReadOnly, Vault, VaultError};

#[test]
fn paths_work_as_people_and_models_type_them() {
    let scratch = Scratch::with(&[("Plans/Q1.md", "")]);
    let absolute = scratch.at("Plans/Q1.md").display().to_string();
    for typed in [
        "Plans/Q1.md",
        "./Plans/Q1.md",
        "Plans\\Q1.md",
        " Plans / Q1.md\n",
        "Plans//Q1.md",
        "x/../Plans/Q1.md",
        &absolute,
    ] {
        assert_eq!(scratch.vault.locate(typed), Ok(note("Plans/Q1.md")), "{typed:?}");
    }
    for typed in ["", ".", "/", "./", &scratch.vault.root().display().to_string()] {
        assert_eq!(scratch.vault.locate_folder(typed), Ok(folder("")), "{typed:?}");
    }
    assert_eq!(folder("Plans").note(" v1.2 "), Ok(note("Plans/v1.2.md")));
    assert_eq!(NotePath::parse("A.MARKDOWN").unwrap().title(), "A");
}

#[test]
fn a_path_that_names_no_note_in_the_vault_is_refused_with_its_reason() {
    let scratch = Scratch::with(&[("../vault-2/a.md", "")]);
    let sibling = scratch.vault.root().with_file_name("vault-2").join("a.md").display().to_string();
    let refusal = |typed: &str| scratch.vault.locate(typed).unwrap_err();
    for typed in [
        "../a.md",
        "a/../../a.md",
        "..\\a.md",
        " .. /a.md",
        "/a.md",
        "~/a.md",
        "C:\\a.md",
        "file:///a.md",
        &sibling,
    ] {
        assert!(matches!(refusal(typed), VaultError::Outside(_)), "{typed:?}");
    }
    for typed in [".git/a.md", "a/.obsidian/a.md", ".a.md", "a/ .git/a.md", ".md"] {
        assert!(matches!(refusal(typed), VaultError::Hidden(_)), "{typed:?}");
    }
    for typed in ["a", "a.txt", "a.md.sh", "a.md/b"] {
        assert!(matches!(refusal(typed), VaultError::NotANote(_)), "{typed:?}");
    }
    assert_eq!(refusal("  "), VaultError::EmptyPath);
    assert_eq!(refusal(&("a".repeat(300) + ".md")), VaultError::LongPath);
    assert!(matches!(refusal("a\0.md"), VaultError::BadName(_)));
    assert!(matches!(refusal("a\nb.md"), VaultError::BadName(_)));
}

#[cfg(unix)]
#[test]
fn no_symlink_leads_out_of_the_vault_or_to_anything_but_a_note() {
    let scratch =
        Scratch::with(&[("../out/a.md", "secret"), (".git/a.md", "secret"), ("keys.txt", "secret")]);
    scratch.link("relative.md", "../out/a.md");
    scratch.link("absolute.md", scratch.at("../out/a.md"));
    scratch.link("dangling.md", "../out/new.md");
    scratch.link("chain.md", "relative.md");
    scratch.link("loop.md", "loop.md");
    scratch.link("hidden.md", ".git/a.md");
    scratch.link("text.md", "keys.txt");
    scratch.link("out", "../out");
    scratch.link("git", ".git");
    let links = ["relative.md", "absolute.md", "dangling.md", "chain.md", "loop.md", "hidden.md", "text.md"];
    for path in links.into_iter().chain(["out/a.md", "out/new/b.md", "git/a.md", "git/new.md"]).map(note) {
        let vault = &scratch.vault;
        for error in [
            vault.read(&path).err(),
            vault.write(&path, Some("secret"), "").err(),
            vault.write(&path, None, "").err(),
        ] {
            let is_refused = matches!(
                error,
                Some(VaultError::Outside(_) | VaultError::Hidden(_) | VaultError::NotANote(_))
            );
            assert!(is_refused, "{path}: {error:?}");
        }
    }
    assert!(scratch.vault.keep_copy(&note("out/a.md"), "").is_err());
    assert!(scratch.vault.move_note(&note("out/a.md"), &note("b.md")).is_err());
    assert!(scratch.vault.move_note(&note("text.md"), &note("git/b.md")).is_err());
    assert!(scratch.vault.create_folder(&folder("out/new")).is_err());
    assert_eq!((scratch.listed(), scratch.found("secret")), (vec![], vec![]));
    assert_eq!(std::fs::read_dir(scratch.at("../out")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_vault_opened_through_a_symlink_takes_absolute_paths_by_that_name() {
    let scratch = Scratch::with(&[("a.md", "")]);
    scratch.link("../alias", "vault");
    let alias = scratch.vault.root().with_file_name("alias");
    let vault = Vault::open(&alias).unwrap();
    assert_eq!(vault.root(), scratch.vault.root());
    assert_eq!(vault.locate(alias.join("a.md").to_str().unwrap()), Ok(note("a.md")));
}

#[cfg(unix)]
#[test]
fn a_real_name_with_blanks_or_a_backslash_is_still_reachable() {
    let scratch = Scratch::with(&[("Ideas / a\\b.md", "odd")]);
    let path = scratch.vault.locate(&scratch.listed()[0]).unwrap();
    assert_eq!(scratch.vault.read(&path).unwrap().text, "odd");
}

#[test]
fn two_unicode_spellings_of_a_name_are_one_note() {
    let [saved, typed] = [DECOMPOSED, COMPOSED].map(|name| note(&format!("{name}/{name}.md")));
    let scratch = Scratch::with(&[(saved.as_str(), "one")]);
    assert_eq!(saved.key(), typed.key());
    assert_eq!(scratch.vault.read(&typed).unwrap().path, saved);
    assert!(matches!(scratch.vault.write(&typed, None, "x"), Err(VaultError::Conflict(Conflict::Exists(_)))));
    scratch.vault.write(&typed, Some("one"), "two").unwrap();
    assert_eq!((scratch.files(), scratch.text(saved.as_str())), (vec![saved.to_string()], "two".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_fifo_or_a_folder_with_the_name_of_a_note_never_blocks() {
    let scratch = Scratch::with(&[("folder.md/a.txt", "")]);
    rustix::fs::mkfifoat(rustix::fs::CWD, scratch.at("pipe.md"), 0o644.into()).unwrap();
    for path in ["pipe.md", "folder.md"] {
        assert_eq!(scratch.vault.read(&note(path)), Err(VaultError::NotANote(path.into())));
        assert_eq!(scratch.vault.write(&note(path), Some(""), "x"), Err(VaultError::NotANote(path.into())));
    }
    assert!(scratch.vault.write(&note("pipe.md/a.md"), None, "x").is_err());
    assert_eq!((scratch.listed(), scratch.found("pipe")), (vec![], vec![]));
}

#[test]
fn a_note_may_fill_the_size_limit_but_not_pass_it() {
    let full = "a".repeat(NOTE_BYTES_MAX);
    let over = full.clone() + "a";
    let scratch = Scratch::with(&[("full.md", &full), ("over.md", &over)]);
    assert_eq!(scratch.vault.read(&note("full.md")).unwrap().text.len(), NOTE_BYTES_MAX);
    assert_eq!(scratch.vault.read(&note("over.md")), Err(VaultError::TooLarge(note("over.md"))));
    assert_eq!(scratch.vault.write(&note("new.md"), None, &over), Err(VaultError::TooLarge(note("new.md"))));
}

#[test]
fn a_file_that_is_not_utf8_opens_read_only_and_is_never_rewritten() {
    let scratch = Scratch::with(&[]);
    scratch.put("old.md", b"caf\xe9");
    let read = scratch.vault.read(&note("old.md")).unwrap();
    assert_eq!((read.text.as_str(), read.read_only), ("caf\u{fffd}", Some(ReadOnly::NotUtf8)));
    let refusal = VaultError::ReadOnly { path: note("old.md"), reason: ReadOnly::NotUtf8 };
    assert_eq!(scratch.vault.write(&read.path, Some(&read.text), "new"), Err(refusal));
}
