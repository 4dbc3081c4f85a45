//! Which templates a query matches, and how well.
//!
//! Each word is looked up as typed, then joined to its neighbour, completed, corrected or split.
//! Nothing here depends on how documents lie in segments, so replicas give the same scores.

use std::io;

use foldhash::HashMap;

use super::{
    Highlighter, IndexSnapshot, SearchError,
    listing::{HOST_IMPACT, NAME_IMPACT, WHOLE_NAME_IMPACT},
    order::{Fit, Score},
    query::{Query, Role, Word, unquoted},
    snapshot::Dictionary::{self, Keys, Stems, Words},
    spelling::Typo,
    words::{is_chatter, is_filler, is_unspaced, key, phrase, stem},
};
use crate::text::owner_domain;

/// Strengths are impacts in eighths, so that a factor on a small impact is not rounded away.
pub(super) const EIGHTHS: f32 = 8.0;
/// So many of a query's words are looked up, fillers aside.
const MAX_TERMS: usize = 32;
/// A longer query is taken for a sentence, unless it is some template's exact name.
const MAX_NAME_WORDS: usize = 4;
/// In a catalogue of some size, a word that one template in so many has says little.
const COMMON_ONE_IN: usize = 8;
const LEAST_COMMON: usize = 32;

/// The documents that match one word.
pub(super) struct Term {
    pub(super) word: Word,
    pub(super) docs: Vec<u32>,
    /// By document number, and 0 for no match.
    pub(super) strengths: Vec<u8>,
    /// How many of `docs` are no copies, so that a flood makes no word common.
    pub(super) frequency: usize,
    /// Those that have it in their name, and those whose whole name it is.
    pub(super) named: Vec<u32>,
    pub(super) wholly_named: Vec<u32>,
    /// Set if only a completion or a correction of it matched.
    pub(super) is_guess: bool,
}

/// What the index has for a query's words.
pub struct Reading {
    pub(super) terms: Vec<Term>,
    /// The documents that have the query as their name or their address.
    pub(super) exact: HashMap<u32, Score>,
    pub(super) highlighter: Highlighter,
    /// Whether the query names a template, so that its meaning need not be asked.
    pub(super) is_name: bool,
}

impl Term {
    fn add(&mut self, doc: u32, impact: u32, factor: f32) {
        let strength = &mut self.strengths[doc as usize];
        if *strength == 0 {
            self.docs.push(doc);
        }
        *strength =
            (*strength).max((impact * (factor * EIGHTHS * 16.0) as u32 / 16).clamp(1, 255) as u8);
    }

    /// Like `add`, for a word as it stands in the template.
    fn add_word(&mut self, doc: u32, impact: u32, factor: f32) {
        self.add(doc, impact, factor);
        if impact >= u32::from(NAME_IMPACT) {
            self.named.push(doc);
            self.wholly_named
                .extend((impact >= u32::from(WHOLE_NAME_IMPACT) && factor == 1.0).then_some(doc));
        }
    }
}

struct Matcher<'a> {
    snapshot: &'a IndexSnapshot,
    found: Vec<Term>,
    highlighter: Highlighter,
}

