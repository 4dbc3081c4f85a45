//! How crawling each gateway is going, kept in the store so that every replica can show it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Result, Store,
    sql::{Json, execute, params, row, select},
};
use crate::{
    catalogue::GatewayName,
    seed::{Cid, DocId, Timestamp},
};

const REFUSALS_SHOWN: i64 = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GatewayState {
    /// What is failing, in Seedrack's own words.
    pub faults: BTreeMap<Stage, String>,
    /// Each release that the gateway had announced by then is in the catalogue.
    pub as_of: Option<Timestamp>,
    /// When a crawler that still follows the gateway will have advanced `as_of`.
    pub fresh_until: Option<Timestamp>,
    /// When it last answered a poll or a listing.
    pub answered: Option<Timestamp>,
    /// When the last full sweep ended.
    pub swept: Option<Timestamp>,
    /// During a sweep: the documents visited, and those to visit.
    pub progress: Option<(usize, usize)>,
    /// Whether it is too old for `QueryDocuments`, so that its event feed is walked.
    pub uses_event_feed: bool,
    /// Documents that could not be fetched whole, and will be tried again.
    pub retrying: usize,
}

/// The parts of crawling that can fail apart from one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Storing documents.
    Commit,
    /// Storing this state.
    Save,
    Listing,
    Poll,
    /// Fetching the Refs that the gateway names.
    Fetch,
}

impl GatewayState {
    pub fn fault(&self) -> Option<&str> {
        self.faults.values().next().map(String::as_str)
    }

    /// Whether the gateway answers, and serves the Refs that it names.
    pub fn is_up(&self) -> bool {
        self.answered.is_some() && self.faults.keys().all(|stage| *stage <= Stage::Save)
    }

    pub fn cannot_write(&self) -> bool {
        [Stage::Commit, Stage::Save].iter().any(|stage| self.faults.contains_key(stage))
    }

    /// Whether a release may be missing for longer than a poll takes.
    pub fn is_stale(&self, now: Timestamp) -> bool {
        !self.faults.is_empty() || self.fresh_until.is_none_or(|until| until < now)
    }
}

pub struct GatewayReport {
    pub url: GatewayName,
    /// `None` until a crawler has asked it anything.
    pub state: Option<GatewayState>,
    pub refused: usize,
    /// The latest.
    pub refusals: Vec<RefusedBlob>,
    /// Some of the documents that could not be fetched whole.
    pub failures: Vec<Failure>,
}

pub struct RefusedBlob {
    pub time: Timestamp,
    pub document: DocId,
    pub cid: Cid,
    pub reason: String,
}

pub struct Failure {
    pub document: DocId,
    pub reason: String,
}

row!(RefusedBlob { time, document, cid, reason });
row!(Failure { document, reason });

impl Store {
    pub async fn gateway_report(&self, url: &GatewayName) -> Result<GatewayReport> {
        let state = self.gateway_state(url).await?;
        let db = &mut *self.db().await?;
        let sql = "SELECT document, failure AS reason FROM sightings \
            WHERE gateway = $1 AND failures > 0 AND failure IS NOT NULL LIMIT $2";
        let failures = select(db, sql, params![url, REFUSALS_SHOWN]).await?;
        let sql = "SELECT COUNT(*) AS count FROM refusals WHERE gateway = $1";
        let refused = select(db, sql, params![url]).await?.pop().unwrap_or_default();
        let sql = "SELECT time, document, cid, reason FROM refusals WHERE gateway = $1 \
            ORDER BY time DESC LIMIT $2";
        let refusals = select(db, sql, params![url, REFUSALS_SHOWN]).await?;
        Ok(GatewayReport { url: url.clone(), state, refused, refusals, failures })
    }

    /// Ends the first crawl now, unless it had ended before a gateway's first sweep `started`.
    pub async fn end_first_sweep(&self, started: Timestamp) -> Result<()> {
        let sql = "UPDATE clock SET first_crawl = $2 WHERE first_crawl IS NULL OR first_crawl > $1";
        execute(&mut *self.db().await?, sql, params![started, Timestamp::now()]).await.map(drop)
    }

    pub(super) async fn first_crawl(&self) -> Result<Option<Timestamp>> {
        Ok(select(&mut *self.db().await?, "SELECT first_crawl FROM clock", [])
            .await?
            .pop()
            .flatten())
    }

    pub async fn gateway_state(&self, url: &GatewayName) -> Result<Option<GatewayState>> {
        let sql = "SELECT state FROM gateways WHERE url = $1";
        Ok(select(&mut *self.db().await?, sql, params![url]).await?.pop().map(|Json(state)| state))
    }

    pub async fn set_gateway_state(&self, url: &GatewayName, state: &GatewayState) -> Result<()> {
        let sql = "INSERT INTO gateways (url, state) VALUES ($1, $2) \
            ON CONFLICT (url) DO UPDATE SET state = excluded.state";
        let row = params![url, serde_json::to_string(state)?];
        execute(&mut *self.db().await?, sql, row).await.map(drop)
    }
}
