//! How well each template fits a query: by its words alone, or by words and meaning together.
//! Either way a copy never outranks its original, and decides nothing of what else is found.

use foldhash::HashMap;

use super::{
    Highlighter, IndexSnapshot, Shared, Standing,
    matching::{EIGHTHS, Reading, Term},
    order::{Fit, Score},
    query::Role,
};

/// By words, a result holds at least this share of the weight of the words that the best one holds.
const LEAST_SHARE: f32 = 0.5;

/// What the rarest word adds to a cosine, for each unit of its impact up to a limit.
const WORD_WEIGHT: f32 = 0.0075;
const MAX_IMPACT: f32 = 8.0;
/// What a whole name adds, if it is seldom an ordinary word.
const NAME_WEIGHT: f32 = 0.1;
/// What holding every one of several words adds.
const ALL_WORDS_WEIGHT: f32 = 0.1;
/// By meaning, a result has this share of the best score. It also has a score of the next value
/// if it holds one of the words, and of the last if it holds none.
const LEAST_SHARE_OF_BEST: f32 = 0.55;
const LEAST_WITH_A_WORD: f32 = 0.18;
const LEAST_WITH_NO_WORD: f32 = 0.25;
/// Once anything is found, so many of the best are results on a lower score, since a vague request
/// is far from all that could serve it.
const RUNNERS_UP: usize = 5;
const LEAST_FOR_A_RUNNER_UP: f32 = 0.12;
/// Stands in for the cosine of a template that is not yet embedded, if it holds every word.
const UNKNOWN_COSINE: f32 = 0.3;

/// Every template that a query finds in one snapshot.
#[derive(Default)]
pub struct Matches {
    pub(super) all: Vec<Match>,
    pub(super) highlighter: Highlighter,
}

pub(super) struct Match {
    pub(super) doc: u32,
    pub(super) score: Score,
    /// The original that it is a copy of, if that matches at least as well.
    pub(super) under: Option<u32>,
}

impl IndexSnapshot {
    fn rarity(&self, term: &Term) -> f32 {
        match term.docs.len() {
            0 => 0.0,
            _ => (1.0 + self.original_count() as f32 / term.frequency.max(1) as f32).ln(),
        }
    }

    /// Sums each document's strengths, weighted by how rare each word is.
    pub fn by_words(&self, mut reading: Reading) -> Matches {
        reading.terms.sort_by_key(|term| (term.word.role == Role::Hint, term.frequency));
        let (words, hints) = reading
            .terms
            .split_at(reading.terms.partition_point(|term| term.word.role != Role::Hint));
        let weights: Vec<f32> = words.iter().map(|word| self.rarity(word)).collect();
        let hints: Vec<_> = hints.iter().map(|hint| (hint, self.rarity(hint))).collect();
        let group_of = |word: &Term| -> u32 {
            let peers =
                words.iter().enumerate().filter(|(_, peer)| peer.word.group == word.word.group);
            peers.map(|(at, _)| 1 << at).sum()
        };
        let groups: Vec<u32> = words.iter().map(group_of).collect();

        let mut scored = Vec::new();
        let mut most = 0.0_f32;
        for (first, word) in words.iter().enumerate() {
            // The documents left hold only common words, and would all be dropped below.
            if weights[first..].iter().sum::<f32>() < most * LEAST_SHARE {
                break;
            }
            for &doc in &word.docs {
                let strength = |at: usize| words[at].strengths[doc as usize];
                let matched: u32 =
                    (0..words.len()).map(|at| u32::from(strength(at) > 0) << at).sum();
                if matched.trailing_zeros() as usize != first {
                    continue;
                }
                let (mut count, mut weight, mut score) = (0.0, 0.0, 0.0);
                for at in (first..words.len()).filter(|&at| matched & groups[at] == groups[at]) {
                    count += 1.0;
                    weight += weights[at];
                    score += weights[at] * f32::from(strength(at));
                }
                score += hints
                    .iter()
                    .map(|(hint, weight)| weight * f32::from(hint.strengths[doc as usize]))
                    .sum::<f32>();
                if weight > most && !self.is_copy(doc) {
                    most = weight;
                }
                // Holding one more of the words counts for more than where the others stand.
                scored.push((doc, weight, score * count));
            }
        }
        scored.retain(|&(_, weight, _)| weight > 0.0 && weight >= most * LEAST_SHARE);
        self.finish(scored.into_iter().map(|(doc, _, score)| (doc, score)), reading)
    }

