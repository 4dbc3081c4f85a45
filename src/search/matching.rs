//! Which templates a query matches, and how well.
//!
//! Each word is looked up as typed, then joined to its neighbour, completed, corrected or split.
//! Nothing here depends on how documents lie in segments, so replicas give the same scores.

use std::io;

use super::{
    Highlighter, IndexSnapshot,
    listing::NAME_IMPACT,
    query::{MAX_WORDS, Query, Word},
    snapshot::Dictionary::{self, Keys, Stems, Words},
    spelling::Typo,
    words::{is_filler, is_unspaced, key, phrase, stem},
};

/// A result holds at least this share of the weight of the words that the best result holds.
const LEAST_SHARE: f32 = 0.5;
/// Lifts an exact name above any sum of words.
const EXACT_NAME: f32 = 1e6;
/// Strengths are impacts in eighths, so that a factor on a small impact is not rounded away.
const EIGHTHS: f32 = 8.0;

/// The documents that match one word.
struct Matches {
    group: usize,
    docs: Vec<u32>,
    /// By document number, and 0 for no match.
    strengths: Vec<u8>,
}

impl Matches {
    fn add(&mut self, doc: u32, impact: u32, factor: f32) {
        let strength = &mut self.strengths[doc as usize];
        if *strength == 0 {
            self.docs.push(doc);
        }
        *strength =
            (*strength).max((impact * (factor * EIGHTHS * 16.0) as u32 / 16).clamp(1, 255) as u8);
    }

    fn reaches_a_name(&self) -> bool {
        let least = NAME_IMPACT * EIGHTHS as u8 / 2;
        self.docs.iter().any(|&doc| self.strengths[doc as usize] >= least)
    }
}

struct Matcher<'a> {
    snapshot: &'a IndexSnapshot,
    found: Vec<Matches>,
    highlighter: Highlighter,
}

