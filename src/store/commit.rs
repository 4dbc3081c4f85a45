//! Writing what the crawler found. A document's blobs, releases and log entries commit together,
//! and the outcomes that wait at the same moment share one transaction.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use sqlx::{AnyConnection, AnyPool};
use tokio::sync::{Notify, mpsc, oneshot};

use super::{
    DERIVATION, Result, Store, StoreError,
    documents::Stamp,
    reviews,
    sql::{Param, delete_in, insert, keys, params, row, select_in},
    transaction::{Touch, Transaction},
    visits::{self, Visit},
};
use crate::{
    catalogue::{Derivation, Derived, PackedDetail, PartHash},
    seed::{Blob, Cid, DocId, Timestamp},
};

const MAX_BATCH: usize = 256;

pub struct Outcome {
    pub id: DocId,
    pub content: Option<Content>,
    pub visit: Option<Visit>,
}

/// New blobs, and what the document's blobs now give.
pub struct Content {
    /// The stamp of what was held when this was derived.
    pub stamp: Option<Stamp>,
    pub blobs: Vec<Blob>,
    /// Comments that another build stored, perhaps without marking them as such.
    pub unmarked_comments: Vec<Cid>,
    pub seen: Timestamp,
    pub derivation: Derivation,
}

row!(
    struct StampRow {
        id: DocId,
        stamp: Stamp,
    }
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Committed {
    Yes,
    /// Another commit came first. Read what is held, and derive again.
    Overtaken,
}

pub(super) type Request = (Outcome, oneshot::Sender<Result<Committed>>);

impl Store {
    pub async fn commit(&self, outcome: Outcome) -> Result<Committed> {
        let closed = || StoreError::Database("it is closed".to_owned());
        let (reply, answer) = oneshot::channel();
        self.committer.send((outcome, reply)).map_err(|_| closed())?;
        answer.await.map_err(|_| closed())?
    }
}

/// The queue is as long as there are documents in hand, since each waits for its answer.
pub(super) fn spawn(pool: AnyPool, written: Arc<Notify>) -> mpsc::UnboundedSender<Request> {
    let (sender, mut receiver) = mpsc::unbounded_channel::<Request>();
    tokio::spawn(async move {
        let mut batch = Vec::new();
        while !batch.is_empty() || receiver.recv_many(&mut batch, MAX_BATCH).await > 0 {
            let mut ids = HashSet::new();
            let firsts = batch.extract_if(.., |(outcome, _)| ids.insert(outcome.id.clone()));
            let (outcomes, replies): (Vec<_>, Vec<_>) = firsts.unzip();
            let results = write(&pool, outcomes).await;
            written.notify_one();
            for (place, reply) in replies.into_iter().enumerate() {
                // Nobody waits if the crawl was stopped.
                let _ = reply.send(results.as_ref().map(|all| all[place]).map_err(Clone::clone));
            }
        }
    });
    sender
}

async fn write(pool: &AnyPool, outcomes: Vec<Outcome>) -> Result<Vec<Committed>> {
    let mut transaction = Transaction::begin(pool).await?.in_charge()?;
    let sql = "SELECT id, stamp FROM documents WHERE id IN ({})";
    let stamps =
        select_in(&mut transaction.db, sql, keys(outcomes.iter().map(|it| &it.id))).await?;
    let stamps: HashMap<_, _> =
        stamps.into_iter().map(|StampRow { id, stamp }| (id, stamp)).collect();

    let (mut rows, mut results, mut visits) = (Rows::default(), Vec::new(), Vec::new());
    for Outcome { id, content, visit } in outcomes {
        if content.as_ref().is_some_and(|content| content.stamp.as_ref() != stamps.get(&id)) {
            results.push(Committed::Overtaken);
            continue;
        }
        results.push(Committed::Yes);
        let derived = content.map(|content| rows.add(&id, content)).transpose()?;
        let touch = if derived.is_some() { Touch::Changed } else { Touch::Affected };
        transaction.touch(id.clone(), touch, derived);
        visits.extend(visit.map(|visit| (id, visit)));
    }
    rows.write(&mut transaction.db).await?;
    visits::write(&mut transaction.db, visits).await?;
    transaction.commit().await.map(|()| results)
}

#[derive(Default)]
struct Rows {
    blobs: HashMap<Cid, [Param; 2]>,
    holdings: Vec<[Param; 4]>,
    documents: Vec<[Param; 4]>,
    versions: HashMap<Vec<u8>, [Param; 6]>,
    chunks: HashMap<PartHash, [Param; 3]>,
    reviews: Vec<[Param; 6]>,
    reviewed: Vec<Param>,
}

impl Rows {
    fn add(&mut self, id: &DocId, content: Content) -> Result<Derived> {
        let (name, Derivation { derived, details, reviews, .. }) =
            (&*id.to_string(), content.derivation);
        for blob in &content.blobs {
            self.blobs.entry(blob.cid()).or_insert_with(|| params![blob.cid(), &blob.bytes()[..]]);
            let is_comment = i64::from(matches!(blob, Blob::Comment(_)));
            self.holdings.push(params![name, blob.cid(), content.seen, is_comment]);
        }
        let marks =
            content.unmarked_comments.iter().map(|&cid| params![name, cid, content.seen, 1]);
        self.holdings.extend(marks);
        let stamp = content.stamp.map_or(1, |Stamp(writes)| writes + 1);
        self.documents.push(params![name, stamp, DERIVATION, serde_json::to_string(&derived)?]);
        for PackedDetail { key, verdict, template, head, tail } in details.releases {
            self.versions
                .insert(key.clone(), params![key, DERIVATION, verdict, template, head, tail]);
        }
        let chunks = details.parts.into_iter();
        self.chunks.extend(chunks.map(|(hash, data)| (hash, params![&hash[..], DERIVATION, data])));
        if let Some(reviews) = reviews {
            self.reviewed.extend(content.stamp.map(|_| name.into()));
            self.reviews.extend(reviews::rows(name, &reviews)?);
        }
        Ok(derived)
    }

    async fn write(self, db: &mut AnyConnection) -> Result<()> {
        delete_in(db, "DELETE FROM reviews WHERE document IN ({})", self.reviewed).await?;
        // The update mends a stored blob that was damaged.
        let sql = "INSERT INTO blobs (cid, data) VALUES {} \
            ON CONFLICT (cid) DO UPDATE SET data = excluded.data WHERE blobs.data <> excluded.data";
        insert(db, sql, self.blobs.into_values().collect()).await?;
        let sql = "INSERT INTO holdings (document, cid, seen, is_comment) VALUES {} \
            ON CONFLICT (document, cid) DO UPDATE SET is_comment = excluded.is_comment";
        insert(db, sql, self.holdings).await?;
        let sql = "INSERT INTO documents (id, stamp, derivation, derived) VALUES {} \
            ON CONFLICT (id) DO UPDATE SET \
            stamp = excluded.stamp, derivation = excluded.derivation, derived = excluded.derived";
        insert(db, sql, self.documents).await?;
        let sql = "INSERT INTO reviews (document, place, id, signer, is_reply, review) VALUES {}";
        insert(db, sql, self.reviews).await?;
        let sql = "INSERT INTO versions (key, derivation, verdict, template, head, tail) VALUES {} \
            ON CONFLICT (key) DO UPDATE SET derivation = excluded.derivation, verdict = excluded.verdict, \
            template = excluded.template, head = excluded.head, tail = excluded.tail \
            WHERE versions.derivation <> excluded.derivation";
        insert(db, sql, self.versions.into_values().collect()).await?;
        let sql = "INSERT INTO chunks (hash, derivation, data) VALUES {} ON CONFLICT (hash) DO UPDATE \
            SET derivation = excluded.derivation WHERE chunks.derivation <> excluded.derivation";
        insert(db, sql, self.chunks.into_values().collect()).await
    }
}
