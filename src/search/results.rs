//! A search: filtering the matches, counting their facets and picking one page in order.

use std::cmp::{Ordering, Reverse};

use serde::{Deserialize, Serialize};

use super::{Facet, Highlighter, IndexSnapshot, SearchError, listing::Record, query::Query};
use crate::seed::{DocId, Principal};

/// Deprecated templates come last in every order, and ties go by id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    /// Best match first. With no query: verified and reachable templates first, then by name.
    #[default]
    Relevance,
    Name,
    /// By when this server first saw the offered version.
    #[serde(alias = "recent")]
    Updated,
    /// By when this server first saw the template.
    #[serde(alias = "new")]
    Newest,
}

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

struct Hit<'a> {
    /// Lower comes first. It decides most comparisons without a look at the record.
    rank: (bool, i64),
    record: &'a Record,
}

/// Leaves only `items[offset..][..limit]` of the sorted list, without sorting the rest.
fn keep_page<T>(
    items: &mut Vec<T>,
    offset: usize,
    limit: usize,
    order: impl Fn(&T, &T) -> Ordering,
) {
    let end = offset.saturating_add(limit);
    if end < items.len() {
        items.select_nth_unstable_by(end, &order);
        items.truncate(end);
    }
    if (1..items.len()).contains(&offset) {
        items.select_nth_unstable_by(offset, &order);
    }
    items.drain(..offset.min(items.len()));
    items.sort_unstable_by(order);
}

impl IndexSnapshot {
    pub fn search(&self, search: &Search) -> Result<Results<'_>, SearchError> {
        let filters: Vec<(usize, Option<u32>)> = (search.filters.iter())
            .map(|&(facet, value)| (facet as usize, self.facet_values.find(facet, value)))
            .collect();
        let mut hits = Vec::new();
        let mut counts = vec![0; self.facet_values.values.len()];
        let mut consider = |record, score: f32| {
            let &Record { facets, deprecated, boost, .. } = record;
            if search.space.is_some_and(|space| space != record.id.space)
                || filters.iter().any(|&(facet, label)| Some(facets[facet]) != label)
            {
                return;
            }
            facets.iter().for_each(|&label| counts[label as usize] += 1);
            let merit = match search.sort {
                // Positive floats order as their bits do.
                Sort::Relevance => (score * boost).to_bits().into(),
                Sort::Name => 0,
                Sort::Updated => record.updated.0,
                Sort::Newest => record.first_seen.0,
            };
            hits.push(Hit { rank: (deprecated, !merit), record });
        };

        let query = Query::read(search.text);
        let mut highlighter = Highlighter::default();
        if query.text.is_empty() {
            self.records().for_each(|record| consider(record, 1.0));
        } else {
            let scores;
            (scores, highlighter) = self.matching(&query)?;
            scores.into_iter().for_each(|(doc, score)| consider(self.record(doc), score));
        }

        let total = hits.len();
        let by_name =
            search.sort == Sort::Name || (search.sort == Sort::Relevance && query.text.is_empty());
        keep_page(&mut hits, search.offset, search.limit, |a, b| {
            let names = || {
                if by_name { a.record.name.cmp(&b.record.name) } else { Ordering::Equal }
            };
            a.rank.cmp(&b.rank).then_with(names).then_with(|| a.record.id.cmp(&b.record.id))
        });
        let mut counts: Vec<Count> = (self.facet_values.values.iter().zip(counts))
            .filter(|((_, value), count)| *count > 0 && !value.is_empty())
            .map(|((facet, value), count)| Count { facet: *facet, value, count })
            .collect();
        counts.sort_unstable_by_key(|count| (count.facet, Reverse(count.count), count.value));
        Ok(Results {
            total,
            ids: hits.into_iter().map(|hit| &hit.record.id).collect(),
            counts,
            highlighter,
        })
    }
}
