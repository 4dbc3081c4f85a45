//! How the last visit to each document at each gateway went.

use std::{collections::HashMap, sync::Arc};

use sqlx::AnyConnection;

use super::{
    DERIVATION, Result, Store,
    sql::{Json, execute, insert, or_empty, params, row, select},
};
use crate::{
    catalogue::{Claim, GatewayName},
    net::{
        fetch::{Refusal, RefusalKind},
        gateway::ChangeTag,
    },
    seed::{Cid, DocId, Timestamp},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LastVisit {
    /// The tag with which the gateway listed it, if all of what that stands for is held.
    pub tag: Option<ChangeTag>,
    /// The gateway's latest answer, if that was that the document is gone.
    pub gone: Option<Claim>,
    pub time: Option<Timestamp>,
    /// Visits in a row that left something unfetched.
    pub failures: usize,
    /// Why the last one did.
    pub failure: Option<String>,
    /// Why a newer version may have been missed, if the held blobs cannot show that.
    pub obstacle: Option<String>,
    /// The newest comment that the gateway has named, once a quota has turned any away.
    pub last_comment: Option<Cid>,
}

/// A visit that is about to be recorded.
#[derive(Clone)]
pub struct Visit {
    pub gateway: GatewayName,
    pub result: LastVisit,
    /// The configured gateways, if this one answered what the path holds. `result.gone` then
    /// replaces its earlier answer, and the answers of gateways outside this list are forgotten.
    pub answered_among: Option<Arc<[GatewayName]>>,
    pub refusals: Vec<Refusal>,
}

row!(
    struct VisitRow {
        document: DocId,
        hint: Option<String>,
        claim: Option<Json<Claim>>,
        visited: Option<Timestamp>,
        failures: usize,
        failure: Option<String>,
        obstacle: Option<String>,
        last_comment: Option<Cid>,
    }
);

macro_rules! visits_where {
    ($condition:literal) => {
        concat!(
            "SELECT document, NULLIF(hint, '') AS hint, NULLIF(claim, '') AS claim, \
            NULLIF(visited, 0) AS visited, failures, failure, obstacle, last_comment \
            FROM sightings WHERE gateway = $1",
            $condition
        )
    };
}

impl Store {
    pub async fn last_visits(&self, gateway: &GatewayName) -> Result<HashMap<DocId, LastVisit>> {
        Ok(by_document(select(&mut *self.db().await?, visits_where!(""), params![gateway]).await?))
    }

    /// The documents whose last visit left something unfetched.
    pub async fn unfinished(&self, gateway: &GatewayName) -> Result<HashMap<DocId, LastVisit>> {
        let sql = visits_where!(" AND failures > 0");
        Ok(by_document(select(&mut *self.db().await?, sql, params![gateway]).await?))
    }

    pub async fn last_visit(&self, id: &DocId, gateway: &GatewayName) -> Result<LastVisit> {
        let sql = visits_where!(" AND document = $2");
        let rows = select(&mut *self.db().await?, sql, params![gateway, id]).await?;
        Ok(by_document(rows).remove(id).unwrap_or_default())
    }

    /// Has every gateway's crawler visit a document again.
    pub async fn retry_later(&self, id: &DocId) -> Result<()> {
        let sql = "UPDATE sightings SET hint = '', failures = 1, visited = 0 WHERE document = $1";
        execute(&mut *self.db().await?, sql, params![id]).await.map(drop)
    }
}

fn by_document(rows: Vec<VisitRow>) -> HashMap<DocId, LastVisit> {
    let read =
        |VisitRow { document, hint, claim, visited, failures, failure, obstacle, last_comment }| {
            let (tag, gone) = (hint.map(ChangeTag), claim.map(|json| json.0));
            (
                document,
                LastVisit { tag, gone, time: visited, failures, failure, obstacle, last_comment },
            )
        };
    rows.into_iter().map(read).collect()
}

pub(super) async fn write(db: &mut AnyConnection, visits: Vec<(DocId, Visit)>) -> Result<()> {
    let (mut answered, mut unanswered, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    for (id, Visit { gateway, result, answered_among, refusals }) in visits {
        let LastVisit { tag, gone, time, failures, failure, obstacle, last_comment } = result;
        let claim = or_empty(gone.as_ref().map(serde_json::to_string).transpose()?);
        let (tag, time) = (or_empty(tag.map(|tag| tag.0)), time.unwrap_or_default());
        let row = params![
            &id,
            &gateway,
            tag,
            claim,
            time,
            failures as i64,
            failure,
            obstacle,
            last_comment
        ];
        if let Some(configured) = answered_among {
            forget_others(db, &id, &configured).await?;
            answered.push(row);
        } else {
            unanswered.push(row);
        }
        refused.extend(refusals.into_iter().map(|Refusal { cid, kind, reason }| {
            let final_for = or_empty((kind == RefusalKind::Invalid).then_some(DERIVATION));
            params![&id, cid, &gateway, reason, final_for, time]
        }));
    }
    macro_rules! upsert {
        () => {
            "INSERT INTO sightings (document, gateway, hint, claim, visited, failures, failure, obstacle, last_comment) \
            VALUES {} ON CONFLICT (document, gateway) DO UPDATE SET \
            hint = excluded.hint, visited = excluded.visited, failures = excluded.failures, \
            failure = excluded.failure, obstacle = excluded.obstacle, last_comment = excluded.last_comment"
        };
    }
    insert(db, upsert!(), unanswered).await?;
    insert(db, concat!(upsert!(), ", claim = excluded.claim"), answered).await?;
    let sql = "INSERT INTO refusals (document, cid, gateway, reason, final_for, time) VALUES {} \
        ON CONFLICT (document, cid, gateway) DO UPDATE SET \
        reason = excluded.reason, final_for = excluded.final_for";
    insert(db, sql, refused).await
}

async fn forget_others(
    db: &mut AnyConnection,
    id: &DocId,
    configured: &[GatewayName],
) -> Result<()> {
    let sql = "SELECT gateway FROM sightings WHERE document = $1";
    for gateway in select::<GatewayName, 1>(db, sql, params![id]).await? {
        if !configured.contains(&gateway) {
            let sql = "DELETE FROM sightings WHERE document = $1 AND gateway = $2";
            execute(db, sql, params![id, &gateway]).await?;
        }
    }
    Ok(())
}
