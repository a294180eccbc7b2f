//! What Daybook uses of the operating system. Connectors know nothing of actors or the log.

pub mod action;
pub mod agent;
mod failure;
pub mod fetch;
pub mod gmail;
mod image;
mod keychain;
pub mod terminal;

pub use self::image::{ImageError, ImageSource, Normalised};
pub use failure::Failure;
pub use keychain::{Keychain, KeychainError};
