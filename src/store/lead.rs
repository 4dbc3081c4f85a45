//! Chooses the one process that crawls, among those that share a PostgreSQL database.

use std::time::Duration;

use sqlx::{AnyConnection, Executor};
use tokio::time::{sleep, timeout};

use super::{Result, Store};

/// "seedrack" in ASCII.
const TRY_LOCK: &str = "SELECT pg_try_advisory_lock(8315163712231203691)";
/// Has the server drop the lock of a holder that froze or vanished without closing its socket.
const EXPIRE_WHEN_SILENT: &str = "SET idle_session_timeout = '20s'";
const HEARTBEAT: Duration = Duration::from_secs(1);
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

impl Store {
    /// Runs `work` whenever this process holds the lock, and stops it when the lock is lost.
    /// Two that overlap for a moment only repeat each other's requests.
    pub async fn while_leading<F: Future<Output = ()>>(&self, work: impl Fn() -> F) {
        if !self.is_shared {
            return work().await;
        }
        loop {
            match self.wait_for_lock().await {
                Ok(mut lock) => {
                    tracing::info!("This process is now the one that crawls");
                    tokio::select! {
                        () = work() => return,
                        () = until_lost(&mut lock) => tracing::warn!("Lost the crawl lock"),
                    }
                }
                Err(error) => tracing::warn!("Cannot ask for the crawl lock: {error}"),
            }
            sleep(HEARTBEAT).await;
        }
    }

    async fn wait_for_lock(&self) -> Result<AnyConnection> {
        let mut db = self.db().await?.detach();
        db.execute(EXPIRE_WHEN_SILENT).await?;
        while !sqlx::query_scalar::<_, bool>(TRY_LOCK).fetch_one(&mut db).await? {
            sleep(HEARTBEAT).await;
        }
        Ok(db)
    }
}

async fn until_lost(lock: &mut AnyConnection) {
    while let Ok(Ok(_)) = timeout(HEARTBEAT_TIMEOUT, lock.execute("SELECT 1")).await {
        sleep(HEARTBEAT).await;
    }
}
