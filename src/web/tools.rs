//! How an endpoint's tools differ from an installed list, remembered for the next to ask.

use std::sync::Arc;

use quick_cache::{Weighter, sync::Cache};

use crate::{
    catalogue::{Probe, ToolDifference, ToolList, ToolsDigest, compare_tools},
    seed::Timestamp,
    store::{Store, StoreError},
};

const CACHE_BYTES: u64 = 8 << 20;
const BYTES_PER_CHANGE: u64 = 400;
/// What one request may read, of lists that no earlier one has compared.
const BYTES_PER_REQUEST: usize = 8 * ToolList::MAX_BYTES;
/// What a query costs even if it finds nothing.
const LEAST_BYTES: usize = 32 << 10;

/// An endpoint, when its history last changed, and the installed list.
type Key = (String, Timestamp, ToolsDigest);

pub(crate) struct ToolCache(Cache<Key, Arc<ToolDifference>, BySize>);

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Arc<ToolDifference>> for BySize {
    fn weight(&self, (url, ..): &Key, difference: &Arc<ToolDifference>) -> u64 {
        url.len() as u64 + (1 + difference.changes.len() as u64) * BYTES_PER_CHANGE
    }
}

impl Default for ToolCache {
    fn default() -> Self {
        Self(Cache::with_weighter(4096, CACHE_BYTES, BySize))
    }
}

/// The comparisons of one request.
pub(super) struct Comparisons<'a> {
    store: &'a Store,
    cache: &'a ToolCache,
    room: usize,
}

impl ToolCache {
    pub(super) fn comparisons<'a>(&'a self, store: &'a Store) -> Comparisons<'a> {
        Comparisons { store, cache: self, room: BYTES_PER_REQUEST }
    }
}

impl Comparisons<'_> {
    /// `installed` is not the probe's own digest. What cannot be told needs review.
    pub(super) async fn since(
        &mut self,
        probe: &Probe,
        installed: &str,
    ) -> Result<Arc<ToolDifference>, StoreError> {
        let (Some(tools), Ok(installed)) = (&probe.tools, installed.parse()) else {
            return Ok(ToolDifference::UNKNOWN.into());
        };
        let key = (probe.url.clone(), tools.since, installed);
        if let Some(known) = self.cache.0.get(&key) {
            return Ok(known);
        } else if self.room == 0 {
            return Ok(ToolDifference { abridged: true, ..ToolDifference::UNKNOWN }.into());
        }
        let (mut difference, mut cost) = (ToolDifference::UNKNOWN, LEAST_BYTES);
        if let Some(before) = self.store.tool_list(&probe.url, installed).await?
            && let Some(after) = self.store.tool_list(&probe.url, tools.digest).await?
        {
            cost += before.bytes() + after.bytes();
            difference =
                tokio::task::spawn_blocking(move || compare_tools(&before, &after)).await?;
        }
        self.room = self.room.saturating_sub(cost);
        let difference = Arc::new(difference);
        self.cache.0.insert(key, Arc::clone(&difference));
        Ok(difference)
    }
}
