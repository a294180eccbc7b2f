//! The log, in the model's terms. Everything here may wait for the disk.

use std::ops::RangeBounds;

use daybook_inspect::{ReplayError, Source, decode, from_cache, stream_id, to_cache};
use daybook_log::Log;
use daybook_model::{Aggregate, ApprovalId, Fact, Position, Recorded, Stream};
use daybook_projections::ReviewView;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub(crate) struct Store {
    pub log: Log,
}

pub(crate) struct Loaded<A> {
    pub state: A,
    pub revision: u64,
}

pub(crate) struct Read {
    pub events: Vec<Recorded>,
    /// The stream may have lost events.
    pub damaged: bool,
}

impl Store {
    pub fn load<A: Aggregate>(&self, id: A::Id) -> Result<Loaded<A>> {
        let stream = A::stream(id);
        let revision = self.log.revision(stream_id(stream))?;
        if revision == 0 {
            return Ok(Loaded { state: A::default(), revision });
        }
        let (after, mut state) = from_cache::<A>(self.log.snapshot(stream_id(stream))).unwrap_or_default();
        let facts = self.read_range(stream, after + 1..=revision, false)?.events;
        facts.iter().filter_map(|event| A::unwrap(event.fact)).for_each(|fact| state.apply(fact));
        Ok(Loaded { state, revision })
    }

    pub fn save_snapshot<A: Aggregate>(&self, id: A::Id, loaded: &Loaded<A>) {
        let bytes = to_cache(&loaded.state);
        self.log.save_snapshot(stream_id(A::stream(id)), loaded.revision, &bytes);
    }

    pub fn checkpoint<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        from_cache(self.log.checkpoint(name)).map(|(_, projection)| projection)
    }

    /// Stored in the clear, so `projection` must hold facts alone.
    pub fn save_checkpoint(&self, name: &str, position: Position, projection: &impl Serialize) {
        self.log.save_checkpoint(name, position, &to_cache(projection));
    }

    pub fn read(&self, stream: Stream) -> Result<Read> {
        self.read_range(stream, .., true)
    }

    /// The events of an approval and of whatever carried it out.
    pub fn read_review(&self, id: ApprovalId) -> Result<Vec<Recorded>> {
        ReviewView::events(id, |stream| Ok(self.read(stream)?.events))
    }

    pub fn read_one(&self, stream: Stream, revision: u64) -> Result<Option<Recorded>> {
        Ok(self.read_range(stream, revision..=revision, true)?.events.pop())
    }

    /// The stream's last event of a kind.
    pub fn latest(&self, stream: Stream, wanted: impl Fn(Fact) -> bool) -> Result<Option<Recorded>> {
        for revision in (1..=self.log.revision(stream_id(stream))?).rev() {
            if let Some(event) = self.read_one(stream, revision)?.filter(|event| wanted(event.fact)) {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    pub fn is_damaged(&self, stream: Stream) -> Result<bool> {
        Ok(self.read_range(stream, .., false)?.damaged)
    }

    pub fn scan(&self, from: Position, with_content: bool, visit: impl FnMut(&Recorded)) -> Result<()> {
        self.log.each(from, with_content, visit)?;
        Ok(())
    }

    /// Every stream of the same kind. This reads the whole index, so keep it off start-up.
    pub fn streams_like(&self, sample: Stream) -> Result<Vec<Stream>> {
        let streams = self.log.streams(sample.parts().0)?;
        Ok(streams.into_iter().filter_map(|stream| Stream::from_parts(stream.kind, stream.id)).collect())
    }

    pub fn unfinished(&self) -> Vec<Stream> {
        self.log
            .unfinished()
            .into_iter()
            .filter_map(|stream| Stream::from_parts(stream.kind, stream.id))
            .collect()
    }

    pub fn damage(&self) -> Vec<String> {
        self.log.damage().iter().map(ToString::to_string).collect()
    }

    fn read_range(
        &self,
        stream: Stream,
        revisions: impl RangeBounds<u64>,
        with_content: bool,
    ) -> Result<Read> {
        let history = self.log.read_range(stream_id(stream), revisions, with_content)?;
        let events =
            history.events.iter().map(decode).collect::<Result<_, _>>().map_err(ReplayError::from)?;
        Ok(Read { events, damaged: history.damaged })
    }
}

impl From<ReplayError> for Error {
    fn from(error: ReplayError) -> Self {
        match error {
            ReplayError::Log(error) => error.into(),
            ReplayError::Unknown(unknown) => Self::Log(unknown.to_string()),
        }
    }
}
