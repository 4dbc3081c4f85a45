//! Work that would hold up the other tasks of its thread.

use tokio::task::{JoinError, spawn_blocking};

/// Runs `work` on a thread of its own. If it panics, so does the caller's task. It fails only when
/// the runtime is shutting down.
pub(crate) async fn on_own_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    spawn_blocking(work).await.map_err(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(cancelled) => cancelled,
    })
}
