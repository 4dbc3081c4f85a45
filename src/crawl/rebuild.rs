//! Derives again whatever a build with other rules derived.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{
    derive::{derive, lane_for},
    turns::Lane,
};
use crate::{
    catalogue::Catalogue,
    seed::DocId,
    store::{Outcome, Part, Store, StoreError, Stored},
};

const AT_ONCE: usize = 128;

pub async fn rebuild(store: &Store) -> Result<(), StoreError> {
    let outdated = store.outdated(i64::MAX).await?;
    if !outdated.is_empty() {
        tracing::info!("Checking {} stored documents against this build's rules", outdated.len());
    }
    rebuild_all(store, outdated).await
}

/// Adds templates to a catalogue that is not whole, with all that bears on them. Any that wait for
/// the rebuild go ahead of it.
pub async fn complete(
    store: &Store,
    catalogue: &mut Catalogue,
    mut ids: Vec<DocId>,
) -> Result<(), StoreError> {
    let mut met = BTreeSet::new();
    while !ids.is_empty() {
        let context = ids.iter().flat_map(|id| catalogue.scope().with_context(id));
        let wanted: Vec<DocId> = context.filter(|id| met.insert(id.clone())).collect();
        rebuild_all(store, store.outdated_among(&wanted).await?).await?;
        let entries = store.entries(&wanted).await?;
        ids = entries.iter().filter_map(|entry| entry.state.moved_to.clone()).collect();
        catalogue.apply(entries);
    }
    Ok(())
}

async fn rebuild_all(store: &Store, ids: Vec<DocId>) -> Result<(), StoreError> {
    let rebuild = |id: DocId| async move {
        match tokio::spawn(rebuild_one(store.clone(), id.clone())).await {
            Ok(outcome) => outcome,
            // It has been reported already, and costs only its own document.
            Err(error) if error.is_panic() => store.set_aside(&id).await,
            Err(cancelled) => Err(cancelled.into()),
        }
    };
    stream::iter(ids).map(rebuild).buffer_unordered(AT_ONCE).try_collect().await
}

async fn rebuild_one(store: Store, id: DocId) -> Result<(), StoreError> {
    let mut lane = Lane::Light;
    loop {
        let _turn = lane.turn(id.space).await;
        let (held, stamp) = match store.holdings(&id, Part::History, lane.room()).await? {
            Stored::Read(held, _) if held.derived.is_some() => return Ok(()),
            Stored::Read(held, stamp) => (*held, stamp),
            Stored::TooHeavy(weight) => {
                lane = Lane::of(weight);
                continue;
            }
        };
        let needed = lane_for(&id, &held);
        if needed > lane {
            lane = needed;
            continue;
        }
        let content = derive(&store, id.clone(), (held, stamp), Vec::new(), lane).await?;
        if content.derivation.is_too_early {
            store.retry_later(&id).await?;
        }
        // If another commit overtakes this one, that has derived it.
        return store.commit(Outcome { id, content: Some(content), visit: None }).await.map(drop);
    }
}
