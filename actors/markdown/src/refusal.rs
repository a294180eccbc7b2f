//! Why a read or an edit was refused, in words that let a model correct itself.

use crate::limits::{CONVERSION_IDS_MAX, NOTE_BYTES_MAX, NOTE_LINES_MAX, OPERATIONS_MAX, REQUEST_BYTES_MAX};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("A note can hold at most {} MiB. Split it into several notes.", NOTE_BYTES_MAX >> 20)]
    NoteTooLarge,
    #[error("Block tools work on notes of at most {NOTE_LINES_MAX} lines. The note must be shortened first.")]
    TooManyLines,
    #[error("This cursor does not fit the note as it is now. Read again without a cursor.")]
    StaleCursor,

    #[error("`ops` must be an array of 1 to {OPERATIONS_MAX} operations.")]
    OperationCount,
    #[error("`ops` can be at most {} MiB. Make the edit in several calls.", REQUEST_BYTES_MAX >> 20)]
    RequestTooLarge,
    #[error("Operation {number}: {problem}")]
    Malformed { number: usize, problem: String },
    #[error("`convert` takes 1 to {CONVERSION_IDS_MAX} block IDs.")]
    ConversionCount,

    #[error("`{0}` is not a block ID. Use an `id` from read_note_blocks on this note.")]
    UnknownId(String),
    #[error(
        "Block {0} is stale: it has changed or gone since it was read, or is from another note. Call read_note_blocks again."
    )]
    Stale(String),
    #[error(
        "Block {0} is targeted twice. Update, convert or delete a block once in a call; its ID stays valid for the next."
    )]
    Duplicate(String),
    #[error("Block {id} is nested. Only top-level blocks can be targeted; this one is inside {top}.")]
    Nested { id: String, top: String },
    #[error(
        "Block {id} ({kind}) is read-only. To add text near it, insert `after` or `before` an editable block, with `after: null` for the start of the note, or with `at: \"end\"`."
    )]
    ReadOnly { id: String, kind: &'static str },
    #[error(
        "Block {id} is a {kind}, and `update` keeps a block's type. Send type \"{kind}\" and only its fields, or use `convert`."
    )]
    WrongType { id: String, kind: &'static str },
    #[error("Block {id} cannot be converted: {reason}.")]
    Unconvertible { id: String, reason: &'static str },

    #[error("A paragraph needs text. Use `delete` to remove a block.")]
    EmptyParagraph,
    #[error(
        "A blank line would split the block. Send each paragraph or item as a block of its own, with `insert`."
    )]
    BlankLine,
    #[error("A heading is one line. Put the rest in a paragraph, with `insert`.")]
    HeadingLines,
    #[error("The text holds a NUL character. Remove it.")]
    Nul,
    #[error(
        "The text opens `{0}` and does not close it, which would swallow the blocks after it. Close it, or put it in backticks."
    )]
    UnclosedMark(&'static str),
    #[error("This text would become a {0} block. To add one, use `insert` with type \"{0}\".")]
    OtherType(&'static str),
    #[error(
        "This text would not read back as one {0} block. Send only the block's own content, without block markers."
    )]
    Unrepresentable(&'static str),
    #[error("`language` must be one word, without backticks.")]
    Language,

    #[error(
        "This table has formatted cells, which plain `headers` and `rows` would flatten. Send `table.rich`, unchanged cells included."
    )]
    RichTableFlattened,
    #[error("The table is not valid: {0}")]
    Table(String),

    #[error(
        "This edit would merge or change the blocks around line {line}. Insert at another place, or change the neighbouring block in the same call."
    )]
    DisturbsNeighbours { line: usize },
    #[error(
        "The note's frontmatter cannot be changed, and existing text cannot become frontmatter. Leave it exactly as it is."
    )]
    Frontmatter,
    #[error("The selection is empty or no longer fits the note. Ask the user to select the text again.")]
    StaleSelection,
    #[error(
        "The replacement would change the structure of text outside the selection. Send text that fits where the selection stands, or use edit_blocks."
    )]
    EscapesSelection,
}
