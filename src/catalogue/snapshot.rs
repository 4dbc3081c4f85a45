//! The catalogue in memory, as of one revision. Each is a snapshot that shares its structure with
//! the next, so a commit costs what it changes.

use std::{collections::BTreeSet, sync::Arc};

use imbl::{OrdMap, OrdSet};
use strum::{EnumCount, VariantArray};

use super::{
    Entry, Profile, Publisher, Revision, Scope, Seq, Status, StoredEntry, sharing::Sharing,
};
use crate::seed::{DocId, Principal, Timestamp};

#[derive(Clone, Default)]
pub struct Catalogue {
    scope: Arc<Scope>,
    source: Arc<str>,
    revision: Revision,
    seq: Seq,
    is_whole: bool,
    /// Every stored document. Those that are no template bear on those that are.
    slots: OrdMap<DocId, Slot>,
    by_revision: OrdSet<(Revision, DocId)>,
    /// Where each moved template is now, and where it was.
    moves: OrdSet<(DocId, DocId)>,
    first_crawl: Option<Timestamp>,
    publishers: OrdMap<Principal, Arc<Publisher>>,
    status_counts: [usize; Status::COUNT],
}

#[derive(Clone)]
struct Slot {
    revision: Revision,
    /// Kept only where types matter.
    profile: Option<Arc<Profile>>,
    entry: Option<Arc<Entry>>,
    is_covered: bool,
}

impl Catalogue {
    /// `origin` names the store and the build that its entries will come from.
    pub fn empty(origin: &str, scope: Scope) -> Self {
        let source = format!("{origin} {scope:?}").into();
        Self { scope: scope.into(), source, ..Self::default() }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Takes in new forms of some documents.
    pub fn apply(&mut self, mut documents: Vec<StoredEntry>) {
        documents.sort_by_key(|stored| !stored.id.path.is_home());
        let (mut ids, mut ancestors, mut sharing) =
            (BTreeSet::new(), Vec::new(), Sharing::default());
        for stored in documents {
            let stored = if self.scope.is_curated { stored.curated() } else { stored };
            let (id, revision, is_home) =
                (stored.id.clone(), stored.revision, stored.id.path.is_home());
            if is_home || !self.publishers.contains_key(&id.space) {
                let publisher = Publisher::of(
                    id.space,
                    is_home.then_some(&stored),
                    self.scope.trusted.contains(&id.space),
                );
                self.publishers.insert(id.space, publisher.into());
            }
            let types_matter = !self.scope.types.is_empty();
            ancestors.extend((is_home || types_matter).then(|| id.clone()));
            let profile = types_matter.then(|| Arc::new(stored.derived.profile.clone()));
            let publisher = Arc::clone(&self.publishers[&id.space]);
            let entry = Entry::of(stored, publisher, &mut sharing).map(Arc::new);
            self.put(&id, Slot { revision, profile, entry, is_covered: false });
            ids.insert(id);
        }
        let dependants = ancestors.iter().flat_map(|ancestor| self.slots_under(ancestor.clone()));
        ids.extend(dependants.map(|(id, _)| id.clone()));
        ids.iter().for_each(|id| self.link(id));
    }

    /// Records that every change up to here has been applied.
    pub fn reach(&mut self, revision: Revision, seq: Seq, is_whole: bool) {
        (self.revision, self.seq, self.is_whole) = (revision, seq, is_whole);
    }

    /// Gives an entry what it takes from its home document and its parent: a publisher and a type.
    fn link(&mut self, id: &DocId) {
        let home = self.slots.get(&DocId::home(id.space));
        let parent = self.scope.parent_of(id).and_then(|parent| self.slots.get(&parent));
        let inherited =
            parent.and_then(|parent| parent.profile.as_ref()?.children_schema.as_deref());
        let theirs = home.into_iter().chain(parent).map(|other| other.revision).max();
        let Some(mut slot) = self.slots.get(id).cloned() else { return };
        let Some(entry) = slot.entry.as_mut() else { return };
        slot.revision = slot.revision.max(theirs.unwrap_or_default());
        let publisher = &self.publishers[&id.space];
        if entry.revision != slot.revision || !Arc::ptr_eq(&entry.publisher, publisher) {
            let entry = Arc::make_mut(entry);
            (entry.revision, entry.publisher) = (slot.revision, Arc::clone(publisher));
        }
        let schema = slot.profile.as_ref().and_then(|own| own.schema.as_deref()).or(inherited);
        slot.is_covered = self.scope.has_space(id.space) && self.scope.has_type(schema);
        self.put(id, slot);
    }

    fn put(&mut self, id: &DocId, slot: Slot) {
        let (revision, status) = (slot.revision, slot.status());
        let moved = slot.moved_to().map(|target| (target.clone(), id.clone()));
        let old = self.slots.insert(id.clone(), slot);
        if let Some(target) = old.as_ref().and_then(Slot::moved_to) {
            self.moves.remove(&(target.clone(), id.clone()));
        }
        self.moves.extend(moved);
        old.iter().filter_map(Slot::status).for_each(|old| self.status_counts[old as usize] -= 1);
        status.into_iter().for_each(|status| self.status_counts[status as usize] += 1);
        let old = old.map(|old| old.revision);
        if old != Some(revision) {
            if let Some(old) = old {
                self.by_revision.remove(&(old, id.clone()));
            }
            self.by_revision.insert((revision, id.clone()));
        }
    }

    /// Whether it has every stored template. It has not while the store is first read, or while
    /// what another build stored is checked against this one's rules.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Tells one store, build and scope from another.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The last log entry that this snapshot reflects.
    pub fn seq(&self) -> Seq {
        self.seq
    }

    pub fn get(&self, id: &DocId) -> Option<&Arc<Entry>> {
        self.slots.get(id).and_then(Slot::covered)
    }

    /// Templates of every status, by address.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots.values().filter_map(Slot::covered)
    }

