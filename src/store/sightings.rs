//! What each gateway last said of each document.

use std::collections::HashMap;

use sqlx::AnyConnection;

use super::{
    Result, Store, Visit,
    sql::{execute, insert, optional_json, params, parse, select},
};
use crate::{
    net::gateway::Claim,
    seed::{DocId, Timestamp},
};

#[derive(Clone, Debug, Default)]
pub struct Sighting {
    /// The state in which the gateway listed it, if all of that state is held.
    pub hint: Option<String>,
    /// The gateway's latest answer, if that was that the document is gone.
    pub gone: Option<Claim>,
    pub visited: Timestamp,
    /// Visits in a row that left something unfetched.
    pub failures: u32,
    /// Why the last visit did.
    pub failure: Option<String>,
    /// Why a newer version may have been missed, if the held blobs cannot show that.
    pub obstacle: Option<String>,
}

type Row = (String, String, String, i64, i64, Option<String>, Option<String>);

impl Store {
    pub async fn sightings(&self, gateway: &str) -> Result<HashMap<DocId, Sighting>> {
        let sql = "SELECT document, hint, claim, visited, failures, failure, obstacle FROM sightings WHERE gateway = $1";
        select(&mut *self.db().await?, sql, params![gateway]).await?.into_iter().map(read).collect()
    }

    /// The documents whose last visit left something unfetched.
    pub async fn unfinished(&self, gateway: &str) -> Result<Vec<(DocId, Sighting)>> {
        let sql = "SELECT document, hint, claim, visited, failures, failure, obstacle FROM sightings \
            WHERE gateway = $1 AND failures > 0";
        select(&mut *self.db().await?, sql, params![gateway]).await?.into_iter().map(read).collect()
    }

    /// Has every gateway's crawler visit a document again.
    pub async fn retry_later(&self, id: &DocId) -> Result<()> {
        let sql = "UPDATE sightings SET hint = '', failures = 1, visited = 0 WHERE document = $1";
        execute(&mut *self.db().await?, sql, params![id]).await.map(drop)
    }

    pub async fn sighting(&self, id: &DocId, gateway: &str) -> Result<Sighting> {
        let sql = "SELECT document, hint, claim, visited, failures, failure, obstacle FROM sightings \
            WHERE document = $1 AND gateway = $2";
        let row = select(&mut *self.db().await?, sql, params![id, gateway]).await?.pop();
        Ok(row.map(read).transpose()?.map(|(_, sighting)| sighting).unwrap_or_default())
    }
}

fn read((id, hint, claim, visited, failures, failure, obstacle): Row) -> Result<(DocId, Sighting)> {
    let sighting = Sighting {
        hint: Some(hint).filter(|hint| !hint.is_empty()),
        gone: optional_json(&claim)?,
        visited: Timestamp(visited),
        failures: failures.try_into().unwrap_or(u32::MAX),
        failure,
        obstacle,
    };
    Ok((parse(&id)?, sighting))
}

pub(super) async fn write(db: &mut AnyConnection, visits: &[(DocId, Visit)]) -> Result<()> {
    let (mut answered, mut unanswered) = (Vec::new(), Vec::new());
    for (id, Visit { gateway, sighting, supersedes_all_but, .. }) in visits {
        let Sighting { hint, gone, visited, failures, failure, obstacle } = sighting;
        let claim = gone.as_ref().map(serde_json::to_string).transpose()?.unwrap_or_default();
        let hint = hint.as_deref().unwrap_or_default();
        let row = params![
            id,
            &**gateway,
            hint,
            claim,
            *visited,
            i64::from(*failures),
            failure.clone(),
            obstacle.clone()
        ];
        if let Some(configured) = supersedes_all_but {
            forget_others(db, id, configured).await?;
            answered.push(row);
        } else {
            unanswered.push(row);
        }
    }
    macro_rules! upsert {
        () => {
            "INSERT INTO sightings VALUES {} ON CONFLICT (document, gateway) DO UPDATE SET \
            hint = excluded.hint, visited = excluded.visited, failures = excluded.failures, \
            failure = excluded.failure, obstacle = excluded.obstacle"
        };
    }
    insert(db, upsert!(), unanswered).await?;
    insert(db, concat!(upsert!(), ", claim = excluded.claim"), answered).await
}

async fn forget_others(db: &mut AnyConnection, id: &DocId, configured: &[String]) -> Result<()> {
    let sql = "SELECT gateway FROM sightings WHERE document = $1";
    for (gateway,) in select::<(String,), 1>(db, sql, params![id]).await? {
        if !configured.contains(&gateway) {
            let sql = "DELETE FROM sightings WHERE document = $1 AND gateway = $2";
            execute(db, sql, params![id, gateway]).await?;
        }
    }
    Ok(())
}
