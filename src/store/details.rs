//! Reading each release's full content.

use std::{collections::HashMap, sync::Arc};

use super::{
    Result, Store, StoreError,
    sql::{Json, keys, row, select_in},
};
use crate::{
    catalogue::{Detail, PackedDetail, Visible, release_key},
    template::Template,
};

row!(PackedDetail { key, template, head, tail });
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

impl Store {
    pub async fn detail(&self, version: Visible<'_>) -> Result<Arc<Detail>> {
        if let Some(detail) = version.replayed() {
            return Ok(detail);
        }
        let detail = self.details(&[version]).await?.pop().flatten().map(Arc::new);
        let name = || version.entry().id.pinned(version.pin().version);
        detail.ok_or_else(|| StoreError::Record(format!("{} is missing", name())))
    }

    /// In the order asked for, with `None` for a version that is no release.
    pub async fn details(&self, releases: &[Visible<'_>]) -> Result<Vec<Option<Detail>>> {
        let (wanted, db) = (release_keys(releases), &mut *self.db().await?);
        let sql = "SELECT key, template, head, tail FROM releases WHERE key IN ({})";
        let rows: Vec<PackedDetail> = select_in(db, sql, keys(wanted.clone())).await?;
        let hashes = keys(rows.iter().flat_map(PackedDetail::part_hashes).map(|hash| &hash[..]));
        let parts =
            select_in(db, "SELECT hash, data FROM parts WHERE hash IN ({})", hashes).await?;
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
            (release_keys(releases), "SELECT key, template FROM releases WHERE key IN ({})");
        let rows = select_in(&mut *self.db().await?, sql, keys(wanted.clone())).await?;
        let rows: HashMap<_, _> =
            rows.into_iter().map(|TemplateRow { key, template }| (key, template.0)).collect();
        Ok(wanted.iter().map(|key| rows.get(key).cloned()).collect())
    }
}

fn release_keys(releases: &[Visible<'_>]) -> Vec<Vec<u8>> {
    releases.iter().map(|it| release_key(&it.entry().id, it.pin().version)).collect()
}
