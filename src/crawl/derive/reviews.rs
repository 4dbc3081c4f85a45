//! From every version of every comment to the reviews that stand, in reading order.

use std::{cmp::Reverse, collections::HashMap};

use crate::{
    lint,
    seed::{Blob, BlobSet, Cid, Comment, CommentId, DocId, Document, Signed, Timestamp, Writers},
    store::Review,
};

struct Versions<'a> {
    first: &'a Signed<Comment>,
    newest: &'a Signed<Comment>,
    seen: Timestamp,
}

pub(super) fn derive(
    id: &DocId,
    blobs: &BlobSet,
    writers: &Writers,
    seen: impl Fn(Cid) -> Timestamp,
) -> Vec<Review> {
    let order = |comment: &&Signed<Comment>| (comment.ts(), comment.cid());
    let mut comments: HashMap<CommentId, Versions<'_>> = HashMap::new();
    for comment in blobs.comments() {
        let seen = seen(comment.cid());
        let all = comments.entry(comment.id).or_insert(Versions {
            first: comment,
            newest: comment,
            seen,
        });
        all.first = std::cmp::min_by_key(all.first, comment, order);
        all.newest = std::cmp::max_by_key(all.newest, comment, order);
        all.seen = all.seen.min(seen);
    }
    let id_at = |cid: Option<Cid>| match blobs.get(&cid?)? {
        Blob::Comment(comment) => Some(comment.id),
        _ => None,
    };
    // A commenter's own date only breaks ties, since anyone can claim any.
    let age = |id: CommentId| (comments.get(&id).map(|all| all.seen), id.created(), id);

    let stands = |all: &&Versions<'_>| {
        all.newest.target == *id && !all.newest.private && !all.newest.body.is_empty()
    };
    let review = |Versions { first, newest, seen }: &Versions<'_>| {
        let mut body = Document { content: newest.body.clone(), ..Document::default() };
        lint::mask(&mut body);
        let root = id_at(newest.thread_root.or(first.thread_root)).unwrap_or(newest.id);
        let review = Review {
            id: newest.id,
            cid: newest.cid(),
            version: newest.version.clone().or_else(|| first.version.clone()),
            seen: *seen,
            is_edited: newest.ts() > newest.id.created(),
            is_by_publisher: writers.chain(newest.signer()).is_some(),
            reply_to: id_at(newest.reply_parent.or(first.reply_parent)),
            body: body.content,
        };
        ((Reverse(age(root)), root != newest.id, age(newest.id)), review)
    };
    let mut reviews: Vec<_> = comments.values().filter(stands).map(review).collect();
    reviews.sort_unstable_by_key(|(place, _)| *place);
    reviews.into_iter().map(|(_, review)| review).collect()
}
