use std::ops::Range;

use daybook_look::Tone;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::touches;

/// Put before the text so that the parser takes it for a paragraph, whatever it starts with.
const LEAD: &str = "a ";
const WEB_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// The style of each byte of some inline text, and its links.
pub struct Inline {
    pub styles: Vec<Style>,
    pub links: Vec<InlineLink>,
    /// Markup that touches this is shown.
    revealed: Option<Range<usize>>,
}

pub struct InlineLink {
    pub range: Range<usize>,
    pub link: Link,
    pub is_revealed: bool,
}

/// Where a link leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// A wikilink's target, with any `#heading`.
    Note(String),
    /// A Markdown link's destination as it is written, which counts from the note first.
    Path(String),
    /// An http, https or mailto address. Other schemes never open.
    Url(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub tone: Tone,
    pub wash: Option<Wash>,
    pub bold: bool,
    pub italic: bool,
    pub mono: bool,
    pub struck: bool,
    pub underlined: bool,
    pub hidden: bool,
}

/// A colour behind text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wash {
    Code,
    Highlight,
    Tag,
    Added,
    Removed,
}

impl Style {
    pub const PLAIN: Self = Self {
        tone: Tone::Plain,
        wash: None,
        bold: false,
        italic: false,
        mono: false,
        struck: false,
        underlined: false,
        hidden: false,
    };
    pub const MONO: Self = Self { mono: true, ..Self::PLAIN };

    pub const fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

impl Inline {
    /// Text that is shown as it is.
    pub fn literal(text: &str, style: Style) -> Self {
        Self { styles: vec![style; text.len()], links: Vec::new(), revealed: None }
    }

    pub fn parse(text: &str, base: Style, revealed: Option<Range<usize>>) -> Self {
        let mut inline = Self { revealed, ..Self::literal(text, base) };
        if text.contains(['*', '_', '~', '`', '[', '<', '\\', '$']) {
            inline.read_commonmark(text);
        }
        inline.read_pairs(text, "==", false, |style| style.wash = Some(Wash::Highlight));
        inline.read_pairs(text, "%%", true, |style| style.tone = Tone::Faint);
        inline.read_words(text);
        inline.read_footnotes(text);
        inline
    }

    pub fn restyle(&mut self, range: Range<usize>, change: impl Fn(&mut Style)) {
        self.styles[range].iter_mut().for_each(change);
    }

    fn read_commonmark(&mut self, text: &str) {
        let source = format!("{LEAD}{text}");
        let options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_WIKILINKS | Options::ENABLE_MATH;
        let unled = |offset: usize| offset.saturating_sub(LEAD.len());
        let parsed = Parser::new_ext(&source, options).into_offset_iter();
        let events: Vec<_> =
            parsed.map(|(event, range)| (event, unled(range.start)..unled(range.end))).collect();
        let mut text_end = 0;
        for (index, (event, range)) in events.iter().enumerate() {
            let range = range.clone();
            let run = |sign: char| range.len() - text[range.clone()].trim_start_matches(sign).len();
            match event {
                Event::Start(Tag::Strong) => self.wrapped(range, 2, |style| style.bold = true),
                Event::Start(Tag::Emphasis) => self.wrapped(range, 1, |style| style.italic = true),
                Event::Start(Tag::Strikethrough) => {
                    self.wrapped(range.clone(), run('~'), |style| style.struck = true)
                }
                Event::Code(_) => self.wrapped(range.clone(), run('`'), |style| {
                    *style = Style { mono: true, wash: Some(Wash::Code), ..*style }
                }),
                Event::InlineMath(_) | Event::DisplayMath(_) | Event::InlineHtml(_) => {
                    self.restyle(range, |style| *style = Style { mono: true, tone: Tone::Muted, ..*style });
                }
                Event::Start(
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
                ) => {
                    let inside = events[index + 1..].iter().map(|(_, inner)| inner);
                    let inside =
                        inside.take_while(|inner| inner.start > range.start && inner.end < range.end);
                    let label = inside.cloned().reduce(|label, inner| label.start..label.end.max(inner.end));
                    self.link(range, label, Link::parse(*link_type, dest_url));
                }
                Event::Text(_) => {
                    if range.start > text_end && text[..range.start].ends_with('\\') {
                        self.markup(range.start - 1..range.start, &(range.start - 1..range.start + 1));
                    }
                    text_end = range.end;
                }
                _ => {}
            }
        }
    }

