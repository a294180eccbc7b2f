//! Text, selection and undo for the editor.
//!
//! This crate never knows a toolkit, a font or a pixel, and never reads a clock or a file. It holds a note's
//! exact bytes, and every offset is a byte offset into them.

mod buffer;
mod find;
mod format;
mod history;
mod link;
mod list;
mod motion;
mod outline;
mod prefix;
mod selection;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use buffer::Buffer;
pub use find::Matches;
pub use motion::{Direction, Motion, Unit};
pub use outline::{CodeBlock, Outline};
pub use prefix::{Marker, Prefix};
pub use selection::Selection;
pub use table::{Alignment, alignments, cell_content, cells};
pub use text::Text;
