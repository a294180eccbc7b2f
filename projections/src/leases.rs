//! The images that are in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use daybook_model::image_lease::{Descriptor, ImageLease};
use daybook_model::{Aggregate, ConversationId, Fact, ImageId, Recorded, Stream};

/// Every lease that has not been released. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Leases(Arc<BTreeMap<ImageId, ImageLease>>);

impl Leases {
    pub fn apply(&mut self, event: &Recorded) {
        let (Stream::Image(id), Fact::Image(fact)) = (event.stream, event.fact) else { return };
        let leases = Arc::make_mut(&mut self.0);
        let mut lease = leases.remove(&id).unwrap_or_default();
        lease.apply(fact);
        if lease.is_unfinished() {
            leases.insert(id, lease);
        }
    }

    pub fn get(&self, id: ImageId) -> Option<ImageLease> {
        self.0.get(&id).copied()
    }

    /// In the order of their IDs.
    pub fn of(&self, conversation: ConversationId) -> impl Iterator<Item = (ImageId, ImageLease)> {
        let own = self.0.iter().filter(move |(_, lease)| lease.conversation() == conversation);
        own.map(|(id, lease)| (*id, *lease))
    }

    pub fn descriptors(&self) -> impl Iterator<Item = Descriptor> {
        self.0.values().map(ImageLease::descriptor)
    }
}
