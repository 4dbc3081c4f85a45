//! The one way in which the catalogue changes: a transaction that holds the clock, works out the
//! standing of each document that it touched, and logs what is new.

use std::collections::{BTreeMap, HashMap, HashSet};

use sqlx::{Any, AnyConnection, AnyPool, Transaction};

use super::{
    Derived, Result, Standing,
    blocks::Blocks,
    details::release_key,
    log::Logged,
    sql::{execute, insert, keys, optional_json, params, parse, select_in},
    standing::{Said, redirect_target},
};
use crate::{
    catalogue::trail,
    seed::{DocId, Timestamp},
};

pub(super) struct Edit {
    pub(super) tx: Transaction<'static, Any>,
    pub(super) now: Timestamp,
    revision: i64,
    seq: i64,
}

/// The documents that an edit touched, each with its record if the edit has that at hand.
#[derive(Default)]
pub(super) struct Touched(BTreeMap<DocId, Touch>);

#[derive(Default)]
struct Touch {
    derived: Option<Derived>,
    /// Whether followers must read it again even if its standing is the same.
    is_changed: bool,
}

impl Touched {
    pub(super) fn changed(&mut self, id: DocId, derived: Option<Derived>) {
        self.0.insert(id, Touch { derived, is_changed: true });
    }

    pub(super) fn perhaps(&mut self, id: DocId) {
        self.0.entry(id).or_default();
    }
}

#[derive(Clone, Default)]
struct Before {
    first_seen: i64,
    logged: Option<Logged>,
    logged_at: i64,
    standing: String,
    redirect: String,
}

impl Edit {
    pub(super) async fn begin(pool: &AnyPool) -> Result<Self> {
        let mut tx = pool.begin().await?;
        let tick = "UPDATE clock SET revision = revision + 1 RETURNING revision, seq";
        let (revision, seq) = sqlx::query_as(tick).fetch_one(&mut *tx).await?;
        Ok(Self { tx, now: Timestamp::now(), revision, seq })
    }

    pub(super) async fn finish(mut self, mut touched: Touched) -> Result<()> {
        let db = &mut *self.tx;
        let mut frontier: Vec<DocId> = touched.0.keys().cloned().collect();
        while !frontier.is_empty() {
            let pointing = "SELECT id FROM entries WHERE redirect IN ({})";
            let found = select_in::<(String,)>(db, pointing, keys(&frontier)).await?;
            frontier = found.iter().map(|(id,)| parse(id)).collect::<Result<_>>()?;
            frontier.retain(|id| !touched.0.contains_key(id));
            frontier.iter().for_each(|id| touched.perhaps(id.clone()));
        }
        let mut records: HashMap<DocId, Derived> = (touched.0.iter_mut())
            .filter_map(|(id, touch)| Some((id.clone(), touch.derived.take()?)))
            .collect();
        let (mut said, mut befores, mut obstacles) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        let mut frontier: Vec<DocId> = touched.0.keys().cloned().collect();
        let mut read: HashSet<DocId> = HashSet::new();
        while !frontier.is_empty() {
            let ids: Vec<&DocId> = frontier.iter().collect();
            add_records(db, ids.clone(), &mut records).await?;
            add_claims(db, &ids, &records, &mut said, &mut obstacles).await?;
            add_entries(db, &ids, &mut befores).await?;
            read.extend(frontier.iter().cloned());
            let targets = frontier.iter().filter_map(|id| redirect_target(said.get(id)?));
            frontier = targets.filter(|target| !read.contains(*target)).cloned().collect();
        }
        let blocks = Blocks::read(db).await?.spread(db, &Vec::from_iter(touched.0.keys())).await?;

        let (mut entries, mut log) = (Vec::new(), Vec::new());
        for (id, touch) in &touched.0 {
            let Some(derived) = records.get(id) else { continue };
            let trail = trail(id, |at| redirect_target(said.get(at)?));
            let mut before = befores.get(id).cloned().unwrap_or_default();
            let moved_before = before.logged.as_ref().and_then(|old| old.moved_to.as_ref());
            let continues_at = |target: &&DocId| match records.get(*target) {
                Some(there) => {
                    let was_listed = befores.get(*target).is_some_and(|it| it.first_seen != 0);
                    derived.continues_in(there) && (was_listed || !said.contains_key(*target))
                }
                // In a rebuild the target's turn may come later, and until then a move stands.
                None => moved_before == Some(target),
            };
            let destination = trail.iter().copied().rfind(continues_at);
            let said = said.get(id).map_or(&[][..], Vec::as_slice);
            let mut standing = Standing::of(id, derived, said, &blocks, destination);
            standing.obstacle = obstacles.remove(id);
            // The log told of a further move at the address that it left.
            if let Some(old) = &mut before.logged
                && old.moved_to.as_ref().is_some_and(|target| trail.contains(&target))
                && standing.moved_to.is_some()
            {
                old.moved_to.clone_from(&standing.moved_to);
            }
            let standing_json = serde_json::to_string(&standing)?;
            let redirect = redirect_target(said).map(DocId::to_string).unwrap_or_default();
            if !touch.is_changed && before.standing == standing_json && before.redirect == redirect
            {
                continue;
            }
            // What was gone before Seedrack met it never enters, so the catalogue does not depend
            // on whether a gateway's listing still mentions it.
            let is_present = standing.withdrawal.is_none() && !derived.releases.is_empty();
            if before.first_seen == 0 && is_present {
                before.first_seen = self.now.0;
            }
            let mut logged = String::new();
            if before.first_seen != 0 {
                let after = Logged::of(&standing, &derived.releases);
                for (event, version) in after.events_since(before.logged.as_ref()) {
                    self.seq += 1;
                    before.logged_at = self.now.0;
                    let version = version.map(ToString::to_string).unwrap_or_default();
                    log.push(params![self.seq, self.now, id, event.as_str(), version]);
                }
                logged = serde_json::to_string(&after)?;
            }
            let shown = standing.shown(&derived.releases).map(|at| &derived.releases[at].version);
            let shown = shown.map(|version| release_key(id, version)).unwrap_or_default();
            let Self { revision, .. } = self;
            let Before { first_seen, logged_at, .. } = before;
            entries.push(params![
                id,
                revision,
                first_seen,
                logged,
                logged_at,
                standing_json,
                shown,
                redirect
            ]);
        }
        let upsert = "INSERT INTO entries VALUES {} ON CONFLICT (id) DO UPDATE SET \
            revision = excluded.revision, first_seen = excluded.first_seen, \
            logged = excluded.logged, logged_at = excluded.logged_at, \
            standing = excluded.standing, shown = excluded.shown, redirect = excluded.redirect";
        insert(db, upsert, entries).await?;
        if !log.is_empty() {
            insert(db, "INSERT INTO log VALUES {}", log).await?;
            execute(db, "UPDATE clock SET seq = $1", params![self.seq]).await?;
        }
        Ok(self.tx.commit().await?)
    }
}

