//! HTML as the text that a reader would see. It builds no tree, so depth costs nothing.

use html5gum::{DefaultEmitter, Token, Tokenizer};

/// Elements whose text is not part of the page's prose.
const UNREAD: [&str; 9] =
    ["script", "style", "noscript", "template", "svg", "nav", "select", "iframe", "noembed"];

pub(super) fn to_text(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => page.open(&String::from_utf8_lossy(&tag.name), tag.self_closing),
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => page.write(&String::from_utf8_lossy(&text.value)),
            _ => {}
        }
    }
    page.text.trim_end().to_owned()
}

#[derive(Default)]
struct Page {
    text: String,
    /// What goes before the next word. An element without words so leaves nothing behind.
    gap: Gap,
    marker: &'static str,
    /// The unread element that is open, and how many of its kind are.
    skipping: Option<(&'static str, usize)>,
    preformatted: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

impl Page {
    fn open(&mut self, name: &str, self_closing: bool) {
        if let Some((skipped, depth)) = &mut self.skipping {
            *depth += usize::from(*skipped == name && !self_closing);
            return;
        }
        self.skipping =
            UNREAD.into_iter().find(|unread| *unread == name && !self_closing).map(|name| (name, 1));
        self.preformatted |= name == "pre";
        self.gap = self.gap.max(Gap::around(name));
        self.marker = marker(name).unwrap_or(self.marker);
    }

    fn close(&mut self, name: &str) {
        if let Some((skipped, depth)) = self.skipping {
            self.skipping =
                Some((skipped, depth - usize::from(skipped == name))).filter(|(_, depth)| *depth > 0);
            return;
        }
        self.preformatted &= name != "pre";
        self.gap = self.gap.max(Gap::around(name));
        if marker(name).is_some() {
            self.marker = "";
        }
    }

    fn write(&mut self, text: &str) {
        match self.skipping {
            Some(_) => {}
            None if self.preformatted => self.word(text),
            None => {
                for (index, word) in text.split(char::is_whitespace).enumerate() {
                    if index > 0 {
                        self.gap = self.gap.max(Gap::Space);
                    }
                    self.word(word);
                }
            }
        }
    }

    fn word(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let gap = match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => "",
            Gap::None => "",
            Gap::Space => " ",
            Gap::Cell => " | ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        };
        self.text.extend([gap, std::mem::take(&mut self.marker), word]);
    }
}

impl Gap {
    fn around(element: &str) -> Self {
        match element {
            "title" | "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "pre" | "blockquote" | "table"
            | "ul" | "ol" | "dl" | "hr" | "main" | "article" | "section" | "aside" | "header" | "footer"
            | "figure" => Self::Paragraph,
            "br" | "div" | "li" | "tr" | "dt" | "dd" | "caption" | "figcaption" | "summary" | "form"
            | "address" => Self::Line,
            "td" | "th" => Self::Cell,
            "button" | "label" => Self::Space,
            _ => Self::None,
        }
    }
}

fn marker(element: &str) -> Option<&'static str> {
    match element {
        "h1" => Some("# "),
        "h2" => Some("## "),
        "h3" | "h4" | "h5" | "h6" => Some("### "),
        "li" => Some("- "),
        _ => None,
    }
}
