//! A bound on one kind of heavy work, by the bytes of input that are being worked on.

use std::{sync::Arc, time::Duration};

use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use crate::blocking::on_own_thread;

/// A job of at most this size has a queue of its own, so that large ones cannot hold it up.
const SMALL_BYTES: usize = 64 << 10;
/// In each queue. A job takes a thread, however small it is.
const MAX_JOBS: usize = 16;
const MAX_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Budget {
    work: &'static str,
    bytes: u32,
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

#[derive(Debug, thiserror::Error)]
#[error("the server's limit on {0} at once is reached")]
pub(crate) struct Busy(&'static str);

impl Busy {
    pub(crate) const RETRY_AFTER: Duration = MAX_WAIT;
}

impl Budget {
    /// `work` is a plural noun, for the refusal.
    pub(crate) fn new(work: &'static str, bytes: u32) -> Self {
        let [small, large] = [MAX_JOBS, bytes as usize].map(Semaphore::new).map(Arc::new);
        Self { work, bytes, small, large }
    }

    /// Waits briefly for room, and runs `job` on a thread of its own, so that it holds up no light
    /// request. The thread keeps the room, since a caller that hangs up does not stop it.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        bytes: usize,
        job: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Busy> {
        let (queue, permits) = self.place(bytes);
        let Ok(Ok(room)) = timeout(MAX_WAIT, queue.acquire_many_owned(permits)).await else {
            return Err(Busy(self.work));
        };
        let done = on_own_thread(move || {
            let _room = room;
            Handle::current().block_on(job)
        });
        done.await.map_err(|_| Busy(self.work))
    }

    /// Room until it is dropped, if there is any now. It is for a job that already has a thread,
    /// and would keep others from theirs if it waited.
    pub(crate) fn try_reserve(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let (queue, permits) = self.place(bytes);
        queue.try_acquire_many_owned(permits).ok()
    }

    /// A job larger than the whole budget runs alone.
    fn place(&self, bytes: usize) -> (Arc<Semaphore>, u32) {
        let whole = self.bytes as usize;
        match bytes {
            0..=SMALL_BYTES => (Arc::clone(&self.small), 1),
            _ => (Arc::clone(&self.large), bytes.clamp(whole / MAX_JOBS, whole) as u32),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const MIB: usize = 1 << 20;

    #[tokio::test]
    async fn a_full_budget_refuses_large_jobs_by_name_and_still_takes_small_ones() {
        let budget = Budget::new("lints", 4 << 20);
        let oversized = budget.try_reserve(100 * MIB).unwrap();
        let refusal = budget.run(SMALL_BYTES + 1, async {}).await.unwrap_err();
        assert_eq!(refusal.to_string(), "the server's limit on lints at once is reached");
        let fitting =
            |bytes| Vec::from_iter(std::iter::from_fn(|| budget.try_reserve(bytes))).len();
        assert_eq!(fitting(SMALL_BYTES), MAX_JOBS);

        drop(oversized);
        assert_eq!([fitting(MIB), fitting(SMALL_BYTES + 1)], [4, MAX_JOBS]);
    }

    #[tokio::test]
    async fn a_job_keeps_its_room_after_its_caller_has_gone() {
        let budget = Budget::new("lints", 1 << 20);
        let (finish, finished) = tokio::sync::oneshot::channel();
        assert!(budget.run(MIB, finished).now_or_never().is_none());
        assert!(budget.try_reserve(MIB).is_none());
        finish.send(()).unwrap();
        assert!(budget.run(MIB, async {}).await.is_ok());
    }
}
