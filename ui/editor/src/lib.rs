//! The live-preview Markdown editor, and the review of a proposed edit inside it.
//!
//! It never knows a file, the vault or the engine: whoever holds an [`Editor`] does all the saving.
//! Only the lines on screen are ever parsed or laid out, so a long note costs no more than a short one.
//!
//! A frame goes `markup` (what a line means) → `layout` (where its glyphs go) → `viewport` (which rows
//! show) → `widget` (drawing). Input comes back through `keys` and `input` to the buffer.

mod command;
mod editor;
mod find;
mod input;
mod keys;
mod layout;
mod markup;
mod movement;
mod pointer;
mod popup;
mod review;
#[cfg(test)]
mod tests;
mod viewport;
mod widget;

pub use command::Command;
pub use daybook_buffer::Text;
pub use editor::{Action, Editor, Selected};
pub use input::Message;
pub use markup::Link;
