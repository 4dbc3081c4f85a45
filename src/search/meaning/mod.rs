//! Search by meaning. A task of its own loads the model and embeds each listed template, and until
//! it has, search goes by words.

mod files;
mod model;
mod tokens;
mod vector;
mod vector_file;
mod vectors;

use std::{
    collections::{HashSet, VecDeque},
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use backon::{ExponentialBuilder, Retryable};
use futures_util::future::try_join_all;
use parking_lot::{Mutex, RwLock};
use serde::Serialize;
use tokio::{sync::watch, task::spawn_blocking};

pub use self::files::ModelSource;
use self::{model::Model, vector_file::VectorFile, vectors::Vectors};
pub(super) use self::{vector::TextKey, vectors::VectorSlot};
use super::{IndexSnapshot, Matches, Reading, View};
use crate::{
    catalogue::{Catalogue, Entry, Revision, Synopsis},
    seed::DocId,
};

const EMBEDDED_AT_ONCE: usize = 2;
const MAX_RETRY_DELAY: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelState {
    Ready,
    Loading,
    Failed,
    Off,
}

pub struct Meaning {
    source: ModelSource,
    model: OnceLock<Model>,
    has_failed: AtomicBool,
    vectors: RwLock<Vectors>,
    backlog: Mutex<Backlog>,
}

/// The templates that lacked a vector as of a revision.
#[derive(Default)]
struct Backlog {
    revision: Revision,
    queue: VecDeque<DocId>,
    queued: HashSet<DocId>,
}

fn text_of(entry: &Entry) -> Option<TextKey> {
    entry.offered().and(entry.template.as_ref()).map(|it| TextKey::of(&it.name, &it.summary))
}

impl Meaning {
    pub fn new(source: ModelSource) -> Self {
        Self {
            source,
            model: OnceLock::new(),
            has_failed: false.into(),
            vectors: RwLock::default(),
            backlog: Mutex::default(),
        }
    }

    pub fn state(&self) -> ModelState {
        match self.model.get() {
            _ if self.source == ModelSource::None => ModelState::Off,
            Some(_) => ModelState::Ready,
            None if self.has_failed.load(Relaxed) => ModelState::Failed,
            None => ModelState::Loading,
        }
    }

    /// How many listed templates wait to be embedded.
    pub fn pending(&self, view: &View) -> usize {
        match self.state() {
            ModelState::Off | ModelState::Failed => 0,
            ModelState::Loading => view.listed_count(),
            ModelState::Ready => {
                let backlog = self.backlog.lock();
                backlog.queue.len() + self.unqueued(&view.catalogue, &backlog).len()
            }
        }
    }

    /// The templates that have lacked a vector since the backlog was brought up to date.
    fn unqueued(&self, catalogue: &Catalogue, backlog: &Backlog) -> Vec<DocId> {
        let vectors = self.vectors.read();
        let lacks = |id: &DocId| {
            catalogue.get(id).and_then(|it| text_of(it)).is_some_and(|it| !vectors.contains(it))
        };
        let changed = catalogue.changed_since(backlog.revision);
        changed.filter(|id| !backlog.queued.contains(id) && lacks(id)).cloned().collect()
    }

    /// Whether the model would add to what a query's words found. Nonsense means nothing to it, yet
    /// is always near something.
    pub fn is_needed(&self, reading: &Reading) -> bool {
        let Some(model) = self.model.get().filter(|_| !reading.is_name) else { return false };
        let is_word = |term: &&super::matching::Term| {
            model.tokenizer.knows(&term.word.text) || (!term.is_guess && term.word.text.is_ascii())
        };
        2 * reading.terms.iter().filter(is_word).count() >= reading.terms.len().max(1)
    }

    /// It blocks for a few milliseconds if the model is needed. `reading` is of `text`.
    pub fn matches(&self, index: &IndexSnapshot, text: &str, mut reading: Reading) -> Matches {
        let Some(model) = self.model.get().filter(|_| self.is_needed(&reading)) else {
            return index.by_words(reading);
        };
        let query = match model.query(&text[..text.floor_char_boundary(2_000)]) {
            Ok(query) => query,
            Err(error) => {
                tracing::error!("The search model failed on a query: {error}");
                return index.by_words(reading);
            }
        };
        // "dinner" is no slip for "winner".
        for term in reading
            .terms
            .iter_mut()
            .filter(|it| it.is_guess && model.tokenizer.knows(&it.word.text))
        {
            (term.docs, term.wholly_named) = Default::default();
        }
        let vectors = self.vectors.read();
        let places = index
            .records()
            .map(|(doc, record, gist)| (doc, vectors.place(&gist.vector, &record.text)));
        let places: Vec<_> = places.collect();
        let cosines = vectors.cosines(&query, places.iter().filter_map(|(_, place)| *place));
        drop(vectors);
        let cosines =
            places.into_iter().map(|(doc, place)| (doc, place.map(|at| cosines[at as usize])));
        index.by_words_and_meaning(reading, cosines)
    }

    pub(super) fn likeness(&self, index: &IndexSnapshot, docs: [u32; 2]) -> Option<f32> {
        let vectors = self.vectors.read();
        let [one, other] =
            docs.map(|doc| vectors.place(&index.gist(doc).0.vector, &index.record(doc).text));
        Some(vectors.at(one?).cosine(vectors.at(other?)))
    }

    /// Follows `views` until they end, and keeps the vectors in the file at `path`.
    pub async fn run(self: Arc<Self>, views: watch::Receiver<Arc<View>>, path: PathBuf) {
        if self.source == ModelSource::None {
            return;
        }
        let patience =
            ExponentialBuilder::new().with_max_delay(MAX_RETRY_DELAY).without_max_times();
        let load = || self.load(views.clone(), path.clone());
        let note = |error: &anyhow::Error, _| {
            if !self.has_failed.swap(true, Relaxed) {
                tracing::warn!(
                    "The search model failed, so search goes by words until it loads: {error:#}"
                );
            }
        };
        if let Ok(file) = load.retry(patience.with_factor(4.0)).notify(note).await
            && let Err(error) = self.follow(views, file).await
        {
            tracing::warn!(
                "Embedding failed, so new templates are found by their words: {error:#}"
            );
        }
    }

    async fn load(
        self: &Arc<Self>,
        mut views: watch::Receiver<Arc<View>>,
        path: PathBuf,
    ) -> anyhow::Result<VectorFile> {
        let tokenizer = files::TOKENIZER.get(&self.source).await?;
        let weights = files::WEIGHTS.get(&self.source).await?;
        let view = Arc::clone(&*views.wait_for(|view| view.catalogue.is_whole()).await?);
        let meaning = Arc::clone(self);
        spawn_blocking(move || {
            let model = Model::load(weights, &tokenizer)?;
            let wanted: HashSet<_> =
                view.catalogue.entries().filter_map(|it| text_of(it)).collect();
            let (file, vectors) = VectorFile::open(&path, |key| wanted.contains(&key))?;
            *meaning.vectors.write() = vectors;
            meaning.queue_changes(&view.catalogue);
            meaning.model.get_or_init(|| model);
            Ok(file)
        })
        .await?
    }

    fn queue_changes(&self, catalogue: &Catalogue) {
        let mut backlog = self.backlog.lock();
        // The database was restored from a backup.
        if catalogue.revision() < backlog.revision {
            backlog.revision = Revision::default();
        }
        let new = self.unqueued(catalogue, &backlog);
        backlog.queued.extend(new.iter().cloned());
        // The latest first, so that a new release need not wait for a whole catalogue.
        new.into_iter().rev().for_each(|id| backlog.queue.push_front(id));
        backlog.revision = catalogue.revision();
    }

    async fn follow(
        self: &Arc<Self>,
        mut views: watch::Receiver<Arc<View>>,
        mut file: VectorFile,
    ) -> anyhow::Result<()> {
        loop {
            let catalogue = views.borrow_and_update().catalogue.clone();
            self.queue_changes(&catalogue);
            let ids: Vec<DocId> =
                self.backlog.lock().queue.iter().take(8 * EMBEDDED_AT_ONCE).cloned().collect();
            let mut seen = HashSet::new();
            let entries = ids.iter().filter_map(|id| catalogue.get(id));
            let texts =
                entries.filter_map(|entry| Some((text_of(entry)?, entry.template.clone()?)));
            let texts: Vec<_> = texts
                .filter(|(key, _)| !self.vectors.read().contains(*key) && seen.insert(*key))
                .collect();
            drop(catalogue);
            let shares = texts.chunks(texts.len().div_ceil(EMBEDDED_AT_ONCE).max(1)).map(|share| {
                let (meaning, share) = (Arc::clone(self), share.to_vec());
                spawn_blocking(move || {
                    let embed = |(key, it): &(TextKey, Arc<Synopsis>)| {
                        Some((*key, meaning.model.get()?.template(&it.name, &it.summary)))
                    };
                    Vec::from_iter(share.iter().filter_map(embed))
                })
            });
            for (key, vector) in try_join_all(Vec::from_iter(shares)).await?.into_iter().flatten() {
                let vector = vector?;
                // It is only embedded again at the next start.
                drop(file.add(key, &vector));
                self.vectors.write().insert(key, vector);
            }
            {
                let mut backlog = self.backlog.lock();
                backlog.queue.drain(..ids.len());
                ids.iter().for_each(|id| drop(backlog.queued.take(id)));
            }
            if ids.is_empty() && views.changed().await.is_err() {
                return Ok(());
            }
        }
    }
}
