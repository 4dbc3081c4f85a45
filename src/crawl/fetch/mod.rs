//! Gathers one document's blobs from one gateway, within limits. A failure is noted and the rest
//! goes on, so that whatever can be had is kept.

mod comments;
mod history;

use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    net::gateway::{Claim, EventKind, EventQuery, Gateway, GatewayError, Pager, Resource},
    seed::{Blob, BlobError, BlobSet, Cid, DocId, Principal, Timestamp, Version},
    store::{Held, Refusal, RefusalKind, Store, StoreError},
};

const MAX_WEIGHT: usize = 768 << 20;
/// Past this, a document needs one of the few turns for heavy ones.
const HEAVY: usize = 8 << 20;
const MAX_EVENTS: usize = 50_000;
/// Each may have held a connection until it timed out.
const MAX_FAILED_BLOBS: usize = 16;
const LOOK_UPS_AT_ONCE: usize = 16;
const EVENTS_PER_PAGE: usize = 50;
const EVENTS_WHEN_CAUGHT_UP: usize = 8;

/// Why something could not be fetched.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Shortfall {
    #[error(transparent)]
    Gateway(#[from] GatewayError),
    #[error("blob {0} is missing: {1}")]
    Blob(Cid, GatewayError),
    #[error("blob {0} is corrupt: its bytes do not hash to its CID")]
    Corrupt(Cid),
    #[error(
        "the gateway lists version {0}, but names no Ref for it, as older gateways do after some moves"
    )]
    Unnamed(Version),
    #[error("the gateway names Ref {0}, but does not serve it")]
    UnservedRef(Cid),
    #[error("its Refs could not be listed: {0}")]
    UnlistedRefs(GatewayError),
    #[error("it has more than {0}")]
    Limit(&'static str),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Shortfall {
    /// Whether asking again at once is worth it.
    pub(super) fn may_pass(&self) -> bool {
        use GatewayError::{Status, Throttled, Unreachable};
        match self {
            Self::Gateway(error) | Self::UnlistedRefs(error) | Self::Blob(_, error) => {
                matches!(error, Status(_) | Throttled { .. } | Unreachable(_))
            }
            _ => matches!(self, Self::Unnamed(_)),
        }
    }

    /// Whether it may hide a newer version for a reason that the held blobs cannot show.
    fn is_obstacle(&self) -> bool {
        matches!(
            self,
            Self::Unnamed(_)
                | Self::UnservedRef(_)
                | Self::UnlistedRefs(_)
                | Self::Limit(_)
                | Self::Blob(_, GatewayError::TooLarge(_))
        )
    }
}

/// A document's verified Refs, Capabilities and Changes, and the gateway's word on it.
pub struct Fetched {
    pub blobs: BlobSet,
    pub claim: Claim,
    pub refusals: Vec<Refusal>,
}

/// Fetches a whole document without a store.
pub async fn fetch_document(gateway: &Gateway, id: &DocId) -> Result<Fetched, Shortfall> {
    // One ill-typed attribute makes `Resource` fail, and its author must still be able to mend it.
    let Resource { claim, version } = match gateway.resource(id).await {
        Err(GatewayError::Status(500)) => Resource { claim: Claim::Unknown, version: None },
        answer => answer?,
    };
    let mut fetch = Fetch::new(gateway, None, id, Held::default());
    fetch.document(version.as_ref(), Presence::Present { is_caught_up: false }).await?;
    let Fetch { held, refusals, shortfall, .. } = fetch;
    shortfall.map_or(Ok(Fetched { blobs: held.blobs, claim, refusals }), Err)
}

/// What the gateway says of a document that is about to be fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    /// Its event feed would name only the Refs from before it went.
    Gone,
    /// `is_caught_up` says that everything the gateway named last time is held.
    Present { is_caught_up: bool },
}

pub(super) struct Fetch<'a> {
    gateway: &'a Gateway,
    store: Option<&'a Store>,
    id: &'a DocId,
    /// Its blobs include the fresh ones.
    pub(super) held: Held,
    pub(super) fresh: Vec<Blob>,
    pub(super) refusals: Vec<Refusal>,
    /// The first.
    pub(super) shortfall: Option<Shortfall>,
    /// The first shortfall that may hide a newer version.
    pub(super) obstacle: Option<Shortfall>,
    /// Who signed each Ref that has too many heads, and when.
    overlong_refs: Vec<(Principal, Timestamp)>,
    /// Whether the listed version rests on a Ref that a later Capability could still authorise.
    pub(super) awaits_authority: bool,
    pub(super) downloads: u64,
    asked: HashSet<Cid>,
    weight: usize,
    failed_blobs: usize,
    pub(super) turn: Turn<'a>,
}

