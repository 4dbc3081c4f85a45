//! A document's comments, with their edits and deletions.

use super::{BlobCache, Events, Fetcher, RefusalKind};
use crate::{
    net::gateway::EventKind,
    seed::{Blob, Cid},
};

/// Anyone can comment, so passing these is no failure, and leaves room for the document itself.
const MAX_COMMENTS: usize = 20_000;
const MAX_COMMENT_BYTES: usize = 64 << 10;
const MAX_WEIGHT_OF_COMMENTS: usize = 128 << 20;

impl<C: BlobCache> Fetcher<'_, C> {
    pub async fn comments(&mut self, is_caught_up: bool) {
        // No comment can hide a version.
        let obstacle = self.got.obstacle.clone();
        let held = self.got.held.blobs.iter().filter(|blob| matches!(blob, Blob::Comment(_)));
        let mut room = Room { count: MAX_COMMENTS, weight: MAX_WEIGHT_OF_COMMENTS };
        held.for_each(|comment| room.take(comment));
        let mut events = Events::new(EventKind::Comment, is_caught_up);
        while room.is_left()
            && let Some(cids) = self.next_page(&mut events).await
        {
            let reaches_the_known = cids.last().is_some_and(|cid| self.has_met(cid));
            self.keep_comments(cids, &mut room).await;
            if is_caught_up && reaches_the_known {
                break;
            }
        }

        // A reply names the version of its parent that it answered, which the feed may leave out.
        // Any commenter can name a blob that does not exist, so a miss is no failure either.
        let named = self
            .got
            .held
            .blobs
            .comments()
            .flat_map(|reply| [reply.thread_root, reply.reply_parent]);
        let parents: Vec<Cid> = named.flatten().collect();
        let error = self.got.error.take();
        self.keep_comments(parents, &mut room).await;
        (self.got.error, self.got.obstacle) = (error, obstacle);
    }

    async fn keep_comments(&mut self, cids: Vec<Cid>, room: &mut Room) {
        for blob in self.obtain(cids).await {
            if !matches!(blob, Blob::Comment(_)) || !room.is_left() {
                continue;
            }
            if blob.bytes().len() > MAX_COMMENT_BYTES {
                let reason = "it is a comment of more than 64 KiB".to_owned();
                self.refuse(blob.cid(), RefusalKind::Invalid, reason);
            } else {
                room.take(&blob);
                self.keep(blob);
            }
        }
    }
}

/// What a document's comments may still take.
struct Room {
    count: usize,
    weight: usize,
}

impl Room {
    fn take(&mut self, comment: &Blob) {
        self.count = self.count.saturating_sub(1);
        self.weight = self.weight.saturating_sub(comment.weight());
    }

    fn is_left(&self) -> bool {
        self.count > 0 && self.weight > 0
    }
}
