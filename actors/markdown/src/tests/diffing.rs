use crate::diff::{self, Kind, Span};
use crate::{Conflict, revert};

fn marked(spans: &[Span]) -> String {
    let mark = |span: &Span| match span.kind {
        Kind::Context => span.text.clone(),
        Kind::Removed => format!("[-{}]", span.text),
        Kind::Added => format!("[+{}]", span.text),
    };
    spans.iter().map(mark).collect()
}

#[test]
fn changed_words_are_marked_in_any_script() {
    assert_eq!(
        marked(&diff::words("the big cat sat", "the small dog sat")),
        "the [-big cat][+small dog] sat"
    );
    assert_eq!(marked(&diff::words("私は猫が好き", "私は犬が好き")), "私は[-猫][+犬]が好き");
    assert_eq!(marked(&diff::words("a b", "a  b")), "a[- ][+  ]b");
}

#[test]
fn hunks_hold_numbered_lines_with_their_context() {
    let before: String = (1..=20).map(|line| format!("{line}\n")).collect();
    let diff = diff::lines(&before, &before.replacen("2\n", "", 1).replace("19", "x"));
    let numbers = |hunk: &diff::Hunk| {
        hunk.lines.iter().map(|line| (line.before.unwrap_or(0), line.after.unwrap_or(0))).collect()
    };
    let expected = [
        vec![(1, 1), (2, 0), (3, 2), (4, 3), (5, 4)],
        vec![(16, 15), (17, 16), (18, 17), (19, 0), (0, 18), (20, 19)],
    ];
    assert_eq!(diff.hunks.iter().map(numbers).collect::<Vec<Vec<_>>>(), expected);
    assert_eq!((diff.added, diff.removed), (1, 2));
}

#[test]
fn a_changed_line_ending_is_named() {
    let endings = |before, after| {
        diff::lines(before, after).hunks[0].lines.iter().map(|line| line.changed_ending).collect::<Vec<_>>()
    };
    assert_eq!(endings("a\r\n", "a\n"), [Some("CRLF"), Some("LF")]);
    assert_eq!(endings("a\n", "a"), [Some("LF"), Some("no newline")]);
    assert_eq!(endings("a\n", "b\n"), [None, None]);
}

#[test]
fn tables_are_compared_by_row_and_cell() {
    let rows = diff::tables("|a|b|\n|-|-|\n|1|x|\n|2|y|\n", "|a|b|c|\n|-|-|-|\n|2|z|n|\n").unwrap();
    let rows: Vec<_> = rows
        .iter()
        .map(|row| (row.kind, row.cells.iter().map(|cell| marked(cell)).collect::<Vec<_>>().join("|")))
        .collect();
    let expected =
        [(Kind::Context, "a|b|[+c]"), (Kind::Removed, "[-1]|[-x]|"), (Kind::Context, "2|[-y][+z]|[+n]")];
    assert_eq!(rows, expected.map(|(kind, cells)| (kind, cells.to_owned())));
    assert_eq!(diff::tables("", "\n|a|\n|-|\n").unwrap()[0].kind, Kind::Added);
}

#[test]
fn a_changed_row_is_paired_with_the_one_most_like_it() {
    let rows = diff::tables("a|b\n-|-\nk|x\nl|y\n", "a|b\n-|-\nl|w\nm|z\n").unwrap();
    let kinds: Vec<_> = rows.iter().map(|row| row.kind).collect();
    assert_eq!(kinds[1..], [Kind::Removed, Kind::Context, Kind::Added]);
}

#[test]
fn a_change_that_a_grid_would_hide_gets_no_grid() {
    for after in ["|a|\n|-:|\n", "| a |\n|-|\n", "|a|\n|-|\n|b|hidden|\n", "text\n"] {
        assert_eq!(diff::tables("|a|\n|-|\n", after), None);
    }
}

#[test]
fn a_revert_keeps_later_edits_on_adjacent_lines_and_on_the_same_line() {
    assert_eq!(revert("a\nb\nc\n", "a\nB\nc\n", "A\nB\nC\n").unwrap(), "A\nb\nC\n");
    assert_eq!(revert("one two\n", "one 2\n", "1 2 three\n").unwrap(), "1 two three\n");
    assert_eq!(revert("a\n", "a\n\nnew\n", "a!\n\nnew\n\nmine\n").unwrap(), "a!\n\nmine\n");
    assert_eq!(
        revert("a\n\nb\n", "a\n\nnew\n\nb\n", "a\n\nmine\n\nnew\n\nb!\n").unwrap(),
        "a\n\nmine\n\nb!\n"
    );
    assert_eq!(revert("a\ngone\nb\n", "a\nb\n", "a\nmy b\n").unwrap(), "a\ngone\nmy b\n");
    assert_eq!(revert("a", "a\n\nnew", "a\n\nnew\n\nmine").unwrap(), "a\n\nmine");
}

#[test]
fn a_revert_never_takes_later_typing_with_it() {
    for current in ["a\nnewer\nb\n", "a\nnew words\nb\n", "a\nmy new\nb\n"] {
        assert_eq!(revert("a\nb\n", "a\nnew\nb\n", current), Err(Conflict { line: 2 }), "{current:?}");
    }
}
