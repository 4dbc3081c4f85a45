//! Templates for the same kind of work as a given one. Only its rarest words are followed, so the
//! cost does not grow with the catalogue.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Hit, IndexSnapshot, Meaning, SearchError,
    snapshot::Dictionary,
    words::{is_chatter, words},
};
use crate::seed::DocId;

const MAX_WORDS: usize = 32;
const MAX_POSTINGS: u32 = 3_000;
const MAX_CANDIDATES: usize = 200;
/// Of the weight of the words followed, where there are no vectors to compare.
const LEAST_SHARE: f32 = 0.25;
const LEAST_COSINE: f32 = 0.35;

impl IndexSnapshot {
    /// At most `count`, each of another service and none a copy.
    pub fn similar(
        &self,
        id: &DocId,
        summary: &str,
        meaning: &Meaning,
        count: usize,
    ) -> Result<Vec<Hit<'_>>, SearchError> {
        let Some(own_doc) = self.doc_of(id)? else { return Ok(Vec::new()) };
        let own = self.record(own_doc);
        let mut terms = BTreeSet::new();
        for word in words(summary).filter(|word| !is_chatter(word)).take(MAX_WORDS) {
            terms.insert((self.frequency(Dictionary::Words, &word)?, word));
        }
        let (mut shares, mut total, mut postings) = (HashMap::<u32, f32>::default(), 0.0, 0);
        for (frequency, word) in terms.into_iter().filter(|(frequency, _)| *frequency > 1) {
            postings += frequency;
            if postings > MAX_POSTINGS {
                break;
            }
            let rarity = (1.0 + self.count() as f32 / frequency as f32).ln();
            total += rarity;
            // An impact of 1 is a word of the guide.
            self.exact(Dictionary::Words, &word, |doc, impact| {
                *shares.entry(doc).or_default() += if impact > 1 { rarity } else { 0.0 };
            })?;
        }
        let is_other = |doc: u32| {
            let other = self.record(doc);
            other.domain != own.domain
                && other.looks != own.looks
                && !other.deprecated
                && !self.is_copy(doc)
        };
        let best_first = |a: &(u32, f32), b: &(u32, f32)| {
            b.1.total_cmp(&a.1).then_with(|| self.record(a.0).id.cmp(&self.record(b.0).id))
        };
        let mut by_domain = HashMap::default();
        for candidate in shares.into_iter().filter(|&(doc, _)| is_other(doc)) {
            let best = by_domain.entry(self.record(candidate.0).domain).or_insert(candidate);
            *best = std::cmp::min_by(*best, candidate, best_first);
        }
        let candidates = by_domain.into_values().k_smallest_by(MAX_CANDIDATES, best_first);
        let rated =
            candidates.filter_map(|(doc, share)| match meaning.likeness(self, [own_doc, doc]) {
                Some(cosine) => (cosine >= LEAST_COSINE).then_some((doc, cosine)),
                None => (share >= total * LEAST_SHARE).then_some((doc, share / total)),
            });
        Ok(rated.k_smallest_by(count, best_first).map(|(doc, _)| self.hit_at(doc)).collect())
    }
}
