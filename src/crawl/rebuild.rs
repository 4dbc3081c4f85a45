//! Derives again, from stored blobs alone, whatever a build with other rules derived.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::derive::{Derivation, derive};
use crate::{
    seed::DocId,
    store::{Outcome, Store, StoreError},
};

const AT_ONCE: usize = 128;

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
    let held = store.held(&id).await?;
    if held.derived.is_none() {
        let Derivation { content, is_too_early } = derive(id.clone(), held, Vec::new()).await?;
        if is_too_early {
            store.retry_later(&id).await?;
        }
        // If another commit overtakes this one, that has derived it.
        store.commit(Outcome { id, content: Some(content), visit: None }).await?;
    }
    Ok(())
}
