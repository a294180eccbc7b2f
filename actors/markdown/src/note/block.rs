//! One block, and how its text is read out of its source.

use std::ops::Range;

use crate::limits::BLOCK_BYTES_MAX;
use crate::lines::{self, BLANKS, SPACING};
use crate::table::Table;

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    /// Whole lines with their endings, the children's included.
    pub lines: Range<usize>,
    /// From the first to the last byte of the block's own text, with the markers of any lines in between.
    pub content: Range<usize>,
    /// How many `>` can stand before a line of that text.
    pub quotes: usize,
    /// Whether we can write this source faithfully. Only top-level blocks ever are written.
    pub writable: bool,
    pub code: Option<Box<Code>>,
    pub children: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Paragraph,
    Heading { level: u8 },
    Quote,
    Bullet,
    Numbered,
    Task { checked: bool },
    Code,
    Table,
    Divider,
    Frontmatter,
    Callout,
    Toggle,
    Html,
    Math,
    Comment,
    Footnote,
    LinkDefinition,
    BlockReference,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub language: String,
    pub text: String,
}

/// One line of a block's own text.
pub struct TextLine<'a> {
    /// Indentation and quote markers. Empty on the first line, whose marker lies before the content.
    pub prefix: &'a str,
    pub text: &'a str,
    /// Empty on the last line.
    pub ending: &'a str,
}

impl Block {
    /// A read-only block whose text is its source.
    pub fn opaque(kind: Kind, range: Range<usize>, text: &str) -> Self {
        let content = trimmed(text, range);
        let start = lines::start(text, content.start).max(lines::first_start(text)).min(content.start);
        let lines = start..lines::end(text, content.end);
        Self { kind, lines, content, quotes: 0, writable: false, code: None, children: Vec::new() }
    }

    /// Whether a top-level block can be the target of an operation.
    pub fn is_editable(&self, note: &str) -> bool {
        self.writable
            && self.content.len() <= BLOCK_BYTES_MAX
            && (self.kind != Kind::Table || Table::read(&note[self.lines.clone()]).is_some())
    }

    /// Inline Markdown for prose, the code for code, and otherwise the source. Lines end in LF.
    pub fn text(&self, note: &str) -> String {
        let lines: Vec<_> = match &self.code {
            Some(code) => return code.text.clone(),
            None if self.kind.is_prose() || self.quotes > 0 => {
                self.text_lines(note).map(|line| line.text).collect()
            }
            None => lines::split(&note[self.content.clone()]).map(lines::without_ending).collect(),
        };
        lines.join("\n")
    }

    pub fn text_lines<'a>(&self, note: &'a str) -> impl Iterator<Item = TextLine<'a>> {
        let quotes = self.quotes;
        lines::split(&note[self.content.clone()]).enumerate().map(move |(index, line)| {
            let (line, ending) = lines::split_ending(line);
            let mut text = line.trim_start_matches(BLANKS);
            for _ in 0..if index == 0 { 0 } else { quotes } {
                text = text.strip_prefix('>').unwrap_or(text).trim_start_matches(BLANKS);
            }
            TextLine { prefix: &line[..line.len() - text.len()], text, ending }
        })
    }

    /// Where the block's own lines end and those of its children begin.
    pub fn own_end(&self, note: &str) -> usize {
        let holds_blocks = self.kind.is_item() || !self.children.is_empty();
        if holds_blocks { lines::end(note, self.content.end) } else { self.lines.end }
    }

    /// This block and all beneath it in reading order, each with its depth and its parent's place in the list.
    pub fn family(&self) -> Vec<(&Self, usize, Option<usize>)> {
        let mut family = Vec::new();
        let mut waiting = vec![(self, 0, None)];
        while let Some((block, depth, parent)) = waiting.pop() {
            waiting.extend(block.children.iter().rev().map(|child| (child, depth + 1, Some(family.len()))));
            family.push((block, depth, parent));
        }
        family
    }
}

impl Kind {
    /// The `type` that the tools use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Paragraph => "paragraph",
            Self::Heading { .. } => "heading",
            Self::Quote => "quote",
            Self::Bullet => "bulletListItem",
            Self::Numbered => "numberedListItem",
            Self::Task { .. } => "checkListItem",
            Self::Code => "codeBlock",
            Self::Table => "table",
            Self::Divider => "divider",
            Self::Frontmatter => "frontmatter",
            Self::Callout => "callout",
            Self::Toggle => "toggle",
            Self::Html => "html",
            Self::Math => "math",
            Self::Comment => "comment",
            Self::Footnote => "footnote",
            Self::LinkDefinition => "linkDefinition",
            Self::BlockReference => "blockReference",
        }
    }

    pub fn level(self) -> Option<u8> {
        if let Self::Heading { level } = self { Some(level) } else { None }
    }

    pub fn checked(self) -> Option<bool> {
        if let Self::Task { checked } = self { Some(checked) } else { None }
    }

    pub fn is_item(self) -> bool {
        matches!(self, Self::Bullet | Self::Numbered | Self::Task { .. })
    }

    /// Whether its text is inline Markdown behind a marker.
    pub fn is_prose(self) -> bool {
        self.is_item() || matches!(self, Self::Paragraph | Self::Heading { .. } | Self::Quote | Self::Callout)
    }
}

impl Code {
    /// The one way we write code. A code block written any other way is read-only.
    pub fn source(&self, ending: &str) -> String {
        let leading_ticks =
            |line: &str| line.trim_start_matches(BLANKS).bytes().take_while(|byte| *byte == b'`').count();
        let longest = self.text.split('\n').map(leading_ticks).max().unwrap_or_default();
        let fence = "`".repeat((longest + 1).max(3));
        let body =
            if self.text.is_empty() { String::new() } else { self.text.replace('\n', ending) + ending };
        format!("{fence}{}{ending}{body}{fence}{ending}", self.language)
    }
}

/// The range without the spacing at either end.
pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start_matches(SPACING);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(SPACING).len()
}
