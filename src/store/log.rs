//! Reading the log, and the clock that orders it.

use super::{
    Result, Store, StoreError,
    sql::{params, row, select},
};
use crate::{
    catalogue::{LogEntry, Revision, Scope, Seq},
    seed::Timestamp,
};

row!(LogEntry { seq, time, id, event, version });
row!(Clock { revision, seq, derivation });

pub struct Clock {
    pub revision: Revision,
    /// The log's last entry.
    pub seq: Seq,
    /// The build in charge, if any has started.
    pub(super) derivation: Option<String>,
}

impl Clock {
    pub(super) fn among(mut rows: Vec<Self>) -> Result<Self> {
        rows.pop().ok_or_else(|| StoreError::Record("its clock is missing".to_owned()))
    }
}

impl Store {
    /// The entries after `after`, up to and including `through`.
    pub async fn log(&self, after: Seq, through: Seq, scope: &Scope) -> Result<Vec<LogEntry>> {
        let sql = "SELECT seq, time, document AS id, event, NULLIF(version, '') AS version FROM log \
            WHERE seq > $1 AND seq <= $2 AND is_curated = $3 ORDER BY seq";
        select(&mut *self.db().await?, sql, params![after, through, i64::from(scope.is_curated)])
            .await
    }

    /// When the entry with this number was written, if there is one.
    pub async fn log_time(&self, seq: Seq) -> Result<Option<Timestamp>> {
        let sql = "SELECT time FROM log WHERE seq = $1";
        Ok(select(&mut *self.db().await?, sql, params![seq]).await?.pop())
    }

    pub async fn clock(&self) -> Result<Clock> {
        Clock::among(
            select(&mut *self.db().await?, "SELECT revision, seq, derivation FROM clock", [])
                .await?,
        )
    }
}
