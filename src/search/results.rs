//! A search: filtering the matches, counting their facets and picking one page in order.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{
    Facet, Highlighter, IndexSnapshot, SearchError, listing::Facets, order::Sort, query::Query,
    snapshot::Dictionary, words::key,
};
use crate::seed::{DocId, Principal};

#[derive(Clone, Debug, Default)]
pub struct Search<'a> {
    pub text: &'a str,
    pub filters: Vec<(Facet, &'a str)>,
    pub space: Option<Principal>,
    pub sort: Sort,
    pub offset: usize,
    pub limit: usize,
}

pub struct Results<'a> {
    pub total: usize,
    pub ids: Vec<&'a DocId>,
    /// Over all `total` results: by facet, and the commonest value first.
    pub counts: Vec<Count<'a>>,
    pub highlighter: Highlighter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count<'a> {
    pub facet: Facet,
    pub value: &'a str,
    pub count: u32,
}

impl<'a> Results<'a> {
    pub fn counts_of(&self, facet: Facet) -> impl Iterator<Item = Count<'a>> {
        self.counts.iter().copied().filter(move |count| count.facet == facet)
    }
}

/// `items[offset..][..limit]` of the sorted list, without sorting the rest.
fn page_of<T: Ord>(mut items: Vec<T>, offset: usize, limit: usize) -> Vec<T> {
    let end = offset.saturating_add(limit);
    if end < items.len() {
        items.select_nth_unstable(end);
        items.truncate(end);
    }
    if (1..items.len()).contains(&offset) {
        items.select_nth_unstable(offset);
    }
    items.drain(..offset.min(items.len()));
    items.sort_unstable();
    items
}

impl IndexSnapshot {
    pub fn search(&self, search: &Search) -> Result<Results<'_>, SearchError> {
        let Search { space, sort, offset, limit, .. } = *search;
        let filters: Vec<(usize, Option<u32>)> = (search.filters.iter())
            .map(|&(facet, value)| (facet as usize, self.facet_values.find(facet, value)))
            .collect();
        let (mut total, mut counts) = (0, vec![0; self.facet_values.values.len()]);
        // Counts so many templates if their facets pass the filters, and says whether they do.
        let mut count = |facets: &Facets, templates: u32| {
            let passes = filters.iter().all(|&(facet, value)| Some(facets[facet]) == value);
            if passes {
                facets.iter().for_each(|&value| counts[value as usize] += templates);
                total += templates as usize;
            }
            passes
        };

        let (query, mut highlighter) = (Query::read(search.text), Highlighter::default());
        let page: Vec<_> = if query.text.is_empty() && space.is_none() {
            let groups = self.groups(sort).filter(|(facets, size, _)| count(facets, *size));
            let ranks = groups.map(|(.., records)| records.map(|record| sort.rank(record, None)));
            let merged = ranks.kmerge();
            match offset < total {
                true => merged.skip(offset).take(limit).collect(),
                false => Vec::new(),
            }
        } else {
            let mut ranks = Vec::new();
            let mut consider = |doc, score| {
                let record = self.record(doc);
                if space.is_none_or(|space| space == record.id.space) && count(&record.facets, 1) {
                    ranks.push(sort.rank(record, score));
                }
            };
            if let Some(space) = space.filter(|_| query.text.is_empty()) {
                self.exact(Dictionary::Keys, &key::address(&space.to_string()), |doc, _| {
                    consider(doc, None)
                })?;
            } else {
                let scores;
                (scores, highlighter) = self.matching(&query)?;
                scores.into_iter().for_each(|(doc, score)| consider(doc, Some(score)));
            }
            page_of(ranks, offset, limit)
        };

        let mut counts: Vec<Count> = (self.facet_values.values.iter().zip(counts))
            .filter(|((_, value), count)| *count > 0 && !value.is_empty())
            .map(|((facet, value), count)| Count { facet: *facet, value, count })
            .collect();
        counts.sort_unstable_by_key(|count| (count.facet, Reverse(count.count), count.value));
        Ok(Results {
            total,
            ids: page.into_iter().map(|rank| rank.id).collect(),
            counts,
            highlighter,
        })
    }
}
