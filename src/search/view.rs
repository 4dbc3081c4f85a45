//! The marketplace at one moment.

use std::{borrow::Cow, sync::Arc};

use super::{Hit, IndexSnapshot, TopicClock, query::unquoted};
use crate::{
    catalogue::{Catalogue, Entry, Revision, Status},
    seed::{DocId, DocUrl},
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

    pub fn entries<'a>(
        &'a self,
        hits: &'a [Hit<'a>],
    ) -> impl Iterator<Item = (&'a Entry, &'a Hit<'a>)> {
        hits.iter().filter_map(|hit| Some((self.listed(&[hit.id]).next()?, hit)))
    }

    /// The template, of any status, that a query is a link to.
    pub fn linked(&self, text: &str) -> Option<&Arc<Entry>> {
        self.catalogue.get(&unquoted(text).parse::<DocUrl>().ok()?.id)
    }

    /// A query, in which the link of a moved template stands for its new address.
    pub fn followed<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let target = self.linked(text).and_then(|entry| entry.state.moved_to.as_ref());
        target.map_or(text.into(), |target| target.web_path().into())
    }

    pub fn listed_count(&self) -> usize {
        self.catalogue.status_counts()[Status::Listed as usize].1
    }
}