    /// `cosines` has each document with its likeness to the query, if it is embedded.
    pub(super) fn by_words_and_meaning(
        &self,
        reading: Reading,
        cosines: impl Iterator<Item = (u32, Option<f32>)>,
    ) -> Matches {
        let (mut bonuses, mut held) = (vec![0.0; self.doc_numbers()], vec![0; self.doc_numbers()]);
        let greatest_rarity = (1.0 + self.original_count() as f32).ln();
        for term in &reading.terms {
            let rarity = self.rarity(term) / greatest_rarity;
            for &doc in &term.docs {
                let impact = f32::from(term.strengths[doc as usize]) / EIGHTHS;
                bonuses[doc as usize] += rarity * WORD_WEIGHT * impact.min(MAX_IMPACT);
                held[doc as usize] += 1_u8;
            }
            // "Slack" is a name wherever it stands, and "Send" hardly ever.
            let as_name = self.count_originals(&term.named) as f32 / term.frequency.max(1) as f32;
            for &doc in &term.wholly_named {
                bonuses[doc as usize] += rarity * NAME_WEIGHT * as_name;
            }
        }
        // The best scores so far, in falling order.
        let (mut scored, mut best) = (Vec::new(), [0.0_f32; RUNNERS_UP]);
        for (doc, cosine) in cosines {
            let (held, terms) = (usize::from(held[doc as usize]), reading.terms.len());
            let holds_all = held > 0 && held == terms;
            let cosine = cosine.unwrap_or(UNKNOWN_COSINE * held as f32 / terms.max(1) as f32);
            let together = if holds_all && terms > 1 { ALL_WORDS_WEIGHT } else { 0.0 };
            let score = cosine.max(0.0) + bonuses[doc as usize] + together;
            if holds_all || score >= LEAST_FOR_A_RUNNER_UP {
                let is_close =
                    score >= if held > 0 { LEAST_WITH_A_WORD } else { LEAST_WITH_NO_WORD };
                scored.push((doc, score, holds_all, is_close));
                if score > best[RUNNERS_UP - 1] && !self.is_copy(doc) {
                    best[RUNNERS_UP - 1] = score;
                    best.sort_by(|a, b| b.total_cmp(a));
                }
            }
        }
        let is_found = scored.iter().any(|&(_, _, holds_all, is_close)| holds_all || is_close);
        scored.retain(|&(_, score, holds_all, is_close)| {
            holds_all
                || (is_close && score >= best[0] * LEAST_SHARE_OF_BEST)
                || (is_found && score >= best[RUNNERS_UP - 1])
        });
        self.finish(scored.into_iter().map(|(doc, score, ..)| (doc, score)), reading)
    }

    fn finish(
        &self,
        scored: impl Iterator<Item = (u32, f32)>,
        Reading { exact, highlighter, .. }: Reading,
    ) -> Matches {
        let scored = scored.filter(|(doc, _)| !exact.contains_key(doc));
        let scored = scored.map(|(doc, value)| (doc, Score { fit: Fit::Words, value }));
        let boosted = |(doc, score): (u32, Score)| {
            let score = Score { value: score.value * self.gist(doc).0.boost, ..score };
            Match { doc, score, under: None }
        };
        let mut all: Vec<Match> =
            scored.chain(exact.iter().map(|(doc, score)| (*doc, *score))).map(boosted).collect();
        if self.original_count() < self.count() as usize {
            self.put_copies_under_originals(&mut all);
        }
        Matches { all, highlighter }
    }

    fn put_copies_under_originals(&self, all: &mut [Match]) {
        let copy = |(at, one): (usize, &Match)| match self.standing(one.doc) {
            Standing::Copy(shared, original) => {
                Some((self.first_original(one.doc)?.0, at, shared, original))
            }
            _ => None,
        };
        let mut copies: Vec<_> = all.iter().enumerate().filter_map(copy).collect();
        if copies.is_empty() {
            return;
        }
        copies.sort_by_key(|(steps, ..)| *steps);
        let places: HashMap<u32, usize> =
            all.iter().enumerate().map(|(at, one)| (one.doc, at)).collect();
        for (_, at, shared, original) in copies {
            let (own, original) = (all[at].score, places.get(&original).map(|&place| &all[place]));
            // The query names this one, by what it does not share with its original.
            let own_fit = if shared == Shared::Name { Fit::Domain } else { Fit::Name };
            let is_meant = own.fit >= own_fit && original.is_none_or(|it| it.score.fit < own_fit);
            match original.map(|it| (it.score, it.under.unwrap_or(it.doc))) {
                _ if is_meant => {}
                Some((limit, root)) => {
                    (all[at].score, all[at].under) =
                        (if own > limit { limit } else { own }, Some(root))
                }
                None if shared == Shared::Name => all[at].score.fit = Fit::StrayCopy,
                None => {}
            }
        }
    }
}
