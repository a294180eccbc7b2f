//! A note as a tree of blocks, each knowing the bytes it came from.

mod block;
pub mod dialect;
pub mod frontmatter;
mod marker;
mod parse;

pub use block::{Block, Code, Kind, TextLine};
pub use marker::Marker;
pub use parse::blocks_of;

use crate::Refusal;
use crate::limits::{NOTE_BYTES_MAX, NOTE_LINES_MAX};
use crate::lines;

pub struct Note<'a> {
    pub text: &'a str,
    /// Just after the byte-order mark and the frontmatter.
    pub body_start: usize,
    /// The top-level blocks, the frontmatter among them. Only blank lines lie between them.
    pub blocks: Vec<Block>,
}

impl<'a> Note<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Refusal> {
        Self::check_limits(text)?;
        Ok(Self::parse_any_size(text))
    }

    pub fn check_limits(text: &str) -> Result<(), Refusal> {
        if text.len() > NOTE_BYTES_MAX {
            return Err(Refusal::NoteTooLarge);
        }
        let body = &text[frontmatter::range(text).end..];
        if body.len() > NOTE_LINES_MAX && lines::split(body).nth(NOTE_LINES_MAX).is_some() {
            return Err(Refusal::TooManyLines);
        }
        Ok(())
    }

    pub fn parse_any_size(text: &'a str) -> Self {
        let frontmatter = frontmatter::range(text);
        let body_start = frontmatter.end;
        let mut blocks = parse::blocks_from(text, body_start);
        if !frontmatter.is_empty() {
            blocks.insert(0, Block::opaque(Kind::Frontmatter, frontmatter, text));
        }
        Self { text, body_start, blocks }
    }

    /// The index of the first block that is not frontmatter.
    pub fn first_in_body(&self) -> usize {
        usize::from(self.body_start > lines::first_start(self.text))
    }

    pub fn source(&self, block: &Block) -> &'a str {
        &self.text[block.lines.clone()]
    }
}
