//! Reading back what is held of a document.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use sqlx::any::AnyRow;

use super::{
    DERIVATION, Result, Store,
    sql::{Column, keys, params, row, select, select_in},
};
use crate::{
    catalogue::{Holdings, TemplateState, Visible, Withdrawal},
    net::fetch::BlobCache,
    seed::{Blob, BlobSet, Cid, DocId, Principal, Timestamp},
};

/// Counts a document's writes. A commit that names an older stamp than the stored one is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(pub(super) i64);

impl Column for Stamp {
    fn at(row: &AnyRow, name: &str) -> Result<Self> {
        i64::at(row, name).map(Self)
    }
}

/// What a crawler needs to know of a stored document.
#[derive(Clone, Debug, Default)]
pub struct DocumentSummary {
    pub is_template: bool,
    pub withdrawal: Option<Withdrawal>,
}

row!(
    struct RefusalRow {
        cid: Cid,
        reason: String,
    }
);
row!(
    struct DocumentRow {
        stamp: Stamp,
        derivation: String,
        derived: String,
        first_seen: Option<Timestamp>,
    }
);
row!(
    struct BlobRow {
        cid: Cid,
        seen: Option<Timestamp>,
        data: Vec<u8>,
    }
);
row!(
    struct SummaryRow {
        id: DocId,
        first_seen: Option<Timestamp>,
        standing: String,
    }
);

impl Store {
    /// With no stamp if the document is not stored.
    pub async fn holdings(&self, id: &DocId) -> Result<(Holdings, Option<Stamp>)> {
        let mut db = self.db().await?;
        let sql = "SELECT cid, reason FROM refusals WHERE document = $1 AND final_for = $2";
        let invalid = select(&mut db, sql, params![id, DERIVATION]).await?;
        let invalid = invalid.into_iter().map(|RefusalRow { cid, reason }| (cid, reason)).collect();
        let sql = "SELECT d.stamp, d.derivation, d.derived, NULLIF(e.first_seen, 0) AS first_seen \
            FROM documents d JOIN entries e ON e.id = d.id WHERE d.id = $1";
        let Some(row) = select::<DocumentRow, 1>(&mut db, sql, params![id]).await?.pop() else {
            return Ok((Holdings { invalid, ..Holdings::default() }, None));
        };
        drop(db);
        let derived = (row.derivation == DERIVATION)
            .then(|| serde_json::from_str(&row.derived).ok())
            .flatten();
        let rows = self.blob_rows(id).await?;
        let seen = rows.iter().filter_map(|row| Some((row.cid, row.seen?))).collect();
        let (blobs, was_template) =
            (verify(rows).await?.into_iter().collect(), row.first_seen.is_some());
        Ok((Holdings { blobs, seen, invalid, derived, was_template }, Some(row.stamp)))
    }

    /// What a proof of the version is made from.
    pub async fn proof_blobs(&self, version: Visible<'_>) -> Result<BlobSet> {
        self.blobs(&version.entry().id).await
    }

    pub(super) async fn blobs(&self, id: &DocId) -> Result<BlobSet> {
        Ok(verify(self.blob_rows(id).await?).await?.into_iter().collect())
    }

    async fn blob_rows(&self, id: &DocId) -> Result<Vec<BlobRow>> {
        let sql = "SELECT b.cid, h.seen, b.data \
            FROM holdings h JOIN blobs b ON b.cid = h.cid WHERE h.document = $1";
        select(&mut *self.db().await?, sql, params![id]).await
    }

    /// Those of `cids` that are held for any document.
    pub async fn stored_among(&self, cids: Vec<Cid>) -> Result<HashSet<Cid>> {
        let sql = "SELECT cid FROM blobs WHERE cid IN ({})";
        Ok(select_in(&mut *self.db().await?, sql, keys(cids)).await?.into_iter().collect())
    }

    /// Of every stored document.
    pub async fn summaries(&self) -> Result<HashMap<DocId, DocumentSummary>> {
        let sql = "SELECT id, NULLIF(first_seen, 0) AS first_seen, standing FROM entries";
        Ok(summarise(select(&mut *self.db().await?, sql, []).await?))
    }

    pub async fn summaries_of(&self, ids: Vec<&DocId>) -> Result<HashMap<DocId, DocumentSummary>> {
        let sql = "SELECT id, NULLIF(first_seen, 0) AS first_seen, standing FROM entries WHERE id IN ({})";
        Ok(summarise(select_in(&mut *self.db().await?, sql, keys(ids)).await?))
    }

    pub async fn summary(&self, id: &DocId) -> Result<Option<DocumentSummary>> {
        Ok(self.summaries_of(vec![id]).await?.remove(id))
    }

    /// How many documents of a space are stored.
    pub async fn count_in(&self, space: Principal) -> Result<usize> {
        let sql = "SELECT COUNT(*) AS count FROM entries WHERE id LIKE $1";
        let counts = select(&mut *self.db().await?, sql, params![format!("hm://{space}%")]).await?;
        Ok(counts.first().copied().unwrap_or_default())
    }

    /// The documents that another build derived.
    pub async fn outdated(&self) -> Result<Vec<DocId>> {
        let sql = "SELECT id FROM documents WHERE derivation < $1 OR derivation > $1";
        select(&mut *self.db().await?, sql, params![DERIVATION]).await
    }
}

impl BlobCache for Store {
    /// A store that fails has none, and says so when the document is committed.
    async fn find(&self, cids: &[Cid]) -> Vec<Blob> {
        let sql = "SELECT cid, NULL AS seen, data FROM blobs WHERE cid IN ({})";
        let read = async {
            verify(select_in(&mut *self.db().await?, sql, keys(cids.iter().copied())).await?).await
        };
        read.await.unwrap_or_default()
    }
}

fn summarise(rows: Vec<SummaryRow>) -> HashMap<DocId, DocumentSummary> {
    let read = |SummaryRow { id, first_seen, standing }| {
        let withdrawal =
            serde_json::from_str(&standing).ok().and_then(|it: TemplateState| it.withdrawal);
        (id, DocumentSummary { is_template: first_seen.is_some(), withdrawal })
    };
    rows.into_iter().map(read).collect()
}

/// Stored bytes pass the verifier again, so a damaged one counts as missing and is fetched anew.
async fn verify(rows: Vec<BlobRow>) -> Result<Vec<Blob>> {
    const FEW: usize = 16;
    let check = |BlobRow { cid, data, .. }| {
        let blob = Blob::verify(cid, data.into());
        blob.inspect_err(|error| tracing::warn!(%cid, "Ignoring stored blob {cid}: {error}")).ok()
    };
    if rows.len() <= FEW {
        return Ok(rows.into_iter().filter_map(check).collect());
    }
    Ok(tokio::task::spawn_blocking(move || rows.into_par_iter().filter_map(check).collect())
        .await?)
}
