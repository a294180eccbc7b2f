//! What Obsidian adds to CommonMark's blocks: comments, math, callouts, toggles and block references.

use std::collections::HashMap;
use std::iter::Peekable;
use std::ops::Range;
use std::vec::IntoIter;

use super::{Block, Kind};
use crate::lines::{self, BLANKS};

pub const COMMENT: &str = "%%";
pub const MATH: &str = "$$";

type Blocks = Peekable<IntoIter<Block>>;

/// Gathers the blocks that one comment, formula or toggle spans into a single read-only block.
pub(super) fn regroup(text: &str, blocks: Vec<Block>) -> Vec<Block> {
    let mut grouped = Vec::with_capacity(blocks.len());
    let mut rest = blocks.into_iter().peekable();
    while let Some(block) = rest.next() {
        grouped.push(match block.kind {
            Kind::Code => block,
            Kind::Html => with_toggle(text, block, &mut rest),
            _ => with_marks(text, block, &mut rest),
        });
    }
    grouped
}

pub fn opens_callout(text: &str) -> bool {
    let Some((name, rest)) = text.strip_prefix("[!").and_then(|rest| rest.split_once(']')) else {
        return false;
    };
    // `[![badge](a.png)](b)` and `[!](c)` are links.
    !name.contains(['[', '\n', '\r']) && !rest.starts_with('(')
}

/// The `^name` that ends a text, by which other notes link to its block.
pub fn block_reference(text: &str) -> Option<&str> {
    let word = text.rsplit(lines::SPACING).next()?;
    let name = word.strip_prefix('^').filter(|name| !name.is_empty())?;
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-').then_some(word)
}

/// A `%%` or `$$` that the text opens and does not close, and its offset. Mid-line, a lone `$$` is money.
pub fn unclosed_mark(text: &str) -> Option<(&'static str, usize)> {
    let bytes = text.as_bytes();
    if !text.contains(COMMENT) && !text.contains(MATH) {
        return None;
    }
    let last_runs: HashMap<_, _> = backtick_runs(bytes, 0).map(|run| (run.len(), run.start)).collect();
    let mut at = 0;
    while at < bytes.len() {
        let mark = [COMMENT, MATH].into_iter().find(|mark| bytes[at..].starts_with(mark.as_bytes()));
        at = match (mark, bytes[at]) {
            (Some(mark), _) => match text[at + mark.len()..].find(mark) {
                Some(inside) => at + inside + 2 * mark.len(),
                None if mark == COMMENT || starts_line(text, at) => return Some((mark, at)),
                None => at + mark.len(),
            },
            (None, b'\\') => at + 2,
            (None, b'`') => code_span_end(bytes, at, &last_runs),
            (None, _) => at + 1,
        };
    }
    None
}

fn with_marks(text: &str, block: Block, rest: &mut Blocks) -> Block {
    let (mut kind, mut end) = (None, block.lines.end);
    let (mut scanned, first_start) = (block.lines.start, lines::first_start(text));
    while let Some((mark, offset)) = unclosed_mark(&text[scanned..end]) {
        let opened = scanned + offset;
        scanned = match text[end..].find(mark) {
            Some(closing) => end + closing + mark.len(),
            // Obsidian hides the rest of the note.
            None if mark == COMMENT && starts_line(&text[first_start..], opened - first_start) => text.len(),
            None => break,
        };
        while let Some(inside) = rest.next_if(|next| next.lines.start < scanned) {
            end = inside.lines.end;
        }
        scanned = scanned.min(end);
        kind.get_or_insert(if mark == COMMENT { Kind::Comment } else { Kind::Math });
    }
    let alone =
        || (block.kind == Kind::Paragraph).then(|| kind_of_lone_paragraph(&text[block.content.clone()]))?;
    match kind.or_else(alone) {
        Some(kind) => Block::opaque(kind, block.lines.start..end, text),
        None => block,
    }
}

fn kind_of_lone_paragraph(text: &str) -> Option<Kind> {
    let is_all = |mark: &str| {
        text.strip_prefix(mark)
            .is_some_and(|rest| rest.find(mark).is_some_and(|end| end + mark.len() == rest.len()))
    };
    if is_all(COMMENT) {
        Some(Kind::Comment)
    } else if is_all(MATH) {
        Some(Kind::Math)
    } else {
        (text.starts_with('^') && block_reference(text) == Some(text)).then_some(Kind::BlockReference)
    }
}

fn with_toggle(text: &str, mut block: Block, rest: &mut Blocks) -> Block {
    let opened = |block: &Block| {
        let source = if block.kind == Kind::Code {
            String::new()
        } else {
            text[block.lines.clone()].to_ascii_lowercase()
        };
        source.matches("<details").count().cast_signed() - source.matches("</details").count().cast_signed()
    };
    let source = &text[block.content.clone()];
    if source.starts_with("<!--") || !source.to_ascii_lowercase().contains("<details") {
        return block;
    }
    let mut open = opened(&block);
    while let Some(child) = rest.next_if(|_| open > 0) {
        open += opened(&child);
        block.lines.end = child.lines.end;
        block.children.push(child);
    }
    Block { kind: Kind::Toggle, ..block }
}

fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches(BLANKS);
    before.is_empty() || before.ends_with(lines::BREAKS)
}

/// Just after the code span that opens at `start`, or after its backticks if nothing closes it.
/// `last_runs` holds where the last run of each length starts, which saves searching in vain.
fn code_span_end(bytes: &[u8], start: usize, last_runs: &HashMap<usize, usize>) -> usize {
    let mut runs = backtick_runs(bytes, start);
    let opening = runs.next().unwrap_or(start..start + 1);
    let is_closed = last_runs.get(&opening.len()).is_some_and(|last| *last > start);
    let closing = is_closed.then(|| runs.find(|run| run.len() == opening.len())).flatten();
    closing.unwrap_or(opening).end
}

fn backtick_runs(bytes: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'`', &bytes[at..])?;
        at = start + bytes[start..].iter().take_while(|byte| **byte == b'`').count();
        Some(start..at)
    })
}
