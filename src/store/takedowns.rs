//! Adding and lifting the operator's takedowns.

use sqlx::AnyConnection;

use super::{
    Result, Store,
    sql::{execute, params, select},
    transaction::{Transaction, read_takedowns},
};
use crate::{
    catalogue::{Takedown, TakedownTarget},
    seed::DocId,
};

impl Store {
    /// Gives the number of stored documents that it bears on. It holds for later ones too.
    pub async fn block(&self, target: &TakedownTarget, reason: &str) -> Result<usize> {
        let (mut transaction, (kind, name)) =
            (Transaction::begin(&self.pool).await?, target.words());
        let sql = "INSERT INTO blocks (kind, target, reason, time) VALUES ($1, $2, $3, $4) \
            ON CONFLICT (kind, target) DO UPDATE SET reason = excluded.reason";
        execute(&mut transaction.db, sql, params![kind, name, reason, transaction.now]).await?;
        let documents = affected_by(&mut transaction.db, target).await?;
        self.commit_changed(transaction, &documents).await.map(|()| documents.len())
    }

    /// Gives whether it was blocked.
    pub async fn unblock(&self, target: &TakedownTarget) -> Result<bool> {
        let (mut transaction, (kind, name)) =
            (Transaction::begin(&self.pool).await?, target.words());
        let sql = "DELETE FROM blocks WHERE kind = $1 AND target = $2";
        let was_blocked = execute(&mut transaction.db, sql, params![kind, name]).await? > 0;
        let documents = affected_by(&mut transaction.db, target).await?;
        self.commit_changed(transaction, &documents).await.map(|()| was_blocked)
    }

    /// Oldest first.
    pub async fn takedowns(&self) -> Result<Vec<Takedown>> {
        read_takedowns(&mut *self.db().await?).await
    }
}

async fn affected_by(db: &mut AnyConnection, target: &TakedownTarget) -> Result<Vec<DocId>> {
    match target {
        TakedownTarget::Template(id) => {
            select(db, "SELECT id FROM documents WHERE id = $1", params![id]).await
        }
        TakedownTarget::Version(id, version) => {
            let sql = "SELECT id FROM documents WHERE id = $1 \
                UNION SELECT document FROM holdings WHERE cid = $2 AND document LIKE $3";
            select(db, sql, params![id, version.heads()[0], format!("hm://{}%", id.space)]).await
        }
        TakedownTarget::Space(space) => {
            let sql = "SELECT id FROM documents WHERE id LIKE $1";
            select(db, sql, params![format!("hm://{space}%")]).await
        }
        TakedownTarget::Signer(key) => {
            let sql = "SELECT id FROM documents WHERE id LIKE $1 OR derived LIKE $1 \
                UNION SELECT document FROM reviews WHERE signer = $2";
            select(db, sql, params![format!("%{key}%"), key.to_string()]).await
        }
        TakedownTarget::Review(review) => {
            let sql = "SELECT DISTINCT document FROM reviews WHERE id = $1";
            select(db, sql, params![review.to_string()]).await
        }
    }
}
