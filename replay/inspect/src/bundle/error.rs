//! Why a bundle could not be read or written.

use std::io;
use std::sync::Arc;

use daybook_log::archive::Fault;
use daybook_model::ConversationId;

use super::{BUNDLE_BYTES_MAX, BUNDLE_FORMAT};
use crate::ReplayError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum BundleError {
    #[error("This is not a Daybook support bundle. `daybook log export FILE` makes one.")]
    Foreign,
    #[error("This bundle is cut short or damaged. Ask for it to be sent or exported again.")]
    Broken,
    #[error("This bundle has format {0}, and this Daybook reads up to {BUNDLE_FORMAT}. Update Daybook.")]
    NewerFormat(u64),
    #[error("This bundle holds events that this Daybook does not know. Open it with Daybook {0} or later.")]
    NewerEvents(String),
    #[error(
        "The bundle is larger than the limit of {} MiB once unpacked. Export one with fewer conversations.",
        BUNDLE_BYTES_MAX >> 20
    )]
    TooLarge,
    #[error("There is no conversation with the ID {0}, or it was deleted.")]
    NoConversation(ConversationId),
    #[error("The bundle cannot be read: {0}.")]
    Read(Arc<io::Error>),
    #[error("The bundle cannot be written: {0}. Choose another place.")]
    Write(Arc<io::Error>),
    #[error(transparent)]
    Source(#[from] ReplayError),
}

impl From<Fault> for BundleError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Foreign => Self::Foreign,
            Fault::Damaged => Self::Broken,
            Fault::Unreadable(error) => Self::Read(Arc::new(error)),
        }
    }
}
