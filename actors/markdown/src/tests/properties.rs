//! Generated notes and edits. `PROPTEST_CASES` runs more of them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::checks::{self, HOSTILE, Outcome, PATH, Step, families};
use crate::{ListedBlock, Snapshots, replace_selection, revert};

const BLOCKS: &[&str] = &[
    "one",
    "two *words*\nwrapped  \nhard",
    "  indented",
    "猫と犬 ^ref",
    "^ref",
    "# Title",
    "## Closed ##",
    "#",
    "Under\n===",
    "- item",
    "* star\n  more",
    "- outer\n  - inner\n\n  loose",
    "-\ttab\n\t- inner",
    "-",
    " - shifted",
    "1. first",
    "7) seventh",
    "- [ ] task",
    "- [x] done\n    - [-] dropped",
    "> quote\nlazy",
    "> a\n>\n> b",
    ">",
    "> [!tip]- Title\n> - body",
    "```rust\nlet a;\n\n```",
    "~~~\ntilde\n~~~",
    "    code",
    "---",
    "* * *",
    "| a | b |\n|:--|--:|\n| 1 | 2 |",
    "a | b\n--|--\n**c** |",
    "<div>\nhtml\n</div>",
    "<details>\n\ninside\n\n</details>",
    "<!-- c -->",
    "%%\nhidden\n\n- too\n%%",
    "a %% b %% c",
    "$$\nx\n-\n$$",
    "[a]: /url",
    "[^n]: note\n    more",
    "[[Link|alias]] ![[a.png]]",
];
const KINDS: &[&str] = &[
    "paragraph",
    "heading",
    "quote",
    "bulletListItem",
    "numberedListItem",
    "checkListItem",
    "codeBlock",
    "table",
    "divider",
];
const SCRAPS: &[&str] = &[
    "a",
    "猫",
    " ",
    "  ",
    "\t",
    "\n",
    "\n",
    "\n\n",
    "\r",
    "\r\n",
    "- ",
    "1. ",
    "> ",
    "#",
    "|",
    "-",
    "=",
    "*",
    "_",
    "~",
    "`",
    "```",
    "\\",
    "[",
    "]",
    "[[",
    "]]",
    "!",
    "(http://a)",
    "[a]: b",
    "[^a]: ",
    "[ ] ",
    "<",
    "<b>",
    "&",
    "%%",
    "$",
    "$$",
    "\u{c}",
    "\u{a0}",
];

fn note() -> impl Strategy<Value = String> {
    let block = (select(BLOCKS), select(&["\n\n", "\n\n", "\n", "\n \n\n"][..]))
        .prop_map(|(block, gap)| [block, gap].concat());
    let note = (select(&["", "", "\n", "---\na: [b\n---\n"][..]), vec(block, 0..7), 0..4_usize);
    note.prop_map(|(start, blocks, variant)| {
        checks::variants(&(start.to_owned() + &blocks.concat()))[variant].clone()
    })
}

fn scraps(most: usize) -> impl Strategy<Value = String> {
    vec(select(SCRAPS), 0..most).prop_map(|scraps| scraps.concat())
}

fn mild_text() -> impl Strategy<Value = String> {
    select(&["new", "new *text*", "two\nlines"][..]).prop_map(String::from)
}

fn hostile_text() -> impl Strategy<Value = String> {
    prop_oneof![select(HOSTILE).prop_map(String::from), scraps(7)]
}

