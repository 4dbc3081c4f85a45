//! A search: filtering the matches, counting their facets and picking one page in order.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    Facet, Highlighter, IndexSnapshot, Matches, SearchError, Standing, listing::Facets,
    order::Sort, snapshot::Dictionary, words::key,
};
use crate::seed::{DocId, Principal};

#[derive(Clone, Debug, Default)]
pub struct Search<'a> {
    pub text: &'a str,
    pub filters: Vec<(Facet, &'a str)>,
    pub space: Option<Principal>,
    pub sort: Sort,
    /// Whether to leave out each copy whose original is a result.
    pub folds: bool,
    pub offset: usize,
    pub limit: usize,
}

pub struct Results<'a> {
    pub total: usize,
    pub hits: Vec<Hit<'a>>,
    /// Over all `total` results: by facet, and the commonest value first.
    pub counts: Vec<Count<'a>>,
    /// How many copies were left out.
    pub folded: usize,
    pub highlighter: Highlighter,
}

/// What the index knows of a listed template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<'a> {
    pub id: &'a DocId,
    pub standing: Standing<&'a DocId>,
    /// Set if it names no category.
    pub inferred_category: Option<&'a str>,
    pub has_icon: bool,
    /// How many copies are folded under it.
    pub folded: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count<'a> {
    pub facet: Facet,
    pub value: &'a str,
    pub count: u32,
}

impl<'a> Results<'a> {
    pub fn ids(&self) -> Vec<&'a DocId> {
        self.hits.iter().map(|hit| hit.id).collect()
    }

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
    /// By words alone.
    pub fn search(&self, search: &Search) -> Result<Results<'_>, SearchError> {
        self.select(search, &self.by_words(self.read(search.text)?))
    }

    pub fn hit(&self, id: &DocId) -> Result<Option<Hit<'_>>, SearchError> {
        Ok(self.doc_of(id)?.map(|doc| self.hit_at(doc)))
    }

    pub(super) fn hit_at(&self, doc: u32) -> Hit<'_> {
        let record = self.record(doc);
        let category =
            || &*self.facet_values.values[record.facets[Facet::Category as usize] as usize].1;
        Hit {
            id: &record.id,
            standing: self.standing(doc).map(|original| &self.record(original).id),
            inferred_category: record.is_category_inferred.then(category),
            has_icon: record.has_icon,
            folded: 0,
        }
    }

    /// `matches` are those of the search's text, in this snapshot.
    pub fn select(&self, search: &Search, matches: &Matches) -> Result<Results<'_>, SearchError> {
        let Search { space, sort, folds, offset, limit, .. } = *search;
        let filters: Vec<(usize, Option<u32>)> = (search.filters.iter())
            .map(|&(facet, value)| (facet as usize, self.facet_values.find(facet, value)))
            .collect();
        let has_facets =
            |facets: &Facets| filters.iter().all(|&(facet, value)| Some(facets[facet]) == value);
        let passes = |doc: u32| {
            (filters.is_empty() || has_facets(self.gist(doc).1))
                && space.is_none_or(|space| space == self.record(doc).id.space)
        };
        let (mut total, mut counts) = (0_usize, vec![0_u32; self.facet_values.values.len()]);
        let mut count = |facets: &Facets, templates: i32| {
            for &value in facets {
                counts[value as usize] = counts[value as usize].wrapping_add_signed(templates);
            }
            total = total.wrapping_add_signed(templates as isize);
        };

        let mut folded: HashMap<u32, usize> = HashMap::default();
        let has_text = !search.text.trim().is_empty();
        let page: Vec<_> = if !has_text && space.is_none() {
            let groups = self.groups(sort).filter(|(facets, ..)| has_facets(facets));
            let groups: Vec<_> =
                groups.inspect(|(facets, size, _)| count(facets, *size as i32)).collect();
            let mut hidden = HashSet::default();
            for (copy, original) in folds.then(|| self.copies()).into_iter().flatten() {
                if passes(copy) && passes(original) {
                    hidden.insert(copy);
                    *folded.entry(original).or_default() += 1;
                    count(self.gist(copy).1, -1);
                }
            }
            let ranks = groups
                .into_iter()
                .map(|(.., docs)| docs.map(|(doc, record)| sort.rank(doc, record, None)));
            let shown = ranks.kmerge().filter(|rank| !hidden.contains(&rank.doc));
            if offset < total { shown.skip(offset).take(limit).collect() } else { Vec::new() }
        } else {
            let mut found = Vec::with_capacity(matches.all.len());
            let mut consider = |doc, score: Option<_>, under: Option<u32>| match under {
                _ if !passes(doc) => {}
                Some(original) if folds && passes(original) => {
                    *folded.entry(original).or_default() += 1
                }
                _ => {
                    let (gist, facets) = self.gist(doc);
                    count(facets, 1);
                    found.push((
                        sort.tier(gist, score),
                        doc,
                        score.map(|it| (it, under.is_some())),
                    ));
                }
            };
            match space.filter(|_| !has_text) {
                Some(space) => {
                    self.exact(Dictionary::Keys, &key::address(&space.to_string()), |doc, _| {
                        consider(doc, None, None)
                    })?;
                }
                None => {
                    matches.all.iter().for_each(|one| consider(one.doc, Some(one.score), one.under))
                }
            }
            let end = offset.saturating_add(limit);
            if end < found.len() {
                let last = found.select_nth_unstable_by_key(end, |(tier, ..)| *tier).1.0;
                found.retain(|(tier, ..)| *tier <= last);
            }
            let ranks = found
                .into_iter()
                .map(|(_, doc, matched)| sort.rank(doc, self.record(doc), matched));
            page_of(ranks.collect(), offset, limit)
        };

        let mut counts: Vec<Count> = (self.facet_values.values.iter().zip(counts))
            .filter(|((_, value), count)| *count > 0 && !value.is_empty())
            .map(|((facet, value), count)| Count { facet: *facet, value, count })
            .collect();
        counts.sort_unstable_by_key(|count| (count.facet, Reverse(count.count), count.value));
        let hit = |doc| Hit { folded: folded.get(&doc).copied().unwrap_or(0), ..self.hit_at(doc) };
        Ok(Results {
            total,
            hits: page.into_iter().map(|rank| hit(rank.doc)).collect(),
            counts,
            folded: folded.values().sum(),
            highlighter: matches.highlighter.clone(),
        })
    }
}
