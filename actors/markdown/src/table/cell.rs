//! One cell as runs of styled text, to and from inline Markdown.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::lines::{BLANKS, BREAKS};

/// What can start inline markup.
const SPECIAL: [char; 9] = ['\\', '*', '_', '~', '`', '[', ']', '<', '&'];
/// Obsidian's inline syntax and the usual line break, which are a cell's text and must stay as written.
const VERBATIM: [(&str, &str); 4] = [("[[", "]]"), ("[^", "]"), ("$", "$"), ("<br", ">")];

/// No run is empty, no two neighbours look alike, and the cell has no blanks at its ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(Vec<Run>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Run {
    pub text: String,
    pub styles: Styles,
    pub href: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Styles {
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
    pub code: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Escape {
    Nothing,
    OutsideVerbatim,
    Everything,
}

impl Cell {
    pub fn new(runs: impl IntoIterator<Item = Run>) -> Self {
        let mut merged: Vec<Run> = Vec::new();
        for run in runs.into_iter().filter(|run| !run.text.is_empty()) {
            match merged.last_mut() {
                Some(last) if (last.styles, &last.href) == (run.styles, &run.href) => last.text += &run.text,
                _ => merged.push(run),
            }
        }
        if let Some(first) = merged.first_mut().filter(|run| run.is_plain()) {
            first.text = first.text.trim_start_matches(BLANKS).to_owned();
        }
        if let Some(last) = merged.last_mut().filter(|run| run.is_plain()) {
            last.text.truncate(last.text.trim_end_matches(BLANKS).len());
        }
        merged.retain(|run| !run.text.is_empty());
        Self(merged)
    }

    pub fn plain(text: &str) -> Self {
        Self::new([Run { text: text.to_owned(), ..Run::default() }])
    }

    /// `None` for what runs cannot hold: an image, HTML, a link with a title or to anything but the web or mail.
    pub fn read(source: &str) -> Option<Self> {
        if !source.contains(SPECIAL) {
            return Some(Self::plain(source));
        }
        let table = format!("| {source} |\n|-|");
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_WIKILINKS
            | Options::ENABLE_MATH;
        let mut events = Parser::new_ext(&table, options)
            .into_offset_iter()
            .skip_while(|(event, _)| *event != Event::Start(Tag::TableCell))
            .skip(1);
        let mut runs = Vec::new();
        let mut look = Run::default();
        let mut outer_looks = Vec::new();
        loop {
            let (event, range) = events.next()?;
            let verbatim = || table[range.clone()].replace("\\|", "|");
            let (text, code) = match event {
                Event::End(TagEnd::TableCell) => break,
                Event::Text(text) => (text.into_string(), false),
                Event::Code(text) => (text.into_string(), true),
                Event::InlineMath(_) | Event::DisplayMath(_) => (verbatim(), false),
                Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => (verbatim(), false),
                Event::Start(
                    ref tag @ (Tag::Link { link_type: LinkType::WikiLink { .. }, .. }
                    | Tag::Image { link_type: LinkType::WikiLink { .. }, .. }),
                ) => {
                    events.find(|(event, _)| *event == Event::End(tag.to_end()))?;
                    (verbatim(), false)
                }
                Event::Start(tag) => {
                    let inner = look.inside(tag)?;
                    outer_looks.push((std::mem::replace(&mut look, inner), runs.len()));
                    continue;
                }
                Event::End(_) => {
                    // A link without text would vanish.
                    look = outer_looks.pop().filter(|(_, runs_before)| *runs_before < runs.len())?.0;
                    continue;
                }
                _ => return None,
            };
            runs.push(Run { text, styles: Styles { code, ..look.styles }, href: look.href.clone() });
        }
        Some(Self::new(runs)).filter(|cell| cell.0.iter().all(Run::has_firm_edges))
    }

    /// The least escaped Markdown that reads back as this cell, if any does.
    pub fn source(&self) -> Option<String> {
        if self.0.iter().any(|run| run.text.contains(BREAKS)) {
            return None;
        }
        [Escape::Nothing, Escape::OutsideVerbatim, Escape::Everything]
            .into_iter()
            .flat_map(|escape| ["*", "_"].map(|italic| (escape, italic)))
            .map(|(escape, italic)| self.write(escape, italic))
            .find(|source| Self::read(source).as_ref() == Some(self))
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|run| run.text.as_str()).collect()
    }

    pub fn is_plain(&self) -> bool {
        self.0.iter().all(Run::is_plain)
    }

    fn write(&self, escape: Escape, italic: &str) -> String {
        let mut source = String::new();
        for runs in self.0.chunk_by(|one, other| one.href == other.href) {
            let text: String = runs.iter().map(|run| run.write(escape, italic)).collect();
            let Some(href) = &runs[0].href else {
                source += &text;
                continue;
            };
            if source.ends_with('!') {
                source.insert(source.len() - 1, '\\');
            }
            let is_bare = escape == Escape::Nothing && !href.contains(char::is_whitespace);
            let destination =
                if is_bare { href.clone() } else { format!("<{}>", escaped(href, &['\\', '<', '>', '&'])) };
            source += &format!("[{text}]({destination})");
        }
        source.replace('|', "\\|")
    }
}

