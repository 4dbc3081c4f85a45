//! A transaction's part in what curated marketplaces show.

use std::collections::HashMap;

use sqlx::AnyConnection;

use super::{
    Result,
    sql::{Json, execute, keys, params, row, select_in},
};
use crate::{
    catalogue::{Approval, Curation, CurationStep, version_key},
    seed::{DocId, Timestamp},
};

row!(Approval { id, version, reason, time, ended });
row!(
    struct CurationRow {
        id: DocId,
        curation: Json<Curation>,
    }
);

/// Of those of `ids` that have had an approval.
pub(super) async fn read(
    db: &mut AnyConnection,
    ids: impl Iterator<Item = &DocId>,
) -> Result<HashMap<DocId, (Curation, Vec<Approval>)>> {
    let mut all = HashMap::<DocId, (Curation, Vec<Approval>)>::new();
    let sql = "SELECT document AS id, version, reason, time, ended FROM approvals WHERE document IN ({}) ORDER BY time";
    for approval in select_in::<Approval>(db, sql, keys(ids)).await? {
        all.entry(approval.id.clone()).or_default().1.push(approval);
    }
    let sql = "SELECT id, curation FROM curated_entries WHERE id IN ({})";
    for CurationRow { id, curation } in select_in(db, sql, keys(all.keys())).await? {
        all.entry(id).or_default().0 = curation.0;
    }
    Ok(all)
}

pub(super) async fn write(
    db: &mut AnyConnection,
    id: &DocId,
    step: &CurationStep,
    now: Timestamp,
) -> Result<()> {
    for version in &step.lapsed {
        let sql = "UPDATE approvals SET ended = $1 WHERE document = $2 AND version = $3";
        execute(db, sql, params![now, id, version.to_string()]).await?;
    }
    let shown = step.shown.as_ref().map(version_key).unwrap_or_default();
    let sql = "INSERT INTO curated_entries (id, curation, shown) VALUES ($1, $2, $3) \
        ON CONFLICT (id) DO UPDATE SET curation = excluded.curation, shown = excluded.shown";
    execute(db, sql, params![id, serde_json::to_string(&step.curation)?, shown]).await.map(drop)
}
