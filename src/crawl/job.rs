//! What is known of a document before it is visited, and whether its space has room for it.

use crate::{
    seed::{DocId, Principal, Version},
    store::{Content, Sighting},
};

const MAX_DOCUMENTS_PER_SPACE: usize = 10_000;

pub(super) struct Job {
    pub(super) id: DocId,
    /// The state in which a sweep found it.
    pub(super) hint: Option<String>,
    /// The version that the gateway lists.
    pub(super) version: Option<Version>,
    /// Whether to ask the gateway if the document is gone.
    pub(super) asks: bool,
    pub(super) has_comments: bool,
    /// Whether a sweep no longer found it.
    pub(super) is_absent: bool,
    /// How many redirects led to it.
    pub(super) hops: usize,
    /// A document that is not held yet is stored only if it passes this.
    pub(super) only_if: Option<Box<Admission>>,
}

type Admission = dyn Fn(&Content) -> bool + Send + Sync;

impl Job {
    pub(super) fn new(id: DocId) -> Self {
        let (hint, version, asks, has_comments, is_absent, hops, only_if) = Default::default();
        Self { id, hint, version, asks, has_comments, is_absent, hops, only_if }
    }

    /// For a document of which nothing may be assumed.
    pub(super) fn thorough(id: DocId) -> Self {
        let is_home = id.path.is_home();
        Self { asks: !is_home, has_comments: !is_home, ..Self::new(id) }
    }

    /// Whether it lies between a template's old address and its new one, and so must be kept even
    /// if it has no blobs.
    pub(super) fn is_on_a_trail(&self, sighting: &Sighting) -> bool {
        self.hops > 0 && sighting.gone.is_some()
    }

    pub(super) fn absent(id: DocId) -> Self {
        Self { asks: true, is_absent: true, ..Self::new(id) }
    }
}

/// Counts one more document of a space, if the limit allows it.
pub(super) fn has_room(space: Principal, held: &mut usize) -> bool {
    *held += 1;
    if *held == MAX_DOCUMENTS_PER_SPACE + 1 {
        tracing::warn!(%space, "Space {space} has over {MAX_DOCUMENTS_PER_SPACE} templates; the rest are skipped");
    }
    *held <= MAX_DOCUMENTS_PER_SPACE
}
