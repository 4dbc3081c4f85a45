//! The last probe of each template's endpoint, and of each publisher's site.

use super::{
    Result, Store,
    sql::{insert, params},
    transaction::Transaction,
};
use crate::{catalogue::Probe, seed::DocId};

/// What was probed: a template's endpoint, or the site that a home document names.
#[derive(Clone, Copy, Debug)]
pub enum ProbeKind {
    Endpoint,
    Site,
}

impl Store {
    pub async fn record_probe(
        &self,
        kind: ProbeKind,
        documents: &[DocId],
        probe: &Probe,
    ) -> Result<()> {
        let mut transaction = Transaction::begin(&self.pool).await?.in_charge()?;
        let json = serde_json::to_string(probe)?;
        let rows = documents.iter().map(|id| params![id, &*json]).collect();
        let sql = match kind {
            ProbeKind::Endpoint => {
                "INSERT INTO probes (document, probe) VALUES {} \
                ON CONFLICT (document) DO UPDATE SET probe = excluded.probe"
            }
            ProbeKind::Site => {
                "INSERT INTO site_probes (document, probe) VALUES {} \
                ON CONFLICT (document) DO UPDATE SET probe = excluded.probe"
            }
        };
        insert(&mut transaction.db, sql, rows).await?;
        self.commit_changed(transaction, documents).await
    }
}
