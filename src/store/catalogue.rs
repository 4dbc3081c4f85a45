//! The catalogue in memory, as of one revision. Each is a snapshot, and shares its entries with
//! the next.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    DERIVATION, Derived, Entry, Probe, Publisher, Result, Scope, Standing, Status, Store,
    StoreError,
    sql::{optional_json, params, parse, select},
};
use crate::{
    seed::{DocId, Principal, Timestamp},
    template::Template,
};

/// About this many rows are read at a time, so that their text is never all in memory.
const ROWS_PER_READ: i64 = 512;

type Row = (String, i64, i64, i64, String, String, String, String, String);

#[derive(Clone)]
pub struct Catalogue {
    scope: Arc<Scope>,
    source: Arc<str>,
    revision: i64,
    seq: i64,
    /// Every stored document. Those that are no template bear on those that are.
    slots: BTreeMap<DocId, Slot>,
}

#[derive(Clone)]
struct Slot {
    entry: Arc<Entry>,
    is_covered: bool,
}

impl Catalogue {
    pub async fn load(store: &Store, scope: Scope) -> Result<Self> {
        let source = format!("{} {DERIVATION} {scope:?}", store.id).into();
        let empty =
            Self { scope: scope.into(), source, revision: 0, seq: 0, slots: BTreeMap::new() };
        Ok(empty.advanced(store).await?.unwrap_or(empty))
    }

    /// The next snapshot, or `None` if the store has not changed. Its revision is lower if the
    /// database was restored from a backup.
    pub async fn advanced(&self, store: &Store) -> Result<Option<Self>> {
        let (revision, seq) = store.clock().await?;
        if revision == self.revision {
            return Ok(None);
        }
        let mut next = if revision > self.revision {
            self.clone()
        } else {
            Self { revision: 0, slots: BTreeMap::new(), ..self.clone() }
        };
        let mut read = BTreeSet::new();
        // To the very end: a row that changes meanwhile moves past `revision`, and must not be lost.
        let mut after = next.revision;
        while let Some(through) = store.next_revisions(after).await? {
            for entry in store.entries(after, through).await? {
                read.insert(entry.id.clone());
                next.slots
                    .insert(entry.id.clone(), Slot { entry: entry.into(), is_covered: false });
            }
            after = through;
        }
        next.link(&read);
        (next.revision, next.seq) = (revision, seq);
        Ok(Some(next))
    }

    /// Gives each entry that was read, or whose home or parent was, its publisher and its type.
    fn link(&mut self, read: &BTreeSet<DocId>) {
        let has_dependants = |id: &&DocId| id.path.is_home() || !self.scope.types.is_empty();
        let spaces: BTreeSet<_> = read.iter().filter(has_dependants).map(|id| id.space).collect();
        let dependants = spaces.into_iter().flat_map(|space| self.slots_in(space));
        let mut ids: BTreeSet<DocId> = dependants.map(|slot| slot.entry.id.clone()).collect();
        ids.extend(read.iter().cloned());

        let mut publishers = HashMap::new();
        for id in ids {
            let stored = |id: DocId| self.slots.get(&id).map(|slot| &*slot.entry);
            let Some(entry) = stored(id.clone()) else { continue };
            let home = stored(DocId::home(id.space));
            let parent = self.scope.parent_of(&id).and_then(stored);
            let inherited =
                parent.and_then(|parent| parent.derived.profile.children_schema.as_deref());
            let schema = entry.derived.profile.schema.as_deref().or(inherited);
            let is_covered = entry.first_seen != Timestamp(0)
                && self.scope.has_space(id.space)
                && self.scope.has_type(schema);
            let publisher = publishers.entry(id.space).or_insert_with(|| publisher(id.space, home));
            let revisions = home.into_iter().chain(parent).map(|other| other.revision);
            let revision = revisions.fold(entry.revision, i64::max);
            if let Some(slot) = self.slots.get_mut(&id) {
                let entry = Arc::make_mut(&mut slot.entry);
                (entry.revision, entry.publisher) = (revision, Arc::clone(publisher));
                slot.is_covered = is_covered;
            }
        }
    }

    /// Tells one store, build and scope from another.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// The last log entry that this snapshot reflects.
    pub fn seq(&self) -> i64 {
        self.seq
    }

    pub fn get(&self, id: &DocId) -> Option<&Arc<Entry>> {
        self.slots.get(id).and_then(Slot::covered)
    }

