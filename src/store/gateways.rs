//! How crawling each gateway is going, kept in the store so that every replica can show it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use super::{
    DERIVATION, Result, Store, Visit,
    sql::{execute, insert, params, parse, parse_cid, select},
};
use crate::seed::{Cid, DocId, Timestamp};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// A soundly signed Ref that is past a limit.
    Oversized,
    /// Other bytes than the CID names. The right ones may yet come.
    Corrupt,
    /// The right bytes, which can never verify.
    Invalid,
    /// A valid Ref whose signer may not write the path.
    Unauthorized,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cid: Cid,
    pub kind: RefusalKind,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub struct GatewayReport {
    pub url: String,
    /// `None` until a crawler has asked it anything.
    pub state: Option<GatewayState>,
    pub refused: i64,
    /// The latest: when, for which document, which blob and why.
    pub refusals: Vec<(Timestamp, DocId, Cid, String)>,
    /// Some of the documents that could not be fetched whole, each with the reason.
    pub failures: Vec<(DocId, String)>,
}

impl Store {
    pub async fn gateway_report(&self, url: &str) -> Result<GatewayReport> {
        let state = self.gateway_state(url).await?;
        let db = &mut *self.db().await?;
        let sql = "SELECT document, failure FROM sightings \
            WHERE gateway = $1 AND failures > 0 AND failure IS NOT NULL LIMIT $2";
        let failures: Vec<(String, String)> = select(db, sql, params![url, REFUSALS_SHOWN]).await?;
        let failures = failures.into_iter().map(|(id, reason)| Ok((parse(&id)?, reason)));
        let sql = "SELECT COUNT(*) FROM refusals WHERE gateway = $1";
        let (refused,) = select(db, sql, params![url]).await?.pop().unwrap_or_default();
        let sql = "SELECT time, document, cid, reason FROM refusals WHERE gateway = $1 \
            ORDER BY time DESC LIMIT $2";
        let rows = select(db, sql, params![url, REFUSALS_SHOWN]).await?;
        let read = |(time, id, cid, reason): (i64, String, Vec<u8>, String)| {
            Ok((Timestamp(time), parse(&id)?, parse_cid(&cid)?, reason))
        };
        Ok(GatewayReport {
            url: url.to_owned(),
            state,
            failures: failures.collect::<Result<_>>()?,
            refused,
            refusals: rows.into_iter().map(read).collect::<Result<_>>()?,
        })
    }

    pub async fn gateway_state(&self, url: &str) -> Result<Option<GatewayState>> {
        let sql = "SELECT state FROM gateways WHERE url = $1";
        let state = select::<(String,), 1>(&mut *self.db().await?, sql, params![url]).await?.pop();
        Ok(state.map(|(state,)| serde_json::from_str(&state)).transpose()?)
    }

    pub async fn set_gateway_state(&self, url: &str, state: &GatewayState) -> Result<()> {
        let sql = "INSERT INTO gateways VALUES ($1, $2) \
            ON CONFLICT (url) DO UPDATE SET state = excluded.state";
        let row = params![url, serde_json::to_string(state)?];
        execute(&mut *self.db().await?, sql, row).await.map(drop)
    }
}

pub(super) async fn write_refusals(
    db: &mut AnyConnection,
    visits: &[(DocId, Visit)],
) -> Result<()> {
    let mut rows = Vec::new();
    for (id, Visit { gateway, sighting, refusals, .. }) in visits {
        rows.extend(refusals.iter().map(|Refusal { cid, kind, reason }| {
            let final_for = if *kind == RefusalKind::Invalid { DERIVATION } else { "" };
            params![id, *cid, &**gateway, &**reason, final_for, sighting.visited]
        }));
    }
    let sql = "INSERT INTO refusals VALUES {} ON CONFLICT (document, cid, gateway) DO UPDATE SET \
        reason = excluded.reason, final_for = excluded.final_for";
    insert(db, sql, rows).await
}
