//! Keeps the catalogue and its index up with the store, and publishes the two together.

use std::{
    collections::HashMap,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use tokio::{sync::watch, task::spawn_blocking};

use super::{Index, IndexFolder, IndexSnapshot, Listing, SearchError, listing::fingerprint};
use crate::{
    catalogue::{Catalogue, Entry, Revision, Scope, Visible},
    seed::DocId,
    store::{Store, StoreError},
};

/// How many guides are in memory at a time.
const BATCH: usize = 128;
/// A commit costs much the same for one change as for hundreds, so during a crawl each round is
/// followed by a rest of a few times its length.
const REST_FACTOR: u32 = 4;
const MAX_REST: Duration = Duration::from_millis(400);
const RETRY: Duration = Duration::from_secs(1);

/// The marketplace at one moment.
pub struct View {
    pub catalogue: Catalogue,
    /// It is behind the catalogue only while the index cannot be written.
    pub search: Arc<IndexSnapshot>,
    /// Differs from that of every other view of this follower.
    pub serial: u64,
}

pub struct Follower {
    indexer: Indexer,
    views: watch::Sender<Arc<View>>,
}

impl Follower {
    /// Returns once the index in `folder` agrees with the store.
    pub async fn open(store: Store, scope: Scope, folder: &Path) -> Result<Self, SearchError> {
        let folder = Arc::new(IndexFolder::lock(folder)?);
        let catalogue = store.catalogue(scope).await?;
        let mut indexer = Indexer { store, folder, open: None };
        let search = indexer.index(&catalogue).await?;
        let views = watch::Sender::new(Arc::new(View { catalogue, search, serial: 0 }));
        Ok(Self { indexer, views })
    }

    pub fn views(&self) -> watch::Receiver<Arc<View>> {
        self.views.subscribe()
    }

    /// Never returns: after a failure the last view stands, and it tries again.
    pub async fn run(mut self) {
        let mut was_failing = false;
        loop {
            self.indexer.store.maybe_changed().await;
            let started = Instant::now();
            let outcome = self.advance().await;
            if let (Err(error), false) = (&outcome, was_failing) {
                tracing::warn!("Following the store failed, and will be tried again: {error}");
            }
            was_failing = outcome.is_err();
            let rest = (started.elapsed() * REST_FACTOR).min(MAX_REST);
            tokio::time::sleep(if was_failing { RETRY } else { rest }).await;
        }
    }

    async fn advance(&mut self) -> Result<(), SearchError> {
        let last = Arc::clone(&self.views.borrow());
        let catalogue = match self.indexer.store.advance(&last.catalogue).await? {
            Some(next) => next,
            None if self.indexer.open.is_none() => last.catalogue.clone(),
            None => return Ok(()),
        };
        // A withdrawal must show even while the index cannot be written.
        let indexed = self.indexer.index(&catalogue).await;
        let search = Arc::clone(indexed.as_ref().unwrap_or(&last.search));
        self.views.send_replace(Arc::new(View { catalogue, search, serial: last.serial + 1 }));
        indexed.map(drop)
    }
}

impl View {
    /// The listed templates among `ids`.
    pub fn listed<'a>(&'a self, ids: &[&DocId]) -> impl Iterator<Item = &'a Entry> {
        let entries = ids.iter().filter_map(|id| self.catalogue.get(id));
        entries.map(Arc::as_ref).filter(|entry| entry.offered().is_some())
    }
}

struct Indexer {
    store: Store,
    folder: Arc<IndexFolder>,
    /// `None` at first and after a failure, when the folder is checked afresh.
    open: Option<OpenIndex>,
}

struct OpenIndex {
    index: Index,
    /// What the index holds. Comparing these, not revisions, also copes with a restored database.
    fingerprints: HashMap<DocId, u64>,
    /// The catalogue's revision when they were last compared.
    revision: Option<Revision>,
}

impl Indexer {
    async fn index(&mut self, catalogue: &Catalogue) -> Result<Arc<IndexSnapshot>, SearchError> {
        let OpenIndex { mut index, mut fingerprints, revision } = match self.open.take() {
            Some(open) => open,
            None => {
                let (folder, source) = (Arc::clone(&self.folder), catalogue.source().to_owned());
                let index = spawn_blocking(move || folder.open(source)).await??;
                OpenIndex { fingerprints: index.snapshot().fingerprints(), index, revision: None }
            }
        };
        let suspects: Vec<DocId> = match revision.filter(|&last| last <= catalogue.revision()) {
            Some(last) => catalogue.changed_since(last).cloned().collect(),
            None => catalogue
                .listed()
                .map(|entry| &entry.id)
                .chain(fingerprints.keys())
                .cloned()
                .collect(),
        };
        let (mut has_removed, mut fresh) = (false, Vec::new());
        for id in suspects {
            if let Some(offer) = catalogue.get(&id).and_then(|entry| entry.offer()) {
                let fingerprint = fingerprint(offer.entry());
                if fingerprints.insert(id, fingerprint) != Some(fingerprint) {
                    fresh.push(offer);
                }
            } else if fingerprints.remove(&id).is_some() {
                index.remove(&id);
                has_removed = true;
            }
        }
        for batch in fresh.chunks(BATCH) {
            let listings = self.listings(batch).await?;
            let put =
                move || listings.par_iter().try_for_each(|one| index.put(one)).map(|()| index);
            index = spawn_blocking(put).await??;
        }
        if has_removed || !fresh.is_empty() {
            index = spawn_blocking(move || index.commit().map(|()| index)).await??;
        }
        let snapshot = index.snapshot();
        self.open = Some(OpenIndex { index, fingerprints, revision: Some(catalogue.revision()) });
        Ok(snapshot)
    }

    async fn listings(&self, offers: &[Visible<'_>]) -> Result<Vec<Listing>, StoreError> {
        let listings = offers.iter().zip(self.store.details(offers).await?);
        Ok(listings.filter_map(|(it, detail)| Some(Listing::of(it.entry(), detail?))).collect())
    }
}
