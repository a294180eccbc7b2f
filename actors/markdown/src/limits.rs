//! The sizes past which a note or a request is refused.

pub const NOTE_BYTES_MAX: usize = 16 * 1024 * 1024;
/// Lines after the frontmatter.
pub const NOTE_LINES_MAX: usize = 262_144;
/// Blocks nested deeper than this are not listed.
pub const DEPTH_MAX: usize = 32;

pub const PAGE_BLOCKS_MAX: usize = 400;
/// As JSON. A page that holds a single block may be larger.
pub const PAGE_BYTES_MAX: usize = 48 * 1024;
/// A longer block is listed cut short, and is read-only so that nobody writes the stump back.
pub const BLOCK_BYTES_MAX: usize = 256 * 1024;

/// The operations of one edit, as JSON.
pub const REQUEST_BYTES_MAX: usize = 1024 * 1024;
/// A table as JSON. Half a request, so that a table that can be read can be sent back with additions.
pub const TABLE_BYTES_MAX: usize = REQUEST_BYTES_MAX / 2;
pub const OPERATIONS_MAX: usize = 1_000;
pub const CONVERSION_IDS_MAX: usize = 100;
