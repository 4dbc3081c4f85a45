//! Blobs, the catalogue derived from them, and a numbered log of its changes. All SQL is here,
//! and one set of queries serves SQLite and PostgreSQL.

mod blocks;
mod catalogue;
mod commit;
mod connect;
mod details;
mod documents;
mod entry;
mod gateways;
mod lead;
mod log;
mod probes;
mod records;
mod reviews;
mod scope;
mod settle;
mod sightings;
mod sql;
mod standing;

pub use blocks::{Block, BlockTarget};
pub use catalogue::Catalogue;
pub use commit::{Committed, Content, Outcome, Visit};
pub use connect::{Database, Store};
pub use details::{Detail, Details};
pub use documents::{Held, Known};
pub use entry::{Bar, Entry, Publisher};
pub use gateways::{GatewayReport, GatewayState, Refusal, RefusalKind, Stage};
pub use lead::Duty;
pub use log::{Event, LogEntry};
pub use probes::{Probe, ProbeKind, ProbeOutcome};
pub use records::{Derived, Profile};
pub use reviews::{Review, Reviews};
pub use scope::Scope;
pub use sightings::Sighting;
pub use standing::{Cause, Standing, Status, Withdrawal};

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

type Result<T, E = StoreError> = std::result::Result<T, E>;
