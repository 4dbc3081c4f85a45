//! One gateway, and the loops that keep up with it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::{Notify, Semaphore},
    time::sleep,
};

use super::{Intervals, job::Job, poll::Mark};
use crate::{
    net::gateway::{Gateway, GatewayError},
    seed::Timestamp,
    store::{GatewayState, Scope, Sighting, Stage, Store, StoreError},
};

const HEAVY_DOCUMENTS_AT_ONCE: usize = 2;
const TICK: Duration = Duration::from_secs(1);
const MIN_GRACE: Duration = Duration::from_secs(30);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(3600);
const MAX_WAIT_FOR_A_GATEWAY: Duration = Duration::from_secs(60);

pub(super) struct Source {
    pub(super) gateway: Gateway,
    pub(super) name: String,
    pub(super) configured: Arc<[String]>,
    pub(super) store: Store,
    pub(super) scope: Scope,
    pub(super) state: Mutex<GatewayState>,
    /// Set while this process follows the gateway.
    pub(super) following: Mutex<Option<Following>>,
    /// Starts a sweep before its time.
    pub(super) sweep_now: Notify,
    pub(super) heavy_turns: Semaphore,
    pub(super) blobs: AtomicU64,
    pub(super) refusals: AtomicU64,
}

#[derive(Clone, Copy)]
pub(super) struct Following {
    /// Polls have missed no event since then. Only a sweep can vouch for the time before.
    pub(super) unbroken_since: Timestamp,
    /// How long the catalogue counts as fresh after it last advanced.
    grace: Duration,
}

/// Marks the end of following, however it comes.
struct Stopped<'a>(&'a Source);

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        *self.0.following.lock() = None;
    }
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
        let (state, sweep_now, blobs, refusals) = Default::default();
        let heavy_turns = Semaphore::new(HEAVY_DOCUMENTS_AT_ONCE);
        Arc::new(Self {
            gateway,
            name,
            configured,
            store,
            scope,
            state,
            sweep_now,
            following: Mutex::new(None),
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
        self.state.lock().faults.clear();
        let grace = (intervals.poll * 3).max(MIN_GRACE);
        *self.following.lock() = Some(Following { unbroken_since: Timestamp::now(), grace });
        let _stopped = Stopped(self);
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
            let sweep = self.sweep().await;
            self.note(Stage::Commit, sweep.as_ref().err());
            if sweep.is_ok_and(|sweep| sweep.error.is_none() && !sweep.tally.gave_up) {
                failures = 0;
                drop(tokio::time::timeout(interval, self.sweep_now.notified()).await);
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
        if unfinished.is_empty() {
            self.note(Stage::Fetch, None::<&GatewayError>);
        }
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
            if state != saved {
                let outcome = self.save_state().await;
                self.note(Stage::Save, outcome.as_ref().err());
                saved = state.filter(|_| outcome.is_ok());
            }
            sleep(TICK).await;
        }
    }

    pub(super) async fn save_state(&self) -> Result<(), StoreError> {
        let mut state = self.state.lock().clone();
        state.faults.remove(&Stage::Save);
        self.store.set_gateway_state(&self.name, &state).await
    }

    /// Records how one stage went, and logs only a change.
    pub(super) fn note(&self, stage: Stage, error: Option<&impl ToString>) {
        let (gateway, mut state) = (&self.name, self.state.lock());
        match error.map(ToString::to_string) {
            Some(error) if state.faults.get(&stage) != Some(&error) => {
                if !state.faults.values().any(|known| *known == error) {
                    tracing::warn!(gateway, "Cannot crawl {gateway}: {error}");
                }
                state.faults.insert(stage, error);
            }
            Some(_) => {}
            None => {
                if state.faults.remove(&stage).is_some() && state.faults.is_empty() {
                    tracing::info!(gateway, "{gateway} is crawled again");
                }
                if matches!(stage, Stage::Poll | Stage::Listing) {
                    state.answered = Some(Timestamp::now());
                }
            }
        }
    }

    /// Records that all that the gateway had announced by `time` is stored, unless something is
    /// failing.
    pub(super) fn advance(&self, time: Timestamp) {
        let (following, now) = (*self.following.lock(), Timestamp::now());
        let mut state = self.state.lock();
        if state.faults.is_empty() {
            state.as_of = state.as_of.max(Some(time)).min(Some(now));
            state.fresh_until = following.map(|following| now.after(following.grace));
        }
    }

    /// Takes over what another process, or an earlier run, recorded. Unless that has changed since
    /// the last look, nothing shows that anyone still follows the gateway.
    pub(super) async fn read_state(
        &self,
        last: &mut Option<GatewayState>,
    ) -> Result<(), StoreError> {
        let stored = self.store.gateway_state(&self.name).await?.unwrap_or_default();
        if self.following.lock().is_none() && last.as_ref() != Some(&stored) {
            let fresh_until = stored.fresh_until.filter(|_| last.is_some());
            *self.state.lock() = GatewayState { fresh_until, ..stored.clone() };
        }
        *last = Some(stored);
        Ok(())
    }
}

/// Doubles from a second, with jitter.
fn backoff(failures: u32, most: Duration) -> Duration {
    TICK.saturating_mul(2u32.saturating_pow(failures))
        .min(most)
        .mul_f64(0.75 + fastrand::f64() / 4.0)
}
