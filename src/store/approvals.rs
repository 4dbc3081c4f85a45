//! Giving and revoking the operator's approvals.

use super::{
    Result, Store,
    sql::{execute, params, select},
    transaction::Transaction,
};
use crate::{
    catalogue::Approval,
    seed::{DocId, Version},
};

impl Store {
    pub async fn approve(
        &self,
        id: &DocId,
        version: &Version,
        reason: Option<String>,
    ) -> Result<()> {
        let mut transaction = Transaction::begin(&self.pool).await?;
        let sql = "INSERT INTO approvals (document, version, reason, time) VALUES ($1, $2, $3, $4) \
            ON CONFLICT (document, version) DO UPDATE SET reason = excluded.reason, time = excluded.time, ended = NULL";
        execute(
            &mut transaction.db,
            sql,
            params![id, version.to_string(), reason, transaction.now],
        )
        .await?;
        self.commit_changed(transaction, std::slice::from_ref(id)).await
    }

    /// Gives whether it was approved.
    pub async fn revoke(&self, id: &DocId, version: &Version) -> Result<bool> {
        let mut transaction = Transaction::begin(&self.pool).await?;
        let sql = "UPDATE approvals SET ended = $1 WHERE document = $2 AND version = $3 AND ended IS NULL";
        let ended =
            execute(&mut transaction.db, sql, params![transaction.now, id, version.to_string()])
                .await?;
        self.commit_changed(transaction, std::slice::from_ref(id)).await.map(|()| ended > 0)
    }

    /// Oldest first, with those that have ended.
    pub async fn approvals(&self) -> Result<Vec<Approval>> {
        let sql =
            "SELECT document AS id, version, reason, time, ended FROM approvals ORDER BY time";
        select(&mut *self.db().await?, sql, []).await
    }
}
