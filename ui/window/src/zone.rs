//! The system's time zone, for views. Looking it up reads files, which a view must not wait for.

use std::sync::{PoisonError, RwLock};

use iced::Task;
use jiff::tz::TimeZone;

use crate::background::blocking;

static ZONE: RwLock<TimeZone> = RwLock::new(TimeZone::UTC);

/// As of the last [`look_up`].
pub fn local() -> TimeZone {
    ZONE.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// For the start, and for each return to the window, since the user may have travelled.
pub fn look_up<Message: Send + 'static>() -> Task<Message> {
    let finding = blocking(|| {
        let zone = TimeZone::system();
        *ZONE.write().unwrap_or_else(PoisonError::into_inner) = zone;
    });
    Task::future(finding).discard()
}
