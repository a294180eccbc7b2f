//! Differences between two texts, for a person to review.
//!
//! Source text is compared, never what it renders to, so a changed link target, space or line ending shows.

pub(crate) mod align;
mod hunks;
mod rows;

pub use hunks::{Diff, Hunk, Line, lines};
pub use rows::{Row, tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Context,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub kind: Kind,
    pub text: String,
}

/// Both texts as one run of spans: without the added ones it is `before`, without the removed ones `after`.
pub fn words(before: &str, after: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut push =
        |kind, text: &str| spans.extend((!text.is_empty()).then(|| Span { kind, text: text.into() }));
    let mut shown = 0;
    for splice in align::changed_words(before, after) {
        push(Kind::Context, &before[shown..splice.old.start]);
        shown = splice.old.end;
        push(Kind::Removed, &before[splice.old]);
        push(Kind::Added, &after[splice.new]);
    }
    push(Kind::Context, &before[shown..]);
    spans
}
