//! Finds pinned versions, and keeps those that had to be replayed from stored blobs.

use std::{collections::HashMap, sync::Arc};

use quick_cache::{Weighter, sync::Cache};

use super::{Store, StoreError};
use crate::{
    catalogue::{Entry, Found, Lookup, Revision, replay_pins},
    seed::{DocId, Version},
};

const MAX_REPLAYS_PER_REQUEST: usize = 64;
const CACHE_BYTES: u64 = 32 << 20;
const TYPICAL_BYTES: u64 = 4 << 10;

type Key = (DocId, Revision, Version);

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Option<Found>> for BySize {
    fn weight(&self, _: &Key, found: &Option<Found>) -> u64 {
        match found {
            Some(Found::Between(between)) => TYPICAL_BYTES + between.bytes,
            _ => TYPICAL_BYTES,
        }
    }
}

pub struct PinCache {
    store: Store,
    cache: Cache<Key, Option<Found>, BySize>,
}

impl PinCache {
    pub fn new(store: Store) -> Self {
        let items = (CACHE_BYTES / TYPICAL_BYTES) as usize;
        Self { store, cache: Cache::with_weighter(items, CACHE_BYTES, BySize) }
    }

    pub async fn find(
        &self,
        entry: &Arc<Entry>,
        version: &Version,
    ) -> Result<Option<Found>, StoreError> {
        Ok(match self.find_all(&[(entry, version)]).await?.pop() {
            Some(Lookup::Found(found)) => Some(found),
            _ => None,
        })
    }

    /// In the order asked for.
    pub async fn find_all(
        &self,
        pins: &[(&Arc<Entry>, &Version)],
    ) -> Result<Vec<Lookup>, StoreError> {
        let mut lookups = self.look_up(pins).await?;
        if lookups.iter().any(|lookup| matches!(lookup, Lookup::Found(Found::Between(_)))) {
            let takedowns = self.store.blocked_hosts().await?;
            for lookup in &mut lookups {
                if let Lookup::Found(found) = lookup {
                    found.apply(&takedowns);
                }
            }
        }
        Ok(lookups)
    }

    async fn look_up(&self, pins: &[(&Arc<Entry>, &Version)]) -> Result<Vec<Lookup>, StoreError> {
        let key = |at: usize| (pins[at].0.id.clone(), pins[at].0.revision, pins[at].1.clone());
        let answer = |found: Option<Found>| found.map_or(Lookup::Unknown, Lookup::Found);
        let at_hand = |at: usize| match pins[at].0.find(pins[at].1) {
            Some(pin) => Lookup::Found(Found::Release(pin.place)),
            None if pins[at].0.releases().is_empty() => Lookup::Unknown,
            None => self.cache.get(&key(at)).map_or(Lookup::Deferred, answer),
        };
        let mut lookups: Vec<Lookup> = (0..pins.len()).map(at_hand).collect();
        let open: Vec<usize> =
            (0..pins.len()).filter(|at| matches!(lookups[*at], Lookup::Deferred)).collect();
        if open.is_empty() {
            return Ok(lookups);
        }

        // A made-up version costs a look-up, and none of the request's replays.
        let first_heads = open.iter().filter_map(|at| pins[*at].1.heads().first().copied());
        let stored = self.store.stored_among(first_heads.collect()).await?;
        let mut wanted: HashMap<&DocId, (&Arc<Entry>, Vec<Version>)> = HashMap::new();
        let mut replays = 0;
        for &at in &open {
            let (entry, version) = pins[at];
            if !version.heads().first().is_some_and(|head| stored.contains(head)) {
                lookups[at] = Lookup::Unknown;
            } else if replays < MAX_REPLAYS_PER_REQUEST {
                if wanted.get(&entry.id).is_some_and(|(_, versions)| versions.contains(version)) {
                    continue;
                }
                replays += 1;
                if self.store.holds_all(&entry.id, version.heads()).await? {
                    wanted.entry(&entry.id).or_insert((entry, Vec::new())).1.push(version.clone());
                } else {
                    self.cache.insert(key(at), None);
                    lookups[at] = Lookup::Unknown;
                }
            }
        }
        let mut replayed = HashMap::new();
        for (entry, versions) in wanted.into_values() {
            let (blobs, own) = (self.store.blobs(&entry.id).await?, Arc::clone(entry));
            let replay = move || replay_pins(&own, &blobs, &versions).into_iter().zip(versions);
            for (found, version) in tokio::task::spawn_blocking(replay).await? {
                let key = (entry.id.clone(), entry.revision, version);
                self.cache.insert(key.clone(), found.clone());
                replayed.insert(key, found);
            }
        }
        for at in open {
            if let Some(found) = replayed.get(&key(at)) {
                lookups[at] = answer(found.clone());
            }
        }
        Ok(lookups)
    }
}
