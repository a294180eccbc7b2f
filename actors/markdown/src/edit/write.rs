//! The source of one updated, converted or new block.

use super::frame::{Frame, checkbox};
use super::operation::{NewBlock, Update};
use crate::Refusal;
use crate::diff::align;
use crate::lines::{self, BLANKS, SPACING};
use crate::note::{Block, Code, Kind, Marker, Note, blocks_of, dialect};
use crate::table::grid::Grid;
use crate::table::{Table, TableJson};

/// A block's type and all its lines.
pub type Written = (Kind, String);

/// What a new marker or divider has to fit in with.
pub struct Surroundings<'a> {
    /// Markers to copy, best first, each with the number that the new item should take.
    pub markers: Vec<Marker<'a>>,
    /// The indentation of the block below, which would fall inside an item that is indented less.
    pub indent: &'a str,
    /// Whether a line of dashes here could open or close frontmatter.
    pub dashes_are_unsafe: bool,
    pub ending: &'a str,
}

pub fn updated(note: &Note, block: &Block, id: &str, update: &Update) -> Result<Written, Refusal> {
    let kind = block.kind;
    let fits = update.kind.is_none_or(|name| name == kind.name())
        && (update.level.is_none() || kind.level().is_some())
        && (update.checked.is_none() || kind.checked().is_some())
        && (update.language.is_none() || kind == Kind::Code)
        && update.table.is_some() == (kind == Kind::Table);
    let (old_text, old_source) = (block.text(note.text), note.source(block));
    let text = update.text.as_deref().map_or_else(|| old_text.clone(), lines::with_lf);
    if !fits || (matches!(kind, Kind::Table | Kind::Divider) && text != old_text && !text.is_empty()) {
        return Err(Refusal::WrongType { id: id.to_owned(), kind: kind.name() });
    }
    let (kind, source) = match (&block.code, &update.table) {
        (Some(old), _) => {
            let code =
                Code { text, language: update.language.as_ref().unwrap_or(&old.language).trim().to_owned() };
            (kind, if code == **old { old_source.to_owned() } else { updated_code(&code, old_source)? })
        }
        (_, Some(table)) => (kind, updated_table(table, old_source)?),
        _ if kind == Kind::Divider => (kind, old_source.to_owned()),
        _ => {
            let level = update.level.map(|level| Kind::Heading { level });
            let kind = level.or(update.checked.map(|checked| Kind::Task { checked })).unwrap_or(kind);
            if (kind, &text) == (block.kind, &old_text) {
                return Ok((kind, old_source.to_owned()));
            }
            let own = Frame::of(block, note.text, kind).fill(&keeping_reference(&old_text, text))?;
            (kind, with_children(own, note, block).ok_or(Refusal::Unrepresentable(kind.name()))?)
        }
    };
    check_marks(kind, &source, old_source)?;
    Ok((kind, source))
}

pub fn converted(
    note: &Note,
    block: &Block,
    id: &str,
    kind: Kind,
    around: &Surroundings,
) -> Result<Written, Refusal> {
    let refuse = |reason| Refusal::Unconvertible { id: id.to_owned(), reason };
    let source = note.source(block);
    if !block.kind.is_prose() {
        return Err(refuse("only paragraphs, headings, quotes and list items can be"));
    }
    if kind == block.kind {
        return Ok((kind, source.to_owned()));
    }
    if !kind.is_item() && block.own_end(note.text) < block.lines.end {
        return Err(refuse("it has nested content, which only another list type can hold"));
    }
    let mut text = block.text(note.text);
    let frame = if kind.name() == block.kind.name() {
        Frame::of(block, note.text, kind)
    } else {
        let own_marker = Marker::parse(source).filter(|_| block.kind.is_item());
        Frame::new(kind, opening(kind, own_marker, around), lines::ending_near(note.text, block.lines.start))
    };
    // A heading is one line, and a plain line break means a space.
    if kind.level().is_some() && !["\n\n", "  \n", "\\\n"].iter().any(|hard_break| text.contains(hard_break))
    {
        text = text.replace('\n', " ");
    }
    let own = frame.fill(&text).map_err(|refusal| match refusal {
        Refusal::EmptyParagraph => refuse("it is empty, and a paragraph needs text"),
        Refusal::BlankLine | Refusal::HeadingLines => refuse("that type cannot hold its line breaks"),
        _ => refuse("its text would mean something else in that type"),
    })?;
    Ok((
        kind,
        with_children(own, note, block)
            .ok_or_else(|| refuse("its nested content would not stay as it is"))?,
    ))
}

