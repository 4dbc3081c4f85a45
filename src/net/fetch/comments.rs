//! A document's comments, with their edits and deletions.

use std::collections::HashMap;

use super::{BlobCache, Events, Fetcher, RefusalKind, comment_quota::CommentQuota};
use crate::{
    catalogue::Takedowns,
    net::gateway::EventKind,
    seed::{Blob, Cid, Writers},
};

const MAX_COMMENT_BYTES: usize = 64 << 10;
/// Those that are turned away are in memory only this many at a time.
const AT_ONCE: usize = 32;

impl<C: BlobCache> Fetcher<'_, C> {
    /// `last_comment` is [`super::Fetched::last_comment`] of the visit before.
    pub async fn comments(
        &mut self,
        is_caught_up: bool,
        last_comment: Option<Cid>,
        takedowns: &Takedowns,
    ) {
        // No comment can hide a version.
        let obstacle = self.got.obstacle.clone();
        let (mut named, mut events) = (Vec::new(), Events::new(EventKind::Comment, is_caught_up));
        while let Some(cids) = self.next_page(&mut events).await {
            let is_last = match last_comment {
                Some(last) => cids.contains(&last),
                None => is_caught_up && cids.last().is_some_and(|cid| self.has_met(cid)),
            };
            named.extend(cids.into_iter().take_while(|cid| Some(*cid) != last_comment));
            if is_last {
                break;
            }
        }
        let (held, limit) = (&self.got.held.blobs, self.gateway.limits().comments);
        let mut quota = CommentQuota::new(held, Writers::of(self.id, held), takedowns, limit);
        let newest = named.first().copied();
        // Oldest first, so that the earliest keep their room and a deletion follows its comment.
        named.reverse();
        let kept_all = self.keep_comments(&named, &mut quota).await;
        let is_walked = self.got.error.is_none() && (last_comment.is_some() || !kept_all);
        self.got.last_comment = newest.filter(|_| is_walked).or(last_comment);

        // A reply names the version of its parent that it answered, which the feed may leave out.
        // Any commenter can name a blob that does not exist, so a miss is no failure either.
        let replies = self.got.held.blobs.comments();
        let parents: Vec<Cid> =
            replies.flat_map(|it| [it.thread_root, it.reply_parent]).flatten().collect();
        let error = self.got.error.take();
        self.keep_comments(&parents, &mut quota).await;
        (self.got.error, self.got.obstacle) = (error, obstacle);
    }

    /// In their order. Gives whether the quota had room for all.
    async fn keep_comments(&mut self, cids: &[Cid], quota: &mut CommentQuota<'_>) -> bool {
        let mut kept_all = true;
        for some in cids.chunks(AT_ONCE) {
            let blobs = self.obtain(some.to_vec()).await.into_iter();
            let mut blobs: HashMap<Cid, Blob> = blobs.map(|blob| (blob.cid(), blob)).collect();
            // What is turned away takes no memory, unless it has stopped the fetch.
            let is_spent = self.is_spent();
            for blob in some.iter().filter_map(|cid| blobs.remove(cid)) {
                if blob.bytes().len() > MAX_COMMENT_BYTES {
                    let reason = "it is a comment of more than 64 KiB".to_owned();
                    self.refuse(blob.cid(), RefusalKind::Invalid, reason);
                } else if quota.admits(&blob) {
                    self.keep(blob);
                    continue;
                } else {
                    kept_all = false;
                }
                self.got.weight -= if is_spent { 0 } else { blob.weight() };
            }
        }
        kept_all
    }
}
