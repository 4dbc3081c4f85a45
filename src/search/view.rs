//! The marketplace at one moment.

use std::sync::Arc;

use super::{IndexSnapshot, TopicClock};
use crate::{
    catalogue::{Catalogue, Entry, Revision, Status},
    seed::DocId,
};

#[derive(Clone)]
pub struct View {
    pub catalogue: Catalogue,
    /// It is behind the catalogue only while indexing is slow or failing.
    pub search: Arc<IndexSnapshot>,
    /// The revision that `search` agrees with. `None` while it is being read or rebuilt.
    pub indexed: Option<Revision>,
    /// Differs from that of every other view of its follower.
    pub serial: u64,
    /// All views share it.
    pub topics: Arc<TopicClock>,
}

impl View {
    pub fn is_searchable(&self) -> bool {
        self.indexed.is_some() && self.catalogue.is_whole()
    }

    /// The listed templates among `ids`.
    pub fn listed<'a>(&'a self, ids: &[&DocId]) -> impl Iterator<Item = &'a Entry> {
        let entries = ids.iter().filter_map(|id| self.catalogue.get(id));
        entries.map(Arc::as_ref).filter(|entry| entry.offered().is_some())
    }

    pub fn listed_count(&self) -> usize {
        self.catalogue.status_counts()[Status::Listed as usize].1
    }
}
