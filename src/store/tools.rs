//! Each distinct list of tools, and the order in which an endpoint served them.

use sha2::{Digest, Sha256};
use sqlx::AnyConnection;

use super::{
    Result, Store,
    sql::{Json, execute, params, row, select},
};
use crate::{
    catalogue::{ToolDifference, ToolList, ToolsDigest},
    seed::Timestamp,
};

/// An endpoint's history keeps its latest lists, up to either limit.
const MAX_LISTS: usize = 64;
const MAX_HISTORY_BYTES: usize = 32 << 20;

/// One list in an endpoint's history.
pub struct ToolStep {
    pub digest: ToolsDigest,
    pub first_seen: Timestamp,
    /// From the list before it. `None` for the first that was observed.
    pub difference: Option<ToolDifference>,
}

/// A list that differs from its endpoint's last.
pub struct NewTools {
    pub digest: ToolsDigest,
    /// The [`ToolList`].
    pub json: String,
    pub difference: Option<ToolDifference>,
}

row!(
    struct StepRow {
        digest: ToolsDigest,
        first_seen: Timestamp,
        difference: Option<Json<ToolDifference>>,
    }
);
row!(
    struct SizeRow {
        place: i64,
        digest: String,
        bytes: usize,
    }
);

pub(super) fn endpoint_key(url: &str) -> Vec<u8> {
    Sha256::digest(url).to_vec()
}

impl Store {
    /// `None` unless the list is in that endpoint's history.
    pub async fn tool_list(&self, url: &str, digest: ToolsDigest) -> Result<Option<ToolList>> {
        let sql = "SELECT list FROM tool_lists WHERE digest = $2 \
            AND EXISTS (SELECT 1 FROM tool_history WHERE endpoint = $1 AND digest = $2)";
        let found =
            select(&mut *self.db().await?, sql, params![endpoint_key(url), digest.to_string()])
                .await;
        Ok(found?.pop().map(|Json(list)| list))
    }

    /// The latest first.
    pub async fn tool_history(&self, url: &str) -> Result<Vec<ToolStep>> {
        let sql = "SELECT digest, first_seen, difference FROM tool_history WHERE endpoint = $1 ORDER BY place DESC";
        let rows: Vec<StepRow> =
            select(&mut *self.db().await?, sql, params![endpoint_key(url)]).await?;
        let step = |StepRow { digest, first_seen, difference }| ToolStep {
            digest,
            first_seen,
            difference: difference.map(|json| json.0),
        };
        Ok(rows.into_iter().map(step).collect())
    }
}

/// Adds a list to an endpoint's history, and drops those that no longer fit.
pub(super) async fn append(
    db: &mut AnyConnection,
    url: &str,
    time: Timestamp,
    new: NewTools,
) -> Result<()> {
    let (key, digest, bytes) = (endpoint_key(url), new.digest.to_string(), new.json.len());
    let sql =
        "SELECT place, digest, bytes FROM tool_history WHERE endpoint = $1 ORDER BY place DESC";
    let earlier: Vec<SizeRow> = select(db, sql, params![&*key]).await?;
    let place = earlier.first().map_or(0, |last| last.place + 1);
    let difference = new.difference.as_ref().map(serde_json::to_string).transpose()?;
    let sql = "INSERT INTO tool_lists (digest, list) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    execute(db, sql, params![&*digest, new.json]).await?;
    let sql = "INSERT INTO tool_history (endpoint, place, digest, first_seen, bytes, difference) \
        VALUES ($1, $2, $3, $4, $5, $6)";
    execute(db, sql, params![&*key, place, digest, time, bytes as i64, difference]).await?;

    let mut total = bytes;
    for (newer, SizeRow { place, digest, bytes }) in (1..).zip(earlier) {
        total += bytes;
        if newer >= MAX_LISTS || total > MAX_HISTORY_BYTES {
            let sql = "DELETE FROM tool_history WHERE endpoint = $1 AND place = $2";
            execute(db, sql, params![&*key, place]).await?;
            let sql = "DELETE FROM tool_lists WHERE digest = $1 \
                AND NOT EXISTS (SELECT 1 FROM tool_history WHERE digest = $1)";
            execute(db, sql, params![digest]).await?;
        }
    }
    Ok(())
}
