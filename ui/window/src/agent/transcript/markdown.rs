//! Reads a reply as Markdown while it streams.

use std::sync::Arc;

use daybook_editor::Link;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::line::{Kind, Line, Marker, Start, Style, Styled, push_text};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS);
/// A column is as wide as its longest cell, counted in characters within these bounds.
const COLUMN_SHARES: (usize, usize) = (7, 28);

/// Text that only grows, of which only the end is read again.
#[derive(Default)]
pub struct Document {
    pub lines: Vec<Arc<Line>>,
    bytes_read: usize,
    resume: Boundary,
}

/// The start of an outermost block or list item.
#[derive(Clone, Copy, Default)]
struct Boundary {
    byte: usize,
    line: usize,
    /// Set inside a list, whose earlier items decide how this one is numbered.
    item: Option<Marker>,
}

#[derive(Default)]
struct Builder {
    lines: Vec<Line>,
    /// Whether text joins the last line.
    is_open: bool,
    start: Start,
    kind: Kind,
    styles: Vec<Style>,
    /// The marker of each open list's next item.
    lists: Vec<Marker>,
    marker: Option<Marker>,
    quotes: usize,
    code: Option<(String, String)>,
    table_from: Option<usize>,
}

impl Document {
    pub fn of(lines: Vec<Line>) -> Self {
        Self { lines: lines.into_iter().map(Arc::new).collect(), ..Self::default() }
    }

    /// `source` is everything so far.
    pub fn catch_up(&mut self, source: &str) {
        if source.len() == self.bytes_read {
            return;
        }
        if source.len() < self.bytes_read || !source.is_char_boundary(self.resume.byte) {
            *self = Self::default();
        }
        let from = self.resume;
        let mut builder = Builder::default();
        let (mut depth, mut latest, mut resumed_item) = (0, from, from.item);
        for (event, range) in Parser::new_ext(&source[from.byte..], OPTIONS).into_offset_iter() {
            let is_item = matches!(event, Event::Start(Tag::Item));
            if is_item && let Some(marker) = resumed_item.take() {
                (builder.lists, builder.start) = (vec![marker], Start::Line);
            }
            let is_later_item = is_item && depth == 1 && builder.start != Start::Block;
            if depth == 0 || is_later_item {
                let line_start = source[..from.byte + range.start].rfind('\n').map_or(0, |at| at + 1);
                let item = builder.lists.first().copied();
                // The last block may yet turn out to be part of the one before, so both are read again.
                self.resume = latest;
                if line_start > latest.byte {
                    latest = Boundary { byte: line_start, line: from.line + builder.lines.len(), item };
                }
            }
            depth += usize::from(matches!(event, Event::Start(_)));
            depth -= usize::from(matches!(event, Event::End(_)));
            builder.read(event);
        }
        self.lines.truncate(from.line);
        self.lines.extend(builder.lines.into_iter().map(Arc::new));
        self.bytes_read = source.len();
    }
}

impl Builder {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Code(text) => self.write(&text, &Style { code: true, ..self.style() }),
            // HTML is shown as the text that it is.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.write(&text, &self.style()),
            },
            Event::SoftBreak | Event::HardBreak => self.is_open = false,
            Event::Rule => {
                self.start = Start::Block;
                self.begin(Kind::Rule);
                self.is_open = false;
            }
            Event::TaskListMarker(done) => self.marker = Some(Marker::Task { done }),
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn open(&mut self, tag: Tag<'_>) {
        let style = self.style();
        match tag {
            Tag::Emphasis => self.styles.push(Style { italic: true, ..style }),
            Tag::Strong => self.styles.push(Style { bold: true, ..style }),
            Tag::Strikethrough => self.styles.push(Style { struck: true, ..style }),
            Tag::Link { link_type, dest_url, .. } => {
                self.styles.push(Style { link: Link::parse(link_type, &dest_url), ..style });
            }
            // Fetching a picture would tell its host whatever the model put in the address.
            Tag::Image { link_type, dest_url, .. } => {
                self.styles.push(Style { link: Link::parse(link_type, &dest_url), ..style });
                self.write("Image: ", &self.style());
            }
            Tag::TableHead | Tag::TableRow => {
                self.begin(Kind::Table { shares: Vec::new(), is_head: tag == Tag::TableHead });
            }
            Tag::TableCell => {
                self.lines.last_mut().into_iter().for_each(|row| row.cells.push(Styled::default()))
            }
            Tag::Item => {
                self.is_open = false;
                self.marker = self.lists.last().copied();
                if let Some(Marker::Number(next)) = self.lists.last_mut() {
                    *next += 1;
                }
            }
            block => self.open_block(block),
        }
    }

    fn open_block(&mut self, tag: Tag<'_>) {
        // Items stand evenly apart, whether or not blank lines divide them.
        let follows_item = self.marker.is_some() || (matches!(tag, Tag::List(_)) && !self.lists.is_empty());
        if !follows_item {
            self.start = Start::Block;
        }
        self.is_open = false;
        match tag {
            Tag::Heading { level, .. } => self.kind = Kind::Heading(level as usize),
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => self.lists.push(first.map_or(Marker::Bullet, Marker::Number)),
            Tag::Table(_) => self.table_from = Some(self.lines.len()),
            Tag::CodeBlock(CodeBlockKind::Fenced(name)) => {
                self.code = Some((name.to_string(), String::new()))
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.code = Some(Default::default()),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                return;
            }
            TagEnd::TableCell => return,
            TagEnd::Item if self.marker.is_some() => self.begin(Kind::Text),
            TagEnd::Heading(_) => self.kind = Kind::Text,
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Table => share_columns(&mut self.lines[self.table_from.take().unwrap_or_default()..]),
            TagEnd::CodeBlock => {
                let (name, code) = self.code.take().unwrap_or_default();
                let (indent, quotes) = (self.lists.len(), self.quotes);
                self.begin(Kind::Fence(name));
                let code = Line::verbatim(&code, Kind::Code);
                self.lines.extend(code.into_iter().map(|line| Line { indent, quotes, ..line }));
            }
            _ => {}
        }
        self.is_open = false;
    }

    fn begin(&mut self, kind: Kind) {
        let (marker, start) = (self.marker.take(), std::mem::take(&mut self.start));
        let (indent, quotes) = (self.lists.len(), self.quotes);
        self.lines.push(Line { kind, cells: Vec::new(), marker, indent, quotes, start });
        self.is_open = true;
    }

    fn write(&mut self, text: &str, style: &Style) {
        if self.table_from.is_some() {
            let cell = self.lines.last_mut().and_then(|row| row.cells.last_mut());
            return cell.into_iter().for_each(|cell| cell.push(text, style));
        }
        for piece in text.split_inclusive('\n') {
            if !self.is_open {
                self.begin(self.kind.clone());
            }
            push_text(&mut self.lines, piece.trim_end_matches(['\r', '\n']), style);
            self.is_open = !piece.ends_with('\n');
        }
    }

    fn style(&self) -> Style {
        self.styles.last().cloned().unwrap_or_default()
    }
}