    /// Templates of every status, by address, from `first` on.
    pub fn entries_from(&self, first: DocId) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots.range(first..).filter_map(|(_, slot)| slot.covered())
    }

    pub fn listed(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries().filter(|entry| entry.state.status == Status::Listed)
    }

    pub fn status_counts(&self) -> [(Status, usize); Status::COUNT] {
        std::array::from_fn(|at| (Status::VARIANTS[at], self.status_counts[at]))
    }

    pub fn in_space(&self, space: Principal) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots_under(DocId::home(space)).filter_map(|(_, slot)| slot.covered())
    }

    /// A space's templates that are neither private nor blocked.
    pub fn shown_in(&self, space: Principal) -> impl Iterator<Item = &Arc<Entry>> {
        self.in_space(space).filter(|entry| !entry.state.is_concealed())
    }

    /// The addresses that changed after a revision, the latest first. [`Self::get`] may have
    /// nothing at some.
    pub fn changed_since(&self, revision: Revision) -> impl Iterator<Item = &DocId> {
        let changed = self.by_revision.iter().rev().take_while(move |(at, _)| *at > revision);
        changed.map(|(_, id)| id)
    }

    /// Where a template is now: itself, unless it moved. `None` if that is out of scope.
    pub fn destination<'a>(&'a self, entry: &'a Arc<Entry>) -> Option<&'a Arc<Entry>> {
        entry.state.moved_to.as_ref().map_or(Some(entry), |target| self.get(target))
    }

    /// The templates that have moved to an address.
    pub fn moved_to<'a>(&'a self, id: &'a DocId) -> impl Iterator<Item = &'a Arc<Entry>> {
        let moves = self.moves.range((id.clone(), DocId::home(id.space))..);
        moves.take_while(move |(target, _)| target == id).filter_map(|(_, source)| self.get(source))
    }

    /// When the marketplace's first crawl ended. The order in which it met templates was chance.
    pub fn first_crawl(&self) -> Option<Timestamp> {
        self.first_crawl
    }

    pub fn set_first_crawl(&mut self, end: Option<Timestamp>) {
        self.first_crawl = end;
    }

    /// A document, and those below its path.
    fn slots_under(&self, top: DocId) -> impl Iterator<Item = (&DocId, &Slot)> {
        let (space, path) = (top.space, top.path.clone());
        let prefixed =
            move |id: &DocId| id.space == space && id.path.as_str().starts_with(path.as_str());
        let slots = self.slots.range(top.clone()..);
        slots
            .take_while(move |(id, _)| prefixed(id))
            .filter(move |(id, _)| top.path.covers(&id.path))
    }
}

impl Slot {
    fn covered(&self) -> Option<&Arc<Entry>> {
        self.entry.as_ref().filter(|_| self.is_covered)
    }

    fn moved_to(&self) -> Option<&DocId> {
        self.covered()?.state.moved_to.as_ref()
    }

    fn status(&self) -> Option<Status> {
        self.covered().map(|entry| entry.state.status)
    }
}