/// A record that another build wrote is left for the rebuild, which settles it.
async fn add_records(
    db: &mut AnyConnection,
    mut ids: Vec<&DocId>,
    records: &mut HashMap<DocId, Derived>,
) -> Result<()> {
    ids.retain(|id| !records.contains_key(id));
    let sql = "SELECT id, derived FROM documents WHERE id IN ({})";
    for (id, derived) in select_in::<(String, String)>(db, sql, keys(ids)).await? {
        if let Ok(derived) = serde_json::from_str(&derived) {
            records.insert(parse(&id)?, derived);
        }
    }
    Ok(())
}

/// A signed deletion or move outweighs any gateway's word.
async fn add_claims(
    db: &mut AnyConnection,
    ids: &[&DocId],
    records: &HashMap<DocId, Derived>,
    said: &mut HashMap<DocId, Vec<Said>>,
    obstacles: &mut HashMap<DocId, String>,
) -> Result<()> {
    let sql = "SELECT document, gateway, claim, obstacle FROM sightings \
        WHERE document IN ({}) AND (claim <> '' OR obstacle IS NOT NULL) ORDER BY gateway";
    let rows: Vec<(String, String, String, Option<String>)> =
        select_in(db, sql, keys(ids.to_vec())).await?;
    for (id, gateway, claim, obstacle) in rows {
        let id: DocId = parse(&id)?;
        obstacles.extend(obstacle.map(|obstacle| (id.clone(), obstacle)));
        if let Some(claim) = optional_json(&claim)? {
            said.entry(id).or_default().push(Said { gateway: Some(gateway), claim });
        }
    }
    for id in ids {
        if let Some(claim) = records.get(id).and_then(|derived| derived.gone.clone()) {
            said.insert((*id).clone(), vec![Said { gateway: None, claim }]);
        }
    }
    Ok(())
}

async fn add_entries(
    db: &mut AnyConnection,
    ids: &[&DocId],
    entries: &mut HashMap<DocId, Before>,
) -> Result<()> {
    type Row = (String, i64, String, i64, String, String);
    let sql = "SELECT id, first_seen, logged, logged_at, standing, redirect \
        FROM entries WHERE id IN ({})";
    let rows: Vec<Row> = select_in(db, sql, keys(ids.to_vec())).await?;
    for (id, first_seen, logged, logged_at, standing, redirect) in rows {
        let logged = optional_json(&logged)?;
        entries.insert(parse(&id)?, Before { first_seen, logged, logged_at, standing, redirect });
    }
    Ok(())
}
