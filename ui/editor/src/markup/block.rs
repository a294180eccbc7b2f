use std::ops::Range;

use daybook_buffer::{Buffer, CodeBlock, Prefix, Text};
use daybook_look::{Icon, Tone};

/// How far above a quoted line its callout's title is looked for.
const CALLOUT_LINES_MAX: usize = 500;
const HEADING_LEVEL_MAX: usize = 6;

/// The kind of block that a line is part of.
pub enum Block {
    Frontmatter(Range<usize>),
    Code(CodeBlock),
    Rule,
    /// `markup` is the length of its hashes and their space.
    Heading {
        level: usize,
        markup: usize,
    },
    Paragraph,
}

/// A quote that opens with `[!kind]`.
#[derive(Clone, Copy)]
pub struct Callout {
    pub tone: Tone,
    pub icon: Icon,
    /// On the title line, the length of `[!kind]` and of what follows it up to the title.
    pub title_markup: Option<usize>,
}

/// Finds the callout of a line. It remembers the last answer, so a screen of rows searches upward once.
#[derive(Default)]
pub struct Callouts {
    /// A line, and the first line of its quote.
    last: Option<(Range<usize>, Range<usize>)>,
}

impl Block {
    pub fn of(buffer: &Buffer, line: &Range<usize>, source: &str, prefix: &Prefix) -> Self {
        let (text, outline) = (buffer.text(), buffer.outline());
        if let Some(frontmatter) = outline.frontmatter().filter(|frontmatter| line.start < frontmatter.end) {
            return Self::Frontmatter(frontmatter);
        }
        if let Some(code) = outline.code_at(line.start) {
            return Self::Code(code);
        }
        if is_rule(&source[prefix.indent.end..]) {
            return Self::Rule;
        }
        let content = &source[prefix.end..];
        let level = content.len() - content.trim_start_matches('#').len();
        if (1..=HEADING_LEVEL_MAX).contains(&level) && content[level..].starts_with([' ', '\t']) {
            return Self::Heading { level, markup: level + 1 };
        }
        let below = text.line_after(line).filter(|_| prefix.end == 0 && !content.is_empty());
        match below.map(|below| text.head(&below)).as_deref().map(str::trim_end) {
            Some(below) if is_rule(below) && below.bytes().all(|sign| sign == b'=') => {
                Self::Heading { level: 1, markup: 0 }
            }
            Some(below) if is_rule(below) && below.bytes().all(|sign| sign == b'-') => {
                Self::Heading { level: 2, markup: 0 }
            }
            _ => Self::Paragraph,
        }
    }
}

impl Callouts {
    /// The callout that a quoted line is part of.
    pub fn of(&mut self, text: &Text, line: &Range<usize>) -> Option<Callout> {
        let mut first = line.clone();
        for above in text.lines_above(line).take(CALLOUT_LINES_MAX).take_while(|above| is_quoted(text, above))
        {
            if let Some((_, known)) = self.last.as_ref().filter(|(last, _)| *last == above) {
                first = known.clone();
                break;
            }
            first = above;
        }
        self.last = Some((line.clone(), first.clone()));
        Callout::parse(&text.head(&first), first == *line)
    }
}

impl Callout {
    fn parse(head: &str, is_title: bool) -> Option<Self> {
        let content = &head[Prefix::parse(head).end..];
        let (kind, title) = content.strip_prefix("[!")?.split_once(']')?;
        let markup = content.len() - title.trim_start_matches(['+', '-']).trim_start().len();
        let (tone, icon) = match kind.to_ascii_lowercase().as_str() {
            "tip" | "hint" | "important" => (Tone::Success, Icon::Lightbulb),
            "success" | "check" | "done" => (Tone::Success, Icon::Check),
            "warning" | "caution" | "attention" => (Tone::Warning, Icon::TriangleAlert),
            "question" | "help" | "faq" => (Tone::Warning, Icon::MessageCircle),
            "danger" | "error" | "failure" | "fail" | "bug" => (Tone::Danger, Icon::Zap),
            "quote" | "cite" => (Tone::Muted, Icon::Quote),
            _ => (Tone::Accent, Icon::Info),
        };
        Some(Self { tone, icon, title_markup: is_title.then_some(markup) })
    }

    pub fn ends_at(text: &Text, line: &Range<usize>) -> bool {
        !text.line_after(line).is_some_and(|below| is_quoted(text, &below))
    }
}

fn is_quoted(text: &Text, line: &Range<usize>) -> bool {
    Prefix::parse(&text.head(line)).quotes > 0
}

/// A thematic break, or the line of `=` under a heading.
fn is_rule(content: &str) -> bool {
    let signs = || content.bytes().filter(|byte| !byte.is_ascii_whitespace());
    signs().next().is_some_and(|first| {
        b"-*_=".contains(&first) && signs().all(|sign| sign == first) && signs().count() >= 3
    })
}
