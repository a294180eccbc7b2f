use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use ropey::Rope;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// How much of a line is read to tell what kind of line it is, so that an enormous one costs no more.
const LINE_HEAD_BYTES_MAX: usize = 512;

/// A note's exact bytes. Cloning shares them, so a clone is a cheap snapshot that can go to another thread.
///
/// A line's range leaves out its ending, and the first line's leaves out the byte-order mark.
#[derive(Clone, PartialEq, Eq)]
pub struct Text(Rope);

impl Text {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    /// The first offset the caret can take: after the byte-order mark, if there is one.
    pub fn start(&self) -> usize {
        if self.0.get_char(0) == Some(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 }
    }

    pub fn end(&self) -> usize {
        self.0.len_bytes()
    }

    pub fn slice(&self, range: Range<usize>) -> Cow<'_, str> {
        self.0.byte_slice(range).into()
    }

    /// The number, from zero, of the line that holds `offset`.
    pub fn line_number(&self, offset: usize) -> usize {
        self.0.byte_to_line(offset.min(self.end()))
    }

    /// The line with this number, or the last line.
    pub fn line(&self, number: usize) -> Range<usize> {
        let last = self.0.len_lines() - 1;
        let number = number.min(last);
        let start = if number == 0 { self.start() } else { self.0.line_to_byte(number) };
        if number == last {
            return start..self.end();
        }
        let next = self.0.line_to_byte(number + 1);
        let is_pair = next >= start + 2 && self.0.byte(next - 2) == b'\r' && self.0.byte(next - 1) == b'\n';
        start..next - if is_pair { 2 } else { 1 }
    }

    pub fn line_at(&self, offset: usize) -> Range<usize> {
        self.line(self.line_number(offset))
    }

    pub fn line_before(&self, line: &Range<usize>) -> Option<Range<usize>> {
        self.line_number(line.start).checked_sub(1).map(|number| self.line(number))
    }

    pub fn line_after(&self, line: &Range<usize>) -> Option<Range<usize>> {
        (line.end < self.end()).then(|| self.line(self.line_number(line.start) + 1))
    }

    /// The lines above `line`, nearest first.
    pub fn lines_above(&self, line: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'_> {
        (0..self.line_number(line.start)).rev().map(|number| self.line(number))
    }

    /// The line that holds `offset` and all that follow it.
    pub fn lines_from(&self, offset: usize) -> impl Iterator<Item = Range<usize>> {
        (self.line_number(offset)..self.0.len_lines()).map(|number| self.line(number))
    }

    /// Enough of the start of `line` to tell what kind of line it is.
    pub fn head(&self, line: &Range<usize>) -> Cow<'_, str> {
        self.slice(line.start..self.floor_char(line.end.min(line.start + LINE_HEAD_BYTES_MAX)))
    }

    /// The ending of the line that holds `offset`, or of the one above it if it is the last.
    pub(crate) fn line_ending_at(&self, offset: usize) -> Option<&'static str> {
        let line = self.line_at(offset);
        let ended = if line.end < self.end() { Some(line) } else { self.line_before(&line) };
        ended.map(|line| match (self.0.byte(line.end), self.0.get_byte(line.end + 1)) {
            (b'\r', Some(b'\n')) => "\r\n",
            (b'\r', _) => "\r",
            _ => "\n",
        })
    }

    /// The start of the character that holds `offset`.
    pub fn floor_char(&self, offset: usize) -> usize {
        self.0.char_to_byte(self.0.byte_to_char(offset.min(self.end())))
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = &str> {
        self.0.chunks()
    }

    pub(crate) fn replace(&mut self, range: Range<usize>, text: &str) {
        let start = self.0.byte_to_char(range.start);
        self.0.remove(start..self.0.byte_to_char(range.end));
        self.0.insert(start, text);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Shows the size alone, so that a note's words never reach a trace.
impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Text({} bytes)", self.end())
    }
}