impl Matcher<'_> {
    fn no_matches(&self, group: usize) -> Matches {
        Matches { group, docs: Vec::new(), strengths: vec![0; self.snapshot.doc_numbers()] }
    }

    /// Adds the documents that have `term`, and says whether there were any.
    fn look_up(
        &self,
        into: &mut Matches,
        dictionary: Dictionary,
        term: &str,
        factor: f32,
    ) -> io::Result<bool> {
        let mut any = false;
        self.snapshot.exact(dictionary, term, |doc, impact| {
            any = true;
            into.add(doc, impact, factor);
        })?;
        Ok(any)
    }

    fn complete(
        &self,
        into: &mut Matches,
        dictionary: Dictionary,
        prefix: &str,
        factor: f32,
    ) -> io::Result<()> {
        self.snapshot.completions(dictionary, prefix, |doc, impact, length| {
            let typed = prefix.len() as f32 / length as f32;
            // A name that starts so is far likelier to be meant than some word of a summary.
            let place = if impact >= NAME_IMPACT.into() { 1.0 } else { 0.6 };
            into.add(doc, impact, factor * place * (0.75 + 0.25 * typed));
        })
    }

    fn correct(&mut self, into: &mut Matches, typed: &str, typo: Typo) -> io::Result<()> {
        for (word, likelihood) in self.snapshot.corrections(typed, typo) {
            if self.look_up(into, Words, word, likelihood)? {
                self.highlighter.words.push(word.to_owned());
            }
        }
        Ok(())
    }

    /// Reads `webscraping` as two words, if some template has both.
    fn split(&mut self, word: &Word) -> io::Result<bool> {
        let cuts = word.text.char_indices().skip(3).take(20).map(|(at, _)| at);
        for cut in cuts.filter(|cut| cut + 3 <= word.text.len()) {
            let (left, right) = word.text.split_at(cut);
            let mut halves = [self.no_matches(word.group), self.no_matches(word.group)];
            if self.look_up(&mut halves[0], Words, left, 1.0)?
                && self.look_up(&mut halves[1], Words, right, 1.0)?
                && halves[0].docs.iter().any(|&doc| halves[1].strengths[doc as usize] > 0)
            {
                self.found.extend(halves);
                self.highlighter.words.extend([left, right].map(str::to_owned));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn address(&mut self, word: &Word, address: &str) -> io::Result<()> {
        let mut matches = self.no_matches(word.group);
        self.look_up(&mut matches, Keys, address, 1.0)?;
        self.complete(&mut matches, Keys, address, 0.5)?;
        // "three.js" is a name, and "notion.so" means Notion wherever its server is.
        let joined = key::name(address);
        self.look_up(&mut matches, Words, &joined[1..], 1.0)?;
        if !word.text.is_empty() {
            self.look_up(&mut matches, Words, &word.text, 0.4)?;
            if matches.docs.is_empty() {
                self.correct(&mut matches, &word.text, Typo::One)?;
            }
            self.highlighter.words.push(word.text.clone());
        }
        self.found.push(matches);
        Ok(())
    }

    fn word(&mut self, words: &[Word], at: usize) -> io::Result<()> {
        let word = &words[at];
        let text = &word.text;
        let mut matches = self.no_matches(word.group);
        let known = self.look_up(&mut matches, Words, text, 1.0)?;
        let stem = stem(text);
        let other_number = text.strip_suffix('s').map_or_else(|| format!("{text}s"), str::to_owned);
        if super::words::stem(&other_number) == stem {
            self.look_up(&mut matches, Words, &other_number, 0.85)?;
        }
        // "accounting" in a summary is likelier to be meant than "account" in a name.
        let kinship = if known { 0.45 } else { 0.8 };
        self.look_up(&mut matches, Stems, &stem, kinship)?;
        if stem != *text {
            self.look_up(&mut matches, Words, &stem, kinship)?;
        }
        self.highlighter.words.push(text.clone());
        if text.starts_with(is_unspaced) {
            self.found.push(matches);
            return Ok(());
        }
        let mut joins = false;
        for (start, end) in [(at.wrapping_sub(1), at + 1), (at, at + 2)] {
            let Some([left, right]) = words.get(start..end) else {
                continue;
            };
            self.look_up(&mut matches, Stems, &phrase(&left.text, &right.text), 1.0)?;
            let joined = format!("{}{}", left.text, right.text);
            if self.look_up(&mut matches, Words, &joined, 1.0)? {
                joins = true;
                self.highlighter.words.push(joined);
            } else if end == words.len() {
                self.complete(&mut matches, Words, &joined, 0.85)?;
            }
        }
        // A single letter starts too many words, unless it is all there is to go on.
        if (at + 1 == words.len() || !known) && (text.len() > 1 || words.len() == 1) {
            self.complete(&mut matches, Words, text, 0.8)?;
        }
        if !known && !joins && !matches.reaches_a_name() {
            self.correct(&mut matches, text, Typo::One)?;
        }
        if matches.docs.is_empty() && self.split(word)? {
            return Ok(());
        }
        for typo in [Typo::Two, Typo::Unfinished] {
            if matches.docs.is_empty() {
                self.correct(&mut matches, text, typo)?;
            }
        }
        self.found.push(matches);
        Ok(())
    }

    /// Sums each document's strengths, weighted by how rare each word is.
    fn scores(mut self) -> Vec<(u32, f32)> {
        let total = self.snapshot.count() as f32;
        self.found.truncate(MAX_WORDS);
        self.found.sort_by_key(|matches| matches.docs.len());
        let words = &self.found;
        let rarity = |matches: &Matches| match matches.docs.len() {
            0 => 0.0,
            count => (1.0 + total / count as f32).ln(),
        };
        let weights: Vec<f32> = words.iter().map(rarity).collect();
        let group_of = |word: &Matches| -> u32 {
            let peers = words.iter().enumerate().filter(|(_, peer)| peer.group == word.group);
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
                most = most.max(weight);
                // Holding one more of the words counts for more than where the others stand.
                scored.push((doc, weight, score * count));
            }
        }
        let kept = scored
            .into_iter()
            .filter(|&(_, weight, _)| weight > 0.0 && weight >= most * LEAST_SHARE);
        kept.map(|(doc, _, score)| (doc, score)).collect()
    }
}

impl IndexSnapshot {
    /// Each matching document with its score.
    pub(super) fn matching(&self, query: &Query) -> io::Result<(Vec<(u32, f32)>, Highlighter)> {
        let mut matcher =
            Matcher { snapshot: self, found: Vec::new(), highlighter: Highlighter::default() };
        let is_filler = |word: &Word| word.address.is_none() && is_filler(&word.text);
        let only_fillers = query.words.iter().all(is_filler);
        for (at, word) in query.words.iter().enumerate() {
            match &word.address {
                Some(address) => matcher.address(word, address)?,
                None if only_fillers || !is_filler(word) => matcher.word(&query.words, at)?,
                None => {}
            }
        }
        let mut names = matcher.no_matches(0);
        matcher.look_up(&mut names, Keys, &key::spelling(query.text), 2.0)?;
        if !query.words.is_empty() {
            matcher.look_up(&mut names, Keys, &key::name(query.text), 1.0)?;
        }
        let highlighter = std::mem::take(&mut matcher.highlighter);
        let mut scores = matcher.scores();
        scores.retain(|&(doc, _)| names.strengths[doc as usize] == 0);
        let exact = |&doc: &u32| (doc, EXACT_NAME * f32::from(names.strengths[doc as usize]));
        scores.extend(names.docs.iter().map(exact));
        Ok((scores, highlighter))
    }
}
