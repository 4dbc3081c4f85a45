//! Reading each release's full content.

use std::{collections::HashMap, sync::Arc};

use super::{
    DERIVATION, Result, Store, StoreError,
    sql::{Json, keys, row, select_in},
};
use crate::{
    catalogue::{Detail, PackedDetail, Verdict, Visible, version_key},
    seed::Version,
    template::Template,
};

row!(PackedDetail { key, verdict, template, head, tail });
row!(
    struct PartRow {
        hash: Vec<u8>,
        data: Vec<u8>,
    }
);
row!(
    struct TemplateRow {
        key: Vec<u8>,
        template: Json<Template>,
    }
);

row!(
    struct VerdictRow {
        key: Vec<u8>,
        derivation: String,
        verdict: String,
    }
);

impl Store {
    /// Of those of `versions` that this build has judged, at any address.
    pub async fn verdicts(&self, versions: Vec<Version>) -> Result<HashMap<Version, Verdict>> {
        let mut versions: HashMap<_, _> =
            versions.into_iter().map(|it| (version_key(&it), it)).collect();
        let sql = "SELECT key, derivation, verdict FROM versions WHERE key IN ({})";
        let rows = select_in(&mut *self.db().await?, sql, keys(versions.keys().cloned())).await?;
        let read = |VerdictRow { key, derivation, verdict }| {
            let version = versions.remove(&key).filter(|_| derivation == DERIVATION)?;
            Some((version, serde_json::from_str(&verdict).ok()?))
        };
        Ok(rows.into_iter().filter_map(read).collect())
    }

    pub async fn detail(&self, version: Visible<'_>) -> Result<Arc<Detail>> {
        if let Some(detail) = version.replayed() {
            return Ok(detail);
        }
        let detail = self.details(&[version]).await?.pop().flatten().map(Arc::new);
        let name = || version.entry().id.pinned(version.pin().version);
        detail.ok_or_else(|| StoreError::Record(format!("{} is missing", name())))
    }

    /// In the order asked for, with `None` for a version that is not stored.
    pub async fn details(&self, releases: &[Visible<'_>]) -> Result<Vec<Option<Detail>>> {
        let (wanted, db) = (release_keys(releases), &mut *self.db().await?);
        let sql = "SELECT key, verdict, template, head, tail FROM versions WHERE key IN ({})";
        let rows: Vec<PackedDetail> = select_in(db, sql, keys(wanted.clone())).await?;
        let hashes = keys(rows.iter().flat_map(PackedDetail::part_hashes).map(|hash| &hash[..]));
        let parts =
            select_in(db, "SELECT hash, data FROM chunks WHERE hash IN ({})", hashes).await?;
        let parts = parts.into_iter().map(|PartRow { hash, data }| (hash, data)).collect();
        let rows: HashMap<_, _> = rows.iter().map(|row| (&row.key, row)).collect();
        wanted
            .iter()
            .map(|key| Ok(rows.get(key).map(|row| row.unpack(&parts)).transpose()?))
            .collect()
    }

    /// Only the templates of [`Self::details`].
    pub async fn templates(&self, releases: &[Visible<'_>]) -> Result<Vec<Option<Template>>> {
        let (wanted, sql) =
            (release_keys(releases), "SELECT key, template FROM versions WHERE key IN ({})");
        let rows = select_in(&mut *self.db().await?, sql, keys(wanted.clone())).await?;
        let rows: HashMap<_, _> =
            rows.into_iter().map(|TemplateRow { key, template }| (key, template.0)).collect();
        Ok(wanted.iter().map(|key| rows.get(key).cloned()).collect())
    }
}

fn release_keys(releases: &[Visible<'_>]) -> Vec<Vec<u8>> {
    releases.iter().map(|it| version_key(it.pin().version)).collect()
}
