//! Finds frontmatter by its fences alone, so that invalid YAML is protected like any other.

use std::ops::Range;

use crate::lines::{self, SPACING};

/// The frontmatter's lines. Without any, an empty range just after the byte-order mark.
pub fn range(text: &str) -> Range<usize> {
    let start = lines::first_start(text);
    let Some(fence) = opening_fence(&text[start..]) else { return start..start };
    let mut end = lines::end(text, start);
    for line in lines::split(&text[end..]) {
        end += line.len();
        if line.trim_end_matches(SPACING) == fence {
            return start..end;
        }
    }
    start..start
}

/// The fence on the first line, if that line could open frontmatter at the top of a note.
pub fn opening_fence(text: &str) -> Option<&str> {
    lines::split(text)
        .next()
        .map(|line| line.trim_end_matches(SPACING))
        .filter(|line| matches!(*line, "---" | "+++"))
}
