//! What Daybook uses of the operating system. Connectors know nothing of actors or the log.

mod image;
mod keychain;
pub mod terminal;

pub use self::image::{ImageError, ImageSource, Normalised};
pub use keychain::{Keychain, KeychainError};
