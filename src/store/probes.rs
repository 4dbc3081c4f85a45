//! What Seedrack found at a template's endpoint, or at a publisher's site.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Result, Store,
    settle::{Edit, Touched},
    sql::{insert, params},
};
use crate::seed::{DocId, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProbeOutcome {
    /// An MCP server answered. Of a publisher's site: it names the space.
    Reachable,
    NeedsSignIn,
    /// It wants OAuth, and registers no client by itself.
    NeedsClientId,
    NotMcp,
    Unreachable,
}

impl ProbeOutcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reachable => "reachable",
            Self::NeedsSignIn => "needs_sign_in",
            Self::NeedsClientId => "needs_client_id",
            Self::NotMcp => "not_mcp",
            Self::Unreachable => "unreachable",
        }
    }

    pub fn is_alive(self) -> bool {
        !matches!(self, Self::NotMcp | Self::Unreachable)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    /// It counts only while the document names this URL.
    pub url: String,
    pub outcome: ProbeOutcome,
    pub time: Timestamp,
}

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
        let mut edit = Edit::begin(&self.pool).await?;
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
        insert(&mut edit.tx, sql, rows).await?;
        let mut touched = Touched::default();
        documents.iter().for_each(|id| touched.changed(id.clone(), None));
        edit.finish(touched).await?;
        self.written.notify_one();
        Ok(())
    }
}