type Intent = (u8, Index, &'static str, String);

fn intents(text: impl Strategy<Value = String>, most: usize) -> impl Strategy<Value = Vec<Intent>> {
    vec((0..8_u8, any::<Index>(), select(KINDS), text), 1..=most)
}

fn check(note: &str, intents: Vec<Intent>) -> Result<Outcome, TestCaseError> {
    let families = families(note);
    let editable: Vec<_> = (0..families.len()).filter(|index| families[*index][0].editable).collect();
    let step = |(verb, index, kind, text): Intent| match (
        verb,
        (!editable.is_empty()).then(|| *index.get(&editable)),
    ) {
        (0..=2, Some(index)) => Step::Update(index, text),
        (3, Some(index)) => Step::Delete(index),
        (4, Some(index)) => Step::Convert(index, kind),
        (_, index) => Step::InsertAfter(index.filter(|_| verb < 7), kind, text),
    };
    checks::check(note, &families, &intents.into_iter().map(step).collect::<Vec<_>>())
        .map_err(TestCaseError::fail)
}

/// An empty item is left out: once it has text, indented code below would fall inside it.
fn can_hold_words(block: &ListedBlock) -> bool {
    block.editable && block.kind != "divider" && !block.text.is_empty()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_does_what_was_asked_and_nothing_else(note in note(), intents in intents(mild_text(), 4)) {
        check(&note, intents)?;
    }

    #[test]
    fn plain_words_are_never_refused(note in note(), block in any::<Index>()) {
        let families = families(&note);
        let index = block.index(families.len().max(1));
        if families.get(index).is_some_and(|family| can_hold_words(&family[0])) {
            let outcome = checks::check(&note, &families, &[Step::Update(index, "Plain words".into())]);
            if let Outcome::Refused(refusal) = outcome.map_err(TestCaseError::fail)? {
                return Err(TestCaseError::fail(refusal.to_string()));
            }
        }
    }

    #[test]
    fn hostile_text_stays_inside_its_block(note in note(), intents in intents(hostile_text(), 2)) {
        check(&note, intents)?;
    }

    #[test]
    fn an_edit_of_any_jumble_is_sound_or_refused(note in scraps(24), intents in intents(mild_text(), 2)) {
        check(&note, intents)?;
    }

    #[test]
    fn line_endings_and_a_byte_order_mark_do_not_change_the_blocks(note in note()) {
        checks::check_variants_read_alike(note.trim_start_matches('\u{feff}')).map_err(TestCaseError::fail)?;
    }

    #[test]
    fn sending_back_what_was_read_is_a_no_op(note in note()) {
        for block in families(&note).iter().map(|family| &family[0]).filter(|block| block.editable) {
            let echo = json!([{"op": "update", "id": block.id, "type": block.kind, "text": block.text, "table": block.table}]);
            prop_assert_eq!(Snapshots::default().edit(PATH, &note, &echo), Ok(None));
        }
    }

    #[test]
    fn a_plain_cell_reads_back_as_it_was_sent(text in scraps(10)) {
        let text = text.replace(['\n', '\r', '\u{c}', '%'], "");
        let text = text.trim();
        let table = json!({"headers": ["A", "B"], "rows": [[text, "end"]]});
        let note = super::after("", json!({"op": "insert", "after": null, "type": "table", "table": table}));
        prop_assert_eq!(json!(families(&note)[0][0].table), table);
    }

    #[test]
    fn replacing_a_selection_leaves_the_rest_of_the_note(note in note(), ends in any::<[Index; 2]>(), text in hostile_text()) {
        let mut ends = ends.map(|end| note.floor_char_boundary(end.index(note.len() + 1)));
        ends.sort_unstable();
        if let Ok(Some(edit)) = replace_selection(PATH, &note, ends[0]..ends[1], usize::MAX, &text) {
            let after = edit.after();
            prop_assert!(after.starts_with(&note[..ends[0]]) && after.ends_with(&note[ends[1]..]));
        }
    }

    #[test]
    fn a_diff_holds_both_texts(before in scraps(30), after in scraps(30)) {
        checks::check_diff(&before, &after).map_err(TestCaseError::fail)?;
    }

    #[test]
    fn reverting_one_word_keeps_a_later_change_to_any_other(gaps in vec(select(&[" ", "\n", "\n\n"][..]), 6), first in 0..6_usize, step in 1..6_usize) {
        let note: String = gaps.iter().enumerate().map(|(index, gap)| format!("word{index}{gap}")).collect();
        let change = |text: &str, index: usize| text.replace(&format!("word{index}"), &format!("new{index} thing"));
        let (after, later) = (change(&note, first), (first + step) % 6);
        prop_assert_eq!(revert(&note, &after, &change(&after, later)), Ok(change(&note, later)));
    }
}