impl Matcher<'_> {
    fn no_matches(&self, word: &Word) -> Term {
        let (docs, named, wholly_named) = Default::default();
        let (word, strengths) = (word.clone(), vec![0; self.snapshot.doc_numbers()]);
        Term { word, docs, strengths, frequency: 0, named, wholly_named, is_guess: false }
    }

    /// Adds the documents that have `term`, and says whether there were any.
    fn look_up(
        &self,
        into: &mut Term,
        dictionary: Dictionary,
        term: &str,
        factor: f32,
    ) -> io::Result<bool> {
        let mut any = false;
        self.snapshot.exact(dictionary, term, |doc, impact| {
            any = true;
            match dictionary {
                Words => into.add_word(doc, impact, factor),
                _ => into.add(doc, impact, factor),
            }
        })?;
        Ok(any)
    }

    fn complete(
        &self,
        into: &mut Term,
        dictionary: Dictionary,
        prefix: &str,
        factor: f32,
    ) -> io::Result<()> {
        self.snapshot.completions(dictionary, prefix, |doc, impact, length| {
            let typed = prefix.len() as f32 / length as f32;
            // A name that starts so is far likelier to be meant than some word of a summary.
            let place = if impact >= u32::from(NAME_IMPACT) { 1.0 } else { 0.6 };
            into.add_word(doc, impact, factor * place * (0.75 + 0.25 * typed));
        })
    }

    fn correct(&mut self, into: &mut Term, typed: &str, typo: Typo) -> io::Result<()> {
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
            let mut halves = [self.no_matches(word), self.no_matches(word)];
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
        let (mut matches, term) = (self.no_matches(word), key::address(address));
        self.look_up(&mut matches, Keys, &term, 1.0)?;
        self.complete(&mut matches, Keys, &term, 0.5)?;
        // "three.js" is a name, and "notion.so" means Notion wherever its server is.
        self.look_up(&mut matches, Words, &key::name(address)[1..], 1.0)?;
        // Under a hosting service's domain, the owner's label may be a mere `mcp`.
        if !word.text.is_empty() && !is_filler(&word.text) {
            self.look_up(&mut matches, Keys, &key::address(owner_domain(address)), 0.5)?;
            self.look_up(&mut matches, Words, &word.text, 0.4)?;
            if matches.docs.is_empty() {
                self.correct(&mut matches, &word.text, Typo::One)?;
            }
            self.highlighter.words.push(word.text.clone());
        }
        self.found.push(matches);
        Ok(())
    }

    fn hint(&mut self, word: &Word) -> io::Result<()> {
        let mut matches = self.no_matches(word);
        self.look_up(&mut matches, Words, &word.text, 0.7)?;
        self.found.push(matches);
        Ok(())
    }

    fn word(&mut self, words: &[Word], at: usize) -> io::Result<()> {
        let word = &words[at];
        let text = &word.text;
        let mut matches = self.no_matches(word);
        let known = self.look_up(&mut matches, Words, text, 1.0)?;
        let stem = stem(text);
        let other_number = text.strip_suffix('s').map_or_else(|| format!("{text}s"), str::to_owned);
        if super::words::stem(&other_number) == stem {
            self.look_up(&mut matches, Words, &other_number, 0.85)?;
        }
        let is_inflected = !matches.docs.is_empty();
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
        let named = matches.named.len();
        if !is_inflected && !joins && named == 0 {
            self.correct(&mut matches, text, Typo::One)?;
        }
        // "accounting" in a summary is likelier to be meant than "account" in a name, and
        // "calender" is a slip for "Calendar" sooner than a relative of "Calendly".
        let kinship = if known || matches.named.len() > named { 0.45 } else { 0.8 };
        let named = matches.named.len();
        let mut has_kin = self.look_up(&mut matches, Stems, &stem, kinship)?;
        if stem != *text {
            has_kin |= self.look_up(&mut matches, Words, &stem, kinship)?;
        }
        matches.named.truncate(named);
        matches.is_guess = !(is_inflected || joins || has_kin);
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

    /// Whether one template has in its name each word that says much.
    fn is_name(&self, query: &Query) -> bool {
        let common = LEAST_COMMON.max(self.snapshot.count() as usize / COMMON_ONE_IN);
        let is_bare = query.words.iter().all(|word| !is_chatter(&word.text));
        let mut telling = self.found.iter().filter(|term| !is_bare || term.frequency < common);
        let Some(first) = telling.next() else { return true };
        let in_all = |doc| telling.clone().all(|term| term.named.binary_search(doc).is_ok());
        first.named.iter().any(in_all)
    }

    /// The templates whose name, host or URL is the whole query.
    fn exact(&self, query: &Query) -> io::Result<HashMap<u32, Score>> {
        let (snapshot, mut exact) = (self.snapshot, HashMap::<u32, Score>::default());
        let mut note = |doc, fit: Fit, value: f32| {
            let score = exact.entry(doc).or_default();
            (score.fit, score.value) = (score.fit.max(fit), score.value + value);
        };
        snapshot.exact(Keys, &key::spelling(query.text), |doc, _| note(doc, Fit::Name, 4.0))?;
        if !query.words.is_empty() {
            snapshot.exact(Keys, &key::name(query.text), |doc, _| note(doc, Fit::Name, 2.0))?;
            snapshot
                .exact(Keys, &key::looks(query.text).term(), |doc, _| note(doc, Fit::Name, 1.0))?;
        }
        if let Some(host) = &query.host {
            let (domain, is_domain) = (key::domain(host), owner_domain(host) == host);
            snapshot.exact(Keys, &key::address(host), |doc, impact| {
                let is_host = impact == u32::from(HOST_IMPACT);
                // A publisher's verified site has such a key too.
                if snapshot.record(doc).domain == domain {
                    let fit = if is_host && !is_domain { Fit::Host } else { Fit::Domain };
                    note(doc, fit, if is_host { 16.0 } else { 8.0 });
                }
            })?;
        }
        let text = unquoted(query.text);
        if let Some(url) = key::url(text).filter(|_| text.contains('/')) {
            snapshot.exact(Keys, &url.term(), |doc, _| note(doc, Fit::Url, 1.0))?;
        }
        Ok(exact)
    }
}

impl IndexSnapshot {
    /// Whether `text` is short enough to be a name, and so quick to read.
    pub fn is_brief(text: &str) -> bool {
        super::words::spans(text).nth(2 * MAX_NAME_WORDS).is_none()
    }

    pub fn read(&self, text: &str) -> Result<Reading, SearchError> {
        let query = Query::read(text);
        let mut matcher =
            Matcher { snapshot: self, found: Vec::new(), highlighter: Highlighter::default() };
        let is_idle = |word: &Word| word.role == Role::Plain && is_chatter(&word.text);
        let (only_idle, mut seen) = (query.words.iter().all(is_idle), Vec::new());
        for (at, word) in query.words.iter().enumerate() {
            if matcher.found.len() >= MAX_TERMS {
                break;
            }
            match &word.role {
                Role::Address(address) => matcher.address(word, address)?,
                Role::Hint if !is_filler(&word.text) => matcher.hint(word)?,
                Role::Plain
                    if (only_idle || !is_idle(word)) && !seen.contains(&word.text.as_str()) =>
                {
                    seen.push(word.text.as_str());
                    matcher.word(&query.words, at)?;
                }
                _ => {}
            }
        }
        matcher.found.truncate(MAX_TERMS);
        // Beside a word that matches nothing, guesses alone are no evidence.
        let is_nonsense = matcher.found.iter().all(|term| term.is_guess)
            && matcher.found.iter().any(|term| term.docs.is_empty());
        for term in &mut matcher.found {
            if is_nonsense {
                (term.docs, term.named, term.wholly_named) = Default::default();
            }
            term.frequency = self.count_originals(&term.docs);
            for docs in [&mut term.named, &mut term.wholly_named] {
                docs.sort_unstable();
                docs.dedup();
            }
        }
        let exact = matcher.exact(&query)?;
        let is_name = !exact.is_empty()
            || query.host.is_some()
            || query.words.iter().any(|word| word.text.is_empty())
            || (query.words.len() <= MAX_NAME_WORDS && matcher.is_name(&query));
        Ok(Reading { terms: matcher.found, exact, highlighter: matcher.highlighter, is_name })
    }
}
