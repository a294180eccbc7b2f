//! The one region of a note that a workflow owns. Every byte around it is the user's.

use std::ops::Range;

use daybook_model::edit::{Change, NoteEdit, Review, Unit};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{NOTE_BYTES_MAX, lines};

const BEGIN: &str = "<!-- daybook:begin -->";
const END: &str = "<!-- daybook:end -->";

/// What ends each kind of HTML block that a blank line does not end, by how that block opens.
const HTML_CLOSERS: [(&str, &str); 8] = [
    ("<!--", "-->"),
    ("<![cdata[", "]]>"),
    ("<!", ">"),
    ("<?", "?>"),
    ("<pre", "</pre>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<textarea", "</textarea>"),
];

/// Completes the sentence "The note was left as it is: …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRegion {
    #[error("line {0} has {BEGIN} with no {END} after it. Add that, or remove the marker")]
    NotEnded(usize),
    #[error("line {0} has {END} with no {BEGIN} before it. Add that, or remove the marker")]
    NotBegun(usize),
    #[error("line {0} has a marker too many. Keep one {BEGIN} and one {END}")]
    Doubled(usize),
    #[error("it ends inside a code fence or a comment, which would swallow the new text. Close that")]
    EndsOpen,
    #[error("it would grow past {} MiB", NOTE_BYTES_MAX >> 20)]
    TooLarge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Begin,
    End,
}

/// The edit that makes the region hold `generated`, or `None` if it does already. A note without a
/// region gets one at its end.
pub fn fill_region(path: &str, note: Option<&str>, generated: &str) -> Result<Option<NoteEdit>, BadRegion> {
    let before = note.unwrap_or_default();
    if before.len() + generated.len() > NOTE_BYTES_MAX {
        return Err(BadRegion::TooLarge);
    }
    let inside = format!("\n\n{}\n\n", contained(generated));
    let (range, text) = match find(before)? {
        Some(region) => (region, inside),
        None => (before.len()..before.len(), format!("{}{BEGIN}{inside}{END}\n", gap_after(before)?)),
    };
    let text = text.replace('\n', lines::ending_near(before, range.start));
    Ok((before[range.clone()] != text).then(|| NoteEdit {
        path: path.to_owned(),
        before: note.map(str::to_owned),
        changes: vec![Change { start: range.start, end: range.end, text, unit: Unit::Block }],
        review: Review::Whole,
        caution: None,
    }))
}

/// The bytes between the markers. One that is quoted as code is only text.
fn find(note: &str) -> Result<Option<Range<usize>>, BadRegion> {
    let code = code_ranges(note);
    let live: Vec<_> = markers(note).filter(|(_, place)| !is_within(&code, place.start)).take(3).collect();
    let line = |place: &Range<usize>| lines::number(note, place.start);
    match &live[..] {
        [] => Ok(None),
        [(Marker::Begin, begin), (Marker::End, end)] => Ok(Some(begin.end..end.start)),
        [(Marker::End, end), ..] => Err(BadRegion::NotBegun(line(end))),
        [(Marker::Begin, begin)] => Err(BadRegion::NotEnded(line(begin))),
        [_, (Marker::Begin, extra), ..] | [_, _, (_, extra), ..] => Err(BadRegion::Doubled(line(extra))),
    }
}

/// Letter case and blanks inside a marker make no difference.
fn markers(text: &str) -> impl Iterator<Item = (Marker, Range<usize>)> {
    text.match_indices("<!--").filter_map(|(start, opener)| {
        let rest = text[start + opener.len()..].trim_start();
        let names = [(Marker::Begin, "daybook:begin"), (Marker::End, "daybook:end")];
        names.into_iter().find_map(|(marker, name)| {
            let (written, rest) = rest.split_at_checked(name.len())?;
            let rest =
                rest.trim_start().strip_prefix("-->").filter(|_| written.eq_ignore_ascii_case(name))?;
            Some((marker, start..text.len() - rest.len()))
        })
    })
}

/// What leaves one blank line after the note's last.
fn gap_after(note: &str) -> Result<&'static str, BadRegion> {
    let text = lines::with_lf(&note[lines::first_start(note)..]);
    if closer(&text).is_some() {
        return Err(BadRegion::EndsOpen);
    }
    Ok(match text.strip_suffix('\n') {
        _ if text.is_empty() => "",
        Some(rest) if rest.ends_with('\n') => "",
        Some(_) => "\n",
        None => "\n\n",
    })
}

/// `generated` with its markers defused, and with whatever it leaves open closed.
fn contained(generated: &str) -> String {
    let source = lines::with_lf(generated);
    let source = source.trim_start_matches(['\u{feff}', '\n']).trim_end();
    let (mut text, mut copied) = (String::with_capacity(source.len()), 0);
    for (_, place) in markers(source) {
        text.extend([&source[copied..place.start], "&lt;"]);
        copied = place.start + 1;
    }
    text.push_str(&source[copied..]);
    if let Some(closer) = closer(&text) {
        // Without the dots, closing a trailing `<!-- daybook:end` would complete it into a marker.
        text = format!("{text}\n{}{closer}", if closer == "-->" { "…\n" } else { "" });
    }
    // CommonMark knows neither math blocks nor `%%` comments, but the apps that share a vault do.
    let code = code_ranges(&text);
    for fence in ["$$", "%%"] {
        let mut found = text.match_indices(fence).filter(|(at, _)| !is_within(&code, *at));
        let is_open = found.clone().count() % 2 == 1;
        if is_open
            && found.any(|(at, _)| fence == "%%" || text[lines::start(&text, at)..at].trim().is_empty())
        {
            text = format!("{text}\n\n{fence}");
        }
    }
    text
}

/// What would end the fence or HTML block that is still open at the end of `text`, if one is.
fn closer(text: &str) -> Option<String> {
    let probed = format!("{text}\n\n{END}\n");
    Parser::new(&probed).into_offset_iter().find_map(|(event, range)| {
        let swallows = range.start < text.len() && range.end > text.len() + "\n\n".len();
        let block = Some(probed[range].trim_start()).filter(|_| swallows)?;
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                Some(block.chars().take_while(|&mark| block.starts_with(mark)).collect())
            }
            Event::Start(Tag::HtmlBlock) => {
                let opens = |opener: &str| {
                    block.get(..opener.len()).is_some_and(|head| head.eq_ignore_ascii_case(opener))
                };
                HTML_CLOSERS.iter().find(|(opener, _)| opens(opener)).map(|(_, closer)| (*closer).to_owned())
            }
            _ => None,
        }
    })
}

/// In order, and never overlapping.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let start = lines::first_start(text);
    let events = Parser::new(&text[start..]).into_offset_iter();
    let code = events.filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    code.map(|(_, range)| start + range.start..start + range.end).collect()
}

fn is_within(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.contains(&offset))
}
