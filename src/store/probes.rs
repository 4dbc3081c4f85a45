//! The last probe of each endpoint, and of each publisher's site.

use std::collections::HashMap;

use super::{
    Result, Store,
    sql::{Json, execute, insert, keys, params, row, select, select_in},
    tools::{self, NewTools, endpoint_key},
    transaction::Transaction,
};
use crate::{
    catalogue::Probe,
    seed::{DocId, Principal},
};

row!(
    struct ProbeRow {
        document: DocId,
        probe: Json<Probe>,
    }
);

impl Store {
    pub async fn endpoint_probe(&self, url: &str) -> Result<Option<Probe>> {
        let sql = "SELECT probe FROM endpoints WHERE endpoint = $1";
        let found = select(&mut *self.db().await?, sql, params![endpoint_key(url)]).await;
        Ok(found?.pop().map(|Json(probe)| probe))
    }

    pub async fn site_probe(&self, space: Principal) -> Result<Option<Probe>> {
        let sql = "SELECT probe FROM site_probes WHERE document = $1";
        let found = select(&mut *self.db().await?, sql, params![&DocId::home(space)]).await;
        Ok(found?.pop().map(|Json(probe)| probe))
    }

    /// Stores a probe for its endpoint and for templates that name it, and logs what is news to each.
    pub async fn record_endpoint(
        &self,
        templates: &[DocId],
        probe: &Probe,
        list: Option<NewTools>,
    ) -> Result<()> {
        let mut transaction = Transaction::begin(&self.pool).await?.in_charge()?;
        let (db, json) = (&mut *transaction.db, serde_json::to_string(probe)?);
        let sql = "SELECT document, probe FROM probes WHERE document IN ({})";
        let rows: Vec<ProbeRow> = select_in(db, sql, keys(templates)).await?;
        let last: HashMap<_, _> = rows.into_iter().map(|row| (row.document, row.probe.0)).collect();
        let behind: Vec<DocId> =
            templates.iter().filter(|id| last.get(id) != Some(probe)).cloned().collect();
        if behind.is_empty() {
            return Ok(());
        }
        if let Some(list) = list {
            tools::append(db, &probe.url, probe.time, list).await?;
        }
        let sql = "INSERT INTO endpoints (endpoint, probe) VALUES ($1, $2) \
            ON CONFLICT (endpoint) DO UPDATE SET probe = excluded.probe";
        execute(db, sql, params![endpoint_key(&probe.url), &*json]).await?;
        let sql = "INSERT INTO probes (document, probe) VALUES {} \
            ON CONFLICT (document) DO UPDATE SET probe = excluded.probe";
        insert(db, sql, behind.iter().map(|id| params![id, &*json]).collect()).await?;
        for id in &behind {
            transaction.observed.insert(id.clone(), probe.events_since(last.get(id)).collect());
        }
        self.commit_changed(transaction, &behind).await
    }

    pub async fn record_site(&self, space: Principal, probe: &Probe) -> Result<()> {
        let mut transaction = Transaction::begin(&self.pool).await?.in_charge()?;
        let (home, json) = (DocId::home(space), serde_json::to_string(probe)?);
        let sql = "INSERT INTO site_probes (document, probe) VALUES ($1, $2) \
            ON CONFLICT (document) DO UPDATE SET probe = excluded.probe";
        execute(&mut transaction.db, sql, params![&home, json]).await?;
        self.commit_changed(transaction, &[home]).await
    }
}