impl Run {
    /// Markdown has no way to write a style that starts or ends on a space.
    pub fn has_firm_edges(&self) -> bool {
        self.styles == Styles::default() || (!self.text.is_empty() && self.text.trim() == self.text)
    }

    fn is_plain(&self) -> bool {
        self.styles == Styles::default() && self.href.is_none()
    }

    fn inside(&self, tag: Tag) -> Option<Self> {
        let mut inner = self.clone();
        match tag {
            Tag::Strong => inner.styles.bold = true,
            Tag::Emphasis => inner.styles.italic = true,
            Tag::Strikethrough => inner.styles.strike = true,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                inner.href = Some(format!("mailto:{dest_url}"))
            }
            Tag::Link { dest_url, title, .. } if title.is_empty() && is_allowed_link(&dest_url) => {
                inner.href = Some(dest_url.into_string())
            }
            _ => return None,
        }
        Some(inner)
    }

    fn write(&self, escape: Escape, italic: &str) -> String {
        let text = match escape {
            _ if self.styles.code => code_span(&self.text),
            Escape::Nothing => self.text.clone(),
            Escape::OutsideVerbatim => escaped_outside_verbatim(&self.text),
            Escape::Everything => escaped(&self.text, &SPECIAL).replace('$', "\\$"),
        };
        [(self.styles.strike, "~~"), (self.styles.italic, italic), (self.styles.bold, "**")]
            .into_iter()
            .filter(|(is_set, _)| *is_set)
            .fold(text, |text, (_, mark)| format!("{mark}{text}{mark}"))
    }
}

pub fn is_allowed_link(href: &str) -> bool {
    href.split_once(':').is_some_and(|(scheme, _)| {
        ["http", "https", "mailto"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
    })
}

fn code_span(text: &str) -> String {
    let longest = text.split(|mark| mark != '`').map(str::len).max().unwrap_or_default();
    let (ticks, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn escaped(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|mark| special.contains(&mark).then_some('\\').into_iter().chain([mark])).collect()
}

fn escaped_outside_verbatim(mut text: &str) -> String {
    let mut source = String::new();
    // Dropping a pair that no longer closes keeps this linear.
    let mut pairs = VERBATIM.to_vec();
    while let Some(first) = text.chars().next() {
        let mut span = None;
        pairs.retain(|(open, close)| {
            let Some(rest) = text.strip_prefix(open) else { return true };
            span = rest.find(close).map(|inside| open.len() + inside + close.len());
            span.is_some()
        });
        let (taken, rest) = text.split_at(span.unwrap_or(first.len_utf8()));
        source += &escaped(taken, if span.is_some() { &[] } else { &SPECIAL });
        text = rest;
    }
    source
}