pub fn inserted(block: &NewBlock, around: &Surroundings) -> Result<Written, Refusal> {
    let ending = around.ending;
    let (kind, source) = match block {
        NewBlock::Divider => {
            (Kind::Divider, [if around.dashes_are_unsafe { "***" } else { "---" }, ending].concat())
        }
        NewBlock::Code(code) => {
            let code = Code { text: lines::with_lf(&code.text), language: code.language.trim().to_owned() };
            (Kind::Code, code_source(&code, ending)?)
        }
        NewBlock::Table(json) => {
            let table = json.to_table()?;
            (Kind::Table, checked_table(table.source(ending)?, &table)?)
        }
        NewBlock::Text(kind, text) if kind.is_prose() => {
            (*kind, Frame::new(*kind, opening(*kind, None, around), ending).fill(text)?)
        }
        NewBlock::Text(kind, text) => (*kind, verbatim(*kind, text, ending)?),
    };
    check_marks(kind, &source, "")?;
    Ok((kind, source))
}

fn opening(kind: Kind, own_marker: Option<Marker>, around: &Surroundings) -> String {
    let is_numbered = kind == Kind::Numbered;
    let fits = |marker: &Marker| marker.number.is_some() == is_numbered;
    match kind {
        Kind::Heading { level } => "#".repeat(level.into()) + " ",
        Kind::Quote | Kind::Callout => "> ".to_owned(),
        _ if kind.is_item() => {
            let model = own_marker.into_iter().chain(around.markers.iter().copied()).find(fits);
            let indent = own_marker.or(model).map_or(around.indent, |marker| marker.indent);
            let number = if is_numbered {
                model.and_then(|marker| marker.number).unwrap_or(1).to_string()
            } else {
                String::new()
            };
            let symbol = model.map_or(if is_numbered { '.' } else { '-' }, |marker| marker.symbol);
            let padding = model
                .map(|marker| marker.padding)
                .filter(|padding| *padding == "\t" || (!padding.is_empty() && "    ".starts_with(padding)));
            format!("{indent}{number}{symbol}{}{}", padding.unwrap_or(" "), checkbox(kind))
        }
        _ => String::new(),
    }
}

/// Other notes link to a block by its `^name`, so text that forgets the name gets it back.
fn keeping_reference(old: &str, new: String) -> String {
    match dialect::block_reference(old) {
        Some(name)
            if !new.contains(name)
                && !new.trim_matches(SPACING).is_empty()
                && dialect::block_reference(new.trim_end()).is_none() =>
        {
            format!("{} {name}", new.trim_end_matches(SPACING))
        }
        _ => new,
    }
}

/// An item's new lines followed by its old children, shifted only if a new marker's width demands it.
fn with_children(own: String, note: &Note, block: &Block) -> Option<String> {
    let children = &note.text[block.own_end(note.text)..block.lines.end];
    if children.is_empty() {
        return Some(own);
    }
    let outline = |block: &Block, text: &str| {
        let entry = |(child, depth, _): (&Block, _, _)| {
            (child.kind, depth, child.text(text).split_whitespace().collect::<String>(), child.code.clone())
        };
        block.family().into_iter().skip(1).map(entry).collect::<Vec<_>>()
    };
    let expected = outline(block, note.text);
    let is_intact = |source: &String| matches!(blocks_of(source).as_slice(), [item] if item.own_end(source) == own.len() && outline(item, source) == expected);
    let width =
        |source| Marker::parse(source).map_or(0, |marker| marker.length + marker.padding.len().max(1));
    let shifted = || {
        let (old, new) = (width(note.source(block)), width(&own));
        lines::split(children).fold(own.clone(), |source, line| source + &reindented(line, old, new))
    };
    Some(own.clone() + children).filter(is_intact).or_else(|| Some(shifted()).filter(is_intact))
}

