//! Search over the offered templates: by words, on a tantivy index that follows the store, and by meaning.

mod category;
mod follower;
mod groups;
mod index;
mod indexer;
mod listing;
mod matching;
mod meaning;
mod namesakes;
mod order;
mod query;
mod results;
mod schema;
mod scoring;
mod similar;
mod snapshot;
mod spelling;
mod topics;
mod view;
mod words;

use std::{io, path::PathBuf};

pub use category::NO_CATEGORY;
pub use follower::Follower;
pub use index::{Index, IndexFolder};
pub use listing::{Facet, Listing};
pub use matching::Reading;
pub use meaning::{Meaning, ModelSource, ModelState};
pub use namesakes::{Claim, Ground, Shared, Standing};
pub use order::Sort;
pub use query::Highlighter;
pub use results::{Count, Hit, Results, Search};
pub use scoring::Matches;
pub use snapshot::IndexSnapshot;
pub use topics::{Topic, TopicClock};
pub use view::View;

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(
        "another Seedrack process is using the search index in {}; stop it, or give this one its own --data folder",
        .0.display()
    )]
    InUse(PathBuf),
    #[error("{0}")]
    Stale(&'static str),
    #[error("the search index failed: {0}")]
    Index(#[from] tantivy::TantivyError),
    #[error("the search index could not be read or written: {0}")]
    Io(#[from] io::Error),
    #[error("the search index holds a malformed record: {0}")]
    Record(#[from] serde_json::Error),
    #[error("indexing stopped: {0}")]
    Task(#[from] tokio::task::JoinError),
    #[error(transparent)]
    Store(#[from] crate::store::StoreError),
}
