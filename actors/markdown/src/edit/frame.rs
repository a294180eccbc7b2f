//! The markers around a block's text, and how text is fitted between them without breaking out.

use crate::Refusal;
use crate::diff::align;
use crate::lines::{self, BLANKS, SPACING};
use crate::note::{Block, Kind, Marker, TextLine, blocks_of, dialect};

pub struct Frame<'a> {
    kind: Kind,
    /// Before the first line of text.
    opening: String,
    /// After the last line of text, through the last line ending.
    closing: &'a str,
    ending: &'a str,
    /// The lines being replaced. Those that stay keep their own indentation and endings.
    old_lines: Vec<TextLine<'a>>,
}

impl<'a> Frame<'a> {
    pub fn new(kind: Kind, opening: String, ending: &'a str) -> Self {
        Self { kind, opening, closing: ending, ending, old_lines: Vec::new() }
    }

    /// The frame of an existing block. `kind` may differ from its own in level or state only.
    pub fn of(block: &Block, note: &'a str, kind: Kind) -> Self {
        let mut opening = note[block.lines.start..block.content.start].to_owned();
        let mut closing = &note[block.content.end..block.own_end(note)];
        let ending = lines::ending_near(note, block.lines.start);
        match kind {
            _ if kind == block.kind => {}
            Kind::Heading { level } => {
                let indent = opening.len() - opening.trim_start_matches(BLANKS).len();
                (opening, closing) = (format!("{}{} ", &opening[..indent], "#".repeat(level.into())), ending);
            }
            _ => {
                opening = opening.replacen(
                    opening.find('[').map_or("", |at| &opening[at..at + 3]),
                    checkbox(kind).trim_end(),
                    1,
                )
            }
        }
        Self { kind, opening, closing, ending, old_lines: block.text_lines(note).collect() }
    }

    /// The block's own lines with `text` in them, escaped only where a line would start another block.
    pub fn fill(&self, text: &str) -> Result<String, Refusal> {
        let text = lines::with_lf(text);
        let mut lines: Vec<String> = text
            .trim_matches(SPACING)
            .split('\n')
            .map(|line| line.trim_start_matches(BLANKS).to_owned())
            .collect();
        // A task's text can start on the line below its box.
        if self.kind.checked().is_some()
            && text.starts_with('\n')
            && self.old_lines.first().is_some_and(|line| line.text.is_empty())
        {
            lines.insert(0, String::new());
        } else {
            self.check_lines(&lines)?;
        }
        let source = self.write(&lines);
        match self.misreading(&source, &lines) {
            None => return Ok(source),
            Some(kind @ (Kind::Callout | Kind::Math | Kind::Comment | Kind::Footnote))
                if kind != self.kind =>
            {
                return Err(Refusal::OtherType(kind.name()));
            }
            Some(_) => {}
        }
        self.escape(&mut lines);
        let source = self.write(&lines);
        self.misreading(&source, &lines)
            .map_or(Ok(source), |_| Err(Refusal::Unrepresentable(self.kind.name())))
    }

    fn check_lines(&self, lines: &[String]) -> Result<(), Refusal> {
        match (self.kind, lines) {
            (Kind::Paragraph, [only]) if only.is_empty() => Err(Refusal::EmptyParagraph),
            (_, [_]) | (Kind::Quote | Kind::Callout, _) => Ok(()),
            (Kind::Heading { .. }, _) if self.opening.contains('#') => Err(Refusal::HeadingLines),
            _ if lines.iter().any(String::is_empty) => Err(Refusal::BlankLine),
            _ => Ok(()),
        }
    }

    fn write(&self, lines: &[String]) -> String {
        let old_texts: Vec<_> = self.old_lines.iter().map(|line| line.text).collect();
        let origins = align::counterparts(&old_texts, &lines.iter().map(String::as_str).collect::<Vec<_>>());
        let continuation = self.continuation();
        let mut source = self.opening.clone();
        if old_texts.is_empty() && !lines[0].is_empty() && !source.is_empty() && !source.ends_with(BLANKS) {
            source.push(' ');
        }
        for (index, (line, origin)) in lines.iter().zip(origins).enumerate() {
            let old = origin.map(|origin| &self.old_lines[origin]);
            if index > 0 {
                // An old line may lack its `>`, which only works straight after other text.
                let fits = |old: &&TextLine| {
                    origin > Some(0)
                        && old.text.is_empty() == line.is_empty()
                        && (!lines[index - 1].is_empty() || old.prefix.contains('>'))
                };
                source += old
                    .filter(fits)
                    .map_or(if line.is_empty() { continuation.trim_end() } else { &continuation }, |old| {
                        old.prefix
                    });
            }
            source += line;
            if index + 1 < lines.len() {
                source +=
                    old.map(|old| old.ending).filter(|ending| !ending.is_empty()).unwrap_or(self.ending);
            }
        }
        source + self.closing
    }

    fn continuation(&self) -> String {
        match Marker::parse(&self.opening) {
            Some(marker) => {
                " ".repeat(marker.length) + if marker.padding.is_empty() { " " } else { marker.padding }
            }
            None if matches!(self.kind, Kind::Quote | Kind::Callout) => "> ".to_owned(),
            None => String::new(),
        }
    }

    /// The type that `source` reads as, unless it reads as exactly this block with exactly these lines.
    fn misreading(&self, source: &str, lines: &[String]) -> Option<Kind> {
        let blocks = blocks_of(source);
        let is_faithful = |block: &Block| {
            // A callout is read-only from then on, and may hold any blocks.
            block.kind == self.kind
                && (self.kind == Kind::Callout
                    || (block.writable
                        && block.children.is_empty()
                        && block.text(source) == lines.join("\n")))
        };
        match blocks.as_slice() {
            [block] if is_faithful(block) => None,
            [block] => Some(block.kind),
            _ => Some(self.kind),
        }
    }

    /// The parser decides what needs escaping: each line is tried in this frame, below the line before it.
    fn escape(&self, lines: &mut [String]) {
        let bare = Self { opening: self.opening.clone(), old_lines: Vec::new(), ..*self };
        let is_safe = |trial: &[String]| bare.misreading(&bare.write(trial), trial).is_none();
        let mut open_mark = None;
        for index in 0..lines.len() {
            let line = lines[index].trim_end_matches(BLANKS).to_owned();
            let is_verbatim = open_mark.is_some() || line.starts_with("[^");
            open_mark = dialect::unclosed_mark(&format!("{} {line}", open_mark.unwrap_or_default()))
                .map(|(mark, _)| mark);
            let trial =
                match index.checked_sub(1).map(|above| &lines[above]).filter(|above| !above.is_empty()) {
                    // The letter keeps the line above harmless, and its pipes can still make it a table's header.
                    Some(above) => vec![format!("a{}", above.trim_start_matches('|')), line],
                    None => vec![line],
                };
            // A backslash would corrupt a formula, comment or footnote, so those are left to be refused.
            if !is_verbatim && open_mark.is_none() && !lines[index].is_empty() && !is_safe(&trial) {
                let line = &mut lines[index];
                let at = if self.opening.contains('#') {
                    line.trim_end_matches('#').len()
                } else {
                    line.bytes().take_while(u8::is_ascii_digit).count()
                };
                if line[at..].starts_with(|mark: char| mark.is_ascii_punctuation()) {
                    line.insert(at, '\\');
                }
            }
        }
    }
}

/// What follows a list marker in an item of this type.
pub fn checkbox(kind: Kind) -> &'static str {
    match kind.checked() {
        Some(true) => "[x] ",
        Some(false) => "[ ] ",
        None => "",
    }
}
