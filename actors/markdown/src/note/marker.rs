//! What stands before the text of a list item.

use crate::lines::{BLANKS, SPACING};

#[derive(Clone, Copy)]
pub struct Marker<'a> {
    pub indent: &'a str,
    pub number: Option<u32>,
    /// `-`, `*` or `+`, or the `.` or `)` after a number. Items belong to one list when they share it.
    pub symbol: char,
    pub padding: &'a str,
    /// The bytes up to the end of the symbol.
    pub length: usize,
}

impl<'a> Marker<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches(BLANKS);
        let indent = &line[..line.len() - rest.len()];
        let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let symbols = if digits.is_empty() { "-*+" } else { ".)" };
        let symbol = rest.chars().next().filter(|symbol| symbols.contains(*symbol))?;
        let padding = &rest[1..rest.len() - rest[1..].trim_start_matches(BLANKS).len()];
        Some(Self {
            indent,
            number: digits.parse().ok(),
            symbol,
            padding,
            length: indent.len() + digits.len() + 1,
        })
    }

    /// Whether the box that starts an item's text is ticked. Like Obsidian, `[-]` and `[/]` count as ticked.
    pub fn checkbox(text: &str) -> Option<bool> {
        let [b'[', state, b']', ..] = *text.as_bytes() else { return None };
        let is_state = b" xX".contains(&state) || (state.is_ascii_punctuation() && !b"[]\\".contains(&state));
        (is_state && (text.len() == 3 || text[3..].starts_with(SPACING))).then_some(state != b' ')
    }
}
