//! The loops that keep up with one gateway.

use std::{sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder, Retryable};
use tokio::time::sleep;

use super::{
    Following, GatewayCrawler, Intervals,
    plan::{Job, Reason},
    poll::FeedPosition,
};
use crate::{
    net::gateway::GatewayError,
    seed::Timestamp,
    store::{LastVisit, Stage, StoreError},
};

const TICK: Duration = Duration::from_secs(1);
const MIN_GRACE: Duration = Duration::from_secs(30);
/// Jitter makes each wait up to twice as long.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(500))
    .with_max_delay(Duration::from_secs(1800))
    .with_jitter()
    .without_max_times();
const MAX_BACKOFF_OF_A_SWEEP: Duration = Duration::from_secs(30);

/// Marks the end of following, however it comes.
struct Stopped<'a>(&'a GatewayCrawler);

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        *self.0.following.lock() = None;
    }
}

impl GatewayCrawler {
    pub(super) async fn run(self: &Arc<Self>, intervals: Intervals) {
        self.state.lock().faults.clear();
        let grace = (intervals.poll * 3).max(MIN_GRACE);
        *self.following.lock() = Some(Following { unbroken_since: Timestamp::now(), grace });
        let _stopped = Stopped(self);
        // Taken before the first sweep, so that nothing falls between the two.
        let position = FeedPosition::take(self).await;
        tokio::join!(
            self.keep_polling(position, intervals.poll),
            self.keep_sweeping(intervals.sweep),
            self.keep_retrying(),
            self.keep_reporting(),
            self.sweep_after_unblocks(),
        );
    }

    async fn keep_sweeping(self: &Arc<Self>, interval: Duration) {
        let sweep = || async {
            let sweep = self.sweep().await;
            self.note(Stage::Commit, sweep.as_ref().err());
            sweep.is_ok_and(|sweep| sweep.error.is_none() && !sweep.counts.gave_up).ok_or(())
        };
        let backoff = BACKOFF.with_max_delay(interval.min(MAX_BACKOFF_OF_A_SWEEP));
        while sweep.retry(backoff).await.is_ok() {
            drop(tokio::time::timeout(interval, self.sweep_now.notified()).await);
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
        let (mut unfinished, takedowns) =
            (self.store.unfinished(&self.name).await?, self.takedowns.last());
        unfinished.retain(|id, _| self.scope.is_open(id, &takedowns));
        self.state.lock().retrying = unfinished.len();
        if unfinished.is_empty() {
            self.note(Stage::Fetch, None::<&GatewayError>);
        }
        let is_due = |last: &LastVisit| {
            let wait = BACKOFF.build().nth(last.failures.min(32)).unwrap_or_default();
            last.time.is_none_or(|time| time.after(wait) <= Timestamp::now())
        };
        let due = unfinished.into_iter().filter(|(_, last)| is_due(last));
        let jobs = due.map(|(id, _)| Job { id, reason: Reason::Doubt(None) });
        self.visit_all(jobs.collect(), || {}).await.map(drop)
    }

    /// What was published while it was blocked gives no further event.
    async fn sweep_after_unblocks(&self) {
        loop {
            let earlier = self.takedowns.last();
            sleep(TICK).await;
            if self.takedowns.last().lifts_any_of(&earlier) {
                self.sweep_now.notify_one();
            }
        }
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
}
