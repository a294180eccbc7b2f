//! The log's long life: what it takes up, compaction, backups and salvage.

mod backup;
mod distrust;
mod salvage;
mod set_aside;
#[cfg(test)]
mod tests;
mod usage;

use std::ops::ControlFlow;
use std::time::Duration;

use daybook_inspect::{Source, stream_id};
use daybook_log::Plan;
use daybook_model::words::{count, size};
use daybook_model::{DAY_MS, Timestamp};
use serde::Serialize;

pub use backup::{BACKUP_WARNING, Backup, RESTORE_WARNING, Restored, restore};
pub use salvage::{NOTHING_TO_SALVAGE, SALVAGE_WARNING, Salvaged, salvage};
pub use set_aside::{DISCARD_WARNING, SetAside};
pub use usage::{Share, Usage};

use crate::retention::Retention;
use crate::{Engine, Error, Result};

/// How often the log is compacted without being asked.
pub const COMPACTION_DAYS: u64 = 7;
/// A start is left in peace for this long.
const FIRST_LOOK: Duration = Duration::from_secs(2 * 60);
const BETWEEN_LOOKS: Duration = Duration::from_secs(6 * 60 * 60);
/// How long an idle Daybook may keep an expired key.
const BETWEEN_EXPIRIES: Duration = Duration::from_secs(60);
const CHECKPOINT: &str = "compacted";

/// What a compaction removed, or would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Freed {
    pub bytes: u64,
    pub events: u64,
    /// The events that stay and lose their content.
    pub contents: u64,
}

#[derive(Clone, Copy)]
enum Occasion {
    Asked,
    /// Nobody is there to notice a wrong clock, so the clock alone makes no event old.
    Unasked,
}

impl Engine {
    /// Removes all that retention lets go. Everything else carries on meanwhile.
    pub async fn compact(&self) -> Result<Freed> {
        self.compact_as(Occasion::Asked).await
    }

    /// Compacts unless that was tried lately, or the log is new. `None` if it was not due.
    pub async fn compact_if_due(&self) -> Result<Option<Freed>> {
        let is_due = self.blocking(|engine| {
            let (store, now) = (&engine.core.store, engine.now());
            let mut last = store.checkpoint::<Timestamp>(CHECKPOINT);
            if last.is_none() {
                store.log.replay(1, false, |first| {
                    last = Some(first.time);
                    ControlFlow::Break(())
                })?;
            }
            let is_due = last.is_some_and(|last| last.0.abs_diff(now.0) >= COMPACTION_DAYS * DAY_MS);
            // Beforehand, so that on a full disk or a damaged log not every command pays for a try.
            if is_due {
                store.save_checkpoint(CHECKPOINT, 0, &now);
            }
            Ok(is_due)
        });
        if is_due.await? { self.compact_as(Occasion::Unasked).await.map(Some) } else { Ok(None) }
    }

    /// Compacts if that is due. Nobody has asked, so nobody is told if it fails.
    pub async fn tidy(&self) {
        if self.compact_if_due().await.is_err() {
            tracing::warn!("the log was not compacted");
        }
    }

    /// Runs until the engine closes, which ends a compaction that is under way.
    pub(crate) async fn keep_compacting(self) -> Result<()> {
        let looking = async {
            self.sleep(FIRST_LOOK).await;
            loop {
                self.tidy().await;
                self.sleep(BETWEEN_LOOKS).await;
            }
        };
        self.core.closing.run_until_cancelled(looking).await;
        Ok(())
    }

    /// Runs until the engine closes. A log that is in use sees to this itself.
    pub(crate) async fn keep_destroying_expired_keys(self) -> Result<()> {
        while self.core.closing.run_until_cancelled(self.sleep(BETWEEN_EXPIRIES)).await.is_some() {
            self.blocking(|engine| Ok(engine.core.store.log.destroy_expired_keys()?)).await?;
            self.withdraw_expired().await?;
        }
        Ok(())
    }

    async fn compact_as(&self, occasion: Occasion) -> Result<Freed> {
        let freed = self.looking_for_damage(move |engine| {
            let (log, plan) = (&engine.core.store.log, engine.retention_plan(occasion)?);
            let is_worthwhile = !plan.streams.is_empty() || !log.rehearse(&plan)?.is_empty();
            let freed = if is_worthwhile { Freed::of(&log.compact(&plan)?) } else { Freed::default() };
            engine.core.store.save_checkpoint(CHECKPOINT, 0, &engine.now());
            Ok(freed)
        });
        let freed = freed.await?;
        if !freed.is_nothing() {
            // The list's checkpoint went with the old index, and the next start should not pay for that.
            *self.core.threads.lock() = Default::default();
            self.threads().await?;
        }
        Ok(freed)
    }

    fn retention_plan(&self, occasion: Occasion) -> Result<Plan> {
        let (store, now) = (&self.core.store, self.now());
        let mut retention = Retention::default();
        store.scan(1, false, |event| retention.apply(event))?;
        let aged_to = match occasion {
            Occasion::Asked => now,
            Occasion::Unasked => retention.witnessed(now, COMPACTION_DAYS),
        };
        let streams =
            retention.streams_to_retire(&store.unfinished(), aged_to).into_iter().map(stream_id).collect();
        Ok(Plan { head: retention.head, streams, contents: retention.contents_to_strip(now).collect() })
    }

    /// Runs work that reads the whole log, and so may be the first to meet damage in its older part.
    async fn looking_for_damage<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.blocking(|engine| {
            let outcome = work(engine);
            let damage = engine.core.store.damage();
            let overview = &engine.core.feeds.overview;
            overview.send_if_modified(|overview| {
                std::mem::replace(&mut overview.damage, damage) != overview.damage
            });
            outcome
        })
        .await
    }
}

impl Freed {
    pub fn is_nothing(&self) -> bool {
        self.events == 0 && self.contents == 0
    }

    /// Such as "2.1 MB: 40 events, and the content of 3 more".
    pub fn describe(&self) -> String {
        let what = match (self.events, self.contents) {
            (0, contents) => format!("the content of {}", count(contents, "event")),
            (events, 0) => count(events, "event"),
            (events, contents) => format!("{}, and the content of {contents} more", count(events, "event")),
        };
        format!("{}: {what}", size(self.bytes))
    }

    /// What to say once it is done.
    pub fn report(&self) -> String {
        if self.is_nothing() {
            "There was nothing to remove.".into()
        } else {
            format!("Freed {}.", self.describe())
        }
    }

    fn of(compaction: &daybook_log::Compaction) -> Self {
        let bytes = compaction.bytes_before.saturating_sub(compaction.bytes_after);
        let freed = Self { bytes, events: compaction.events, contents: compaction.contents };
        if freed.is_nothing() { Self::default() } else { freed }
    }
}

/// Restore and salvage replace the log, so nothing may be running on it.
fn when_alone(error: daybook_log::Error) -> Error {
    match error {
        daybook_log::Error::Locked => Error::input(
            "Daybook is using this profile. Close its window and try again, or do this there, in Settings → Storage.",
        ),
        error => error.into(),
    }
}
