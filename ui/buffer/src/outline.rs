use std::ops::Range;

use crate::{Prefix, Text};

/// Frontmatter that is not closed within this many lines is taken for a rule and ordinary text.
const FRONTMATTER_LINES_MAX: usize = 500;

/// The frontmatter and fenced code of a note: the only things that change how far-away lines read.
///
/// It remembers every line that looks like a fence, so an edit rereads only the lines it touched.
#[derive(Debug, Default)]
pub struct Outline {
    fences: Vec<Fence>,
    blocks: Vec<CodeBlock>,
    frontmatter: Option<Range<usize>>,
}

/// Fenced code, by where its fence lines start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeBlock {
    pub opening: usize,
    /// `None` runs to the end of the note.
    pub closing: Option<usize>,
    pub quotes: usize,
}

#[derive(Clone, Copy, Debug)]
struct Fence {
    line_start: usize,
    sign: char,
    length: usize,
    quotes: usize,
    can_close: bool,
}

impl Outline {
    pub(crate) fn new(text: &Text, source: &str) -> Self {
        let mut outline = Self { fences: fences_in(text, source), ..Self::default() };
        outline.pair(text);
        outline
    }

    /// From the start of the first `---` to the end of the second.
    pub fn frontmatter(&self) -> Option<Range<usize>> {
        self.frontmatter.clone()
    }

    /// The fenced code that the line starting at `line_start` is part of.
    pub fn code_at(&self, line_start: usize) -> Option<CodeBlock> {
        let index = self.blocks.partition_point(|block| block.opening <= line_start).checked_sub(1)?;
        Some(self.blocks[index]).filter(|block| block.closing.is_none_or(|closing| line_start <= closing))
    }

    /// Follows an edit that put `inserted` bytes in place of `removed`. Call [`Self::pair`] after the last.
    pub(crate) fn edited(&mut self, text: &Text, removed: Range<usize>, inserted: usize) {
        // The line above is reread too, since an edit can join or split its CRLF.
        let start = text.line_at(removed.start.saturating_sub(1)).start.min(removed.start);
        let last = text.line_at(removed.start + inserted + 1);
        let old_end = (last.end + removed.len()).saturating_sub(inserted);
        let first_stale = self.fences.partition_point(|fence| fence.line_start < start);
        let first_kept = self.fences.partition_point(|fence| fence.line_start <= old_end);
        for fence in &mut self.fences[first_kept..] {
            fence.line_start = fence.line_start + inserted - removed.len();
        }
        // A fence lies in the head of its line, so the bulk of an enormous line need not be read.
        let lines = text.lines_from(start).take_while(|line| line.start <= last.start);
        self.fences.splice(first_stale..first_kept, lines.filter_map(|line| Fence::parse(text, &line)));
    }

    pub(crate) fn pair(&mut self, text: &Text) {
        self.frontmatter = frontmatter(text);
        let body_start = self.frontmatter.as_ref().map_or(0, |range| range.end);
        self.blocks.clear();
        let mut open: Option<&Fence> = None;
        for fence in self.fences.iter().skip_while(|fence| fence.line_start < body_start) {
            match open {
                Some(opening) if fence.closes(opening) => {
                    self.blocks.push(opening.block(Some(fence.line_start)));
                    open = None;
                }
                Some(opening) if fence.quotes >= opening.quotes => {}
                _ => open = Some(fence),
            }
        }
        // A fence left open in a quote ends with the quote, so it must not swallow the rest of the note.
        self.blocks.extend(open.filter(|fence| fence.quotes == 0).map(|fence| fence.block(None)));
    }
}

impl Fence {
    fn parse(text: &Text, line: &Range<usize>) -> Option<Self> {
        let head = text.head(line);
        let prefix = Prefix::parse(&head);
        let content = &head[prefix.end..];
        let sign = content.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
        let label = content.trim_start_matches(sign);
        let length = content.len() - label.len();
        let can_close = prefix.marker.is_none() && label.trim().is_empty();
        let fence = Self { line_start: line.start, sign, length, quotes: prefix.quotes, can_close };
        (length >= 3 && !(sign == '`' && label.contains('`'))).then_some(fence)
    }

    fn closes(&self, opening: &Self) -> bool {
        self.can_close
            && self.sign == opening.sign
            && self.length >= opening.length
            && self.quotes == opening.quotes
    }

    fn block(&self, closing: Option<usize>) -> CodeBlock {
        CodeBlock { opening: self.line_start, closing, quotes: self.quotes }
    }
}

/// The fences of `text`, found by searching `source`, the same bytes in one piece.
fn fences_in(text: &Text, source: &str) -> Vec<Fence> {
    let mut fences = Vec::new();
    let (bytes, mut from) = (source.as_bytes(), 0);
    while let Some(found) = memchr::memchr2(b'`', b'~', &bytes[from..]) {
        from += found;
        if bytes[from..].starts_with(&[bytes[from]; 3]) {
            let line = text.line_at(from);
            fences.extend(Fence::parse(text, &line));
            from = line.end;
        } else {
            from += 1;
        }
    }
    fences
}

fn frontmatter(text: &Text) -> Option<Range<usize>> {
    let is_dashes = |line: &Range<usize>| text.head(line).trim_end() == "---";
    let mut lines = text.lines_from(0).take(FRONTMATTER_LINES_MAX);
    let first = lines.next().filter(is_dashes)?;
    lines.find(is_dashes).map(|last| first.start..last.end)
}
