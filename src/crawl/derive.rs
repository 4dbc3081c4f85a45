//! Derives a document from its blobs, off the threads that others wait on if that takes long.

use super::turns::Lane;
use crate::{
    catalogue::{Derivation, Holdings},
    seed::{Blob, DocId, Timestamp, Version},
    store::{Content, Stamp, Store, StoreError},
};

/// Linting a release costs about this fraction of holding its blobs.
const RELEASES_PER_WEIGHT: usize = 4;

/// The lane that deriving needs. Each new release is linted whole, however small its Change.
pub(super) fn lane_for(held: &Holdings) -> Lane {
    let weight: usize = held.blobs.iter().map(|blob| blob.weight()).sum();
    let changes = held.blobs.iter().filter(|blob| matches!(blob, Blob::Change(_)));
    let derived = held.derived.as_ref().map_or(0, |derived| derived.releases.len());
    let releases = held.blobs.refs().count().saturating_sub(derived);
    let work = changes.map(|blob| blob.weight()).sum::<usize>().saturating_mul(releases);
    Lane::of(weight.max(work / RELEASES_PER_WEIGHT))
}

/// `held.blobs` include `fresh`.
pub(super) async fn derive(
    store: &Store,
    id: DocId,
    (mut held, stamp): (Holdings, Option<Stamp>),
    fresh: Vec<Blob>,
) -> Result<Content, StoreError> {
    let (is_light, seen) = (lane_for(&held) == Lane::Light, Timestamp::now());
    if !is_light {
        let named = held.blobs.refs().filter_map(|it| Version::new(it.heads.iter().copied()).ok());
        held.judged = store.verdicts(named.collect()).await?;
    }
    let stored = held.blobs.comments().map(|it| it.cid()).filter(|cid| held.seen.contains_key(cid));
    let unmarked_comments = stored.filter(|_| held.derived.is_none()).collect();
    let work = move || {
        let derivation = Derivation::of(&id, &held, &fresh, seen);
        Content { derivation, stamp, blobs: fresh, unmarked_comments, seen }
    };
    if is_light {
        return Ok(work());
    }
    // The caller's task is the one that stands for this document.
    tokio::task::spawn_blocking(work).await.or_else(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(cancelled) => Err(cancelled.into()),
    })
}
