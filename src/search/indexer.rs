//! Keeps the index up with the catalogue, in a task of its own, so that a rebuild delays nothing else.

use std::{collections::HashSet, io, sync::Arc, time::Duration};

use itertools::Itertools;
use rayon::prelude::*;
use tokio::{sync::watch, task::spawn_blocking};

use super::{Index, IndexFolder, IndexSnapshot, Listing, SearchError, listing::fingerprint};
use crate::{
    catalogue::{Catalogue, Entry, Revision},
    seed::DocId,
    store::{Store, StoreError},
};

pub(super) const RETRY: Duration = Duration::from_secs(1);
/// At most so many guides are in memory at a time, of about so many bytes.
const BATCH: usize = 128;
const BATCH_BYTES: usize = 8 << 20;
/// A rebuild commits this many templates first, and then doubles the index with each commit.
const FIRST_COMMIT: usize = 8_192;

#[derive(Clone, Default)]
pub(super) struct Indexed {
    pub(super) search: Arc<IndexSnapshot>,
    /// What it agrees with. `None` until it has all of one.
    pub(super) catalogue: Option<Catalogue>,
}

impl Indexed {
    pub(super) fn revision(&self) -> Option<Revision> {
        self.catalogue.as_ref().map(Catalogue::revision)
    }
}

pub(super) struct Indexer {
    store: Store,
    folder: Arc<IndexFolder>,
    /// With the catalogue that it agrees with, if any. `None` at first and after a failure, when
    /// the folder is checked afresh.
    open: Option<(Index, Option<Catalogue>)>,
}

/// Where an index and a catalogue disagree.
#[derive(Default)]
struct Backlog {
    to_put: Vec<Arc<Entry>>,
    to_remove: Vec<DocId>,
}

impl Indexer {
    pub(super) fn new(store: Store, folder: IndexFolder) -> Self {
        Self { store, folder: folder.into(), open: None }
    }

    pub(super) async fn run(
        mut self,
        mut catalogues: watch::Receiver<Catalogue>,
        progress: watch::Sender<Indexed>,
    ) {
        // The first is empty, and would empty the index.
        if catalogues.changed().await.is_err() {
            return;
        }
        let mut was_failing = false;
        loop {
            let catalogue = catalogues.borrow_and_update().clone();
            match self.commit(catalogue).await {
                Ok(indexed) => {
                    let is_whole = indexed.catalogue.is_some();
                    was_failing = false;
                    progress.send_replace(indexed);
                    if is_whole && catalogues.changed().await.is_err() {
                        return;
                    }
                }
                Err(error) => {
                    if !std::mem::replace(&mut was_failing, true) {
                        tracing::warn!("Indexing failed, and will be tried again: {error}");
                    }
                    tokio::time::sleep(RETRY).await;
                }
            }
        }
    }

    async fn commit(&mut self, catalogue: Catalogue) -> Result<Indexed, SearchError> {
        let (open, folder, wanted) =
            (self.open.take(), Arc::clone(&self.folder), catalogue.clone());
        let compare = move || {
            let (index, last) = match open {
                Some(open) => open,
                None => (folder.open(wanted.source().to_owned())?, None),
            };
            // A second gateway's first sweep can prolong the first crawl, which bears on any template.
            let is_comparable = |last: &Catalogue| {
                last.first_crawl().is_none() || last.first_crawl() == wanted.first_crawl()
            };
            let revision = last.filter(is_comparable).map(|last| last.revision());
            let backlog = Backlog::of(&index.snapshot(), revision, &wanted)?;
            backlog.to_remove.iter().for_each(|id| index.remove(id));
            Ok::<_, SearchError>((index, backlog))
        };
        let (mut index, Backlog { mut to_put, to_remove }) = spawn_blocking(compare).await??;
        let room = FIRST_COMMIT.max(index.snapshot().count() as usize);
        let is_whole = to_put.len() <= room;
        to_put.truncate(room);

        let mut rest = &to_put[..];
        while let Some(batch) = next_batch(&mut rest) {
            let listings = self.listings(batch, &catalogue).await?;
            let put =
                move || listings.par_iter().try_for_each(|one| index.put(one)).map(|()| index);
            index = spawn_blocking(put).await??;
        }
        if !to_put.is_empty() || !to_remove.is_empty() {
            index = spawn_blocking(move || index.commit().map(|()| index)).await??;
        }
        let indexed =
            Indexed { search: index.snapshot(), catalogue: is_whole.then_some(catalogue) };
        self.open = Some((index, indexed.catalogue.clone()));
        Ok(indexed)
    }

    async fn listings(
        &self,
        entries: &[Arc<Entry>],
        catalogue: &Catalogue,
    ) -> Result<Vec<Listing>, StoreError> {
        let offers: Vec<_> = entries.iter().filter_map(|entry| entry.offer()).collect();
        let mut listings = Vec::new();
        for (offer, detail) in offers.iter().zip(self.store.details(&offers).await?) {
            let Some(mut listing) =
                detail.map(|detail| Listing::of(offer.entry(), catalogue, detail))
            else {
                continue;
            };
            if let Some(probe) = &offer.entry().probe
                && let Some(digest) = probe.digest()
                && let Some(list) = self.store.tool_list(&probe.url, digest).await?
            {
                listing.add_tools(&list);
            }
            listings.push(listing);
        }
        Ok(listings)
    }
}

fn next_batch<'a>(rest: &mut &'a [Arc<Entry>]) -> Option<&'a [Arc<Entry>]> {
    let totals = rest.iter().take(BATCH).scan(0, |total, entry| {
        *total += entry.history_bytes();
        Some(*total)
    });
    let count = totals.take_while(|total| *total <= BATCH_BYTES).count();
    rest.split_off(..count.max(1))
}

impl Backlog {
    /// `since` is the revision that the index agrees with. Comparing fingerprints in its place
    /// also copes with a restored database.
    fn of(
        index: &IndexSnapshot,
        since: Option<Revision>,
        catalogue: &Catalogue,
    ) -> io::Result<Self> {
        let listed = |id| catalogue.get(id).filter(|entry| entry.offered().is_some());
        let mut backlog = Self::default();
        let mut compare = |id, known: Option<u64>| match listed(id) {
            Some(entry) if known != Some(fingerprint(entry, catalogue)) => {
                backlog.to_put.push(Arc::clone(entry))
            }
            None if known.is_some() => backlog.to_remove.push(id.clone()),
            _ => {}
        };
        if let Some(since) = since.filter(|since| *since <= catalogue.revision()) {
            let target = |id| catalogue.get(id)?.state.moved_to.as_ref();
            for id in catalogue
                .changed_since(since)
                .flat_map(|id| [Some(id), target(id)])
                .flatten()
                .unique()
            {
                compare(id, index.fingerprint(id)?);
            }
        } else {
            index
                .records()
                .for_each(|(_, record, _)| compare(&record.id, Some(record.fingerprint)));
            let known: HashSet<&DocId> = index.records().map(|(_, record, _)| &record.id).collect();
            let new = catalogue.listed().filter(|entry| !known.contains(&entry.id));
            new.for_each(|entry| compare(&entry.id, None));
        }
        Ok(backlog)
    }
}
