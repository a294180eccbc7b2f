//! What a line of Markdown means, read from that line and as few of its neighbours as will do.

mod block;
mod inline;
mod table;

pub use block::{Block, Callout, Callouts};
pub use inline::{Inline, Link, Style, Wash};
pub use table::{Table, Tables};

use std::ops::Range;

/// Whether two ranges overlap or meet end to end.
pub fn touches(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start <= second.end && second.start <= first.end
}

/// `range` as an offset from `start`, if it touches `start..start + length`.
pub fn within(range: &Range<usize>, start: usize, length: usize) -> Option<Range<usize>> {
    touches(range, &(start..start + length))
        .then(|| range.start.saturating_sub(start)..(range.end - start).min(length))
}
