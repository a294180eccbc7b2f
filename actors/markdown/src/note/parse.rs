//! Builds blocks from the CommonMark parser's events.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::block::trimmed;
use super::{Block, Code, Kind, Marker, dialect};
use crate::limits::DEPTH_MAX;
use crate::lines::{self, BLANKS, BREAKS, SPACING};

/// The blocks of a piece of a note's body.
pub fn blocks_of(text: &str) -> Vec<Block> {
    blocks_from(text, 0)
}

pub(super) fn blocks_from(text: &str, start: usize) -> Vec<Block> {
    let mut tree = Tree {
        text,
        open: Vec::new(),
        skipped: 0,
        footnote_line_end: 0,
        bare_text: None,
        done: Vec::new(),
        covered: start,
    };
    let body = for_the_parser(&text[start..]);
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    for (event, range) in Parser::new_ext(&body, options).into_offset_iter() {
        tree.take(event, range.start + start..range.end + start);
    }
    tree.cover_up_to(text.len());
    dialect::regroup(text, tree.done)
}

/// The parser misreads a lone CR, and takes form feeds for blanks in some places but not in others.
/// Each stand-in is one byte too, so offsets hold.
fn for_the_parser(body: &str) -> Cow<'_, str> {
    let bytes = body.as_bytes();
    let mut odd = memchr::memchr3_iter(b'\r', 0x0b, 0x0c, bytes)
        .filter(|at| !bytes[*at..].starts_with(b"\r\n"))
        .peekable();
    if odd.peek().is_none() {
        return Cow::Borrowed(body);
    }
    let mut plain = String::with_capacity(body.len());
    for at in odd {
        plain.push_str(&body[plain.len()..at]);
        plain.push(if bytes[at] == b'\r' { '\n' } else { '?' });
    }
    plain.push_str(&body[plain.len()..]);
    Cow::Owned(plain)
}

struct Tree<'a> {
    text: &'a str,
    /// Until a block closes, its `content` is its whole source.
    open: Vec<Block>,
    /// How many of the open blocks are left out of the tree.
    skipped: usize,
    /// The end of the line on which the last footnote began.
    footnote_line_end: usize,
    /// The text of a tight list item, which the parser does not wrap in a paragraph.
    bare_text: Option<Range<usize>>,
    done: Vec<Block>,
    covered: usize,
}

impl Tree<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Paragraph) => self.open(Kind::Paragraph, range, None),
            Event::Start(Tag::Heading { level, .. }) => {
                self.open(Kind::Heading { level: level as u8 }, range, None)
            }
            Event::Start(Tag::BlockQuote(_)) => self.open(Kind::Quote, range, None),
            Event::Start(Tag::Item) => self.open(Kind::Bullet, range, None),
            Event::Start(Tag::Table(_)) => self.open(Kind::Table, range, None),
            Event::Start(Tag::HtmlBlock) => self.open(Kind::Html, range, None),
            Event::Start(Tag::FootnoteDefinition(_)) => self.open(Kind::Footnote, range, None),
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split_whitespace().next().unwrap_or_default(),
                    CodeBlockKind::Indented => "",
                };
                self.open(
                    Kind::Code,
                    range,
                    Some(Code { language: language.to_owned(), text: String::new() }),
                );
            }
            Event::Rule => {
                self.open(Kind::Divider, range, None);
                self.close();
            }
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::BlockQuote(_)
                | TagEnd::Item
                | TagEnd::Table
                | TagEnd::HtmlBlock
                | TagEnd::FootnoteDefinition
                | TagEnd::CodeBlock,
            ) => self.close(),
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
            inline => self.inline(&inline, range),
        }
    }

    fn inline(&mut self, event: &Event, range: Range<usize>) {
        let Some(block) = self.open.last_mut().filter(|_| self.skipped == 0) else { return };
        if let (Some(code), Event::Text(text)) = (&mut block.code, event) {
            code.text.push_str(text);
        } else if block.kind == Kind::Bullet {
            // An escaped character's range leaves out its backslash.
            let start = range.start - usize::from(self.text[..range.start].ends_with('\\'));
            let bare = self.bare_text.get_or_insert(start..range.end);
            bare.end = bare.end.max(range.end);
        }
    }

    fn open(&mut self, kind: Kind, range: Range<usize>, code: Option<Code>) {
        self.close_bare_text();
        // Footnotes can share a line, and finding that line's ends again for each would be quadratic.
        let shares_line = kind == Kind::Footnote && range.start < self.footnote_line_end;
        if self.skipped > 0 || self.open.len() > DEPTH_MAX || shares_line {
            self.skipped += 1;
            return;
        }
        if kind == Kind::Footnote {
            self.footnote_line_end = lines::end(self.text, range.start);
        }
        let quotes = self.open.last().map_or(0, |parent| parent.quotes) + usize::from(kind == Kind::Quote);
        self.open.push(Block { quotes, code: code.map(Box::new), ..Block::opaque(kind, range, self.text) });
    }

    fn close_bare_text(&mut self) {
        if let (Some(range), Some(item)) = (self.bare_text.take(), self.open.last_mut()) {
            // The range of a link such as `[name][]` stops short, but text always runs to the end of its line.
            let range = range.start..lines::end(self.text, trimmed(self.text, range).end);
            item.children
                .push(Block { quotes: item.quotes, ..Block::opaque(Kind::Paragraph, range, self.text) });
        }
    }

    fn close(&mut self) {
        if self.skipped > 0 {
            self.skipped -= 1;
            return;
        }
        self.close_bare_text();
        let Some(mut block) = self.open.pop() else { return };
        block.writable = match block.kind {
            // Straight below a link definition, a paragraph can be indented like code, which it is anywhere else.
            Kind::Paragraph => "   ".starts_with(&self.text[block.lines.start..block.content.start]),
            Kind::Table | Kind::Divider => true,
            Kind::Heading { .. } => finish_heading(&mut block, self.text),
            Kind::Bullet => finish_item(&mut block, self.text),
            Kind::Quote => finish_quote(&mut block, self.text),
            Kind::Code => finish_code(&mut block, self.text),
            _ => {
                block.children.clear();
                false
            }
        };
        if let Some(parent) = self.open.last_mut() {
            parent.children.push(block);
            return;
        }
        let end = block.lines.end;
        match self.done.last_mut() {
            // Blocks that share a line cannot be edited apart.
            Some(previous) if block.lines.start < self.covered => {
                *previous =
                    Block::opaque(previous.kind, previous.lines.start..end.max(self.covered), self.text);
            }
            _ => {
                self.cover_up_to(block.lines.start);
                self.done.push(block);
            }
        }
        self.covered = self.covered.max(end);
    }

    /// Link definitions raise no events: they are whatever text no block claims.
    fn cover_up_to(&mut self, end: usize) {
        if !self.text[self.covered..end].trim_start_matches(SPACING).is_empty() {
            self.done.push(Block::opaque(Kind::LinkDefinition, self.covered..end, self.text));
        }
    }
}

