//! Events that are gone for a reason that is on record. Any other gap is damage.

use std::ops::Range;

use daybook_log::{Cause, Reader, Reason};
use daybook_model::Position;
use daybook_model::words::count;
use serde::{Deserialize, Serialize};

use crate::ReplayError;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absences {
    /// How many events compaction has removed.
    pub retired: u64,
    /// The positions that a salvage has given up.
    pub salvaged: Vec<Range<Position>>,
    /// The last event of each backup that the log went on from. What had followed it is not known.
    pub restored: Vec<Position>,
}

impl Absences {
    pub fn read(reader: &Reader) -> Result<Self, ReplayError> {
        let restores = reader.doubts()?.into_iter().filter(|doubt| doubt.cause == Cause::Restored);
        let mut absences = Self { restored: restores.map(|doubt| doubt.head).collect(), ..Self::default() };
        for gap in reader.gaps()?.into_iter().filter(|gap| !gap.positions.is_empty()) {
            match gap.reason {
                Reason::Retired => absences.retired += gap.positions.end - gap.positions.start,
                Reason::Lost => absences.salvaged.push(gap.positions),
                // The restore before it accounts for these.
                Reason::Replaced => {}
            }
        }
        Ok(absences)
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let retired = format!(
            "Compaction has removed {} that had expired or been deleted",
            count(self.retired, "event")
        );
        let salvaged = |lost: &Range<Position>| {
            format!("A salvage gave up events {} to {}", lost.start, lost.end.saturating_sub(1))
        };
        let restored = |head| format!("A backup that ended at event {head} was restored");
        let losses = self.salvaged.iter().map(salvaged).chain(self.restored.iter().map(restored));
        (self.retired > 0).then_some(retired).into_iter().chain(losses)
    }
}
