use iced::keyboard::key::Named;

use super::Window;
use crate::Editor;

#[track_caller]
fn check(cases: &[(&str, &[&str])]) {
    for (note, screen) in cases {
        assert_eq!(Window::new(note).screen(), *screen, "from {note:?}");
    }
}

#[test]
fn markup_is_hidden_away_from_the_caret() {
    check(&[
        ("# Title\n‸", &["Title"]),
        ("**a** *b* ~~c~~ ==d== `e` \\*f\n‸", &["a b c d e *f"]),
        ("[a](b.md) [[c]] [[d|e]] <https://f.example>\n‸", &["a c e https://f.example"]),
        ("> - a\n> 2. b\n‸", &["a", "b", "2."]),
        ("```rust\n**a**\n```\n‸", &["rust", "**a**"]),
        ("---\ntags: [a]\nby: *[[Ada]]*\n---\n‸", &["tags: [a]", "by: *Ada*"]),
        ("a[^1] `[^2]` [^ b]\n‸", &["a[1] [^2] [^ b]"]),
        ("a == b, snake_case_name, 2 * 3 * 4\n‸", &["a == b, snake_case_name, 2 * 3 * 4"]),
    ]);
}

#[test]
fn markup_shows_where_the_caret_touches_it() {
    check(&[
        ("# Ti‸tle", &["# Title"]),
        ("**a**‸ *b*", &["**a** b"]),
        ("-‸ a", &["- ", "a"]),
        ("- ‸a", &["a"]),
        ("```rust\n‸a\n```", &["```rust", "a", "```"]),
    ]);
}

#[test]
fn a_font_can_change_inside_a_word() {
    let width = |note: &str| Window::new(note).place_of("(iiii)").width;
    assert!(width("(`iiii`)\n‸") > width("(iiii)\n‸") * 1.3);
}

#[test]
fn a_fence_typed_above_turns_what_follows_into_code() {
    let mut window = Window::new("‸\n**a**");
    window.write("```");
    assert_eq!(window.screen(), ["```", "**a**"]);
}

#[test]
fn table_columns_line_up_and_are_edited_in_place() {
    let mut window = Window::new("| a | b |\n|---|--:|\n| longer‸ | 100 |\n| c\\|d | 2 |");
    let [a, b, longer, hundred, two] = ["a", "b", "longer", "100", "2"].map(|text| window.place_of(text));
    assert_eq!(a.x, longer.x);
    for cell in [hundred, two] {
        assert!((cell.x + cell.width - b.x - b.width).abs() <= 1.0);
    }
    window.tap(Named::Tab);
    window.write("7");
    assert_eq!(window.screen(), ["a", "b", "longer", "7", "c|d", "2"]);
}

#[test]
fn only_a_little_of_an_enormous_line_is_laid_out() {
    let mut window = Window::new(&format!("{}‸", "word 猫 ".repeat(300_000)));
    window.write("!");
    let screen = window.screen().concat();
    assert!(screen.ends_with('!') && screen.len() < 10_000 && window.is_caret_in_view());
}

#[test]
fn the_simulator_finds_the_text_of_a_note() {
    let editor = Editor::new("# Plans\n\nSome **bold** words");
    assert!(iced_test::simulator(editor.view()).find("Some bold words").is_ok());
}
