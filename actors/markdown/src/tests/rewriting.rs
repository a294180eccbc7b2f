//! Whole files from an agent.

use daybook_model::edit::Caution;

use super::*;
use crate::rewrite;

fn rewritten(note: &str, content: &str) -> Result<Option<String>, Refusal> {
    Ok(rewrite(PATH, note, content, |_| true)?.map(|edit| edit.after()))
}

#[test]
fn a_note_keeps_its_mark_and_its_line_endings() {
    for (note, content, after) in [
        (
            "\u{feff}---\r\na: [\r\n---\r\nOld\r\n",
            "---\na: [\n---\nNew",
            "\u{feff}---\r\na: [\r\n---\r\nNew\r\n",
        ),
        ("One\r\nTwo\nOld", "One\nTwo\nNew\n", "One\r\nTwo\nNew"),
        ("\u{feff}Old\n", "New\n", "\u{feff}New\n"),
        ("", "New\n", "New\n"),
    ] {
        assert_eq!(rewritten(note, content), Ok(Some(after.to_owned())));
    }
    assert_eq!(rewritten("\u{feff}Same\r\n", "Same"), Ok(None));
}

#[test]
fn frontmatter_is_neither_changed_nor_dropped() {
    for content in ["---\na: 2\n---\nText\n", "Text\n", ""] {
        assert_eq!(rewritten("---\na: 1\n---\nText\n", content), Err(Refusal::Frontmatter));
    }
}

#[test]
fn only_removing_from_a_line_that_was_not_shown_needs_a_person() {
    let caution = |content| {
        rewrite(PATH, "Seen\n\nUnseen\n", content, |line| line.start == 0).unwrap().unwrap().caution
    };
    assert_eq!(caution("Changed\n\nUnseen\n\nAdded\n"), None);
    assert_eq!(caution("Seen\n"), Some(Caution::RemovesUnseen));
}
