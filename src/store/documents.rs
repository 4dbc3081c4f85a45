//! Reading back what is held of a document.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use rayon::prelude::*;

use super::{
    DERIVATION, Derived, Result, Standing, Store, StoreError, Withdrawal,
    sql::{keys, params, parse, parse_cid, select, select_in},
};
use crate::seed::{Blob, BlobSet, Cid, DocId, Principal, Timestamp};

#[derive(Default)]
pub struct Held {
    /// 0 if nothing is held. A commit that names an older stamp is refused.
    pub stamp: i64,
    /// `None` if another build derived it.
    pub derived: Option<Derived>,
    pub was_template: bool,
    pub blobs: BlobSet,
    /// When each blob was first stored.
    pub seen: HashMap<Cid, Timestamp>,
    /// Blobs that can never verify, and so are not fetched again, each with the reason.
    pub invalid: HashMap<Cid, String>,
}

/// What a sweep needs to know of a stored document.
#[derive(Clone, Debug, Default)]
pub struct Known {
    pub is_template: bool,
    pub withdrawal: Option<Withdrawal>,
}

impl Store {
    pub async fn held(&self, id: &DocId) -> Result<Held> {
        let mut db = self.db().await?;
        let sql = "SELECT cid, reason FROM refusals WHERE document = $1 AND final_for = $2";
        let invalid: Vec<(Vec<u8>, String)> = select(&mut db, sql, params![id, DERIVATION]).await?;
        let invalid = invalid.into_iter().map(|(cid, reason)| Ok((parse_cid(&cid)?, reason)));
        let invalid = invalid.collect::<Result<_>>()?;
        let sql = "SELECT d.stamp, d.derivation, d.derived, e.first_seen \
            FROM documents d JOIN entries e ON e.id = d.id WHERE d.id = $1";
        let row = select::<(i64, String, String, i64), 1>(&mut db, sql, params![id]).await?.pop();
        let Some((stamp, derivation, derived, first_seen)) = row else {
            return Ok(Held { invalid, ..Held::default() });
        };
        let derived =
            (derivation == DERIVATION).then(|| serde_json::from_str(&derived).ok()).flatten();

        drop(db);
        let (blobs, seen) = self.blobs_with_times(id).await?;
        Ok(Held { stamp, derived, blobs, seen, invalid, was_template: first_seen != 0 })
    }

    pub async fn blobs(&self, id: &DocId) -> Result<BlobSet> {
        Ok(self.blobs_with_times(id).await?.0)
    }

    async fn blobs_with_times(&self, id: &DocId) -> Result<(BlobSet, HashMap<Cid, Timestamp>)> {
        let sql = "SELECT b.cid, h.seen, b.data \
            FROM holdings h JOIN blobs b ON b.cid = h.cid WHERE h.document = $1";
        let rows: Vec<(Vec<u8>, i64, Vec<u8>)> =
            select(&mut *self.db().await?, sql, params![id]).await?;
        let seen = rows.iter().map(|(cid, seen, _)| Ok((parse_cid(cid)?, Timestamp(*seen))));
        let seen = seen.collect::<Result<_>>()?;
        let blobs = verify(rows.into_iter().map(|(cid, _, data)| (cid, data)).collect()).await?;
        Ok((blobs.into_iter().collect(), seen))
    }

    /// Those of `cids` that are held for any document, as after a move.
    pub async fn find_blobs(&self, cids: &[Cid]) -> Result<Vec<Blob>> {
        let sql = "SELECT cid, data FROM blobs WHERE cid IN ({})";
        let rows = select_in(&mut *self.db().await?, sql, keys(cids.iter().copied())).await?;
        verify(rows).await
    }

    /// Likewise, without their bytes.
    pub async fn stored_among(&self, cids: Vec<Cid>) -> Result<HashSet<Cid>> {
        let sql = "SELECT cid FROM blobs WHERE cid IN ({})";
        let rows: Vec<(Vec<u8>,)> = select_in(&mut *self.db().await?, sql, keys(cids)).await?;
        rows.iter().map(|(cid,)| parse_cid(cid)).collect()
    }

    /// Every stored document.
    pub async fn known(&self) -> Result<HashMap<DocId, Known>> {
        let sql = "SELECT id, first_seen, standing FROM entries";
        read_known(select(&mut *self.db().await?, sql, []).await?)
    }

    pub async fn known_among(&self, ids: Vec<&DocId>) -> Result<HashMap<DocId, Known>> {
        let sql = "SELECT id, first_seen, standing FROM entries WHERE id IN ({})";
        read_known(select_in(&mut *self.db().await?, sql, keys(ids)).await?)
    }

    pub async fn is_template(&self, id: &DocId) -> Result<bool> {
        Ok(self.known_among(vec![id]).await?.values().any(|known| known.is_template))
    }

    /// How many documents of a space are stored.
    pub async fn count_in(&self, space: Principal) -> Result<usize> {
        let sql = "SELECT COUNT(*) FROM entries WHERE id LIKE $1";
        let pattern = params![format!("hm://{space}%")];
        let counts: Vec<(i64,)> = select(&mut *self.db().await?, sql, pattern).await?;
        Ok(counts.iter().map(|(count,)| count.unsigned_abs() as usize).sum())
    }

    /// The documents that another build derived.
    pub async fn outdated(&self) -> Result<Vec<DocId>> {
        let sql = "SELECT id FROM documents WHERE derivation < $1 OR derivation > $1";
        let rows: Vec<(String,)> = select(&mut *self.db().await?, sql, params![DERIVATION]).await?;
        rows.iter().map(|(id,)| parse(id)).collect()
    }
}

fn read_known(rows: Vec<(String, i64, String)>) -> Result<HashMap<DocId, Known>> {
    let read = |(id, first_seen, standing): (String, i64, String)| {
        let withdrawal = serde_json::from_str(&standing).ok().and_then(|s: Standing| s.withdrawal);
        Ok((parse(&id)?, Known { is_template: first_seen != 0, withdrawal }))
    };
    rows.into_iter().map(read).collect()
}

/// Stored bytes pass the verifier again, so a damaged one counts as missing and is fetched anew.
async fn verify(rows: Vec<(Vec<u8>, Vec<u8>)>) -> Result<Vec<Blob>> {
    const FEW: usize = 16;
    let check = |(cid, data): (Vec<u8>, Vec<u8>)| {
        let cid = parse_cid(&cid).ok()?;
        let blob = Blob::verify(cid, Bytes::from(data));
        blob.inspect_err(|error| tracing::warn!(%cid, "Ignoring stored blob {cid}: {error}")).ok()
    };
    if rows.len() <= FEW {
        return Ok(rows.into_iter().filter_map(check).collect());
    }
    let blobs =
        tokio::task::spawn_blocking(move || rows.into_par_iter().filter_map(check).collect());
    blobs.await.map_err(|error| StoreError::Database(error.to_string()))
}
