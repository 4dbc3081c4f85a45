//! From every version of every comment to the reviews that stand, in reading order.

use std::{cmp::Reverse, collections::HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    lint,
    seed::{
        Blob, BlobSet, Block, Cid, Comment, CommentId, DocId, Document, Signed, Timestamp, Version,
        Writers,
    },
};

/// The newest version of one comment, with its secrets masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Review {
    /// Holds the signer, and the time at which it claims to have been written.
    pub id: CommentId,
    pub cid: Cid,
    /// The version that it says it was written on.
    pub version: Option<Version>,
    /// When Seedrack first held it.
    pub seen: Timestamp,
    pub is_edited: bool,
    /// Whether its signer may write the template.
    pub is_by_publisher: bool,
    /// What it answers, which may since have been deleted or blocked.
    pub reply_to: Option<CommentId>,
    /// The review that its thread began with: itself, unless it is a reply.
    pub thread: CommentId,
    pub body: Vec<Block>,
}

impl Review {
    /// A new Capability can make a reviewer the publisher.
    pub fn depends_on(blob: &Blob) -> bool {
        matches!(blob, Blob::Comment(_) | Blob::Capability(_))
    }
}

pub(super) fn derive(
    id: &DocId,
    blobs: &BlobSet,
    writers: &Writers,
    seen: impl Fn(Cid) -> Timestamp,
) -> Vec<Review> {
    // Each comment's newest version, and when any version of it was first held.
    let mut comments: HashMap<CommentId, (&Signed<Comment>, Timestamp)> = HashMap::new();
    for comment in blobs.comments() {
        let (newest, first_seen) =
            comments.entry(comment.id).or_insert((comment, Timestamp(i64::MAX)));
        *newest = std::cmp::max_by_key(*newest, comment, |version| (version.ts(), version.cid()));
        *first_seen = seen(comment.cid()).min(*first_seen);
    }
    // A reply stays hidden until what it names is known.
    let named = |cid: Option<Cid>| match cid.map(|cid| blobs.get(&cid)) {
        None => Some(None),
        Some(Some(Blob::Comment(comment))) => Some(Some(comment.id)),
        Some(_) => None,
    };
    // A commenter's own date only breaks ties, since anyone can claim any.
    let age = |id: CommentId| (comments.get(&id).map(|(_, seen)| *seen), id.created(), id);

    let review = |&(comment, seen): &(&Signed<Comment>, Timestamp)| {
        if comment.target != *id || comment.private || comment.body.is_empty() {
            return None;
        }
        let root = named(comment.thread_root)?.unwrap_or(comment.id);
        let mut body = Document { content: comment.body.clone(), ..Document::default() };
        lint::mask(&mut body);
        let review = Review {
            id: comment.id,
            cid: comment.cid(),
            version: comment.version.clone(),
            seen,
            is_edited: comment.ts() > comment.id.created(),
            is_by_publisher: writers.chain(comment.signer()).is_some(),
            reply_to: named(comment.reply_parent)?,
            thread: root,
            body: body.content,
        };
        Some(((Reverse(age(root)), root != comment.id, age(comment.id)), review))
    };
    let mut reviews: Vec<_> = comments.values().filter_map(review).collect();
    reviews.sort_unstable_by_key(|(place, _)| *place);
    reviews.into_iter().map(|(_, review)| review).collect()
}
