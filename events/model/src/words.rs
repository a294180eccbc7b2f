//! Numbers and names as people read and type them.

use std::fmt::Display;

/// With commas between the thousands.
pub fn number(whole: impl Display) -> String {
    let digits = whole.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 event`, or `2,048 events`.
pub fn count(whole: impl Display, noun: &str) -> String {
    let number = number(whole);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// `412 B`, `38 kB`, `2.1 MB` or `290 MB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..9_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        9_950_000..999_500_000 => format!("{:.0} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Letter case and the blanks around a name make no difference.
pub fn is_same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// Whether a character could move a terminal's cursor, recolour it, or reorder a line.
pub fn acts_on_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_takes_the_next_unit_before_it_rounds_up_to_a_thousand() {
        let sizes = [999, 999_499, 999_500, 9_950_001, 999_499_999, 999_500_000].map(size);
        assert_eq!(sizes, ["999 B", "999 kB", "1.0 MB", "10 MB", "999 MB", "1.0 GB"]);
    }

    #[test]
    fn only_one_is_singular() {
        assert_eq!([0, 1, 1_001].map(|notes| count(notes, "note")), ["0 notes", "1 note", "1,001 notes"]);
    }
}
