//! Design tokens, themes, fonts, icons and small shared widgets.
//!
//! It must never know about notes, conversations or the engine: it only says how things look.
//! Nothing here casts a shadow, because the software renderer darkens shadows with each redraw.

pub mod button;
pub mod caret;
mod carry;
pub mod choice;
mod chord;
mod elided;
pub mod field;
pub mod focus;
mod focus_ring;
pub mod font;
mod forward;
mod grip;
pub mod keys;
pub mod label;
pub mod list;
pub mod menu;
mod palette;
mod popover;
pub mod surface;
mod tokens;
mod tooltip;
mod type_ahead;

pub use lucide_icons::Icon;

pub use carry::{Carry, carrying};
pub use chord::{Focus, chords};
pub use elided::{Elided, elided};
pub use grip::{GRIP_WIDTH, grip};
pub use label::icon;
pub use palette::{Palette, Tone, palette, theme};
pub use popover::{Popover, Side, popover};
pub use tokens::{radius, size, space};
pub use type_ahead::type_ahead;
