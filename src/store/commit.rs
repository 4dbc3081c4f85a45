//! Writing what the crawler found. A document's blobs, releases and log entries commit together,
//! and the outcomes that wait at the same moment share one transaction.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use sqlx::{AnyConnection, AnyPool};
use tokio::sync::{Notify, mpsc, oneshot};

use super::{
    DERIVATION, Derived, Details, Refusal, Result, Review, Sighting, Store, StoreError, gateways,
    reviews,
    settle::{Edit, Touched},
    sightings,
    sql::{Param, delete_in, insert, keys, params, parse, select_in},
};
use crate::seed::{Blob, Cid, DocId, Timestamp};

const MAX_BATCH: usize = 256;

pub struct Outcome {
    pub id: DocId,
    pub content: Option<Content>,
    pub visit: Option<Visit>,
}

/// New blobs, and what the document's blobs now give.
pub struct Content {
    /// The stamp of what was held when this was derived.
    pub stamp: i64,
    pub blobs: Vec<Blob>,
    pub seen: Timestamp,
    pub derived: Derived,
    /// Of the releases that were not derived before.
    pub details: Details,
    /// Whether every release was derived anew.
    pub is_rebuilt: bool,
    /// In reading order. `None` if they are as before.
    pub reviews: Option<Vec<Review>>,
}

/// How asking one gateway went.
#[derive(Clone)]
pub struct Visit {
    pub gateway: String,
    pub sighting: Sighting,
    /// Set if the gateway said what the path holds: all the configured gateways. Only then is
    /// `sighting.gone` written, and the word of any other gateway no longer counts.
    pub supersedes_all_but: Option<Arc<[String]>>,
    pub refusals: Vec<Refusal>,
}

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
    let mut edit = Edit::begin(pool).await?;
    let sql = "SELECT id, stamp FROM documents WHERE id IN ({})";
    let ids = keys(outcomes.iter().map(|outcome| &outcome.id));
    let stamps: Vec<(String, i64)> = select_in(&mut edit.tx, sql, ids).await?;
    let stamps = stamps.into_iter().map(|(id, stamp)| Ok((parse(&id)?, stamp)));
    let stamps: HashMap<DocId, i64> = stamps.collect::<Result<_>>()?;

    let (mut rows, mut touched) = (Rows::default(), Touched::default());
    let (mut results, mut visits) = (Vec::new(), Vec::new());
    for Outcome { id, content, visit } in outcomes {
        let stamp = stamps.get(&id).copied().unwrap_or_default();
        if content.as_ref().is_some_and(|content| content.stamp != stamp) {
            results.push(Committed::Overtaken);
            continue;
        }
        results.push(Committed::Yes);
        match content {
            Some(content) => touched.changed(id.clone(), Some(rows.add(&id, content)?)),
            None => touched.perhaps(id.clone()),
        }
        visits.extend(visit.map(|visit| (id, visit)));
    }
    rows.write(&mut edit.tx).await?;
    sightings::write(&mut edit.tx, &visits).await?;
    gateways::write_refusals(&mut edit.tx, &visits).await?;
    edit.finish(touched).await.map(|()| results)
}

#[derive(Default)]
struct Rows {
    blobs: HashMap<Cid, [Param; 2]>,
    holdings: Vec<[Param; 3]>,
    documents: Vec<[Param; 4]>,
    details: Details,
    reviews: Vec<[Param; 5]>,
    rebuilt: Vec<Param>,
    reviewed: Vec<Param>,
}

impl Rows {
    fn add(&mut self, id: &DocId, content: Content) -> Result<Derived> {
        let name = &*id.to_string();
        for blob in &content.blobs {
            self.blobs.insert(blob.cid(), params![blob.cid(), &blob.bytes()[..]]);
            self.holdings.push(params![name, blob.cid(), content.seen]);
        }
        let derived = serde_json::to_string(&content.derived)?;
        self.documents.push(params![name, content.stamp + 1, DERIVATION, derived]);
        self.details.extend(content.details);
        let was_held = content.stamp > 0;
        self.rebuilt.extend((was_held && content.is_rebuilt).then(|| name.into()));
        if let Some(reviews) = content.reviews {
            self.reviewed.extend(was_held.then(|| name.into()));
            self.reviews.extend(reviews::rows(name, &reviews)?);
        }
        Ok(content.derived)
    }

    async fn write(self, db: &mut AnyConnection) -> Result<()> {
        delete_in(db, "DELETE FROM releases WHERE document IN ({})", self.rebuilt.clone()).await?;
        delete_in(db, "DELETE FROM parts WHERE document IN ({})", self.rebuilt).await?;
        delete_in(db, "DELETE FROM reviews WHERE document IN ({})", self.reviewed).await?;
        // The update mends a stored blob that was damaged.
        let blobs = "INSERT INTO blobs VALUES {} \
            ON CONFLICT (cid) DO UPDATE SET data = excluded.data WHERE blobs.data <> excluded.data";
        insert(db, blobs, self.blobs.into_values().collect()).await?;
        insert(db, "INSERT INTO holdings VALUES {} ON CONFLICT DO NOTHING", self.holdings).await?;
        let documents = "INSERT INTO documents VALUES {} ON CONFLICT (id) DO UPDATE SET \
            stamp = excluded.stamp, derivation = excluded.derivation, derived = excluded.derived";
        insert(db, documents, self.documents).await?;
        insert(db, "INSERT INTO reviews VALUES {}", self.reviews).await?;
        self.details.write(db).await
    }
}
