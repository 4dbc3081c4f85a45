//! Chooses the one process that crawls, or probes, among those that share a PostgreSQL database.

use std::time::Duration;

use sqlx::{AnyConnection, Executor};
use tokio::time::{sleep, timeout};

use super::{DERIVATION, Result, Store};

/// Each build has locks of its own, so that an old replica cannot keep a new one from its work.
const TRY_LOCK: &str = "SELECT pg_try_advisory_lock(hashtext($1), $2)";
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
    #[strum(to_string = "checks what other builds stored")]
    Rebuild = 3,
}

impl Store {
    /// Runs `work` whenever this build is in charge and this process holds the lock, and stops it
    /// otherwise. Two that overlap for a moment only repeat each other's requests.
    pub async fn while_leading<F: Future<Output = ()>>(&self, duty: Duty, work: impl Fn() -> F) {
        let mut in_charge = self.is_in_charge.subscribe();
        while in_charge.wait_for(|is| *is).await.is_ok() {
            tokio::select! {
                () = self.while_locked(duty, &work) => return,
                () = async { drop(in_charge.wait_for(|is| !is).await) } => {}
            }
        }
    }

    async fn while_locked<F: Future<Output = ()>>(&self, duty: Duty, work: impl Fn() -> F) {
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
        while !sqlx::query_scalar::<_, bool>(TRY_LOCK)
            .bind(DERIVATION)
            .bind(duty as i32)
            .fetch_one(&mut db)
            .await?
        {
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
