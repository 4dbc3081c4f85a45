//! The one way in which the catalogue changes: a transaction that holds the clock, gathers the
//! evidence on each document that it touched, and stores the transitions that follow from it.

use std::collections::{BTreeMap, HashMap};

use sqlx::{Any, AnyConnection, AnyPool};

use super::{
    DERIVATION, Result, Store, StoreError, curation,
    documents::DerivedRow,
    log::Clock,
    sql::{Json, execute, insert, keys, or_empty, params, row, select, select_in},
    takedowns,
};
use crate::{
    catalogue::{
        Claim, Derived, Event, Evidence, GatewayName, Logged, Record, Takedowns, Transition,
        version_key,
    },
    seed::{Cid, DocId, Timestamp, Version},
};

pub(super) struct Transaction {
    pub(super) db: sqlx::Transaction<'static, Any>,
    pub(super) now: Timestamp,
    /// What probes saw happen to touched templates.
    pub(super) observed: HashMap<DocId, Vec<Event>>,
    clock: Clock,
    touched: BTreeMap<DocId, Touch>,
    evidence: HashMap<DocId, Evidence>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touch {
    /// Followers must read it again, even if its state stays the same.
    Changed,
    /// Only its state may have changed.
    Affected,
}

row!(
    struct ClaimRow {
        document: DocId,
        gateway: GatewayName,
        claim: Option<Json<Claim>>,
        obstacle: Option<String>,
    }
);
row!(
    struct RecordRow {
        id: DocId,
        first_seen: Option<Timestamp>,
        logged: Option<Json<Logged>>,
        logged_at: Option<Timestamp>,
        standing: String,
        redirect: Option<DocId>,
    }
);

impl Transaction {
    pub(super) async fn begin(pool: &AnyPool) -> Result<Self> {
        let mut db = pool.begin().await?;
        let tick = "UPDATE clock SET revision = revision + 1, fence = fence + 1 RETURNING revision, seq, derivation";
        let (clock, (touched, evidence)) =
            (Clock::among(select(&mut db, tick, []).await?)?, Default::default());
        Ok(Self { db, now: Timestamp::now(), observed: HashMap::new(), clock, touched, evidence })
    }

    /// Refuses to go on if another build's rules now hold.
    pub(super) fn in_charge(self) -> Result<Self> {
        let is_in_charge = self.clock.derivation.as_ref().is_none_or(|rules| rules == DERIVATION);
        is_in_charge.then_some(self).ok_or(StoreError::Superseded)
    }

    /// `derived` spares reading what the caller has just written.
    pub(super) fn touch(&mut self, id: DocId, touch: Touch, derived: Option<Derived>) {
        self.evidence.insert(id.clone(), Evidence { derived, ..Evidence::default() });
        self.touched.insert(id, touch);
    }

    pub(super) async fn commit(mut self) -> Result<()> {
        self.touch_redirects().await?;
        let takedowns: Takedowns = takedowns::read_all(&mut self.db).await?.into_iter().collect();
        self.gather_evidence(&takedowns).await?;

        let (Clock { revision, mut seq, .. }, db) = (self.clock, &mut *self.db);
        let curated = curation::read(db, self.touched.keys()).await?;
        let (mut entries, mut log) = (Vec::new(), Vec::new());
        for (id, touch) in &self.touched {
            let Some(next) = Transition::of(id, &self.evidence, &takedowns, self.now) else {
                continue;
            };
            if *touch == Touch::Affected && next.record == self.evidence[id].record {
                continue;
            }
            let observed = self.observed.remove(id).unwrap_or_default();
            let mut tell = |is_curated: bool, events: Vec<_>, shown: &Option<Version>| {
                let observed = observed.iter().map(|&event| (event, shown.clone()));
                for (event, version) in
                    events.into_iter().chain(observed.filter(|_| shown.is_some()))
                {
                    seq.0 += 1;
                    log.push(params![
                        seq,
                        self.now,
                        id,
                        Event::to_string(&event),
                        or_empty(version),
                        i64::from(is_curated)
                    ]);
                }
            };
            tell(false, next.events, &next.shown);
            if let Some((before, approvals)) = curated.get(id)
                && let (Some(state), Some(derived)) =
                    (&next.record.state, &self.evidence[id].derived)
            {
                let step = before.step(approvals, state, &derived.releases, self.now);
                curation::write(db, id, &step, self.now).await?;
                tell(true, step.events, &step.shown);
            }
            let Record { first_seen, logged, logged_at, state, redirect } = next.record;
            let [first_seen, logged_at] = [first_seen, logged_at].map(Option::unwrap_or_default);
            let logged = or_empty(logged.as_ref().map(serde_json::to_string).transpose()?);
            let shown = next.shown.map(|version| version_key(&version)).unwrap_or_default();
            let state = serde_json::to_string(&state)?;
            entries.push(params![
                id,
                revision,
                first_seen,
                logged,
                logged_at,
                state,
                shown,
                or_empty(redirect)
            ]);
        }
        let upsert = "INSERT INTO entries \
            (id, revision, first_seen, logged, logged_at, standing, shown, redirect) VALUES {} \
            ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, \
            first_seen = excluded.first_seen, logged = excluded.logged, logged_at = excluded.logged_at, \
            standing = excluded.standing, shown = excluded.shown, redirect = excluded.redirect";
        insert(db, upsert, entries).await?;
        if !log.is_empty() {
            insert(
                db,
                "INSERT INTO log (seq, time, document, event, version, is_curated) VALUES {}",
                log,
            )
            .await?;
            execute(db, "UPDATE clock SET seq = $1", params![seq]).await?;
        }
        Ok(self.db.commit().await?)
    }

