//! Block IDs: which text was read, and where in it the block stood.

use std::fmt;

/// Names one text of one note. It depends on nothing else, so every process computes the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(u64);

#[derive(Clone, Copy)]
pub struct BlockId {
    pub tag: Tag,
    /// The index of the top-level block.
    pub top: usize,
    /// The place in that block's family, where zero is the block itself.
    pub member: usize,
}

/// Long enough that two texts of a note never share a tag, short enough to cost a model few tokens.
const TAG_DIGITS: usize = 10;

impl Tag {
    pub fn of(path: &str, text: &str) -> Self {
        let hash =
            blake3::Hasher::new().update(path.as_bytes()).update(&[0]).update(text.as_bytes()).finalize();
        Self(hash.as_bytes()[..TAG_DIGITS / 2].iter().fold(0, |tag, byte| tag << 8 | u64::from(*byte)))
    }
}

impl BlockId {
    pub fn parse(id: &str) -> Option<Self> {
        let (tag, place) = id.trim().split_once('-').filter(|(tag, _)| tag.len() == TAG_DIGITS)?;
        let (top, member) = place.split_once('.').unwrap_or((place, "0"));
        Some(Self {
            tag: Tag(u64::from_str_radix(tag, 16).ok()?),
            top: top.parse().ok()?,
            member: member.parse().ok()?,
        })
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:0TAG_DIGITS$x}-{}", self.tag.0, self.top)?;
        if self.member > 0 { write!(formatter, ".{}", self.member) } else { Ok(()) }
    }
}
