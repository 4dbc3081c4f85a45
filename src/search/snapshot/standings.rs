//! Each document's standing among its namesakes. A commit judges again only the names and URLs
//! that it touched, so a search pays one look-up for a result's.

use std::{collections::BTreeSet, io, sync::Arc};

use super::{Dictionary, IndexSnapshot, Segment};
use crate::{
    search::{
        SearchError, Shared, Standing,
        namesakes::{Claimant, judge},
        words::key,
    },
    seed::DocId,
};

const MAX_STEPS: usize = 8;

/// A document, by a name that lasts as long as its segment.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    serial: u32,
    doc: u32,
}

/// Of one segment's documents.
#[derive(Clone)]
pub(super) struct Standings {
    /// By name, and by URL.
    all: Vec<[Standing<Place>; 2]>,
    copies: usize,
}

impl Standings {
    pub(super) fn new(count: usize) -> Self {
        Self { all: vec![Default::default(); count], copies: 0 }
    }

    /// A shared name says more than a shared URL, but a new name does not make a copy an original.
    fn of(&self, place: usize) -> Standing<Place> {
        match self.all[place] {
            [by_name @ Standing::Copy(..), _] => by_name,
            [Standing::Alone, by_url] | [_, by_url @ Standing::Copy(..)] => by_url,
            [by_name, _] => by_name,
        }
    }

    fn is_copy(&self, place: usize) -> bool {
        matches!(self.of(place), Standing::Copy(..))
    }

    fn set(self: &mut Arc<Self>, place: usize, shared: Shared, standing: Standing<Place>) {
        if self.all[place][shared as usize] != standing {
            let own = Arc::make_mut(self);
            own.copies -= usize::from(own.is_copy(place));
            own.all[place][shared as usize] = standing;
            own.copies += usize::from(own.is_copy(place));
        }
    }
}

impl IndexSnapshot {
    pub(super) fn judge_changes_since(&mut self, last: &Self) -> io::Result<()> {
        let mut keys = [BTreeSet::new(), BTreeSet::new()];
        let twin = |own: &Segment, other: &'_ Self| {
            other.segments.iter().position(|it| it.contents.serial == own.contents.serial)
        };
        for segment in &mut self.segments {
            let old = twin(segment, last).map(|at| &last.segments[at].reader);
            if old.is_some_and(|old| old.num_docs() == segment.reader.num_docs()) {
                continue;
            }
            for (doc, record) in (0..).zip(&segment.contents.records) {
                let is_deleted = segment.reader.is_deleted(doc);
                if old.is_none_or(|old| old.is_deleted(doc) != is_deleted) {
                    keys[0].insert(record.looks);
                    keys[1].extend(record.url);
                    for shared in [Shared::Name, Shared::Url] {
                        segment.standings.set(doc as usize, shared, Standing::Alone);
                    }
                }
            }
        }
        let gone = last.segments.iter().filter(|old| twin(old, self).is_none());
        for record in gone.flat_map(|old| &old.contents.records) {
            keys[0].insert(record.looks);
            keys[1].extend(record.url);
        }
        for (shared, keys) in [Shared::Name, Shared::Url].into_iter().zip(keys) {
            keys.into_iter().try_for_each(|key| self.judge_claimants(shared, key))?;
        }
        Ok(())
    }

    fn judge_claimants(&mut self, shared: Shared, key: key::Short) -> io::Result<()> {
        let mut docs = Vec::new();
        self.exact(Dictionary::Keys, &key.term(), |doc, _| docs.push(doc))?;
        docs.sort_unstable_by_key(|&doc| &self.record(doc).id);
        let records = docs.iter().map(|&doc| self.record(doc));
        let claimants =
            records.map(|it| Claimant { id: &it.id, domain: it.domain, claim: it.claim });
        for (&doc, standing) in docs.iter().zip(judge(shared, &Vec::from_iter(claimants))) {
            // Between two of one name, the name decides.
            let is_namesake =
                |other: usize| self.record(docs[other]).looks == self.record(doc).looks;
            let standing = match standing {
                Standing::Copy(Shared::Url, original) if is_namesake(original) => Standing::Alone,
                standing => standing,
            };
            let standing = standing.map(|original| {
                let (segment, place) = self.locate(docs[original]);
                Place { serial: self.segments[segment].contents.serial, doc: place as u32 }
            });
            let (segment, place) = self.locate(doc);
            self.segments[segment].standings.set(place, shared, standing);
        }
        Ok(())
    }

    pub(in crate::search) fn standing(&self, doc: u32) -> Standing<u32> {
        let (segment, place) = self.locate(doc);
        self.segments[segment].standings.of(place).map(|Place { serial, doc }| {
            let segment = self.segments.iter().find(|segment| segment.contents.serial == serial);
            segment.map_or(0, |segment| segment.base + doc)
        })
    }

    pub(in crate::search) fn is_copy(&self, doc: u32) -> bool {
        let (segment, place) = self.locate(doc);
        let standings = &self.segments[segment].standings;
        standings.copies > 0 && standings.is_copy(place)
    }

    /// How many documents are no copies.
    pub(in crate::search) fn original_count(&self) -> usize {
        self.count() as usize - self.segments.iter().map(|it| it.standings.copies).sum::<usize>()
    }

    pub(in crate::search) fn count_originals(&self, docs: &[u32]) -> usize {
        match self.original_count() == self.count() as usize {
            true => docs.len(),
            false => docs.iter().filter(|&&doc| !self.is_copy(doc)).count(),
        }
    }

    /// A copy's original may itself have copied a name or a URL. This gives how many steps lead to
    /// one that has not, and that one. `None` if there is no end in sight.
    pub(in crate::search) fn first_original(&self, doc: u32) -> Option<(usize, u32)> {
        let original = |&doc: &u32| match self.standing(doc) {
            Standing::Copy(_, original) => Some(original),
            _ => None,
        };
        std::iter::successors(Some(doc), original)
            .take(MAX_STEPS)
            .enumerate()
            .find(|&(_, doc)| !self.is_copy(doc))
    }

    /// Each copy, with the template that it is folded under.
    pub(in crate::search) fn copies(&self) -> impl Iterator<Item = (u32, u32)> {
        let segments = self.segments.iter().filter(|segment| segment.standings.copies > 0);
        let docs = segments.flat_map(|Segment { base, standings, .. }| {
            (0..standings.all.len())
                .filter(|&place| standings.is_copy(place))
                .map(|place| *base + place as u32)
        });
        docs.filter_map(|doc| Some((doc, self.first_original(doc)?.1)))
    }

    /// The templates with this name or one that could be taken for it, or with this URL. Copies come last.
    pub fn namesakes(&self, name: &str, url: &str) -> Result<Vec<&DocId>, SearchError> {
        let mut docs = Vec::new();
        for key in [Some(key::looks(name)), key::url(url)].into_iter().flatten() {
            self.exact(Dictionary::Keys, &key.term(), |doc, _| docs.push(doc))?;
        }
        docs.sort_unstable_by_key(|&doc| {
            let record = self.record(doc);
            (self.is_copy(doc), record.claim.name_since, record.first_seen, &record.id)
        });
        docs.dedup();
        Ok(docs.into_iter().map(|doc| &self.record(doc).id).collect())
    }
}