    /// Adds each document whose redirects lead through a touched one.
    async fn touch_redirects(&mut self) -> Result<()> {
        let mut ids: Vec<DocId> = self.touched.keys().cloned().collect();
        while !ids.is_empty() {
            let sql = "SELECT id FROM entries WHERE redirect IN ({})";
            ids = select_in(&mut self.db, sql, keys(&ids)).await?;
            ids.retain(|id| !self.touched.contains_key(id));
            ids.iter().for_each(|id| self.touch(id.clone(), Touch::Affected, None));
        }
        Ok(())
    }

    /// Of the touched documents, and of each address that their redirects lead through.
    async fn gather_evidence(&mut self, takedowns: &Takedowns) -> Result<()> {
        let (db, all) = (&mut *self.db, &mut self.evidence);
        for (id, evidence) in all.iter_mut() {
            for head in Vec::from_iter(takedowns.heads_in(id.space)) {
                let sql = "SELECT cid FROM holdings WHERE document = $1 AND cid = $2";
                evidence.blocked_heads.extend(select::<Cid, 2>(db, sql, params![id, head]).await?);
            }
        }
        let mut ids: Vec<DocId> = all.keys().cloned().collect();
        while !ids.is_empty() {
            read_evidence(db, &ids, all).await?;
            let targets: Vec<_> = ids.iter().filter_map(|id| all[id].departure()?.target).collect();
            ids = targets.into_iter().filter(|target| !all.contains_key(target)).collect();
            ids.sort_unstable();
            ids.dedup();
            all.extend(ids.iter().map(|id| (id.clone(), Evidence::default())));
        }
        Ok(())
    }
}

impl Store {
    /// Commits, and has followers read these documents again.
    pub(super) async fn commit_changed(
        &self,
        mut transaction: Transaction,
        documents: &[DocId],
    ) -> Result<()> {
        documents.iter().for_each(|id| transaction.touch(id.clone(), Touch::Changed, None));
        transaction.commit().await.inspect(|()| self.written.notify_one())
    }
}

async fn read_evidence(
    db: &mut AnyConnection,
    ids: &[DocId],
    all: &mut HashMap<DocId, Evidence>,
) -> Result<()> {
    let unread = keys(ids.iter().filter(|id| all[*id].derived.is_none()));
    let sql = "SELECT id, derived FROM documents WHERE id IN ({})";
    for row in select_in::<DerivedRow>(db, sql, unread).await? {
        let derived = row.derived();
        all.entry(row.id).or_default().derived = derived;
    }
    let sql = "SELECT document, gateway, NULLIF(claim, '') AS claim, obstacle FROM sightings \
        WHERE document IN ({}) AND (claim <> '' OR obstacle IS NOT NULL) ORDER BY gateway";
    for ClaimRow { document, gateway, claim, obstacle } in select_in(db, sql, keys(ids)).await? {
        let evidence = all.entry(document).or_default();
        evidence.obstacle = obstacle.or(evidence.obstacle.take());
        evidence.claims.extend(claim.map(|Json(claim)| (gateway, claim)));
    }
    let sql = "SELECT id, NULLIF(first_seen, 0) AS first_seen, NULLIF(logged, '') AS logged, \
        NULLIF(logged_at, 0) AS logged_at, standing, NULLIF(redirect, '') AS redirect \
        FROM entries WHERE id IN ({})";
    for row in select_in(db, sql, keys(ids)).await? {
        let RecordRow { id, first_seen, logged, logged_at, standing, redirect } = row;
        let (logged, state) = (logged.map(|json| json.0), serde_json::from_str(&standing).ok());
        all.entry(id).or_default().record =
            Record { first_seen, logged, logged_at, state, redirect };
    }
    Ok(())
}
