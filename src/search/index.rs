//! The index on disk: opening it, discarding a damaged one, and committing changes.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    sync::Arc,
};

use tantivy::{
    IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term, indexer::NoMergePolicy,
};

use super::{
    IndexSnapshot, Listing, SearchError,
    schema::{IndexFields, schema},
};
use crate::seed::DocId;

const LOCK_FILE: &str = "seedrack.lock";
const WRITER_MEMORY: usize = 16 << 20;

/// Raise it with any change to what is indexed, and existing indexes are rebuilt.
const FORMAT: u32 = 5;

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

    /// Opens the index if it is sound and of the same `source`: one store, and one way of
    /// deriving its catalogue. Otherwise it starts an empty one.
    pub fn open(&self, source: String) -> Result<Index, SearchError> {
        let label = format!("{FORMAT} {source}");
        if self.path.join("meta.json").exists() {
            match self.resume(&label) {
                Ok(index) => return Ok(index),
                Err(error) => tracing::warn!("Rebuilding the search index: {error}"),
            }
        }
        fs::create_dir_all(&self.path)?;
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if entry.file_name().to_str().is_some_and(is_index_file) {
                fs::remove_file(entry.path())?;
            }
        }
        let mut index =
            Index::over(&tantivy::Index::create_in_dir(&self.path, schema().0)?, &label)?;
        index.commit()?;
        Ok(index)
    }

    fn resume(&self, label: &str) -> Result<Index, SearchError> {
        let index = tantivy::Index::open_in_dir(&self.path)?;
        if index.load_metas()?.payload.as_deref() != Some(label) || index.schema() != schema().0 {
            return Err(SearchError::Stale("it is of another database or version of Seedrack"));
        }
        if !index.validate_checksum()?.is_empty() {
            return Err(SearchError::Stale("a file is damaged"));
        }
        Index::over(&index, label)
    }
}

/// Whoever owns the folder may keep other files in it.
fn is_index_file(name: &str) -> bool {
    let is_segment =
        |stem: &str| stem.len() == 32 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    match name.split_once('.') {
        Some((stem, ending)) if is_segment(stem) => {
            let ending = ending.rsplit('.').next();
            matches!(ending, Some("idx" | "pos" | "term" | "store" | "fast" | "fieldnorm" | "del"))
        }
        _ => matches!(name, "meta.json" | ".managed.json"),
    }
}

/// The writing side. Every method blocks.
pub struct Index {
    writer: IndexWriter,
    reader: IndexReader,
    fields: IndexFields,
    label: String,
    snapshot: Arc<IndexSnapshot>,
}

impl Index {
    fn over(index: &tantivy::Index, label: &str) -> Result<Self, SearchError> {
        let writer = index.writer_with_num_threads(1, WRITER_MEMORY)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        let mut index = Self {
            writer,
            reader: index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?,
            fields: schema().1,
            label: label.to_owned(),
            snapshot: Arc::default(),
        };
        index.reload()?;
        Ok(index)
    }

    /// The last commit.
    pub fn snapshot(&self) -> Arc<IndexSnapshot> {
        Arc::clone(&self.snapshot)
    }

    pub fn remove(&self, id: &DocId) {
        self.writer.delete_term(Term::from_field_text(self.fields.id, &id.to_string()));
    }

    pub fn put(&self, listing: &Listing) -> Result<(), SearchError> {
        let words = listing.impacts();
        let mut document = TantivyDocument::new();
        document.add_text(self.fields.id, listing.id.to_string());
        document.add_text(self.fields.record, serde_json::to_string(&listing.record())?);
        document.add_text(self.fields.words, words.spelled_out());
        document.add_text(self.fields.stems, listing.stems(&words).spelled_out());
        document.add_text(self.fields.keys, listing.keys().spelled_out());
        self.remove(&listing.id);
        self.writer.add_document(document)?;
        Ok(())
    }

    pub fn commit(&mut self) -> Result<(), SearchError> {
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(&self.label);
        commit.commit()?;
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