/// Swaps the first `old` columns of indentation for `new` spaces.
fn reindented(line: &str, old: usize, new: usize) -> String {
    let mut column = 0;
    let rest = line.trim_start_matches(|blank| {
        let is_taken = column < old && BLANKS.contains(&blank);
        if is_taken {
            column += if blank == '\t' { 4 - column % 4 } else { 1 };
        }
        is_taken
    });
    if column < old || rest.trim_matches(SPACING).is_empty() {
        return line.to_owned();
    }
    let (indent, rest) =
        rest.split_at(if column > old { rest.len() - rest.trim_start_matches('\t').len() } else { 0 });
    " ".repeat(column - old + new + 4 * indent.len()) + rest
}

fn updated_code(code: &Code, old_source: &str) -> Result<String, Refusal> {
    Ok(align::keeping_endings(old_source, &code_source(code, "\n")?, lines::ending_near(old_source, 0)))
}

fn code_source(code: &Code, ending: &str) -> Result<String, Refusal> {
    if code.language.contains(|mark: char| mark.is_whitespace() || mark == '`') {
        return Err(Refusal::Language);
    }
    let source = code.source(ending);
    let reads_back = matches!(blocks_of(&source).as_slice(), [block] if block.code.as_deref() == Some(code));
    reads_back.then_some(source).ok_or(Refusal::Unrepresentable(Kind::Code.name()))
}

fn updated_table(json: &TableJson, old_source: &str) -> Result<String, Refusal> {
    let (old, grid) = Table::read(old_source)
        .zip(Grid::parse(old_source))
        .ok_or(Refusal::Unrepresentable(Kind::Table.name()))?;
    if old.is_rich() && !json.has_rich_form() {
        return Err(Refusal::RichTableFlattened);
    }
    let table = json.to_table()?;
    checked_table(table.source_replacing(&old, &grid)?, &table)
}

fn checked_table(source: String, table: &Table) -> Result<String, Refusal> {
    let is_table = matches!(blocks_of(&source).as_slice(), [block] if block.kind == Kind::Table);
    let reads_back = is_table && Table::read(&source).as_ref() == Some(table);
    reads_back.then_some(source).ok_or(Refusal::Unrepresentable(Kind::Table.name()))
}

/// A formula, comment or footnote, whose text is its source. The marks may be left out.
fn verbatim(kind: Kind, text: &str, ending: &str) -> Result<String, Refusal> {
    let text = lines::with_lf(text.trim_matches(SPACING));
    let mark = if kind == Kind::Math { dialect::MATH } else { dialect::COMMENT };
    let is_marked = kind == Kind::Footnote || text.starts_with(mark);
    let source =
        if is_marked { text + "\n" } else { format!("{mark}\n{text}\n{mark}\n") }.replace('\n', ending);
    let is_enclosed =
        kind == Kind::Footnote || (source.matches(mark).count() == 2 && source.trim_end().ends_with(mark));
    let reads_back = is_enclosed && matches!(blocks_of(&source).as_slice(), [block] if block.kind == kind);
    reads_back.then_some(source).ok_or(Refusal::Unrepresentable(kind.name()))
}

/// A stray mark that the block already had is the user's business.
fn check_marks(kind: Kind, source: &str, old_source: &str) -> Result<(), Refusal> {
    match dialect::unclosed_mark(source) {
        Some((mark, _)) if kind != Kind::Code && dialect::unclosed_mark(old_source).is_none() => {
            Err(Refusal::UnclosedMark(mark))
        }
        _ => Ok(()),
    }
}
