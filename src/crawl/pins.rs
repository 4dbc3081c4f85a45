//! Any authorised version can be pinned. One that is no release is replayed on first use and cached.

use std::{collections::HashMap, sync::Arc};

use quick_cache::{Weighter, sync::Cache};

use super::derive::judge;
use crate::{
    catalogue::{Pin, Verdict},
    seed::{BlobSet, DocId, Replayer, Resolution, Timestamp, Version},
    store::{Detail, Entry, Store, StoreError},
};

const MAX_REPLAYS_PER_REQUEST: usize = 64;
const CACHE_BYTES: u64 = 32 << 20;
const TYPICAL_BYTES: u64 = 4 << 10;

/// An authorised version of one entry.
#[derive(Clone, Debug)]
pub enum Found {
    Release(usize),
    Between(Arc<Between>),
}

#[derive(Debug)]
pub struct Between {
    version: Version,
    place: usize,
    verdict: Verdict,
    detail: Arc<Detail>,
    bytes: u64,
}

#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Found),
    Unknown,
    /// The request has had its share of replays. Asking again gets further.
    Deferred,
}

impl Found {
    /// `entry` is the one in which it was found.
    pub fn pin<'a>(&'a self, entry: &'a Entry) -> Pin<'a> {
        match self {
            Self::Release(place) => {
                let release = &entry.releases()[*place];
                Pin {
                    version: &release.version,
                    verdict: &release.verdict,
                    place: *place,
                    is_release: true,
                }
            }
            Self::Between(between) => {
                let Between { version, verdict, place, .. } = &**between;
                Pin { version, verdict, place: *place, is_release: false }
            }
        }
    }
}

type Key = (DocId, i64, Version);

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

pub struct Pins {
    store: Store,
    cache: Cache<Key, Option<Found>, BySize>,
}

impl Pins {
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

    pub async fn detail(&self, entry: &Entry, found: &Found) -> Result<Arc<Detail>, StoreError> {
        match found {
            Found::Between(between) => Ok(Arc::clone(&between.detail)),
            Found::Release(_) => {
                Ok(self.store.detail(&entry.id, found.pin(entry).version).await?.into())
            }
        }
    }

    /// In the order asked for.
    pub async fn find_all(
        &self,
        pins: &[(&Arc<Entry>, &Version)],
    ) -> Result<Vec<Lookup>, StoreError> {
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
                let versions = &mut wanted.entry(&entry.id).or_insert((entry, Vec::new())).1;
                if !versions.contains(version) {
                    versions.push(version.clone());
                    replays += 1;
                }
            }
        }
        let mut replayed = HashMap::new();
        for (entry, versions) in wanted.into_values() {
            let (blobs, entry) = (self.store.blobs(&entry.id).await?, Arc::clone(entry));
            let task = tokio::task::spawn_blocking(move || replay(&entry, &blobs, versions));
            for (key, found) in task.await.map_err(|error| StoreError::Record(error.to_string()))? {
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

fn replay(entry: &Entry, blobs: &BlobSet, versions: Vec<Version>) -> Vec<(Key, Option<Found>)> {
    let mut resolution = Resolution::of(&entry.id, blobs);
    resolution.releases.retain(|release| entry.find(&release.version).is_some());
    // A release that contains the pin has passed the clock's check already.
    let mut replayer = Replayer::new(blobs, Timestamp(i64::MAX));
    let mut find = |version: &Version| {
        let containing = &resolution.releases[resolution.first_containing(version, blobs)?];
        let replayed = replayer.replay(version).ok()?;
        // Without its redundant heads it may be a release after all.
        if let Some(pin) = entry.find(&replayed.version) {
            return Some(Found::Release(pin.place));
        }
        let (version, place) = (replayed.version.clone(), entry.find(&containing.version)?.place);
        let bytes = replayed.document.size() as u64;
        let (verdict, detail) = judge(replayed);
        Some(Found::Between(Arc::new(Between {
            version,
            place,
            verdict,
            detail: detail.into(),
            bytes,
        })))
    };
    let keyed = |version: Version| {
        let found = find(&version);
        ((entry.id.clone(), entry.revision, version), found)
    };
    versions.into_iter().map(keyed).collect()
}
