use std::ops::Range;

/// CommonMark's limit on the digits of a list number.
const NUMBER_DIGITS_MAX: usize = 9;

/// What stands before a line's content: quote marks, indentation, a list marker and a checkbox, in that order.
/// Offsets are from the start of the line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prefix {
    pub quotes: usize,
    pub indent: Range<usize>,
    pub marker: Option<Marker>,
    /// Where the marker and the space after it end.
    pub marker_end: usize,
    /// Whether the checkbox is ticked, if there is one. Its mark is the byte after `marker_end`.
    pub task: Option<bool>,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Bullet(char),
    /// The number and the `.` or `)` after it.
    Number(u32, char),
}

impl Prefix {
    pub fn parse(line: &str) -> Self {
        let skip_blanks = |from: usize| line.len() - line[from..].trim_start_matches([' ', '\t']).len();
        let (mut quotes, mut quotes_end) = (0, 0);
        while line[skip_blanks(quotes_end)..].starts_with('>') {
            quotes += 1;
            quotes_end = skip_blanks(quotes_end) + 1;
            quotes_end += usize::from(line[quotes_end..].starts_with(' '));
        }
        let indent = quotes_end..skip_blanks(quotes_end);
        let (marker, marker_end) = match Marker::parse(&line[indent.end..]) {
            Some((marker, length)) => (Some(marker), indent.end + length),
            None => (None, indent.end),
        };
        let task = match line.as_bytes()[marker_end..] {
            [b'[', mark @ (b' ' | b'x' | b'X'), b']', b' ', ..] if marker.is_some() => Some(mark != b' '),
            _ => None,
        };
        let end = marker_end + task.map_or(0, |_| "[ ] ".len());
        Self { quotes, indent, marker, marker_end, task, end }
    }
}

impl Marker {
    /// The marker that `text` starts with, and its length with the blank after it.
    fn parse(text: &str) -> Option<(Self, usize)> {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let marker = match (digits, &text.as_bytes()[digits..]) {
            (0, [sign @ (b'-' | b'*' | b'+'), b' ' | b'\t', ..]) => Self::Bullet(char::from(*sign)),
            (1..=NUMBER_DIGITS_MAX, [sign @ (b'.' | b')'), b' ' | b'\t', ..]) => {
                Self::Number(text[..digits].parse().ok()?, char::from(*sign))
            }
            _ => return None,
        };
        Some((marker, digits + 2))
    }

    /// The marker of the item after this one, with its space.
    pub(crate) fn following(self) -> String {
        match self {
            Self::Bullet(sign) => format!("{sign} "),
            Self::Number(number, sign) => format!("{}{sign} ", number + 1),
        }
    }
}
