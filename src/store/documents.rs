//! Reading back what is held of a document.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use sqlx::any::AnyRow;

use super::{
    DERIVATION, Result, Store,
    sql::{Column, keys, params, row, select, select_in},
};
use crate::{
    catalogue::{Derived, Holdings, TemplateState, Visible, Withdrawal},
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

/// Which of a document's blobs to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All but the comments, which strangers add to.
    History = 0,
    Whole = 1,
}

pub enum Stored {
    /// With no stamp if the document is not stored.
    Read(Box<Holdings>, Option<Stamp>),
    /// Nothing was read, since its blobs weigh at least this much.
    TooHeavy(usize),
}

pub(super) struct DerivedRow {
    pub(super) id: DocId,
    derived: String,
}

impl DerivedRow {
    /// What another build wrote may not parse, and is left for the rebuild.
    pub(super) fn derived(&self) -> Option<Derived> {
        serde_json::from_str(&self.derived).ok()
    }
}

row!(DerivedRow { id, derived });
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
        seen: Timestamp,
        data: Vec<u8>,
    }
);
row!(
    struct CachedRow {
        cid: Cid,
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

/// `$2` is a [`Part`].
macro_rules! blobs_of {
    () => {
        "FROM holdings h JOIN blobs b ON b.cid = h.cid WHERE h.document = $1 AND h.is_comment <= $2"
    };
}

impl Store {
    /// A document that another build derived is read whole, since its reviews are derived again.
    pub async fn holdings(&self, id: &DocId, part: Part, max_weight: usize) -> Result<Stored> {
        let mut db = self.db().await?;
        let sql = "SELECT cid, reason FROM refusals WHERE document = $1 AND final_for = $2";
        let invalid = select(&mut db, sql, params![id, DERIVATION]).await?;
        let invalid = invalid.into_iter().map(|RefusalRow { cid, reason }| (cid, reason)).collect();
        let sql = "SELECT d.stamp, d.derivation, d.derived, NULLIF(e.first_seen, 0) AS first_seen \
            FROM documents d JOIN entries e ON e.id = d.id WHERE d.id = $1";
        let Some(row) = select::<DocumentRow, 1>(&mut db, sql, params![id]).await?.pop() else {
            return Ok(Stored::Read(Holdings { invalid, ..Holdings::default() }.into(), None));
        };
        let derived = (row.derivation == DERIVATION)
            .then(|| serde_json::from_str(&row.derived).ok())
            .flatten();
        let part = if derived.is_some() { part } else { Part::Whole };
        let sql = concat!("SELECT CAST(2 * SUM(LENGTH(b.data)) AS BIGINT) AS weight ", blobs_of!());
        let weight: Option<usize> =
            select(&mut db, sql, params![id, part as i64]).await?.pop().flatten();
        if let Some(weight) = weight.filter(|weight| *weight > max_weight) {
            return Ok(Stored::TooHeavy(weight));
        }
        drop(db);
        let rows = self.blob_rows(id, part).await?;
        let seen = rows.iter().map(|row| (row.cid, row.seen)).collect();
        let (blobs, was_template) = (verify(rows).await?, row.first_seen.is_some());
        let held = Holdings { blobs, seen, invalid, derived, was_template, judged: HashMap::new() };
        Ok(Stored::Read(held.into(), Some(row.stamp)))
    }

    /// What a proof of the version is made from.
    pub async fn proof_blobs(&self, version: Visible<'_>) -> Result<BlobSet> {
        self.blobs(&version.entry().id).await
    }

    pub(super) async fn blobs(&self, id: &DocId) -> Result<BlobSet> {
        verify(self.blob_rows(id, Part::History).await?).await
    }

    async fn blob_rows(&self, id: &DocId, part: Part) -> Result<Vec<BlobRow>> {
        let sql = concat!("SELECT b.cid, h.seen, b.data ", blobs_of!());
        select(&mut *self.db().await?, sql, params![id, part as i64]).await
    }

    pub(super) async fn holds_all(&self, id: &DocId, cids: &[Cid]) -> Result<bool> {
        let (db, sql) = (
            &mut *self.db().await?,
            "SELECT cid FROM holdings WHERE document = $1 AND cid = $2 AND is_comment = 0",
        );
        for &cid in cids {
            if select::<Cid, 2>(db, sql, params![id, cid]).await?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Those of `cids` that are held for any document.
    pub(super) async fn stored_among(&self, cids: Vec<Cid>) -> Result<HashSet<Cid>> {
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

    /// How many documents of a space are stored, and not blocked one by one.
    pub async fn count_in(&self, space: Principal) -> Result<usize> {
        let sql = "SELECT COUNT(*) AS count FROM documents WHERE substr(id, 1, 53) = substr($1, 1, 53) \
            AND id NOT IN (SELECT target FROM blocks WHERE kind = 'template')";
        let counts = select(&mut *self.db().await?, sql, params![&DocId::home(space)]).await?;
        Ok(counts.first().copied().unwrap_or_default())
    }
}

impl BlobCache for Store {
    /// A store that fails has none, and says so when the document is committed.
    async fn find(&self, cids: &[Cid]) -> Vec<(Cid, Bytes)> {
        let sql = "SELECT cid, data FROM blobs WHERE cid IN ({})";
        let read =
            async { select_in(&mut *self.db().await?, sql, keys(cids.iter().copied())).await };
        let rows = read.await.unwrap_or_default().into_iter();
        rows.map(|CachedRow { cid, data }| (cid, data.into())).collect()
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
async fn verify(rows: Vec<BlobRow>) -> Result<BlobSet> {
    const FEW_BYTES: usize = 16 << 10;
    let check = |BlobRow { cid, data, .. }| {
        let blob = Blob::verify(cid, data.into());
        blob.inspect_err(|error| tracing::warn!(%cid, "Ignoring stored blob {cid}: {error}")).ok()
    };
    if rows.iter().map(|row| row.data.len()).sum::<usize>() <= FEW_BYTES {
        return Ok(rows.into_iter().filter_map(check).collect());
    }
    Ok(tokio::task::spawn_blocking(move || rows.into_iter().filter_map(check).collect()).await?)
}
