//! What a server does beside answering requests.

use std::{io, time::Duration};

use tokio::{
    runtime::Runtime,
    task::JoinSet,
    time::{Instant, sleep},
};

use crate::{
    crawl::{self, Intervals},
    probe::Prober,
    store::{Duty, Store},
    web::AppState,
};

/// A failed rebuild is tried again, and another build may have written while it was in charge.
const REBUILD_INTERVAL: Duration = Duration::from_secs(5);
/// How long old replicas can still read what they derived.
const ROLLING_UPGRADE: Duration = Duration::from_secs(3600);
const PURGE_INTERVAL: Duration = Duration::from_secs(3);

/// Runs on threads of its own, so that no document can keep a request from being answered.
pub(super) struct Jobs {
    tasks: JoinSet<()>,
    runtime: Option<Runtime>,
}

impl Jobs {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self { tasks: JoinSet::new(), runtime: Some(Runtime::new()?) })
    }

    pub(super) fn spawn(&mut self, job: impl Future<Output = ()> + Send + 'static) {
        if let Some(runtime) = &self.runtime {
            self.tasks.spawn_on(job, runtime.handle());
        }
    }

    pub(super) async fn stop(&mut self) {
        self.tasks.shutdown().await;
    }
}

impl Drop for Jobs {
    /// A runtime that is simply dropped blocks its thread until each document in hand is derived.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub(super) async fn rebuild(store: Store) {
    let work = || async {
        let grace = if store.is_shared() { ROLLING_UPGRADE } else { Duration::ZERO };
        let (mut prune_at, mut was_failing) = (Some(Instant::now() + grace), false);
        loop {
            let mut outcome = crawl::rebuild(&store).await;
            if outcome.is_ok() && prune_at.take_if(|time| *time <= Instant::now()).is_some() {
                outcome = store.prune().await;
            }
            if let (Err(error), false) = (&outcome, was_failing) {
                tracing::warn!(
                    "Checking stored documents failed, and will be tried again: {error}"
                );
            }
            was_failing = outcome.is_err();
            sleep(REBUILD_INTERVAL).await;
        }
    };
    store.while_leading(Duty::Rebuild, work).await;
}

pub(super) async fn crawl(state: AppState, intervals: Intervals) {
    state.store.while_leading(Duty::Crawl, || state.crawler.run(intervals)).await;
}

pub(super) async fn probe(state: AppState, prober: Prober) {
    let (store, catalogue) = (state.store.for_crawling(), || state.view().catalogue.clone());
    store.while_leading(Duty::Probe, || prober.run(&store, catalogue)).await;
}

/// The allocator gives freed memory back only as a thread goes on allocating. The pool's threads
/// read the catalogue and build the index, and then fall idle.
pub(super) async fn purge_memory() {
    loop {
        sleep(PURGE_INTERVAL).await;
        rayon::spawn_broadcast(|_| mimalloc::collect(true));
    }
}
