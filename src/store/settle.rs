//! The one way in which the catalogue changes: a transaction that holds the clock, works out the
//! standing of each document that it touched, and logs what is new.

use std::collections::{BTreeMap, HashMap};

use sqlx::{Any, AnyConnection, AnyPool, Transaction};

use super::{
    Derived, Result, Standing,
    blocks::Blocks,
    details::release_key,
    log::Logged,
    sql::{execute, insert, keys, optional_json, params, parse, select_in},
    standing::{Said, redirect_target},
};
use crate::seed::{DocId, Timestamp};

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

#[derive(Default)]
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
        let pointing = "SELECT id FROM entries WHERE redirect IN ({})";
        for (id,) in select_in::<(String,)>(db, pointing, keys(touched.0.keys())).await? {
            touched.perhaps(parse(&id)?);
        }
        let mut records: HashMap<DocId, Derived> = (touched.0.iter_mut())
            .filter_map(|(id, touch)| Some((id.clone(), touch.derived.take()?)))
            .collect();
        let ids: Vec<&DocId> = touched.0.keys().collect();
        add_records(db, ids.clone(), &mut records).await?;
        let said = read_claims(db, &ids, &records).await?;
        let targets = said.values().filter_map(|said| redirect_target(said)).collect();
        add_records(db, targets, &mut records).await?;
        let mut before = read_entries(db, &ids).await?;
        let blocks = Blocks::read(db).await?;

        let (mut entries, mut log) = (Vec::new(), Vec::new());
        for (id, touch) in &touched.0 {
            let Some(derived) = records.get(id) else { continue };
            let said = said.get(id).map_or(&[][..], Vec::as_slice);
            let mut before = before.remove(id).unwrap_or_default();
            let continues_at = |target: &DocId| match records.get(target) {
                Some(there) => derived.continues_in(there),
                // In a rebuild the target's turn may come later, and until then a move stands.
                None => {
                    before.logged.as_ref().is_some_and(|old| old.moved_to.as_ref() == Some(target))
                }
            };
            let standing = Standing::of(id, derived, said, &blocks, continues_at);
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

async fn read_claims(
    db: &mut AnyConnection,
    ids: &[&DocId],
    records: &HashMap<DocId, Derived>,
) -> Result<HashMap<DocId, Vec<Said>>> {
    let proven = records.iter().filter_map(|(id, derived)| {
        Some((id.clone(), vec![Said { gateway: None, claim: derived.gone.clone()? }]))
    });
    let mut said: HashMap<DocId, Vec<Said>> = proven.collect();
    let sql =
        "SELECT document, gateway, claim FROM sightings WHERE document IN ({}) AND claim <> ''";
    let rows: Vec<(String, String, String)> = select_in(db, sql, keys(ids.to_vec())).await?;
    for (id, gateway, claim) in rows {
        let claim = serde_json::from_str(&claim)?;
        said.entry(parse(&id)?).or_default().push(Said { gateway: Some(gateway), claim });
    }
    Ok(said)
}

async fn read_entries(db: &mut AnyConnection, ids: &[&DocId]) -> Result<HashMap<DocId, Before>> {
    type Row = (String, i64, String, i64, String, String);
    let sql = "SELECT id, first_seen, logged, logged_at, standing, redirect \
        FROM entries WHERE id IN ({})";
    let read = |(id, first_seen, logged, logged_at, standing, redirect): Row| {
        let logged = optional_json(&logged)?;
        Ok((parse(&id)?, Before { first_seen, logged, logged_at, standing, redirect }))
    };
    select_in(db, sql, keys(ids.to_vec())).await?.into_iter().map(read).collect()
}