/// Each place that a reply links to, once, with the words of its first link.
pub fn links(reply: &str) -> Vec<(Link, String)> {
    let mut document = Document::default();
    document.catch_up(reply);
    let mut found: Vec<(Link, String)> = Vec::new();
    for cell in document.lines.iter().flat_map(|line| &line.cells) {
        for runs in cell.runs.chunk_by(|(_, one), (_, other)| one.link == other.link) {
            if let Some(link) = &runs[0].1.link
                && found.iter().all(|(known, _)| known != link)
            {
                found.push((link.clone(), runs.iter().map(|(range, _)| &cell.text[range.clone()]).collect()));
            }
        }
    }
    found
}

fn share_columns(rows: &mut [Line]) {
    let columns = rows.first().map_or(0, |head| head.cells.len());
    let share = |column: usize| {
        let lengths =
            rows.iter().filter_map(|row| row.cells.get(column)).map(|cell| cell.text.chars().count());
        lengths.max().unwrap_or_default().clamp(COLUMN_SHARES.0, COLUMN_SHARES.1) as u16
    };
    let measured: Vec<u16> = (0..columns).map(share).collect();
    for row in rows {
        if let Kind::Table { shares, .. } = &mut row.kind {
            shares.clone_from(&measured);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str = "# Plan\n\nSee **[[Q1|the plan]]** and `ship`.\nSecond line\n#tag\n\n\
        1. one\n1. two\n   - nested\n   - [x] done\n\n1. three\n\n   more\n1.\n\n> quoted\n> > twice\n\n\
        ```rust\nfn main() {\n\n}\n```\n\n| a | b |\n|---|---|\n| 1 | é |\n\n---\n\n    indented\n\nTitle\n===\n\
        - a\n- b\n\n<div>\nhtml\n</div>\n";

    fn read(source: &str) -> Vec<Arc<Line>> {
        let mut document = Document::default();
        document.catch_up(source);
        document.lines
    }

    #[test]
    fn a_place_is_listed_once_with_all_the_words_of_its_link() {
        let found = links("[the **whole** plan](https://example.com), [again](https://example.com)");
        assert_eq!(found, [(Link::Url("https://example.com".into()), "the whole plan".into())]);
    }

    #[test]
    fn a_reply_reads_the_same_streamed_as_whole() {
        for step in 1..8 {
            let mut streamed = Document::default();
            for (end, _) in REPLY.char_indices().step_by(step) {
                streamed.catch_up(&REPLY[..end]);
                assert_eq!(streamed.lines, read(&REPLY[..end]), "after {:?}", &REPLY[..end]);
            }
        }
    }

    #[test]
    fn only_notes_and_web_addresses_are_links() {
        let source = "[[Q1]] [a](https://example.com) [b](file:///notes) [c](javascript:run) ![d](http://example.com/d)";
        let url = |url: &str| Link::Url(url.to_owned());
        assert_eq!(
            links(source).into_iter().map(|(link, _)| link).collect::<Vec<_>>(),
            [Link::Note("Q1".into()), url("https://example.com"), url("http://example.com/d")]
        );
    }

    #[test]
    fn an_endless_line_is_continued_without_losing_a_character() {
        let source = "é".repeat(5_000) + &" word".repeat(2_000);
        let lines = read(&source);
        assert!(lines.len() > 10 && lines[1..].iter().all(|line| line.start == Start::Continued));
        assert_eq!(lines.iter().map(|line| line.cells[0].text.as_str()).collect::<String>(), source);
    }
}
