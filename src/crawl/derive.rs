//! Derives a document from its blobs, off the threads that others wait on if that takes long.

use super::turns::Lane;
use crate::{
    blocking::on_own_thread,
    catalogue::{Derivation, Holdings},
    seed::{Blob, BlobSet, DocId, Timestamp, Version, Writers},
    store::{Content, Stamp, Store, StoreError},
};

/// Linting a release costs about this fraction of holding its blobs.
const RELEASES_PER_WEIGHT: usize = 4;

/// The version that each authorised Ref names. A stranger's Ref makes no release.
fn published(id: &DocId, blobs: &BlobSet) -> impl Iterator<Item = Version> {
    let writers = Writers::of(id, blobs);
    let refs = blobs.refs().filter(move |it| it.id == *id && writers.chain(it.signer()).is_some());
    refs.filter_map(|reference| Version::new(reference.heads.iter().copied()).ok())
}

/// The lane that deriving needs. Each new release is linted whole, however small its Change.
pub(super) fn lane_for(id: &DocId, held: &Holdings) -> Lane {
    let weight: usize = held.blobs.iter().map(|blob| blob.weight()).sum();
    let changes = held.blobs.iter().filter(|blob| matches!(blob, Blob::Change(_)));
    let derived = held.derived.as_ref().map_or(0, |derived| derived.releases.len());
    let releases = published(id, &held.blobs).count().saturating_sub(derived);
    let work = changes.map(|blob| blob.weight()).sum::<usize>().saturating_mul(releases);
    Lane::of(weight.max(work / RELEASES_PER_WEIGHT))
}

/// `held.blobs` include `fresh`, and `lane` is at least what [`lane_for`] gives for them.
pub(super) async fn derive(
    store: &Store,
    id: DocId,
    (mut held, stamp): (Holdings, Option<Stamp>),
    fresh: Vec<Blob>,
    lane: Lane,
) -> Result<Content, StoreError> {
    let (is_light, seen) = (lane == Lane::Light, Timestamp::now());
    if !is_light {
        let versions = published(&id, &held.blobs).collect();
        held.judged = store.verdicts(versions).await?;
    }
    let stored = held.blobs.comments().map(|it| it.cid()).filter(|cid| held.seen.contains_key(cid));
    let unmarked_comments = stored.filter(|_| held.derived.is_none()).collect();
    let work = move || {
        let derivation = Derivation::of(&id, &held, &fresh, seen);
        Content { derivation, stamp, blobs: fresh, unmarked_comments, seen }
    };
    Ok(if is_light { work() } else { on_own_thread(work).await? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::{Block, Document, Draft, SigningKey};

    #[test]
    fn only_authorised_refs_count_as_releases_to_lint() {
        let [owner, stranger] = [1, 2].map(|number| SigningKey::from_secret(&[number; 32]));
        let id = DocId { space: owner.principal(), path: "/crm".parse().unwrap() };
        let block = Block { id: "a".into(), text: "word ".repeat(8_000), ..Block::default() };
        let document = Document { content: vec![block], ..Document::default() };
        let lane_after_refs_by = |key: &SigningKey| {
            let (mut draft, mut held) = (Draft::new(id.clone()), Holdings::default());
            for key in [&owner].into_iter().chain([key; 40]) {
                draft.open_generation();
                held.blobs
                    .extend(draft.revise(key, &document, Timestamp(1)).unwrap().unwrap().blobs);
            }
            lane_for(&id, &held)
        };
        assert_eq!([&owner, &stranger].map(lane_after_refs_by), [Lane::Medium, Lane::Light]);
    }
}
