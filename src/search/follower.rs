//! Keeps the catalogue up with the store, and publishes it together with its index.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::watch,
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{
    IndexFolder, SearchError, View,
    indexer::{Indexed, Indexer, RETRY},
};
use crate::{
    catalogue::{Catalogue, Scope},
    store::{Store, StoreError},
};

/// A commit costs much the same for one change as for hundreds, so during a crawl each round is
/// followed by a rest of a few times its length.
const REST_FACTOR: u32 = 4;
const MAX_REST: Duration = Duration::from_millis(400);
/// A change waits this long for the index, and then shows without it.
const INDEX_PATIENCE: Duration = Duration::from_secs(1);

pub struct Follower {
    store: Store,
    views: watch::Sender<Arc<View>>,
    to_index: watch::Sender<Catalogue>,
    indexed: watch::Receiver<Indexed>,
    /// What the latest view searches.
    published: Indexed,
    _indexer: JoinSet<()>,
}

impl Follower {
    /// Its first view is empty. The index in `folder` is read, or rebuilt, once the catalogue is.
    pub fn open(store: Store, scope: Scope, folder: &Path) -> Result<Self, SearchError> {
        let folder = IndexFolder::lock(folder)?;
        let catalogue = store.empty_catalogue(scope);
        let (to_index, catalogues) = watch::channel(catalogue.clone());
        let published = Indexed::default();
        let (progress, indexed) = watch::channel(published.clone());
        let mut _indexer = JoinSet::new();
        _indexer.spawn(Indexer::new(store.clone(), folder).run(catalogues, progress));
        let (search, topics) = (Arc::clone(&published.search), Arc::default());
        let views = watch::Sender::new(Arc::new(View {
            catalogue,
            search,
            indexed: None,
            serial: 0,
            topics,
        }));
        Ok(Self { store, views, to_index, indexed, published, _indexer })
    }

    pub fn views(&self) -> watch::Receiver<Arc<View>> {
        self.views.subscribe()
    }

    /// Never returns: after a failure the last view stands, and it tries again.
    pub async fn run(mut self) {
        let mut was_failing = false;
        loop {
            let started = Instant::now();
            let outcome = self.advance().await;
            if let (Err(error), false) = (&outcome, was_failing) {
                tracing::warn!("Following the store failed, and will be tried again: {error}");
            }
            was_failing = outcome.is_err();
            let rest = (started.elapsed() * REST_FACTOR).min(MAX_REST);
            sleep(if was_failing { RETRY } else { rest }).await;
            tokio::select! {
                () = self.store.maybe_changed() => {}
                Ok(()) = self.indexed.changed() => {}
            }
        }
    }

    async fn advance(&mut self) -> Result<(), StoreError> {
        let last = Arc::clone(&self.views.borrow());
        let next = self.store.advance(&last.catalogue).await?;
        if let Some(next) = &next {
            self.to_index.send_replace(next.clone());
            if last.indexed == Some(last.catalogue.revision()) {
                let in_step = self.indexed.wait_for(|it| it.revision() == Some(next.revision()));
                drop(timeout(INDEX_PATIENCE, in_step).await);
            }
        }
        let indexed = self.indexed.borrow_and_update().clone();
        let is_index_new =
            indexed.revision() != last.indexed || !Arc::ptr_eq(&indexed.search, &last.search);
        if next.is_none() && !is_index_new {
            return Ok(());
        }

        let catalogue = next.unwrap_or_else(|| last.catalogue.clone());
        let (serial, topics) = (last.serial + 1, Arc::clone(&last.topics));
        // No page is cached until the catalogue is whole.
        if last.catalogue.is_whole() {
            topics.touch(&last.catalogue, &catalogue, serial);
        }
        match (&self.published.catalogue, &indexed.catalogue) {
            _ if !is_index_new => {}
            (Some(before), Some(after)) => topics.touch(before, after, serial),
            _ => topics.touch_all(serial),
        }
        let search = Arc::clone(&indexed.search);
        self.views.send_replace(Arc::new(View {
            catalogue,
            search,
            indexed: indexed.revision(),
            serial,
            topics,
        }));
        self.published = indexed;
        Ok(())
    }
}