    /// Styles whatever lies between two of `sign`, outside code.
    fn read_pairs(&mut self, text: &str, sign: &str, keeps_signs: bool, change: fn(&mut Style)) {
        let signs = text.match_indices(sign).map(|(start, _)| start);
        let signs: Vec<_> = signs.filter(|&start| self.is_prose(start)).collect();
        for pair in signs.chunks_exact(2) {
            let range = pair[0]..pair[1] + sign.len();
            if keeps_signs {
                self.restyle(range, change);
            } else if !text[pair[0] + sign.len()..].starts_with([' ', '=']) {
                self.wrapped(range, sign.len(), change);
            }
        }
    }

    /// Finds `#tags` and bare web addresses.
    fn read_words(&mut self, text: &str) {
        let starts = text.match_indices('#').chain(text.match_indices("http")).map(|(start, _)| start);
        for start in starts {
            let follows_gap = start == 0 || text[..start].ends_with([' ', '\t', '(']);
            if !follows_gap || !self.is_prose(start) {
                continue;
            }
            let word = text[start..].split(char::is_whitespace).next().unwrap_or_default();
            if let Some(rest) = word.strip_prefix('#') {
                let name = rest
                    .split(|c: char| !c.is_alphanumeric() && !"_-/".contains(c))
                    .next()
                    .unwrap_or_default();
                if name.contains(char::is_alphabetic) {
                    self.restyle(start..start + 1 + name.len(), |style| {
                        *style = Style { tone: Tone::Accent, wash: Some(Wash::Tag), ..*style }
                    });
                }
            } else if is_web_address(word) {
                let closes_own = |c: char| c == ')' && word.contains('(');
                let address = word.trim_end_matches(|c| ".,;:!?)*\"'".contains(c) && !closes_own(c));
                self.link(start..start + address.len(), None, Some(Link::Url(address.to_owned())));
            }
        }
    }

    /// Marks each `[^label]`. The parser would want its definition, which is on another line.
    fn read_footnotes(&mut self, text: &str) {
        for (start, sign) in text.match_indices("[^") {
            let label = &text[start + sign.len()..];
            let end = label.find([']', '[', ' ']).filter(|&end| end > 0 && label[end..].starts_with(']'));
            if let Some(end) = end.filter(|_| self.is_prose(start)) {
                let range = start..start + sign.len() + end + 1;
                self.restyle(range.clone(), |style| style.tone = Tone::Accent);
                self.markup(start + 1..start + sign.len(), &range);
            }
        }
    }

    fn is_prose(&self, offset: usize) -> bool {
        !self.styles[offset].mono && !self.links.iter().any(|link| link.range.contains(&offset))
    }

    /// Styles an element that has `width` bytes of markup at each end.
    fn wrapped(&mut self, range: Range<usize>, width: usize, change: fn(&mut Style)) {
        self.restyle(range.clone(), change);
        self.markup(range.start..range.start + width, &range);
        self.markup(range.end - width..range.end, &range);
    }

    /// A link with no label keeps its markup, or nothing of it would show.
    fn link(&mut self, range: Range<usize>, label: Option<Range<usize>>, link: Option<Link>) {
        let label = label.filter(|label| !label.is_empty()).unwrap_or(range.clone());
        let underlined = matches!(link, Some(Link::Url(_)));
        self.restyle(label.clone(), |style| *style = Style { tone: Tone::Accent, underlined, ..*style });
        self.markup(range.start..label.start, &range);
        self.markup(label.end..range.end, &range);
        let is_revealed = self.is_revealed(&range);
        self.links.extend(link.map(|link| InlineLink { range, link, is_revealed }));
    }

    fn markup(&mut self, range: Range<usize>, element: &Range<usize>) {
        let hidden = !self.is_revealed(element);
        self.restyle(range, |style| *style = Style { tone: Tone::Faint, hidden, ..*style });
    }

    fn is_revealed(&self, element: &Range<usize>) -> bool {
        self.revealed.as_ref().is_some_and(|revealed| touches(revealed, element))
    }
}

impl Link {
    /// `None` if the target is empty, or has a scheme that never opens.
    pub fn parse(kind: LinkType, target: &str) -> Option<Self> {
        match kind {
            // In a table the pipe before an alias is escaped, which leaves its backslash on the target.
            LinkType::WikiLink { .. } => Some(Self::Note(target.trim_end_matches('\\').trim().to_owned())),
            LinkType::Email => Some(Self::Url(format!("mailto:{target}"))),
            _ if is_web_address(target) => Some(Self::Url(target.to_owned())),
            _ if target.is_empty() || target.contains(':') => None,
            _ => Some(Self::Path(target.to_owned())),
        }
    }
}

fn is_web_address(text: &str) -> bool {
    WEB_SCHEMES
        .iter()
        .any(|scheme| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}
