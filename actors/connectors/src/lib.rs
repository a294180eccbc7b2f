//! What Daybook uses of the operating system. Connectors know nothing of actors or the log.

mod keychain;

pub use keychain::{Keychain, KeychainError};
