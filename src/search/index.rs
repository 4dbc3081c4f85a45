//! The index on disk: opening it, discarding a damaged one, and committing changes.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use tantivy::{
    IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term,
    indexer::NoMergePolicy,
    schema::{Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions},
};

use super::{Listing, SearchError, Snapshot};
use crate::seed::DocId;

const LOCK_FILE: &str = "seedrack.lock";
const WRITER_MEMORY: usize = 16 << 20;

/// Raise it with any change to what is indexed, and existing indexes are rebuilt.
const FORMAT: u32 = 1;

/// How far an index has followed a store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Tells one store, and one way of deriving its catalogue, from another.
    pub source: String,
    pub revision: i64,
}

#[derive(Serialize, Deserialize)]
struct Payload {
    format: u32,
    position: Position,
}

pub(super) struct Fields {
    id: Field,
    pub(super) row: Field,
    pub(super) words: Field,
    pub(super) stems: Field,
    pub(super) keys: Field,
}

fn schema() -> (Schema, Fields) {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqs);
    let impacts = TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    let fields = Fields {
        id: schema.add_text_field("id", STRING),
        row: schema.add_text_field("row", STORED),
        words: schema.add_text_field("words", impacts.clone()),
        stems: schema.add_text_field("stems", impacts.clone()),
        keys: schema.add_text_field("keys", impacts),
    };
    (schema.build(), fields)
}

/// The right to use an index's folder, which one process has at a time.
pub struct IndexFolder {
    path: PathBuf,
    _lock: File,
}

impl IndexFolder {
    pub fn lock(path: &Path) -> Result<Self, SearchError> {
        fs::create_dir_all(path)?;
        let lock = File::create(path.join(LOCK_FILE))?;
        let path = path.to_owned();
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(SearchError::InUse(path)),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Opens the index if it is sound and has followed the same source no further than `store`.
    /// Otherwise it starts an empty one.
    pub fn open(&self, store: &Position) -> Result<Index, SearchError> {
        if self.path.join("meta.json").exists() {
            match self.resume(store) {
                Ok(index) => return Ok(index),
                Err(error) => tracing::warn!("Rebuilding the search index: {error}"),
            }
        }
        self.start_afresh()
    }

    pub(super) fn start_afresh(&self) -> Result<Index, SearchError> {
        fs::create_dir_all(&self.path)?;
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if entry.file_name() != LOCK_FILE && entry.file_type()?.is_file() {
                fs::remove_file(entry.path())?;
            }
        }
        Index::over(&tantivy::Index::create_in_dir(&self.path, schema().0)?, 0)
    }

    fn resume(&self, store: &Position) -> Result<Index, SearchError> {
        let index = tantivy::Index::open_in_dir(&self.path)?;
        let payload = index.load_metas()?.payload;
        let payload = payload.ok_or(SearchError::Stale("it was never filled"))?;
        let Payload { format, position } = serde_json::from_str(&payload)?;
        let fault = if format != FORMAT || index.schema() != schema().0 {
            "another version of Seedrack wrote it"
        } else if position.source != store.source {
            "it is of another database or rule set"
        } else if position.revision > store.revision {
            "it is ahead of the database"
        } else if !index.validate_checksum()?.is_empty() {
            "a file is damaged"
        } else {
            return Index::over(&index, position.revision);
        };
        Err(SearchError::Stale(fault))
    }
}

/// The writing side. Every method blocks.
pub struct Index {
    writer: IndexWriter,
    reader: IndexReader,
    fields: Fields,
    revision: i64,
    snapshot: Arc<Snapshot>,
}

impl Index {
    fn over(index: &tantivy::Index, revision: i64) -> Result<Self, SearchError> {
        let writer = index.writer_with_num_threads(1, WRITER_MEMORY)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        let mut index = Self {
            writer,
            reader: index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?,
            fields: schema().1,
            revision,
            snapshot: Arc::default(),
        };
        index.reload()?;
        Ok(index)
    }

    /// The store's revision at the last commit; 0 for a new index.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// The last commit.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        Arc::clone(&self.snapshot)
    }

    pub fn remove(&self, id: &DocId) {
        self.writer.delete_term(Term::from_field_text(self.fields.id, &id.to_string()));
    }

    pub fn put(&self, listing: &Listing) -> Result<(), SearchError> {
        let words = listing.impacts();
        let mut document = TantivyDocument::new();
        document.add_text(self.fields.id, listing.id.to_string());
        document.add_text(self.fields.row, serde_json::to_string(&listing.row())?);
        document.add_text(self.fields.words, words.spelled_out());
        document.add_text(self.fields.stems, listing.stems(&words).spelled_out());
        document.add_text(self.fields.keys, listing.keys().spelled_out());
        self.remove(&listing.id);
        self.writer.add_document(document)?;
        Ok(())
    }

    pub fn commit(&mut self, position: Position) -> Result<(), SearchError> {
        let revision = position.revision;
        let payload = Payload { format: FORMAT, position };
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&payload)?);
        commit.commit()?;
        self.revision = revision;
        self.merge()?;
        self.reload()
    }

    /// A query pays for each segment, so each is kept several times the size of all smaller ones.
    /// Tantivy's own policy leaves up to eight of a size, and merges after the reader has loaded.
    fn merge(&mut self) -> Result<(), SearchError> {
        const GROWTH: u32 = 6;
        let mut segments = self.writer.index().searchable_segment_metas()?;
        segments.sort_by_key(tantivy::SegmentMeta::num_docs);
        let (mut smaller, mut merged) = (0, 0);
        for (at, segment) in segments.iter().enumerate() {
            if segment.num_docs() < smaller * GROWTH {
                merged = at + 1;
            }
            smaller += segment.num_docs();
        }
        let ids: Vec<_> = segments.into_iter().take(merged).map(|segment| segment.id()).collect();
        if !ids.is_empty() {
            self.writer.merge(&ids).wait()?;
        }
        Ok(())
    }

    fn reload(&mut self) -> Result<(), SearchError> {
        self.reader.reload()?;
        let searcher = self.reader.searcher();
        self.snapshot = Arc::new(self.snapshot.advanced(searcher.segment_readers(), &self.fields)?);
        self.writer.garbage_collect_files().wait()?;
        Ok(())
    }
}
