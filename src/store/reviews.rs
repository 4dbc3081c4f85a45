//! Reviews: the verified comments on a template.

use super::{
    Result, Store,
    sql::{Json, Param, params, select},
};
use crate::catalogue::{Entry, Review};

/// The thread first seen last comes first, and a thread's replies follow its first comment.
#[derive(Clone, Debug, Default)]
pub struct Reviews {
    pub total: usize,
    /// How many of those are replies.
    pub replies: usize,
    pub items: Vec<Review>,
}

macro_rules! unblocked_reviews {
    () => {
        "FROM reviews WHERE document = $1 \
        AND id NOT IN (SELECT target FROM blocks WHERE kind = 'review') \
        AND signer NOT IN (SELECT target FROM blocks WHERE kind = 'signer')"
    };
}

impl Store {
    pub async fn reviews(&self, entry: &Entry, offset: usize, limit: usize) -> Result<Reviews> {
        if !entry.has_reviews() {
            return Ok(Reviews::default());
        }
        let db = &mut *self.db().await?;
        let sql = concat!("SELECT COUNT(*) AS total ", unblocked_reviews!());
        let total: usize = select(db, sql, params![&entry.id]).await?.pop().unwrap_or_default();
        let sql = concat!("SELECT COUNT(*) AS total ", unblocked_reviews!(), " AND is_reply = 1");
        let replies = select(db, sql, params![&entry.id]).await?.pop().unwrap_or_default();
        let [offset, limit] = [offset, limit].map(|count| count.min(total) as i64);
        let sql =
            concat!("SELECT review ", unblocked_reviews!(), " ORDER BY place LIMIT $2 OFFSET $3");
        let rows: Vec<Json<Review>> = select(db, sql, params![&entry.id, limit, offset]).await?;
        Ok(Reviews { total, replies, items: rows.into_iter().map(|json| json.0).collect() })
    }
}

pub(super) fn rows(document: &str, reviews: &[Review]) -> Result<Vec<[Param; 6]>> {
    let row = |(place, review): (i64, &Review)| {
        let (id, signer) = (review.id.to_string(), review.id.signer.to_string());
        Ok(params![
            document,
            place,
            id,
            signer,
            i64::from(review.thread != review.id),
            serde_json::to_string(review)?
        ])
    };
    (0..).zip(reviews).map(row).collect()
}
