//! Gathers one document's blobs from one gateway, within limits. A failure is noted and the rest
//! goes on, so that whatever can be had is kept.

mod comment_quota;
mod comments;
mod error;
mod history;

use std::collections::HashSet;

use bytes::Bytes;
use futures_util::{StreamExt, stream};

pub use error::{FetchError, Refusal, RefusalKind};

use super::gateway::{EventKind, EventQuery, Gateway, GatewayError, Pager, Resource};
use crate::{
    catalogue::{Claim, Holdings},
    seed::{Blob, BlobError, Cid, DocId, Principal, Timestamp},
};

/// Each may have held a connection until it timed out.
const MAX_FAILED_BLOBS: usize = 16;
const LOOK_UPS_AT_ONCE: usize = 16;
const EVENTS_PER_PAGE: usize = 50;
const EVENTS_WHEN_CAUGHT_UP: usize = 8;

/// Blobs that are held already, perhaps for another document, and need no download.
pub trait BlobCache: Sync {
    /// Those of `cids` that it has.
    fn find(&self, cids: &[Cid]) -> impl Future<Output = Vec<(Cid, Bytes)>> + Send;
}

pub struct NoCache;

impl BlobCache for NoCache {
    async fn find(&self, _: &[Cid]) -> Vec<(Cid, Bytes)> {
        Vec::new()
    }
}

/// Fetches a whole document, with the Capabilities of any of `writers`, and the gateway's word on it.
pub async fn fetch_document(
    gateway: &Gateway,
    id: &DocId,
    writers: &[Principal],
) -> Result<(Fetched, Claim), FetchError> {
    // One ill-typed attribute makes `Resource` fail, and its author must still be able to mend it.
    let Resource { claim, version } = match gateway.resource(id).await {
        Err(GatewayError::Status(500)) => Resource { claim: Claim::Unknown, version: None },
        answer => answer?,
    };
    let mut fetch = Fetcher::new(gateway, &NoCache, id, Holdings::default(), usize::MAX);
    fetch.document(version.as_ref(), Presence::Present { is_caught_up: false }).await;
    fetch.capabilities(writers.iter().copied().collect()).await;
    fetch.got.error.take().map_or(Ok((fetch.got, claim)), Err)
}

/// What the gateway says of a document that is about to be fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Its event feed would name only the Refs from before it went.
    Gone,
    /// `is_caught_up` says that everything the gateway named last time is held.
    Present { is_caught_up: bool },
}

#[derive(Default)]
pub struct Fetched {
    /// Its blobs include the fresh ones.
    pub held: Holdings,
    pub fresh: Vec<Blob>,
    pub refusals: Vec<Refusal>,
    /// The first thing that went wrong.
    pub error: Option<FetchError>,
    /// The first error that may hide a newer version.
    pub obstacle: Option<FetchError>,
    /// Whether the listed version rests on a Ref that a later Capability could still authorise.
    pub awaits_authority: bool,
    pub downloads: u64,
    /// Roughly the memory of all that was held or fetched.
    pub weight: usize,
    /// The newest comment that the gateway has named, once a quota has turned any away.
    pub last_comment: Option<Cid>,
}

pub struct Fetcher<'a, C> {
    gateway: &'a Gateway,
    cache: &'a C,
    id: &'a DocId,
    pub got: Fetched,
    /// It stops once it weighs more, and the caller may try again with more.
    room: usize,
    /// Who signed each Ref that has too many heads, and when.
    overlong_refs: Vec<(Principal, Timestamp)>,
    asked: HashSet<Cid>,
    failed_blobs: usize,
}

/// One document's events of one kind, newest first.
struct Events {
    kind: EventKind,
    pager: Pager,
    count: usize,
}

impl Events {
    fn new(kind: EventKind, is_caught_up: bool) -> Self {
        let size = if is_caught_up { EVENTS_WHEN_CAUGHT_UP } else { EVENTS_PER_PAGE };
        Self { kind, pager: Pager::new(size), count: 0 }
    }
}

impl<'a, C: BlobCache> Fetcher<'a, C> {
    pub fn new(
        gateway: &'a Gateway,
        cache: &'a C,
        id: &'a DocId,
        held: Holdings,
        room: usize,
    ) -> Self {
        let weight = held.blobs.iter().map(|blob| blob.weight()).sum();
        let (got, (overlong_refs, asked, failed_blobs)) =
            (Fetched { held, weight, ..Fetched::default() }, Default::default());
        Self { gateway, cache, id, got, room, overlong_refs, asked, failed_blobs }
    }