/// Keeps many heavy documents from being in memory at once.
pub(super) enum Turn<'a> {
    Unneeded,
    IfHeavy(&'a Semaphore),
    Taken {
        _permit: SemaphorePermit<'a>,
    },
    /// None was free, so the fetch stopped. Drop it, wait for one, and start again.
    Missed,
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

impl<'a> Fetch<'a> {
    pub(super) fn new(
        gateway: &'a Gateway,
        store: Option<&'a Store>,
        id: &'a DocId,
        held: Held,
    ) -> Self {
        let weight = held.blobs.iter().map(|blob| blob.weight()).sum();
        let (fresh, refusals, shortfall, awaits_authority, downloads, asked, failed_blobs) =
            Default::default();
        Self {
            gateway,
            store,
            id,
            held,
            fresh,
            refusals,
            shortfall,
            obstacle: None,
            overlong_refs: Vec::new(),
            awaits_authority,
            downloads,
            asked,
            weight,
            failed_blobs,
            turn: Turn::Unneeded,
        }
    }

    /// The blobs that the next page of events names for this document.
    async fn next_page(&mut self, events: &mut Events) -> Option<Vec<Cid>> {
        if self.is_spent() {
            return None;
        } else if events.count > MAX_EVENTS {
            self.fall_short(Shortfall::Limit("50,000 events"));
            return None;
        }
        let query = EventQuery { kinds: &[events.kind], document: Some(self.id) };
        let page = self.gateway.events(query, &mut events.pager).await;
        let page = page.map_err(|error| match events.kind {
            EventKind::Ref => self.fall_short(Shortfall::UnlistedRefs(error)),
            EventKind::Comment => self.fall_short(error.into()),
        });
        let page = page.ok()??;
        events.pager.grow(EVENTS_PER_PAGE);
        events.count += page.len();
        Some(page.into_iter().filter(|e| e.document == *self.id).map(|e| e.blob).collect())
    }

    fn has_met(&self, cid: &Cid) -> bool {
        self.held.blobs.get(cid).is_some() || self.held.invalid.contains_key(cid)
    }

    /// Those of `cids` that are new here and verify: from the store if it has them, and otherwise
    /// from the gateway. Nothing is kept until [`Self::keep`].
    async fn obtain(&mut self, mut cids: Vec<Cid>) -> Result<Vec<Blob>, StoreError> {
        cids.retain(|cid| !self.has_met(cid) && self.asked.insert(*cid));
        let mut blobs = Vec::new();
        for some in cids.chunks(LOOK_UPS_AT_ONCE) {
            let Some(store) = self.store.filter(|_| !self.is_spent()) else { break };
            let found = store.find_blobs(some).await?;
            self.weight += found.iter().map(|blob| blob.weight()).sum::<usize>();
            blobs.extend(found);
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
            self.downloads += u64::from(bytes.is_ok());
            let length = bytes.as_ref().map_or(0, |bytes| bytes.len());
            let blob = bytes.map(|bytes| Blob::verify(cid, bytes));
            self.weight += blob.iter().flatten().next().map_or(length, |blob| blob.weight());
            match blob {
                Ok(Ok(blob)) => blobs.push(blob),
                Ok(Err(error @ BlobError::WrongCid)) => {
                    self.refuse(cid, RefusalKind::Corrupt, format!("it is corrupt: {error}"));
                    self.fall_short(Shortfall::Corrupt(cid));
                }
                // Not final, so that each visit learns again whose it is.
                Ok(Err(error @ BlobError::TooManyHeads { signer, ts })) => {
                    self.overlong_refs.push((signer, ts));
                    self.refuse(cid, RefusalKind::Oversized, error.to_string());
                }
                Ok(Err(error)) => self.refuse(cid, RefusalKind::Invalid, error.to_string()),
                Err(error) => {
                    self.failed_blobs += usize::from(error != GatewayError::NotFound);
                    self.fall_short(Shortfall::Blob(cid, error));
                }
            }
        }
        Ok(blobs)
    }

    pub(super) fn is_spent(&mut self) -> bool {
        if let (Turn::IfHeavy(turns), true) = (&self.turn, self.weight > HEAVY) {
            self.turn = turns.try_acquire().map_or(Turn::Missed, |_permit| Turn::Taken { _permit });
        }
        if self.weight > MAX_WEIGHT {
            self.fall_short(Shortfall::Limit("768 MiB of decoded blobs"));
        }
        self.weight > MAX_WEIGHT
            || self.failed_blobs >= MAX_FAILED_BLOBS
            || matches!(self.turn, Turn::Missed)
    }

    fn keep(&mut self, blob: Blob) {
        self.held.blobs.insert(blob.clone());
        self.fresh.push(blob);
    }

    fn refuse(&mut self, cid: Cid, kind: RefusalKind, reason: String) {
        if kind == RefusalKind::Invalid {
            self.held.invalid.insert(cid, reason.clone());
        }
        self.refusals.push(Refusal { cid, kind, reason });
    }

    fn fall_short(&mut self, shortfall: Shortfall) {
        if shortfall.is_obstacle() {
            self.obstacle.get_or_insert_with(|| shortfall.clone());
        }
        self.shortfall.get_or_insert(shortfall);
    }

    fn noting<T>(&mut self, reply: Result<T, GatewayError>) -> Option<T> {
        reply.map_err(|error| self.fall_short(error.into())).ok()
    }
}
