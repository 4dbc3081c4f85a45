//! Reviews: the verified comments on a template.

use serde::{Deserialize, Serialize};

use super::{
    Entry, Result, Store,
    sql::{Param, params, select},
};
use crate::seed::{Block, Cid, CommentId, Timestamp, Version};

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
    pub body: Vec<Block>,
}

/// The thread first seen last comes first, and a thread's replies follow its first comment.
#[derive(Clone, Debug, Default)]
pub struct Reviews {
    pub total: usize,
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
        let sql = concat!("SELECT COUNT(*) ", unblocked_reviews!());
        let (total,): (i64,) = select(db, sql, params![&entry.id]).await?.pop().unwrap_or_default();
        let [offset, limit] = [offset, limit].map(|count| i64::try_from(count).unwrap_or(total));
        let sql =
            concat!("SELECT review ", unblocked_reviews!(), " ORDER BY place LIMIT $2 OFFSET $3");
        let rows: Vec<(String,)> = select(db, sql, params![&entry.id, limit, offset]).await?;
        let items = rows.iter().map(|(review,)| Ok(serde_json::from_str(review)?));
        Ok(Reviews { total: total.unsigned_abs() as usize, items: items.collect::<Result<_>>()? })
    }
}

pub(super) fn rows(document: &str, reviews: &[Review]) -> Result<Vec<[Param; 5]>> {
    let row = |(place, review): (i64, &Review)| {
        let (id, signer) = (review.id.to_string(), review.id.signer.to_string());
        Ok(params![document, place, id, signer, serde_json::to_string(review)?])
    };
    (0..).zip(reviews).map(row).collect()
}
