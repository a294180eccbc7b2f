//! Making a damaged log whole, and saying what that cost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use daybook_log::storage::Disk;
use daybook_log::{Log, Options};
use daybook_model::Stream;
use daybook_model::words::count;

use super::when_alone;
use crate::Result;

pub const SALVAGE_WARNING: &str = "Everything that can be read is kept, and the damaged files are set aside. A \
    conversation that lost events can be read or deleted, but not continued. A proposal that lost any is marked as \
    outcome unknown. Automations pause, and the approval ceiling returns to Ask. Your notes are not changed.";

pub const NOTHING_TO_SALVAGE: &str = "The log is whole, so nothing was changed.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Salvaged {
    /// Each place, as it was found.
    pub damage: Vec<String>,
    pub lost_events: u64,
    /// The events that stay without their content, whose key was lost.
    pub lost_contents: u64,
    /// They lost something, or may have.
    pub streams: Vec<Stream>,
    pub lost_hash_key: bool,
    pub original: PathBuf,
}

/// `None` if the log was whole. It waits for the disk.
pub fn salvage(profile: &Path) -> Result<Option<Salvaged>> {
    let salvage = Log::salvage(Arc::new(Disk::new(profile)), Options::default()).map_err(when_alone)?;
    Ok(salvage.map(|salvage| Salvaged {
        damage: salvage.damage.iter().map(ToString::to_string).collect(),
        lost_events: salvage.events,
        lost_contents: salvage.contents,
        streams: salvage
            .streams
            .iter()
            .filter_map(|stream| Stream::from_parts(stream.kind, stream.id))
            .collect(),
        lost_hash_key: salvage.new_hash_key,
        original: profile.join(salvage.original),
    }))
}

impl Salvaged {
    pub fn report(&self) -> String {
        let mut kinds = BTreeMap::<_, usize>::new();
        let others = self.streams.iter().filter(|stream| **stream != Stream::Profile);
        others.for_each(|stream| *kinds.entry(stream.kind_name()).or_default() += 1);
        let kinds: Vec<_> = kinds.into_iter().map(|(kind, number)| count(number, kind)).collect();
        let sentences = [
            Some(format!("The log is whole again, with {} lost.", count(self.lost_events, "event"))),
            (self.lost_contents > 0).then(|| {
                format!("The content of {} went with a lost key.", count(self.lost_contents, "event"))
            }),
            (!kinds.is_empty()).then(|| format!("That concerns {}.", kinds.join(", "))),
            (self.streams.contains(&Stream::Profile))
                .then(|| "The settings may be out of date, so look them over, hidden folders first.".into()),
            self.lost_hash_key.then(|| {
                "The key that names vaults and notes was lost, so earlier conversations, note history and \
                 automations no longer match their vault."
                    .into()
            }),
            Some(format!("The damaged files are in {}.", self.original.display())),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
