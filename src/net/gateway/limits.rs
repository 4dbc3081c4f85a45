//! How much is taken from a gateway. Anyone can publish to one.

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// In one listing.
    pub documents: usize,
    pub documents_per_space: usize,
    /// Of one document: those with heads, and as many deletions and moves.
    pub refs: usize,
    /// Kept for one document, since a Capability may yet come.
    pub unauthorized_refs: usize,
    pub changes: usize,
    /// Of one kind, read for one document in one visit.
    pub events: usize,
    /// Of one document's blobs, by [`crate::seed::Blob`]'s weight.
    pub mebibytes: usize,
    /// On one document, by all but its writers.
    pub comments: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            documents: 1_000_000,
            documents_per_space: 10_000,
            refs: 10_000,
            unauthorized_refs: 1_000,
            changes: 50_000,
            events: 50_000,
            mebibytes: 768,
            comments: 20_000,
        }
    }
}
