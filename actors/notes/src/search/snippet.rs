//! The piece of a note that shows why it matched.

use std::ops::Range;

use super::Hit;
use super::fold::{Unfolder, fold};
use super::query::{Query, fit};
use crate::NotePath;

const SNIPPET_CHARS_MAX: usize = 160;
/// Kept short so that the match is still in view in a narrow list.
const LEAD_CHARS_MAX: usize = 30;
/// How many occurrences are weighed in choosing the one to show.
const CHOICES_MAX: usize = 32;

pub fn hit(query: &Query, path: NotePath, text: &str) -> Hit {
    let found = best_match(query, &fold(text)).map(|range| unfold(&mut Unfolder::new(text), range));
    let snippet = excerpt(text, found.clone().unwrap_or_else(|| opening(text)));
    let ranges = matches_in(query, &snippet);
    Hit { path, snippet, ranges, found }
}

/// The terms in order if they occur so, and otherwise the best occurrence of the longest one.
fn best_match(query: &Query, folded: &[u8]) -> Option<Range<usize>> {
    std::iter::once(&query.whole).chain(&query.terms).find_map(|term| {
        let ranges = term.find_iter(folded).take(CHOICES_MAX).map(|at| at..at + term.needle().len());
        ranges.min_by(|one, other| {
            fit(folded, other.start, other.end).total_cmp(&fit(folded, one.start, one.end))
        })
    })
}

fn unfold(unfolder: &mut Unfolder, range: Range<usize>) -> Range<usize> {
    unfolder.cluster_at(range.start).start..unfolder.cluster_at(range.end - 1).end
}

/// Where the note's text begins, past any frontmatter.
fn opening(text: &str) -> Range<usize> {
    let start = text.len() - text[daybook_markdown::frontmatter_range(text).end..].trim_start().len();
    start..start
}

/// One line of text around `found`, with an ellipsis where a line was cut.
fn excerpt(text: &str, found: Range<usize>) -> String {
    let before = text[..found.start].char_indices().rev().take_while(|&(_, letter)| letter != '\n');
    let mut start = before.take(LEAD_CHARS_MAX).last().map_or(found.start, |(at, _)| at);
    let cut_start = start > 0 && !text[..start].ends_with('\n');
    if cut_start && let Some(blank) = text[start..found.start].find(' ') {
        start += blank;
    }
    let mut end =
        text[start..].char_indices().nth(SNIPPET_CHARS_MAX).map_or(text.len(), |(at, _)| start + at);
    let mut cut_end = end < text.len();
    if let Some(rest) = text.get(found.end..end) {
        let line_end = rest.find(['\r', '\n']);
        cut_end &= line_end.is_none();
        end =
            line_end.or_else(|| rest.rfind(' ').filter(|_| cut_end)).map_or(end, |length| found.end + length);
    }
    let words: Vec<_> = text[start..end].trim_start_matches('\u{feff}').split_whitespace().collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    [ellipsis(cut_start), &words.join(" "), ellipsis(cut_end)].concat()
}

/// Every occurrence of a term, in order and merged where they touch.
fn matches_in(query: &Query, snippet: &str) -> Vec<Range<usize>> {
    let folded = fold(snippet);
    let mut found: Vec<_> = (query.terms.iter())
        .flat_map(|term| term.find_iter(&folded).map(|at| at..at + term.needle().len()))
        .collect();
    found.sort_by_key(|range| range.start);
    merge(&mut found);
    let mut unfolder = Unfolder::new(snippet);
    let mut ranges = found.into_iter().map(|range| unfold(&mut unfolder, range)).collect();
    merge(&mut ranges);
    ranges
}

fn merge(ranges: &mut Vec<Range<usize>>) {
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}
