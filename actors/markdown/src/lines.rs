//! Lines that end in LF, CRLF or CR, as Markdown counts them.

use std::ops::Range;

const BYTE_ORDER_MARK: &str = "\u{feff}";
pub const BLANKS: [char; 2] = [' ', '\t'];
pub const BREAKS: [char; 2] = ['\n', '\r'];
pub const SPACING: [char; 4] = [' ', '\t', '\n', '\r'];

/// Each line with its ending.
pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(end(text, 0));
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

/// Where a note's first line starts: after its byte-order mark.
pub fn first_start(text: &str) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn number(text: &str, offset: usize) -> usize {
    split(&text[..start(text, offset)]).count() + 1
}

/// The ending for new lines at `offset`: that of the line there, else of the line before, else LF.
pub fn ending_near(text: &str, offset: usize) -> &str {
    let endings = [end(text, offset), start(text, offset)].map(|end| split_ending(&text[..end]).1);
    endings.into_iter().find(|ending| !ending.is_empty()).unwrap_or("\n")
}

pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Where the line that holds the byte at `offset` starts.
pub fn start(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let inside_crlf = offset > 0 && bytes[offset - 1..].starts_with(b"\r\n");
    memchr::memrchr2(b'\n', b'\r', &bytes[..offset - usize::from(inside_crlf)]).map_or(0, |found| found + 1)
}

/// Where the line that holds the byte at `offset` ends, its ending included.
pub fn end(text: &str, offset: usize) -> usize {
    let rest = &text.as_bytes()[offset..];
    match memchr::memchr2(b'\n', b'\r', rest) {
        Some(found) if rest[found..].starts_with(b"\r\n") => offset + found + 2,
        Some(found) => offset + found + 1,
        None => text.len(),
    }
}

/// The text without its last line ending, and that ending.
pub fn split_ending(text: &str) -> (&str, &str) {
    let length = if text.ends_with("\r\n") { 2 } else { usize::from(text.ends_with(BREAKS)) };
    text.split_at(text.len() - length)
}

pub fn without_ending(text: &str) -> &str {
    split_ending(text).0
}

/// The whole lines of each text that are left once those both start and end with are set aside.
pub fn differing(before: &str, after: &str) -> (Range<usize>, Range<usize>) {
    let same = |(old, new): &(&str, &str)| old == new;
    let head: usize = split(before).zip(split(after)).take_while(same).map(|(line, _)| line.len()).sum();
    let from_the_end = split_backwards(&before[head..]).zip(split_backwards(&after[head..]));
    let tail: usize = from_the_end.take_while(same).map(|(line, _)| line.len()).sum();
    (head..before.len() - tail, head..after.len() - tail)
}

fn split_backwards(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (rest, line) = text.split_at(start(text, text.len().checked_sub(1)?));
        text = rest;
        Some(line)
    })
}
