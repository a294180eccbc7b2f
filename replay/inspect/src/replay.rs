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

/// Events to read: a log, whether this process owns it or only looks on, or a bundle.
pub trait Source {
    /// Visits each event from `from` on, and returns the position to go on from.
    fn replay(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(&Recorded) -> ControlFlow<()>,
    ) -> Result<Position, ReplayError>;

    /// Like [`Source::replay`], to the end.
    fn each(
        &self,
        from: Position,
        with_content: bool,
        mut visit: impl FnMut(&Recorded),
    ) -> Result<Position, ReplayError> {
        self.replay(from, with_content, |event| {
            visit(event);
            ControlFlow::Continue(())
        })
    }

    /// Every event from `from` on, with its content.
    fn events_from(&self, from: Position) -> Result<Vec<Recorded>, ReplayError> {
        let mut events = Vec::new();
        self.each(from, true, |event| events.push(event.clone()))?;
        Ok(events)
    }

    /// `None` if there is no such event, or it was lost or has expired.
    fn event(&self, position: Position, with_content: bool) -> Result<Option<Recorded>, ReplayError> {
        let mut found = None;
        self.replay(position, with_content, |event| {
            found = (event.position == position).then(|| event.clone());
            ControlFlow::Break(())
        })?;
        Ok(found)
    }
}

impl Source for Log {
    fn replay(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(&Recorded) -> ControlFlow<()>,
    ) -> Result<Position, ReplayError> {
        let mut unknown = None;
        let next = self.scan(from, with_content, decoding(visit, &mut unknown))?;
        unknown.map_or(Ok(next), |error| Err(error.into()))
    }
}

impl Source for Reader {
    fn replay(
        &self,
        from: Position,
        with_content: bool,
        visit: impl FnMut(&Recorded) -> ControlFlow<()>,
    ) -> Result<Position, ReplayError> {
        let mut unknown = None;
        let next = self.scan(from, with_content, decoding(visit, &mut unknown))?;
        unknown.map_or(Ok(next), |error| Err(error.into()))
    }
}

/// Stops at the first event that cannot be decoded, and leaves it in `unknown`.
fn decoding(
    mut visit: impl FnMut(&Recorded) -> ControlFlow<()>,
    unknown: &mut Option<UnknownEvent>,
) -> impl FnMut(StoredEvent<&[u8]>) -> ControlFlow<()> {
    move |stored| match decode(&stored) {
        Ok(event) => visit(&event),
        Err(error) => {
            *unknown = Some(error);
            ControlFlow::Break(())
        }
    }
}
