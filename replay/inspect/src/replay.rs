//! Going through a log's events in order.

use std::ops::ControlFlow;

use daybook_log::{Log, Reader, StoredEvent};
use daybook_model::{Position, Recorded};

use crate::{UnknownEvent, decode};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Log(#[from] daybook_log::Error),
    #[error(transparent)]
    Unknown(#[from] UnknownEvent),
}

/// A log, whether this process owns it or only looks on.
pub trait Source {
    fn stored(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(StoredEvent<&[u8]>) -> ControlFlow<()>,
    ) -> Result<Position, daybook_log::Error>;

    /// Visits each event from `from` on, and returns the position to go on from.
    fn replay(
        &self,
        from: Position,
        with_content: bool,
        mut visit: impl FnMut(&Recorded) -> ControlFlow<()>,
    ) -> Result<Position, ReplayError> {
        let mut unknown = None;
        let next = self.stored(from, with_content, |stored| match decode(&stored) {
            Ok(event) => visit(&event),
            Err(error) => {
                unknown = Some(error);
                ControlFlow::Break(())
            }
        })?;
        unknown.map_or(Ok(next), |error| Err(error.into()))
    }
}

impl Source for Log {
    fn stored(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(StoredEvent<&[u8]>) -> ControlFlow<()>,
    ) -> Result<Position, daybook_log::Error> {
        self.scan(from, with_content, visit)
    }
}

impl Source for Reader {
    fn stored(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(StoredEvent<&[u8]>) -> ControlFlow<()>,
    ) -> Result<Position, daybook_log::Error> {
        self.scan(from, with_content, visit)
    }
}