    /// The blobs that the next page of events names for this document.
    async fn next_page(&mut self, events: &mut Events) -> Option<Vec<Cid>> {
        let limit = self.gateway.limits().events;
        if self.is_spent() {
            return None;
        } else if events.count > limit {
            // Anyone can comment, so that must not make a document fail.
            if events.kind == EventKind::Ref {
                self.fail(FetchError::Limit(limit, "events"));
            }
            return None;
        }
        let query = EventQuery { kinds: &[events.kind], document: Some(self.id) };
        let page = self.gateway.events(query, &mut events.pager).await;
        let page = page.map_err(|error| match events.kind {
            EventKind::Ref => self.fail(FetchError::UnlistedRefs(error)),
            EventKind::Comment => self.fail(error.into()),
        });
        let page = page.ok()??;
        events.pager.grow(EVENTS_PER_PAGE);
        events.count += page.len();
        Some(page.into_iter().filter(|e| e.document == *self.id).map(|e| e.blob).collect())
    }

    fn has_met(&self, cid: &Cid) -> bool {
        self.got.held.blobs.get(cid).is_some() || self.got.held.invalid.contains_key(cid)
    }

    /// Those of `cids` that are new here and verify: from the cache if it has them, and otherwise
    /// from the gateway. Nothing is kept until [`Self::keep`].
    async fn obtain(&mut self, mut cids: Vec<Cid>) -> Vec<Blob> {
        cids.retain(|cid| !self.has_met(cid) && self.asked.insert(*cid));
        let mut blobs = Vec::new();
        for some in cids.chunks(LOOK_UPS_AT_ONCE) {
            if self.is_spent() {
                break;
            }
            for (cid, bytes) in self.cache.find(some).await {
                // A damaged one is downloaded again.
                if let Some(Ok(blob)) = (!self.is_spent()).then(|| Blob::verify(cid, bytes)) {
                    self.got.weight += blob.weight();
                    blobs.push(blob);
                }
            }
        }
        let stored: HashSet<Cid> = blobs.iter().map(|blob| blob.cid()).collect();
        cids.retain(|cid| !stored.contains(cid));

        let gateway = self.gateway;
        let download = |cid| async move { (cid, gateway.blob(cid).await) };
        let mut downloads =
            stream::iter(cids).map(download).buffer_unordered(gateway.connections());
        while !self.is_spent()
            && let Some((cid, bytes)) = downloads.next().await
        {
            self.got.downloads += u64::from(bytes.is_ok());
            let length = bytes.as_ref().map_or(0, |bytes| bytes.len());
            let blob = bytes.map(|bytes| Blob::verify(cid, bytes));
            self.got.weight += blob.iter().flatten().next().map_or(length, |blob| blob.weight());
            match blob {
                Ok(Ok(blob)) => blobs.push(blob),
                Ok(Err(error @ BlobError::WrongCid)) => {
                    self.refuse(cid, RefusalKind::Corrupt, format!("it is corrupt: {error}"));
                    self.fail(FetchError::Corrupt(cid));
                }
                // Not final, so that each visit learns again whose it is.
                Ok(Err(error @ BlobError::TooManyHeads { signer, ts })) => {
                    self.overlong_refs.push((signer, ts));
                    self.refuse(cid, RefusalKind::Oversized, error.to_string());
                }
                Ok(Err(error)) => self.refuse(cid, RefusalKind::Invalid, error.to_string()),
                Err(error) => {
                    self.failed_blobs += usize::from(error != GatewayError::NotFound);
                    self.fail(FetchError::Blob(cid, error));
                }
            }
        }
        blobs
    }

    pub fn is_spent(&mut self) -> bool {
        let (weight, limit) = (self.got.weight, self.gateway.limits().mebibytes);
        if weight > limit << 20 {
            self.fail(FetchError::Limit(limit, "MiB of decoded blobs"));
        }
        weight > self.room.min(limit << 20) || self.failed_blobs >= MAX_FAILED_BLOBS
    }

    fn keep(&mut self, blob: Blob) {
        self.got.held.blobs.insert(blob.clone());
        self.got.fresh.push(blob);
    }

    fn refuse(&mut self, cid: Cid, kind: RefusalKind, reason: String) {
        if kind == RefusalKind::Invalid {
            self.got.held.invalid.insert(cid, reason.clone());
        }
        self.got.refusals.push(Refusal { cid, kind, reason });
    }

    fn fail(&mut self, error: FetchError) {
        if error.is_obstacle() {
            self.got.obstacle.get_or_insert_with(|| error.clone());
        }
        self.got.error.get_or_insert(error);
    }

    fn noting<T>(&mut self, reply: Result<T, GatewayError>) -> Option<T> {
        reply.map_err(|error| self.fail(error.into())).ok()
    }
}