    /// Templates of every status, by address.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots.values().filter_map(Slot::covered)
    }

    /// Likewise, from `first` on.
    pub fn entries_from(&self, first: DocId) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots.range(first..).filter_map(|(_, slot)| slot.covered())
    }

    pub fn listed(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries().filter(|entry| entry.standing.status == Status::Listed)
    }

    pub fn status_counts(&self) -> [(Status, usize); Status::ALL.len()] {
        let mut counts = Status::ALL.map(|status| (status, 0));
        self.entries().for_each(|entry| counts[entry.standing.status as usize].1 += 1);
        counts
    }

    pub fn in_space(&self, space: Principal) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots_in(space).filter_map(Slot::covered)
    }

    /// The addresses that changed after a revision. [`Self::get`] may have nothing at some.
    pub fn changed_since(&self, revision: i64) -> impl Iterator<Item = &DocId> {
        self.slots.iter().filter(move |(_, slot)| slot.entry.revision > revision).map(|(id, _)| id)
    }

    /// Where a template is now: itself, unless it moved. `None` if that is out of scope.
    pub fn destination<'a>(&'a self, entry: &'a Arc<Entry>) -> Option<&'a Arc<Entry>> {
        entry.standing.moved_to.as_ref().map_or(Some(entry), |target| self.get(target))
    }

    fn slots_in(&self, space: Principal) -> impl Iterator<Item = &Slot> {
        let slots = self.slots.range(DocId::home(space)..);
        slots.take_while(move |(id, _)| id.space == space).map(|(_, slot)| slot)
    }
}

impl Slot {
    fn covered(&self) -> Option<&Arc<Entry>> {
        self.is_covered.then_some(&self.entry)
    }
}

fn publisher(space: Principal, home: Option<&Entry>) -> Arc<Publisher> {
    let profile = home.map(|home| home.derived.profile.clone()).unwrap_or_default();
    let is_current =
        |probe: &Probe| profile.site_url.as_ref().is_some_and(|url| url.as_str() == probe.url);
    let site_probe = home.and_then(|home| home.site_probe.clone()).filter(is_current);
    Arc::new(Publisher {
        space,
        key: space.to_string().into(),
        name: profile.name,
        site_url: profile.site_url,
        site_probe,
    })
}

impl Store {
    /// The end of the next span of revisions that holds an entry.
    async fn next_revisions(&self, after: i64) -> Result<Option<i64>> {
        let sql = "SELECT COALESCE(MAX(revision), 0) FROM \
            (SELECT revision FROM entries WHERE revision > $1 ORDER BY revision LIMIT $2) AS span";
        let last = select(&mut *self.db().await?, sql, params![after, ROWS_PER_READ]).await?.pop();
        Ok(last.map(|(last,)| last).filter(|last| *last > after))
    }

    async fn entries(&self, after: i64, through: i64) -> Result<Vec<Entry>> {
        let sql = "SELECT e.id, e.revision, e.first_seen, e.logged_at, e.standing, d.derived, \
                COALESCE(r.template, ''), COALESCE(p.probe, ''), COALESCE(s.probe, '') \
            FROM entries e JOIN documents d ON d.id = e.id \
            LEFT JOIN releases r ON r.key = e.shown LEFT JOIN probes p ON p.document = e.id \
            LEFT JOIN site_probes s ON s.document = e.id \
            WHERE e.revision > $1 AND e.revision <= $2";
        let rows: Vec<Row> = select(&mut *self.db().await?, sql, params![after, through]).await?;
        let read = |row: Row| {
            // A replica of another build wrote it. The rebuild brings it back.
            read_entry(&row).inspect_err(|error| tracing::warn!("Skipping {}: {error}", row.0)).ok()
        };
        let entries =
            tokio::task::spawn_blocking(move || rows.into_par_iter().filter_map(read).collect());
        entries.await.map_err(|error| StoreError::Database(error.to_string()))
    }
}

fn read_entry(
    (id, revision, first_seen, logged_at, standing, derived, template, probe, site_probe): &Row,
) -> Result<Entry> {
    let id: DocId = parse(id)?;
    let standing: Standing = serde_json::from_str(standing)?;
    let mut derived: Derived = serde_json::from_str(derived)?;
    let mut recalled = Vec::new();
    if standing.is_concealed() {
        let exported =
            derived.releases.iter().filter(|release| release.verdict.suits_mcp_clients());
        recalled.extend(exported.map(|release| release.version.clone()));
        let profile = super::Profile { name: None, site_url: None, ..derived.profile };
        derived = Derived { profile, ..Derived::default() };
    }
    derived.releases.shrink_to_fit();
    for place in 1..derived.releases.len() {
        let (earlier, later) = derived.releases.split_at_mut(place);
        later[0].verdict.facts.share_with(&earlier[place - 1].verdict.facts);
    }
    let template: Option<Template> = optional_json(template)?;
    let url = template.as_ref().and_then(|template| template.service.as_ref());
    let is_current = |probe: &Probe| url.is_some_and(|service| service.url == probe.url);
    Ok(Entry {
        publisher: publisher(id.space, None),
        id,
        revision: *revision,
        first_seen: Timestamp(*first_seen),
        logged_at: Timestamp(*logged_at),
        recalled,
        probe: optional_json(probe)?.filter(|probe| !standing.is_concealed() && is_current(probe)),
        site_probe: optional_json(site_probe)?,
        standing,
        template: template.map(Arc::new),
        derived: derived.into(),
    })
}
