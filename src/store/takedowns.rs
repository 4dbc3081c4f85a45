//! Adding, lifting and reading the operator's takedowns.

use sqlx::AnyConnection;

use super::{
    Result, Store, StoreError,
    documents::DerivedRow,
    sql::{execute, params, row, select},
    transaction::{Touch, Transaction},
};
use crate::{
    catalogue::{Domain, Takedown, TakedownTarget, Takedowns},
    seed::{DocId, DocUrl, Timestamp},
};

row!(
    struct TakedownRow {
        kind: String,
        target: String,
        reason: String,
        time: Timestamp,
    }
);

impl Store {
    /// Gives the number of stored documents that it bears on. It holds for later ones too.
    pub async fn block(&self, target: &TakedownTarget, reason: &str) -> Result<usize> {
        let ((mut transaction, documents), (kind, name)) =
            (self.begin_on(target).await?, target.words());
        let sql = "INSERT INTO blocks (kind, target, reason, time) VALUES ($1, $2, $3, $4) \
            ON CONFLICT (kind, target) DO UPDATE SET reason = excluded.reason";
        execute(&mut transaction.db, sql, params![kind, name, reason, transaction.now]).await?;
        self.commit_changed(transaction, &documents).await.map(|()| documents.len())
    }

    /// Gives whether it was blocked.
    pub async fn unblock(&self, target: &TakedownTarget) -> Result<bool> {
        let ((mut transaction, documents), (kind, name)) =
            (self.begin_on(target).await?, target.words());
        let sql = "DELETE FROM blocks WHERE kind = $1 AND target = $2";
        let was_blocked = execute(&mut transaction.db, sql, params![kind, name]).await? > 0;
        self.commit_changed(transaction, &documents).await.map(|()| was_blocked)
    }

    /// Finds what a takedown bears on before it locks the clock, since that can take a scan.
    async fn begin_on(&self, target: &TakedownTarget) -> Result<(Transaction, Vec<DocId>)> {
        let before = self.clock().await?.revision;
        let documents = affected_by(&mut *self.db().await?, target).await?;
        let mut transaction = Transaction::begin(&self.pool).await?;
        let sql = "SELECT id FROM entries WHERE revision > $1";
        for id in select(&mut transaction.db, sql, params![before]).await? {
            transaction.touch(id, Touch::Changed, None);
        }
        if let TakedownTarget::Signer(_) = target {
            // The quotas on comments count other keys now, so those turned away are met again.
            let sql = "UPDATE sightings SET last_comment = NULL, hint = '' WHERE last_comment IS NOT NULL";
            execute(&mut transaction.db, sql, []).await?;
        }
        Ok((transaction, documents))
    }

    /// Oldest first.
    pub async fn takedowns(&self) -> Result<Vec<Takedown>> {
        read_all(&mut *self.db().await?).await
    }

    pub(super) async fn blocked_hosts(&self) -> Result<Takedowns> {
        let sql = "SELECT kind, target, reason, time FROM blocks WHERE kind = 'host' ORDER BY time";
        select(&mut *self.db().await?, sql, []).await?.into_iter().map(read).collect()
    }
}

/// Oldest first.
pub(super) async fn read_all(db: &mut AnyConnection) -> Result<Vec<Takedown>> {
    let sql = "SELECT kind, target, reason, time FROM blocks ORDER BY time";
    select(db, sql, []).await?.into_iter().map(read).collect()
}

fn read(TakedownRow { kind, target, reason, time }: TakedownRow) -> Result<Takedown> {
    let target = match (&*kind, target.parse()) {
        ("version", Ok(DocUrl { id, version: Some(version) })) => {
            Some(TakedownTarget::Version(id, version))
        }
        ("template", _) => target.parse().ok().map(TakedownTarget::Template),
        ("space", _) => target.parse().ok().map(TakedownTarget::Space),
        ("signer", _) => target.parse().ok().map(TakedownTarget::Signer),
        ("host", _) => Some(TakedownTarget::Host(Domain::stored(target))),
        ("review", _) => target.parse().ok().map(TakedownTarget::Review),
        _ => None,
    };
    let target = target.ok_or_else(|| StoreError::Record(format!("a block of the kind {kind}")))?;
    Ok(Takedown { target, reason, time })
}

async fn affected_by(db: &mut AnyConnection, target: &TakedownTarget) -> Result<Vec<DocId>> {
    match target {
        TakedownTarget::Template(id) => {
            select(db, "SELECT id FROM documents WHERE id = $1", params![id]).await
        }
        TakedownTarget::Version(id, version) => {
            let sql = "SELECT id FROM documents WHERE id = $1 \
                UNION SELECT d.id FROM documents d JOIN holdings h ON h.document = d.id \
                WHERE substr(d.id, 1, 53) = substr($1, 1, 53) AND h.cid = $2";
            select(db, sql, params![id, version.heads()[0]]).await
        }
        TakedownTarget::Space(space) => {
            let sql = "SELECT id FROM documents WHERE substr(id, 1, 53) = substr($1, 1, 53)";
            select(db, sql, params![&DocId::home(*space)]).await
        }
        TakedownTarget::Signer(key) => {
            let sql = "SELECT id FROM documents WHERE id LIKE $1 OR derived LIKE $1 \
                UNION SELECT document FROM reviews WHERE signer = $2";
            select(db, sql, params![format!("%{key}%"), key.to_string()]).await
        }
        TakedownTarget::Host(domain) => {
            // The text only narrows it down. The second pattern is a version with too many hosts to list.
            let sql = r#"SELECT id, derived FROM documents WHERE derived LIKE $1 OR derived LIKE '%"hosts":{"Many"%'"#;
            let rows: Vec<DerivedRow> = select(db, sql, params![format!("%{domain}\"%")]).await?;
            let reaches = |row: &DerivedRow| row.derived().is_some_and(|it| it.reaches(domain));
            Ok(rows.into_iter().filter(reaches).map(|row| row.id).collect())
        }
        TakedownTarget::Review(review) => {
            let sql = "SELECT DISTINCT document FROM reviews WHERE id = $1";
            select(db, sql, params![review.to_string()]).await
        }
    }
}
