//! Which build's rules hold, when processes of several share a database, as in a rolling upgrade.

use std::time::Duration;

use super::{
    DERIVATION, Result, Store,
    sql::{execute, keys, params, select, select_in},
};
use crate::seed::{DocId, Timestamp};

const CHECK_IN_INTERVAL: Duration = Duration::from_secs(5);
/// A build that is silent for this long has stopped, and the one before it takes over again.
const SILENCE: Duration = Duration::from_secs(30);

/// An SQL condition: whether this build, or the one in charge, derived a row. What older rules
/// derived stays unread until it is derived again, since the new ones may refuse it. The `||` keeps
/// a query from starting at the index of derivations.
macro_rules! is_readable {
    ($column:literal) => {
        concat!(
            "(",
            $column,
            " || '') IN ((SELECT COALESCE(derivation, '') FROM clock), '",
            env!("SEEDRACK_DERIVATION"),
            "')"
        )
    };
}
pub(super) use is_readable;

impl Store {
    /// Says that this build has started, and gives whether it is in charge. A restarted old replica
    /// is not. A file has no replicas, so whichever build starts on it is.
    pub async fn start_build(&self) -> Result<bool> {
        if !self.is_shared {
            let sql = "DELETE FROM builds WHERE derivation = $1";
            execute(&mut *self.db().await?, sql, params![DERIVATION]).await?;
        }
        self.check_in().await
    }

    /// Never returns. While the database is down, the last answer stands.
    pub async fn keep_checking_in(&self) {
        loop {
            tokio::time::sleep(CHECK_IN_INTERVAL).await;
            drop(self.check_in().await);
        }
    }

    async fn check_in(&self) -> Result<bool> {
        let (db, now) = (&mut *self.db().await?, Timestamp::now());
        let sql = "INSERT INTO builds (derivation, first_seen, last_seen) VALUES ($1, $2, $2) \
            ON CONFLICT (derivation) DO UPDATE SET last_seen = excluded.last_seen";
        execute(db, sql, params![DERIVATION, now]).await?;
        let sql = "UPDATE clock SET derivation = (SELECT derivation FROM builds WHERE last_seen > $1 \
            ORDER BY first_seen DESC LIMIT 1) RETURNING derivation";
        let since = now.0 - SILENCE.as_millis() as i64;
        let is_in_charge = select::<String, 1>(db, sql, params![since]).await? == [DERIVATION];
        if self.is_in_charge.send_replace(is_in_charge) && !is_in_charge {
            tracing::warn!("A later build uses the database, so this process now only serves");
        }
        Ok(is_in_charge)
    }

    /// Up to `limit` of the documents that wait to be derived by the build in charge.
    pub async fn outdated(&self, limit: i64) -> Result<Vec<DocId>> {
        let rules = self.clock().await?.derivation;
        let db = &mut *self.db().await?;
        let sql = "SELECT id FROM documents WHERE derivation < $1 OR derivation > $1 LIMIT $2";
        select(db, sql, params![rules.as_deref().unwrap_or(DERIVATION), limit]).await
    }

    /// Those of `ids` that this build must derive before it serves them.
    pub async fn outdated_among(&self, ids: &[DocId]) -> Result<Vec<DocId>> {
        let sql = concat!(
            "SELECT id FROM documents WHERE id IN ({}) AND NOT ",
            is_readable!("derivation")
        );
        select_in(&mut *self.db().await?, sql, keys(ids)).await
    }

    /// Takes a document that could not be derived out of the catalogue, until its next visit.
    pub async fn set_aside(&self, id: &DocId) -> Result<()> {
        let sql = "UPDATE documents SET derivation = $1, derived = '' WHERE id = $2";
        execute(&mut *self.db().await?, sql, params![DERIVATION, id]).await?;
        self.retry_later(id).await
    }

    /// Frees the room of what other builds derived. Their replicas may read it until they stop.
    pub async fn prune(&self) -> Result<()> {
        let db = &mut *self.db().await?;
        for sql in [
            "DELETE FROM versions WHERE (derivation < $1 OR derivation > $1) AND $1 IN (SELECT derivation FROM clock)",
            "DELETE FROM chunks WHERE (derivation < $1 OR derivation > $1) AND $1 IN (SELECT derivation FROM clock)",
        ] {
            execute(db, sql, params![DERIVATION]).await?;
        }
        execute(db, "DELETE FROM releases", []).await?;
        execute(db, "DELETE FROM parts", []).await.map(drop)
    }

    /// Whether other machines may use the database.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }
}
