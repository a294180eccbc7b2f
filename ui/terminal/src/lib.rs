//! The terminal widget: it draws a screen, and hands keys and the mouse to a session.
//!
//! It must never know about notes, approvals or the engine, nor start or end a program.

mod draw;
mod events;
mod geometry;
mod keyboard;
mod strokes;
mod theme;
mod widget;

pub use geometry::size_in;
pub use widget::{Message, Terminal};
