//! A category for a template that names none, from the words of its name and summary.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::words::{camel_humps, fold, spans, stem, words};

/// Each line is a category, and the words that point to it.
pub(super) const LIST: &str = include_str!("categories.txt");
/// For a template that has none of those words.
pub const NO_CATEGORY: &str = "other";
/// A summary leads with what the service is.
const LEADING_WORDS: usize = 12;
const SUMMARY_WORDS: usize = 60;

static STEMS: LazyLock<Vec<(&str, HashSet<String>)>> = LazyLock::new(|| {
    let stems = |clues| words(clues).map(|word| stem(&word).into_owned()).collect();
    LIST.lines()
        .filter_map(|line| line.split_once(':'))
        .map(|(name, clues)| (name, stems(clues)))
        .collect()
});

/// With its place in [`LIST`].
pub(super) fn infer(name: &str, summary: &str) -> Option<(usize, &'static str)> {
    let humps = spans(name).flat_map(|span| camel_humps(&name[span])).map(fold);
    let summary = words(summary).take(SUMMARY_WORDS).enumerate();
    let summary = summary.map(|(place, word)| (word, if place < LEADING_WORDS { 3 } else { 2 }));
    let mut weights = HashMap::new();
    for (word, weight) in humps.map(|word| (word, 3)).chain(summary) {
        weights.entry(stem(&word).into_owned()).or_insert(weight);
    }
    let score = |clues: &HashSet<String>| -> u32 {
        weights.iter().filter(|(word, _)| clues.contains(*word)).map(|(_, weight)| weight).sum()
    };
    let scored =
        STEMS.iter().enumerate().map(|(place, (name, clues))| (score(clues), place, *name));
    let (best, place, name) = scored.rev().max_by_key(|(score, ..)| *score)?;
    (best > 0).then_some((place, name))
}
