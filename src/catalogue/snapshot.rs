//! The catalogue in memory, as of one revision. Each is a snapshot, and shares its entries with
//! the next.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use strum::{EnumCount, VariantArray};

use super::{Entry, Publisher, Revision, Scope, Seq, Status, StoredEntry};
use crate::seed::{DocId, Principal};

#[derive(Clone)]
pub struct Catalogue {
    scope: Arc<Scope>,
    source: Arc<str>,
    revision: Revision,
    seq: Seq,
    /// Every stored document. Those that are no template bear on those that are.
    slots: BTreeMap<DocId, Slot>,
    publishers: BTreeMap<Principal, Arc<Publisher>>,
}

#[derive(Clone)]
struct Slot {
    revision: Revision,
    child_schema: Option<Arc<str>>,
    entry: Option<Arc<Entry>>,
    is_covered: bool,
}

impl Catalogue {
    /// `origin` names the store and the build that its entries will come from.
    pub fn empty(origin: &str, scope: Scope) -> Self {
        let (source, (revision, seq, slots, publishers)) =
            (format!("{origin} {scope:?}").into(), Default::default());
        Self { scope: scope.into(), source, revision, seq, slots, publishers }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Takes in new forms of some documents.
    pub fn apply(&mut self, mut documents: Vec<StoredEntry>) {
        documents.sort_by_key(|stored| !stored.id.path.is_home());
        let mut ids = BTreeSet::new();
        let mut spaces = BTreeSet::new();
        for stored in documents {
            let (id, revision, is_home) =
                (stored.id.clone(), stored.revision, stored.id.path.is_home());
            if is_home || !self.publishers.contains_key(&id.space) {
                let publisher = Publisher::of(id.space, Some(&stored).filter(|_| is_home));
                self.publishers.insert(id.space, publisher.into());
            }
            spaces.extend((is_home || !self.scope.types.is_empty()).then_some(id.space));
            let child_schema = stored.derived.profile.children_schema.as_deref().map(Arc::from);
            let entry = Entry::of(stored, Arc::clone(&self.publishers[&id.space])).map(Arc::new);
            self.slots
                .insert(id.clone(), Slot { revision, child_schema, entry, is_covered: false });
            ids.insert(id);
        }
        let dependants = spaces.into_iter().flat_map(|space| self.slots_in(space));
        ids.extend(dependants.map(|(id, _)| id.clone()));
        ids.iter().for_each(|id| self.link(id));
    }

    /// Records that every change up to here has been applied.
    pub fn reach(&mut self, revision: Revision, seq: Seq) {
        (self.revision, self.seq) = (revision, seq);
    }

    /// Gives an entry what it takes from its home document and its parent: a publisher and a type.
    fn link(&mut self, id: &DocId) {
        let home = self.slots.get(&DocId::home(id.space));
        let parent = self.scope.parent_of(id).and_then(|parent| self.slots.get(&parent));
        let inherited = parent.and_then(|parent| parent.child_schema.clone());
        let theirs = home.into_iter().chain(parent).map(|other| other.revision).max();
        let Some(slot) = self.slots.get_mut(id) else { return };
        let Some(entry) = slot.entry.as_mut().map(Arc::make_mut) else { return };
        slot.revision = slot.revision.max(theirs.unwrap_or_default());
        (entry.revision, entry.publisher) =
            (slot.revision, Arc::clone(&self.publishers[&id.space]));
        let schema = entry.derived.profile.schema.as_deref().or(inherited.as_deref());
        slot.is_covered = self.scope.has_space(id.space) && self.scope.has_type(schema);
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
        let mut counts = std::array::from_fn(|at| (Status::VARIANTS[at], 0));
        self.entries().for_each(|entry| counts[entry.state.status as usize].1 += 1);
        counts
    }

    pub fn in_space(&self, space: Principal) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots_in(space).filter_map(|(_, slot)| slot.covered())
    }

    /// The addresses that changed after a revision. [`Self::get`] may have nothing at some.
    pub fn changed_since(&self, revision: Revision) -> impl Iterator<Item = &DocId> {
        self.slots.iter().filter(move |(_, slot)| slot.revision > revision).map(|(id, _)| id)
    }

    /// Where a template is now: itself, unless it moved. `None` if that is out of scope.
    pub fn destination<'a>(&'a self, entry: &'a Arc<Entry>) -> Option<&'a Arc<Entry>> {
        entry.state.moved_to.as_ref().map_or(Some(entry), |target| self.get(target))
    }

    fn slots_in(&self, space: Principal) -> impl Iterator<Item = (&DocId, &Slot)> {
        self.slots.range(DocId::home(space)..).take_while(move |(id, _)| id.space == space)
    }
}

impl Slot {
    fn covered(&self) -> Option<&Arc<Entry>> {
        self.entry.as_ref().filter(|_| self.is_covered)
    }
}
