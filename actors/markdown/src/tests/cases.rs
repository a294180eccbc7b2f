//! Faults that users of similar products have reported.

use daybook_model::edit::{Caution, Review};

use super::{PATH, after, delete, edit, families, update};
use crate::{diff, replace_selection};

#[test]
fn an_edit_below_invalid_frontmatter_changes_three_bytes() {
    assert_eq!(
        after("---\ntags: [a\n# keep\n---\nOld\n", update("#1", "New")),
        "---\ntags: [a\n# keep\n---\nNew\n"
    );
}

#[test]
fn fixing_one_word_escapes_nothing_else() {
    let note = r"See [[Plan#Q1|plan]] [[Plan#Q1\|plan]] ![[a.png]] \*x\* #tag ==hi== $a_b$ %%c%% [^1] teh";
    let fixed = families(note)[0][0].text.replace("teh", "the");
    assert_eq!(after(note, update("#0", &fixed)), note.replace("teh", "the"));
}

#[test]
fn a_callout_is_untouched_by_an_edit_below_it() {
    let note = "> [!tip]- Title\n> one\n>\n> two\n\nEnd\n";
    assert_eq!(after(note, update("#2", "Done")), note.replace("End", "Done"));
}

#[test]
fn rewriting_a_note_that_was_partly_shown_shows_the_lost_tail_and_needs_a_person() {
    let note: String = (0..900).map(|line| format!("line {line:04}\n")).collect();
    let edit = replace_selection(PATH, &note, 0..9_000, 6_000, &note[..6_000]).unwrap().unwrap();
    assert_eq!(edit.caution, Some(Caution::RemovesUnseen));
    assert_eq!(diff::lines(&note, &edit.after()).removed, 300);

    let keeps_the_tail = replace_selection(PATH, &note, 0..9_000, 6_000, &note.replacen("line", "row", 1));
    assert_eq!(keeps_the_tail.unwrap().unwrap().caution, None);
}

#[test]
fn a_changed_link_target_shows_in_the_preview() {
    let edit = edit("[x](a.md)\n", update("#0", "[x](b.md)"));
    let lines = &diff::lines("[x](a.md)\n", &edit.after()).hunks[0].lines;
    let changed: Vec<_> = lines.iter().map(|line| &line.text[line.changed[0].clone()]).collect();
    assert_eq!((changed, edit.review), (vec!["a.md", "b.md"], Review::PerChange));
}

#[test]
fn only_really_removing_most_of_a_long_note_needs_a_person() {
    let long = "word ".repeat(300) + "end";
    let note = format!("Short\n\n{long}\n");
    assert_eq!(edit(&note, delete(&["#1"])).caution, Some(Caution::RemovesMost));
    assert_eq!(edit(&note, update("#1", &long.replace("end", "finish"))).caution, None);
    assert_eq!(edit(&format!("Short\n\n{}\n", "猫".repeat(900)), delete(&["#1"])).caution, None);
}
