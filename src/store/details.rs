//! Each release's full content. Releases of one template share the parts that they have in common,
//! so a long history of a long guide takes the room of its edits.

use std::collections::{BTreeSet, HashMap};

use fastcdc::v2020::FastCDC;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::AnyConnection;

use super::{
    Result, Store, StoreError,
    sql::{Param, insert, keys, params, select_in},
};
use crate::{
    lint::Finding,
    seed::{DocId, Document, Principal, Version},
    template::Template,
};

const MIN_PART: usize = 8 << 10;
const AVERAGE_PART: usize = 16 << 10;
const MAX_PART: usize = 64 << 10;

type Hash = [u8; 32];
/// A release's key, template, head and tail.
type Row = (Vec<u8>, String, Vec<u8>, Vec<u8>);

/// One version as it may be shown: with its secrets masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    #[serde(skip)]
    pub template: Template,
    pub findings: Vec<Finding>,
    /// The Changes' signers, who endorse nothing.
    pub authors: BTreeSet<Principal>,
    pub document: Document,
}

/// Details on their way into the store.
#[derive(Default)]
pub struct Details {
    releases: Vec<[Param; 5]>,
    parts: HashMap<Hash, [Param; 3]>,
}

impl Details {
    pub fn add(&mut self, id: &DocId, version: &Version, detail: &Detail) -> Result<()> {
        let json = serde_json::to_vec(detail)?;
        let chunks = FastCDC::new(&json, MIN_PART, AVERAGE_PART, MAX_PART);
        let mut chunks = chunks.map(|chunk| &json[chunk.offset..][..chunk.length]);
        let head = chunks.next().unwrap_or_default();
        let (name, mut tail) = (id.to_string(), Vec::new());
        for chunk in chunks {
            let hash = hash_within(&name, chunk);
            self.parts.entry(hash).or_insert_with(|| params![&hash[..], &*name, chunk]);
            tail.extend(hash);
        }
        let template = serde_json::to_string(&detail.template)?;
        self.releases.push(params![release_key(id, version), name, template, head, tail]);
        Ok(())
    }

    /// Gives the bytes that it grew by.
    pub fn extend(&mut self, mut other: Self) -> usize {
        other.parts.retain(|hash, _| !self.parts.contains_key(hash));
        let params = other.releases.iter().flatten().chain(other.parts.values().flatten());
        let bytes = params.map(Param::size).sum();
        self.releases.extend(other.releases);
        self.parts.extend(other.parts);
        bytes
    }

    pub(super) async fn write(self, db: &mut AnyConnection) -> Result<()> {
        insert(db, "INSERT INTO releases VALUES {} ON CONFLICT DO NOTHING", self.releases).await?;
        let parts = self.parts.into_values().collect();
        insert(db, "INSERT INTO parts VALUES {} ON CONFLICT DO NOTHING", parts).await
    }
}

/// Salted with the document, so that each row has one owner and goes with it.
fn hash_within(document: &str, bytes: &[u8]) -> Hash {
    Sha256::new().chain_update(document).chain_update([0]).chain_update(bytes).finalize().into()
}

pub(super) fn release_key(id: &DocId, version: &Version) -> Vec<u8> {
    let heads: Vec<u8> = version.heads().iter().flat_map(|head| head.to_bytes()).collect();
    hash_within(&id.to_string(), &heads).to_vec()
}

impl Store {
    /// A release's content. The caller has checked with its entry that it may be shown.
    pub async fn detail(&self, id: &DocId, version: &Version) -> Result<Detail> {
        let detail = self.details(&[(id, version)]).await?.pop().flatten();
        detail.ok_or_else(|| StoreError::Record(format!("{} is missing", id.pinned(version))))
    }

    /// In the order asked for, with `None` for a version that is no release.
    pub async fn details(&self, releases: &[(&DocId, &Version)]) -> Result<Vec<Option<Detail>>> {
        let wanted: Vec<_> =
            releases.iter().map(|(id, version)| release_key(id, version)).collect();
        let db = &mut *self.db().await?;
        let sql = "SELECT key, template, head, tail FROM releases WHERE key IN ({})";
        let rows: Vec<Row> = select_in(db, sql, keys(wanted.clone())).await?;
        let hashes = keys(rows.iter().flat_map(|row| row.3.chunks(size_of::<Hash>())));
        let sql = "SELECT hash, data FROM parts WHERE hash IN ({})";
        let parts: HashMap<Vec<u8>, Vec<u8>> =
            select_in(db, sql, hashes).await?.into_iter().collect();

        let mut details = HashMap::new();
        for (key, template, mut json, tail) in rows {
            for part in tail.chunks(size_of::<Hash>()).filter_map(|hash| parts.get(hash)) {
                json.extend_from_slice(part);
            }
            let template = serde_json::from_str(&template)?;
            details.insert(key, Detail { template, ..serde_json::from_slice(&json)? });
        }
        Ok(wanted.iter().map(|key| details.remove(key)).collect())
    }

    /// The templates alone, likewise.
    pub async fn templates(
        &self,
        releases: &[(&DocId, &Version)],
    ) -> Result<Vec<Option<Template>>> {
        let wanted: Vec<_> =
            releases.iter().map(|(id, version)| release_key(id, version)).collect();
        let sql = "SELECT key, template FROM releases WHERE key IN ({})";
        let rows = select_in(&mut *self.db().await?, sql, keys(wanted.clone())).await?;
        let rows: HashMap<Vec<u8>, String> = rows.into_iter().collect();
        let read = |key| Ok(rows.get(key).map(|json| serde_json::from_str(json)).transpose()?);
        wanted.iter().map(read).collect()
    }
}
