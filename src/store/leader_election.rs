//! Chooses the one process that crawls, or probes, among those that share a PostgreSQL database.

use std::time::Duration;

use sqlx::{AnyConnection, Executor};
use tokio::time::{sleep, timeout};

use super::{Result, Store};

/// The first key is "seed" in ASCII.
const TRY_LOCK: &str = "SELECT pg_try_advisory_lock(1936024932, $1)";
/// Has the server drop the lock of a holder that froze or vanished without closing its socket.
const EXPIRE_WHEN_SILENT: &str = "SET idle_session_timeout = '20s'";
const HEARTBEAT: Duration = Duration::from_secs(1);
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

/// Each has a lock of its own, since a replica may be set to do only one.
#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Duty {
    #[strum(to_string = "crawls")]
    Crawl = 1,
    #[strum(to_string = "probes")]
    Probe = 2,
}

impl Store {
    /// Runs `work` whenever this process holds the lock, and stops it when the lock is lost.
    /// Two that overlap for a moment only repeat each other's requests.
    pub async fn while_leading<F: Future<Output = ()>>(&self, duty: Duty, work: impl Fn() -> F) {
        if !self.is_shared {
            return work().await;
        }
        loop {
            match self.wait_for_lock(duty).await {
                Ok(mut lock) => {
                    tracing::info!("This process is now the one that {duty}");
                    tokio::select! {
                        () = work() => return,
                        () = until_lost(&mut lock) => tracing::warn!("This process no longer {duty}: it lost the lock"),
                    }
                }
                Err(error) => tracing::warn!("Cannot ask which process {duty}: {error}"),
            }
            sleep(HEARTBEAT).await;
        }
    }

    async fn wait_for_lock(&self, duty: Duty) -> Result<AnyConnection> {
        let mut db = self.db().await?.detach();
        db.execute(EXPIRE_WHEN_SILENT).await?;
        while !sqlx::query_scalar::<_, bool>(TRY_LOCK).bind(duty as i32).fetch_one(&mut db).await? {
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
