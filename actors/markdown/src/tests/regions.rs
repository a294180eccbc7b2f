use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Parser, TagEnd};

use crate::{BadRegion, fill_region};

const BEGIN: &str = "<!-- daybook:begin -->";
const END: &str = "<!-- daybook:end -->";

const PIECES: &[&str] = &[
    BEGIN,
    END,
    "<!--DAYBOOK:END-->",
    "<!--",
    " daybook:end ",
    "-->",
    "```",
    "~~~~",
    "`",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "    ",
    " ",
    "> ",
    "- ",
    "<pre>",
    "<SCRIPT>",
    "<div>",
    "<?",
    "<!A",
    "<![CDATA[",
    "%%",
    "$$",
    "text",
    "猫",
    "\\",
];

fn filled(note: Option<&str>, generated: &str) -> String {
    fill_region("Note.md", note, generated).unwrap().unwrap().after()
}

#[test]
fn a_note_without_a_region_gets_one_at_its_end() {
    let region = format!("{BEGIN}\n\nNew\n\n{END}\n");
    assert_eq!(filled(None, "New\n"), region);
    assert_eq!(filled(Some("Mine"), "New"), format!("Mine\n\n{region}"));
    assert_eq!(
        filled(Some("\u{feff}Mine\r\n"), "New"),
        format!("\u{feff}Mine\n\n{region}").replace('\n', "\r\n")
    );
}

#[test]
fn only_the_bytes_between_the_markers_change() {
    let around =
        |inside: &str| format!("\u{feff}A  \r\n<!--Daybook:Begin-->{inside}  <!--  daybook:end -->\r\nB");
    let expected = around("\r\n\r\none\r\ntwo\r\n\r\n").replace("  <!--  ", "<!--  ");
    assert_eq!(filled(Some(&around("\r\nold\r\n")), "one\ntwo"), expected);
    assert_eq!(fill_region("Note.md", Some(&expected), "one\r\ntwo\n"), Ok(None));
}

#[test]
fn markers_quoted_as_code_are_the_users_text() {
    let note = format!("Use `{BEGIN}`:\n\n```\n{BEGIN}\n{END}\n```\n");
    assert_eq!(filled(Some(&note), "New"), format!("{note}\n{BEGIN}\n\nNew\n\n{END}\n"));
}

#[test]
fn a_broken_region_is_refused_with_its_line() {
    let cases = [
        (format!("A\n{BEGIN}\nB\n"), BadRegion::NotEnded(2)),
        (format!("{END}\n{BEGIN}\n"), BadRegion::NotBegun(1)),
        (format!("{BEGIN}\n{BEGIN}\n{END}\n"), BadRegion::Doubled(2)),
        (format!("{BEGIN}\n{END}\n\n{BEGIN}\n{END}\n"), BadRegion::Doubled(4)),
        ("```\nopen".to_owned(), BadRegion::EndsOpen),
    ];
    for (note, refusal) in cases {
        assert_eq!(fill_region("Note.md", Some(&note), "New"), Err(refusal));
    }
}

#[test]
fn what_generated_text_leaves_open_is_closed() {
    for (generated, closed) in
        [("````rust\nlet", "````rust\nlet\n````"), ("a %% b", "a %% b\n\n%%"), ("$$\nx", "$$\nx\n\n$$")]
    {
        assert_eq!(filled(None, generated), format!("{BEGIN}\n\n{closed}\n\n{END}\n"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn generated_text_stays_inside_its_region(pieces in vec(select(PIECES), 0..12)) {
        let note = |inside: &str| format!("Before\n{BEGIN}\n\n{inside}\n\n{END}\n# After\n");
        let written = filled(Some(&note("old")), &pieces.concat());
        prop_assert!(matches!(Parser::new(&written).last(), Some(Event::End(TagEnd::Heading(_)))), "{written}");
        prop_assert_eq!((written.matches(BEGIN).count(), written.matches(END).count()), (1, 1));
        prop_assert_eq!(filled(Some(&written), "next"), note("next"));
    }
}
