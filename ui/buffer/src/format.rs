//! Bold, italic and other markup that wraps the selection.

use std::ops::Range;

use crate::history::Cause;
use crate::{Buffer, Prefix, Unit};

/// The longest run of one sign that is still markup, as in `***bold italic***`.
const SIGNS_MAX: usize = 3;

impl Buffer {
    /// Wraps each selected line, or the word at the caret, in `markup` such as `**`, or unwraps it.
    pub fn toggle_markup(&mut self, markup: &str) {
        let selection = self.selection();
        let Some(sign) = markup.chars().next() else { return };
        let spans = self.spans_to_format(sign);
        let wrapped = |span: &Range<usize>| self.is_wrapped(span, sign, markup.len());
        let unwraps = spans.iter().all(wrapped);
        if unwraps
            && selection.is_empty()
            && spans.iter().any(|span| !span.is_empty() && span.end == selection.head)
        {
            // Typing a bold word and pressing the shortcut again means "stop being bold".
            return self.move_to(selection.head + markup.len(), false);
        }
        let mut splices = Vec::new();
        let mut after = selection;
        for span in spans.iter().rev().filter(|span| unwraps || !wrapped(span)) {
            let (width, inserted) = if unwraps { (markup.len(), "") } else { (0, markup) };
            let closing = self.splice(span.end..span.end + width, inserted.to_owned());
            let opening = self.splice(span.start - width..span.start, inserted.to_owned());
            after = after.map(|offset| {
                opening.follow(if offset > span.end { closing.follow(offset) } else { offset })
            });
            splices.extend([closing, opening]);
        }
        self.commit(splices, after, Cause::Command);
    }

    /// Markup cannot cross lines or touch a space from inside, so each line is trimmed and wrapped alone.
    fn spans_to_format(&self, sign: char) -> Vec<Range<usize>> {
        let (text, range) = (self.text(), self.selection().range());
        if range.is_empty() {
            let word = text.unit_at(range.start, Unit::Word);
            return vec![if text.slice(word.clone()).starts_with(char::is_alphanumeric) {
                word
            } else {
                range
            }];
        }
        let is_edge = |character: char| character == sign || character.is_whitespace();
        let trimmed = |line: Range<usize>| {
            let start = range.start.max(line.start + Prefix::parse(&text.head(&line)).end);
            let part = text.slice(start..range.end.min(line.end).max(start));
            let span = start + part.len() - part.trim_start_matches(is_edge).len()
                ..start + part.trim_end_matches(is_edge).len();
            (!span.is_empty()).then_some(span)
        };
        text.lines_from(range.start).take_while(|line| line.start < range.end).filter_map(trimmed).collect()
    }

    fn is_wrapped(&self, span: &Range<usize>, sign: char, width: usize) -> bool {
        let text = self.text();
        let before = text.slice(text.floor_char(span.start.saturating_sub(SIGNS_MAX))..span.start);
        let after = text.slice(span.end..text.floor_char(span.end + SIGNS_MAX));
        let signs = (before.len() - before.trim_end_matches(sign).len())
            .min(after.len() - after.trim_start_matches(sign).len());
        // Two stars are bold, not two italics.
        if width == 1 { signs % 2 == 1 } else { signs >= width }
    }
}
