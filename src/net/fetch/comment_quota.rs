//! Which comments a document keeps. Each key has a share, so a flood crowds out only its sender.

use std::collections::HashMap;

use crate::{
    catalogue::Takedowns,
    seed::{Blob, BlobSet, Cid, CommentId, Principal, Timestamp, Writers},
};

const PER_KEY: Amount = Amount { count: 100, weight: 1 << 20 };
/// Once half of a document's room is taken, so that filling it takes thousands of keys.
const PER_KEY_WHEN_CROWDED: Amount = Amount { count: 2, weight: 8 << 10 };
const WEIGHT_PER_DOCUMENT: usize = 48 << 20;
/// A document's writers answer its reviews, and share this beside the others' room.
const FOR_WRITERS: Amount = Amount { count: 5_000, weight: 16 << 20 };

/// Of comments and their edits.
#[derive(Clone, Copy, Default)]
struct Amount {
    count: usize,
    weight: usize,
}

impl Amount {
    fn with(self, blob: &Blob) -> Self {
        Self { count: self.count + 1, weight: self.weight + blob.weight() }
    }

    fn fits(self, limit: Self) -> bool {
        self.count <= limit.count && self.weight <= limit.weight
    }
}

pub(super) struct CommentQuota<'a> {
    writers: Writers,
    takedowns: &'a Takedowns,
    room: Amount,
    by_key: HashMap<Principal, Amount>,
    by_others: Amount,
    by_writers: Amount,
    /// Each kept comment's newest version, and whether that deletes it.
    newest: HashMap<CommentId, (Timestamp, Cid, bool)>,
}

impl<'a> CommentQuota<'a> {
    /// `count` is the limit on the comments of all but the writers.
    pub(super) fn new(
        held: &BlobSet,
        writers: Writers,
        takedowns: &'a Takedowns,
        count: usize,
    ) -> Self {
        let (by_key, by_others, by_writers, newest) = Default::default();
        let room = Amount { count, weight: WEIGHT_PER_DOCUMENT };
        let mut quota = Self { writers, takedowns, room, by_key, by_others, by_writers, newest };
        for blob in held.iter().filter(|blob| matches!(blob, Blob::Comment(_))) {
            quota.note(blob);
            quota.charge(blob, PER_KEY);
        }
        quota
    }

    /// Whether to keep a new comment. One that deletes a kept comment always is.
    pub(super) fn admits(&mut self, blob: &Blob) -> bool {
        let Blob::Comment(comment) = blob else { return false };
        let deletes = comment.body.is_empty()
            && self.newest.get(&comment.id).is_some_and(|&(time, cid, is_deleted)| {
                !is_deleted && (time, cid) < (comment.ts(), comment.cid())
            });
        let half = Amount { count: self.room.count / 2, weight: self.room.weight / 2 };
        let share = if self.by_others.fits(half) { PER_KEY } else { PER_KEY_WHEN_CROWDED };
        let is_kept = self.charge(blob, share) || deletes;
        if is_kept {
            self.note(blob);
        }
        is_kept
    }

    /// Counts a comment, if there is room for it. A blocked key has none, and so takes none.
    fn charge(&mut self, blob: &Blob, share: Amount) -> bool {
        let key = blob.signer();
        let own = self.by_key.get(&key).copied().unwrap_or_default().with(blob);
        let (total, room, share) = match self.writers.chain(key) {
            Some(_) => (&mut self.by_writers, FOR_WRITERS, FOR_WRITERS),
            None => (&mut self.by_others, self.room, share),
        };
        let fits =
            own.fits(share) && total.with(blob).fits(room) && !self.takedowns.has_signer(key);
        if fits {
            *total = total.with(blob);
            self.by_key.insert(key, own);
        }
        fits
    }

    fn note(&mut self, blob: &Blob) {
        if let Blob::Comment(comment) = blob {
            let version = (comment.ts(), comment.cid(), comment.body.is_empty());
            let newest = self.newest.entry(comment.id).or_insert(version);
            *newest = version.max(*newest);
        }
    }
}
