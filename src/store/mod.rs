//! Blobs, the catalogue derived from them, and a numbered log of its changes. All SQL is here,
//! and one set of queries serves SQLite and PostgreSQL.

mod approvals;
mod builds;
mod commit;
mod connect;
mod curation;
mod details;
mod documents;
mod entries;
mod gateways;
mod leader_election;
mod log;
mod pin_cache;
mod probes;
mod reviews;
mod sql;
mod takedowns;
mod tools;
mod transaction;
mod visits;

use std::sync::Arc;

use sqlx::{Any, AnyPool, pool::PoolConnection};
use tokio::sync::{Notify, mpsc, watch};

pub use commit::{Committed, Content, Outcome};
pub use connect::Database;
pub use documents::{DocumentSummary, Part, Stamp, Stored};
pub use gateways::{Failure, GatewayReport, GatewayState, Stage};
pub use leader_election::Duty;
pub use pin_cache::PinCache;
pub use reviews::Reviews;
pub use tools::{NewTools, ToolStep};
pub use visits::{LastVisit, Visit};

/// Names the code that derives the catalogue from blobs. See `build.rs`.
const DERIVATION: &str = env!("SEEDRACK_DERIVATION");

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(String),
    #[error("the database holds a record that this build cannot read: {0}")]
    Record(String),
    #[error("the database was written by a newer Seedrack; upgrade this one")]
    Newer,
    #[error("a process of a later build uses the database, and only that one may crawl into it")]
    Superseded,
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Record(error.to_string())
    }
}

impl From<tokio::task::JoinError> for StoreError {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Database(error.to_string())
    }
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// A handle on the database. Clones share its connections.
#[derive(Clone)]
pub struct Store {
    /// The one of `pools` that this handle reads from.
    pool: AnyPool,
    pools: Arc<Pools>,
    is_shared: bool,
    id: Arc<str>,
    committer: mpsc::UnboundedSender<commit::Request>,
    written: Arc<Notify>,
    is_in_charge: watch::Sender<bool>,
}

struct Pools {
    requests: AnyPool,
    crawls: AnyPool,
    commits: AnyPool,
}

impl Store {
    async fn db(&self) -> Result<PoolConnection<Any>> {
        Ok(self.pool.acquire().await?)
    }
}
