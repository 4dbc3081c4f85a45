//! A segment's records, grouped by their facets and sorted in advance. A search without words then
//! counts groups and merges their first records, and reads none of the others.

use std::ops::Range;

use super::{
    listing::{Facets, Gist, Record},
    order::Sort,
};

pub(super) struct Groups {
    /// Sorted, each with its stretch of every order.
    groups: Vec<(Facets, Range<usize>)>,
    orders: [Vec<u32>; Sort::ALL.len()],
}

impl Groups {
    pub(super) fn of(records: &[Record]) -> Self {
        let record = |doc: &u32| &records[*doc as usize];
        let mut docs: Vec<u32> = (0..records.len() as u32).collect();
        docs.sort_unstable_by_key(|doc| record(doc).facets);
        let (mut groups, mut start) = (Vec::new(), 0);
        for group in docs.chunk_by(|a, b| record(a).facets == record(b).facets) {
            groups.push((record(&group[0]).facets, start..start + group.len()));
            start += group.len();
        }
        let orders = Sort::ALL.map(|sort| {
            let mut order = docs.clone();
            for (_, range) in &groups {
                order[range.clone()].sort_by_cached_key(|doc| sort.rank(*doc, record(doc), None));
            }
            order
        });
        Self { groups, orders }
    }

    pub(super) fn gist(&self, record: &Record) -> Gist {
        let group = self.groups.partition_point(|(facets, _)| *facets < record.facets) as u32;
        Gist {
            group,
            boost: record.boost,
            deprecated: record.deprecated,
            vector: Default::default(),
        }
    }

    pub(super) fn facets(&self, gist: &Gist) -> &Facets {
        &self.groups[gist.group as usize].0
    }

    /// How many records each group has, less those given.
    pub(super) fn sizes_without<'a>(&self, deleted: impl Iterator<Item = &'a Gist>) -> Vec<u32> {
        let mut sizes: Vec<u32> = self.groups.iter().map(|(_, range)| range.len() as u32).collect();
        deleted.for_each(|gist| sizes[gist.group as usize] -= 1);
        sizes
    }

    /// Each group's facets, and its documents in order.
    pub(super) fn sorted(&self, sort: Sort) -> impl Iterator<Item = (&Facets, &[u32])> {
        let order = &self.orders[sort as usize];
        self.groups.iter().map(|(facets, range)| (facets, &order[range.clone()]))
    }
}