fn finish_heading(heading: &mut Block, text: &str) -> bool {
    let Range { start, end } = heading.content;
    let source = &text[start..end];
    if let Some(underline) = source.rfind(BREAKS) {
        heading.content = trimmed(text, start..start + underline);
        return true;
    }
    let rest = source.trim_start_matches('#');
    let start = end - rest.len();
    let unclosed = Some(rest.trim_end_matches('#')).filter(|title| title.ends_with(BLANKS)).unwrap_or(rest);
    heading.content = match trimmed(text, start..start + unclosed.len()) {
        title if !title.is_empty() => title,
        _ if rest.is_empty() => empty_after(text, start),
        _ => start..start,
    };
    true
}

fn finish_item(item: &mut Block, text: &str) -> bool {
    let source = text[item.content.clone()].trim_start_matches([' ', '\t', '\r', '\n', '>']);
    let start = item.content.end - source.len();
    let Some(marker) = Marker::parse(&text[start..]) else { return false };
    if marker.number.is_some() {
        item.kind = Kind::Numbered;
    }
    let text_start = start + marker.length + marker.padding.len();
    let first_paragraph = item.children.first().filter(|child| child.kind == Kind::Paragraph);
    if first_paragraph.is_none_or(|paragraph| paragraph.content.start != text_start) {
        item.content = empty_after(text, start + marker.length);
        return first_paragraph.is_none()
            && (text_start == text.len() || text[text_start..].starts_with(BREAKS));
    }
    item.content = item.children.remove(0).content;
    if let Some(checked) = Marker::checkbox(&text[item.content.clone()]) {
        item.kind = Kind::Task { checked };
        let box_end = text_start + "[ ]".len();
        let rest = text[box_end..item.content.end].trim_start_matches(BLANKS);
        item.content = if rest.is_empty() {
            empty_after(text, box_end)
        } else {
            item.content.end - rest.len()..item.content.end
        };
    }
    true
}

fn finish_quote(quote: &mut Block, text: &str) -> bool {
    let source = quote.content.clone();
    let only_markers = |range: Range<usize>| text[range].bytes().all(|byte| b"> \t\r\n".contains(&byte));
    let mut checked = source.start;
    let only_paragraphs = quote.children.iter().all(|child| {
        let gap = std::mem::replace(&mut checked, child.content.end)..child.content.start;
        child.kind == Kind::Paragraph && only_markers(gap)
    }) && only_markers(checked..source.end);

    let Some(first) = quote.children.first().filter(|child| child.kind == Kind::Paragraph) else {
        quote.content = empty_after(text, source.start + usize::from(text[source.start..].starts_with('>')));
        return only_paragraphs;
    };
    if dialect::opens_callout(&text[first.content.clone()]) {
        quote.kind = Kind::Callout;
    } else if only_paragraphs {
        quote.content = first.content.start..checked;
        quote.children.clear();
        return true;
    }
    quote.content = quote.children.remove(0).content;
    false
}

fn finish_code(block: &mut Block, text: &str) -> bool {
    let Some(code) = &mut block.code else { return false };
    if code.text.ends_with('\n') {
        code.text.pop();
    }
    let tidy = |source| lines::split(source).map(|line| line.trim_end_matches(SPACING));
    let (source, canonical) = (&text[block.lines.clone()], code.source("\n"));
    // A block that holds one blank line reads as empty, like one that holds none.
    let is_written = |line: &&str| !(code.text.is_empty() && line.is_empty());
    tidy(source).filter(is_written).eq(tidy(&canonical))
}

/// Where text would go after a marker that has none.
fn empty_after(text: &str, marker_end: usize) -> Range<usize> {
    let place = marker_end + usize::from(text[marker_end..].starts_with(BLANKS));
    place..place
}
