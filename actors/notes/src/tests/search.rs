use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::{Scratch, seeded};
use crate::search::fold::{fold, fold_cluster};
use crate::{Hit, QUERY_BYTES_MAX, VaultError};

/// Searches without and with an index, which must agree.
fn search(scratch: &Scratch, query: &str) -> Vec<Hit> {
    let hits = scratch.vault.search(query, 20).unwrap();
    let _watch = scratch.vault.watch(|_| {}).unwrap();
    assert_eq!(scratch.vault.search(query, 20).unwrap(), hits);
    hits
}

fn ranking(files: &[(&str, &str)], query: &str) -> Vec<String> {
    search(&Scratch::with(files), query).iter().map(|hit| hit.path.title().into()).collect()
}

#[test]
fn text_is_found_in_any_script_case_and_unicode_form() {
    for (text, query, matched) in [
        ("明日は東京都で会議です", "京都", "京都"),
        ("我的猫很好", "猫", "猫"),
        ("พรุ่งนี้มีประชุมที่บ้าน", "ประชุม", "ประชุม"),
        ("Завтра ВСТРЕЧА в пять", "встреча", "ВСТРЕЧА"),
        ("Η ΟΔΟΣ μας", "οδος", "ΟΔΟΣ"),
        ("İİ Die Straße dort", "STRASSE", "Straße"),
        ("Un cafe\u{301} noir", "CAF\u{c9}", "cafe\u{301}"),
        ("Un caf\u{e9} noir", "cafe", "caf\u{e9}"),
        ("これか\u{3099}いい", "れが", "れか\u{3099}"),
        ("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "글", "\u{1100}\u{1173}\u{11af}"),
        ("旧ﾃﾞｰﾀです", "データ", "ﾃﾞｰﾀ"),
        ("I don’t know", "don't", "don’t"),
        ("Use c++ (or a.*b) 🎉", "a.*b", "a.*b"),
        ("\u{feff}one\r\n\r\ntwo  words", "words", "words"),
    ] {
        let [hit] = &search(&Scratch::with(&[("1.md", text)]), query)[..] else {
            panic!("{query} in {text}")
        };
        assert_eq!(&text[hit.found.clone().unwrap()], matched);
        assert_eq!(hit.ranges.iter().map(|range| &hit.snippet[range.clone()]).collect::<Vec<_>>(), [matched]);
    }
}

#[test]
fn titles_rank_above_headings_above_words_above_parts_of_words() {
    let files = [
        ("1.md", "We start."),
        ("2.md", "An artist."),
        ("3.md", "Some art."),
        ("4.md", "Art, art and art."),
        ("5.md", "## Art\n"),
        ("Modern art.md", ""),
        ("Art.md", ""),
        ("6.md", "Nothing."),
    ];
    assert_eq!(ranking(&files, "art"), ["Art", "Modern art", "5", "4", "3", "2", "1"]);
}

#[test]
fn every_word_must_occur_and_a_phrase_in_order_even_across_lines() {
    let files = [("1.md", "fox, red"), ("2.md", "a red \r\n  fox"), ("3.md", "red"), ("red/4.md", "fox")];
    assert_eq!(ranking(&files, "red fox"), ["2", "1", "4"]);
    for phrase in ["\"red fox\"", "“Red  fox”", "a \"red fox"] {
        assert_eq!(ranking(&files, phrase), ["2"]);
    }
    assert!(ranking(&files, " \"\" ").is_empty());
}

#[test]
fn a_snippet_is_the_line_around_the_best_match() {
    let long = format!("{}a needle here {}", "before ".repeat(100), "after ".repeat(100));
    let files = [
        ("1.md", "needles\nThe needle line\nmore"),
        ("2.md", &long),
        ("Needle.md", "---\na: b\n---\n\nOpening\nmore"),
    ];
    let hits = search(&Scratch::with(&files), "needle");
    assert_eq!((hits[0].snippet.as_str(), &hits[0].found), ("Opening", &None));
    assert_eq!(hits[1].snippet, "The needle line");
    assert_eq!(hits[2].snippet, format!("…before before before a needle here{}…", " after".repeat(20)));
    assert_eq!(hits[2].found, Some(702..708));
}

#[test]
fn an_unwatched_vault_is_searched_as_it_is_now() {
    let scratch = Scratch::with(&[("a.md", "old")]);
    drop(scratch.vault.watch(|_| {}).unwrap());
    assert_eq!(scratch.found("old"), ["a.md"]);
    scratch.put("a.md", "new");
    assert_eq!((scratch.found("old"), scratch.found("new")), (vec![], vec!["a.md".into()]));
}

#[test]
fn a_query_past_the_limit_is_refused() {
    let query = "a".repeat(QUERY_BYTES_MAX + 1);
    assert_eq!(Scratch::with(&[]).vault.search(&query, 20), Err(VaultError::LongQuery));
}

#[test]
fn the_index_skips_no_note_that_would_rank() {
    let scratch = Scratch::with(&[]);
    let words = ["art", "start", "artist", "plan", "\n# art\n", "\n# plan\n", "猫の絵", "filler"];
    for number in 0..400_usize {
        let word = |index: usize| {
            words[blake3::hash(&(number * 50 + index).to_le_bytes()).as_bytes()[0] as usize % 8]
        };
        let text = (1..number % 40).map(word).collect::<Vec<_>>().join(" ");
        scratch.put(&format!("{} {number}.md", word(0).trim()), text);
    }
    for query in ["art", "a", "art plan", "\"start artist\"", "の絵", "filler 猫 plan"] {
        assert_eq!(search(&scratch, query).len(), 20, "{query}");
    }
}

#[test]
fn the_fast_path_folds_every_character_as_the_definition_does() {
    let padding = ".".repeat(20);
    for letter in '\0'..='\u{ffff}' {
        let expected = fold_cluster(&format!(".{letter}"))
            .split(' ')
            .filter(|part| !part.is_empty())
            .collect::<String>();
        let mut folded = fold(&format!(".{letter}{padding}"));
        folded.retain(|&byte| byte != b' ');
        assert_eq!(folded, (expected + &padding).as_bytes(), "{letter:?}");
    }
}

/// Characters that change length, join their neighbours or vanish when folded.
const AWKWARD: &str = "[aE \n\r#\"ßİΣЙéǖ猫かがカ한ﾃﾞﬁ¨\u{a0}\u{ad}\u{feff}\u{301}\u{306}\u{323}\u{316}\u{305}\u{3099}\u{1112}\u{1161}\u{11ab}ทำุ่नक़ো😀]{0,40}";

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn both_unicode_forms_of_a_text_fold_alike(text in AWKWARD) {
        let folded = |text: String| String::from_utf8(fold(&text)).unwrap();
        prop_assert_eq!(folded(text.nfc().collect()), folded(text.nfd().collect()));
    }

    #[test]
    fn a_hit_points_at_text_that_holds_the_query(before in AWKWARD, word in AWKWARD, after in AWKWARD) {
        let Some(query) = crate::search::query::Query::parse(&word) else { return Ok(()) };
        let text = format!("{}.{word}.{after}", before.repeat(5));
        let hit = crate::search::snippet::hit(&query, super::note("1.md"), &text);
        prop_assert!(hit.ranges.iter().all(|range| hit.snippet.get(range.clone()).is_some()));
        if let Some(found) = hit.found {
            let found = fold(&text[found]);
            prop_assert!(query.terms.iter().any(|term| term.find(&found).is_some()));
        }
    }
}
