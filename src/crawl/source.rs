//! One gateway, and the loops that keep up with it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::sleep};

use super::{Intervals, job::Job, poll::Mark};
use crate::{
    net::gateway::{Gateway, GatewayError},
    seed::Timestamp,
    store::{GatewayState, Scope, Sighting, Store, StoreError},
};

const HEAVY_DOCUMENTS_AT_ONCE: usize = 2;
const TICK: Duration = Duration::from_secs(1);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(3600);
const MAX_WAIT_FOR_A_GATEWAY: Duration = Duration::from_secs(60);

pub(super) struct Source {
    pub(super) gateway: Gateway,
    pub(super) name: String,
    pub(super) configured: Arc<[String]>,
    pub(super) store: Store,
    pub(super) scope: Scope,
    pub(super) state: Mutex<GatewayState>,
    pub(super) heavy_turns: Semaphore,
    pub(super) blobs: AtomicU64,
    pub(super) refusals: AtomicU64,
}

/// What this process has done with one gateway.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub requests: u64,
    pub blobs: u64,
    pub refusals: u64,
    /// During a sweep: the documents visited, and those to visit.
    pub progress: Option<(usize, usize)>,
}

impl Source {
    pub(super) fn new(
        gateway: Gateway,
        store: Store,
        scope: Scope,
        configured: Arc<[String]>,
    ) -> Arc<Self> {
        let name = gateway.url().to_string();
        let (state, blobs, refusals) = Default::default();
        let heavy_turns = Semaphore::new(HEAVY_DOCUMENTS_AT_ONCE);
        Arc::new(Self {
            gateway,
            name,
            configured,
            store,
            scope,
            state,
            heavy_turns,
            blobs,
            refusals,
        })
    }

    pub(super) fn counts(&self) -> Counts {
        Counts {
            requests: self.gateway.requests(),
            blobs: self.blobs.load(Relaxed),
            refusals: self.refusals.load(Relaxed),
            progress: self.state.lock().progress,
        }
    }

    pub(super) async fn run(self: &Arc<Self>, intervals: Intervals) {
        // Taken before the first sweep, so that nothing falls between the two.
        let mark = Mark::take(self).await;
        tokio::join!(
            self.keep_polling(mark, intervals.poll),
            self.keep_sweeping(intervals.sweep),
            self.keep_retrying(),
            self.keep_reporting(),
        );
    }

    async fn keep_sweeping(self: &Arc<Self>, interval: Duration) {
        let mut failures = 0;
        loop {
            let sweep = self.sweep().await.inspect_err(|error| self.store_failed(error));
            if sweep.is_ok_and(|sweep| sweep.error.is_none() && !sweep.tally.gave_up) {
                failures = 0;
                sleep(interval).await;
            } else {
                sleep(backoff(failures, interval.min(MAX_WAIT_FOR_A_GATEWAY))).await;
                failures += 1;
            }
        }
    }

    async fn keep_retrying(self: &Arc<Self>) {
        loop {
            sleep(TICK).await;
            if let Err(error) = self.retry().await {
                tracing::debug!("Cannot retry documents: {error}");
            }
        }
    }

    async fn retry(self: &Arc<Self>) -> Result<(), StoreError> {
        let unfinished = self.store.unfinished(&self.name).await?;
        self.state.lock().retrying = unfinished.len();
        let is_due = |Sighting { visited, failures, .. }: &Sighting| {
            visited.after(backoff(*failures, MAX_RETRY_WAIT)) <= Timestamp::now()
        };
        let due = unfinished
            .into_iter()
            .filter(|(id, seen)| self.scope.has_space(id.space) && is_due(seen));
        self.visit_all(due.map(|(id, _)| Job::thorough(id)).collect(), || {}).await.map(drop)
    }

    async fn keep_reporting(&self) {
        let mut saved = None;
        loop {
            let state = Some(self.state.lock().clone());
            if state != saved && self.save_state().await.is_ok() {
                saved = state;
            }
            sleep(TICK).await;
        }
    }

    pub(super) async fn save_state(&self) -> Result<(), StoreError> {
        let state = self.state.lock().clone();
        self.store.set_gateway_state(&self.name, &state).await
    }

    /// Records whether a poll or a listing was answered, and logs only a change.
    pub(super) fn note_answer(&self, error: Option<&GatewayError>) {
        let (gateway, error) = (&self.name, error.map(GatewayError::to_string));
        let mut state = self.state.lock();
        match (&state.error, &error) {
            (before, Some(error)) if before.as_ref() != Some(error) => {
                tracing::warn!(gateway, "Cannot crawl {gateway}: {error}");
            }
            (Some(_), None) => tracing::info!(gateway, "{gateway} answers again"),
            _ => {}
        }
        state.answered = if error.is_none() { Some(Timestamp::now()) } else { state.answered };
        state.error = error;
    }

    pub(super) fn store_failed(&self, error: &StoreError) {
        tracing::error!(gateway = self.name, "Crawling {} has paused: {error}", self.name);
    }
}

/// Doubles from a second, with jitter.
fn backoff(failures: u32, most: Duration) -> Duration {
    TICK.saturating_mul(2u32.saturating_pow(failures))
        .min(most)
        .mul_f64(0.75 + fastrand::f64() / 4.0)
}
