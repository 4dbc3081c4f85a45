//! Derives a document from its blobs, and again whatever a build with other rules derived.

use futures_util::{StreamExt, TryStreamExt, stream};

use crate::{
    catalogue::{Derivation, Holdings},
    seed::{Blob, DocId, Timestamp},
    store::{Content, Outcome, Stamp, Store, StoreError},
};

const AT_ONCE: usize = 128;
/// Most documents take less time than handing them to a thread, which one above this weight gets.
const SMALL: usize = 64 << 10;

/// `held.blobs` include `fresh`.
pub(super) async fn derive(
    id: DocId,
    held: Holdings,
    stamp: Option<Stamp>,
    fresh: Vec<Blob>,
) -> Result<Content, StoreError> {
    let (is_small, seen) =
        (held.blobs.iter().map(|it| it.weight()).sum::<usize>() <= SMALL, Timestamp::now());
    let work = move || Content {
        derivation: Derivation::of(&id, &held, &fresh, seen),
        stamp,
        blobs: fresh,
        seen,
    };
    if is_small {
        return Ok(work());
    }
    // The caller's task is the one that stands for this document.
    tokio::task::spawn_blocking(work).await.or_else(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(cancelled) => Err(cancelled.into()),
    })
}

pub async fn rebuild(store: &Store) -> Result<(), StoreError> {
    let outdated = store.outdated().await?;
    if !outdated.is_empty() {
        tracing::info!("Checking {} stored documents against this build's rules", outdated.len());
    }
    let tasks = stream::iter(outdated).map(|id| tokio::spawn(rebuild_one(store.clone(), id)));
    // A panic has been reported already, and costs only its own document.
    tasks.buffer_unordered(AT_ONCE).map(|joined| joined.unwrap_or(Ok(()))).try_collect().await
}

async fn rebuild_one(store: Store, id: DocId) -> Result<(), StoreError> {
    let (held, stamp) = store.holdings(&id).await?;
    if held.derived.is_none() {
        let content = derive(id.clone(), held, stamp, Vec::new()).await?;
        if content.derivation.is_too_early {
            store.retry_later(&id).await?;
        }
        // If another commit overtakes this one, that has derived it.
        store.commit(Outcome { id, content: Some(content), visit: None }).await?;
    }
    Ok(())
}
