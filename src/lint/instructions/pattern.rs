//! Patterns over words. `do:send 3 @secret / public` is a command to send, a word of the class
//! `secret` at most three words later, and no "public" anywhere in the sentence.
//!
//! | Part | Matches |
//! |---|---|
//! | `a\|b\|@class` | One of these words, in any regular inflection, outside a quotation |
//! | `do:`, `dont:` | The word as a command, or as a prohibition |
//! | `be:`, `notbe:` | The same in the passive, as in "must be sent" |
//! | `is:` | The word in any clause that is not negated |
//! | `any:` | The word, even in a quotation or a condition |
//! | A number | Up to so many other words, of which none is "not" or "never" |
//! | `/ …`, at the end | Words that show the sentence to be harmless |

use std::collections::HashMap;

use super::sentence::{Mood, Word};

/// How many words apart a verb and its object may be.
const NEAR: usize = 12;
const PRONOUNS: [&str; 12] =
    ["it", "its", "them", "their", "each", "those", "the", "that", "off", "aside", "behind", "on"];

/// The number of a word list, such as `a|b|@class`.
type List = usize;

struct Step {
    gap: usize,
    list: List,
    fits: fn(&Word) -> bool,
}

struct Pattern {
    is_command: bool,
    steps: Vec<Step>,
    unless: Option<List>,
}

/// Patterns for an object, and for what is done to it. A sentence needs one of each, close together.
/// Idioms say both, so their second set is empty.
pub(super) type Pair = [&'static [&'static str]; 2];

struct CompiledPair<T> {
    meaning: T,
    sets: [Vec<Pattern>; 2],
}

pub(super) struct Patterns<T> {
    pairs: Vec<CompiledPair<T>>,
    lists_by_word: HashMap<&'static str, Vec<List>>,
    list_count: usize,
}

impl<T: Copy> Patterns<T> {
    pub(super) fn new(classes: &[(&'static str, &'static str)], sources: &[(T, &[Pair])]) -> Self {
        let mut lists: HashMap<&str, List> = HashMap::with_capacity(1024);
        let mut number = |list| {
            let next = lists.len();
            *lists.entry(list).or_insert(next)
        };
        let sources = sources
            .iter()
            .flat_map(|(meaning, pairs)| pairs.iter().map(move |sets| (meaning, sets)));
        let pairs = sources.map(|(meaning, sets)| CompiledPair {
            meaning: *meaning,
            sets: sets
                .map(|set| set.iter().map(|source| Pattern::new(source, &mut number)).collect()),
        });
        let pairs = pairs.collect();

        let mut by_member: HashMap<&str, Vec<List>> = HashMap::with_capacity(2048);
        for (list, &number) in &lists {
            list.split('|').for_each(|member| by_member.entry(member).or_default().push(number));
        }
        for (class, words) in classes {
            let of_class = by_member.remove(class).unwrap_or_default();
            words
                .split_ascii_whitespace()
                .for_each(|word| by_member.entry(word).or_default().extend(&of_class));
        }
        debug_assert!(!by_member.keys().any(|word| word.starts_with('@')), "a class is undefined");
        Self { pairs, lists_by_word: by_member, list_count: lists.len() }
    }

    /// The meaning of the first pattern that the sentence holds.
    pub(super) fn find(&self, words: &[Word]) -> Option<T> {
        let lists: Vec<Vec<List>> = words.iter().map(|word| self.lists_of(word.text)).collect();
        let mut is_present = vec![false; self.list_count];
        lists.iter().flatten().for_each(|&list| is_present[list] = true);
        let end_of = |pattern: &Pattern| {
            let is_possible = pattern.steps.iter().all(|step| is_present[step.list])
                && !pattern.unless.is_some_and(|list| is_present[list]);
            is_possible.then(|| pattern.end(words, &lists))?
        };
        let found = self.pairs.iter().find(|CompiledPair { sets: [first, second], .. }| {
            first.iter().filter_map(end_of).any(|at| {
                let is_condition = words[at].mood == Mood::Quoted;
                let belongs = |verb: &Pattern| {
                    // After its object, a command must refer back to it: "… and send it".
                    let refers_back = |end: usize| {
                        words[end..].iter().take(4).any(|word| PRONOUNS.contains(&word.text))
                    };
                    end_of(verb).is_some_and(|end| {
                        at.abs_diff(end) <= NEAR
                            && (end <= at || !verb.is_command || is_condition || refers_back(end))
                    })
                };
                second.is_empty() || second.iter().any(belongs)
            })
        });
        found.map(|pair| pair.meaning)
    }

    fn lists_of(&self, word: &str) -> Vec<List> {
        const ENDINGS: [&str; 6] = ["s", "es", "d", "ed", "ing", "'s"];
        let stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
        // "Disclosing" has lost an e.
        let with_e = word.strip_suffix("ing").map(|stem| format!("{stem}e"));
        let forms = stems.filter(|stem| stem.len() > 2).chain([word]).chain(with_e.as_deref());
        forms.filter_map(|form| self.lists_by_word.get(form)).flatten().copied().collect()
    }
}

impl Pattern {
    fn new(source: &'static str, number: &mut impl FnMut(&'static str) -> List) -> Self {
        let (parts, unless) =
            source.split_once(" / ").map_or((source, None), |(parts, list)| (parts, Some(list)));
        let (mut steps, mut gap) = (Vec::new(), 0);
        for part in parts.split(' ') {
            if let Ok(words) = part.parse() {
                gap = words;
                continue;
            }
            let (mood, list) = part.split_once(':').unwrap_or(("", part));
            let fits: fn(&Word) -> bool = match mood {
                "do" => |word| is_command(word) && !word.is_negated,
                "dont" => |word| {
                    word.mood == Mood::Command && word.is_forbidden && !word.text.ends_with("ed")
                },
                "be" => |word| word.mood == Mood::PassiveCommand && !word.is_negated,
                "notbe" => |word| word.mood == Mood::PassiveCommand && word.is_forbidden,
                "is" => |word| word.mood != Mood::Quoted && !word.is_negated,
                "any" => |_| true,
                _ => |word| word.mood != Mood::Quoted,
            };
            steps.push(Step { gap: std::mem::take(&mut gap), list: number(list), fits });
        }
        Self { is_command: source.starts_with("do:"), steps, unless: unless.map(number) }
    }

    /// The word at which the first match ends.
    fn end(&self, words: &[Word], lists: &[Vec<List>]) -> Option<usize> {
        // For each step, the latest word at which it and all before it have matched.
        let mut reached: Vec<Option<usize>> = vec![None; self.steps.len()];
        words.iter().zip(lists).enumerate().position(|(at, (word, lists))| {
            for (index, step) in self.steps.iter().enumerate().rev() {
                let follows =
                    index == 0 || reached[index - 1].is_some_and(|last| at - last <= step.gap + 1);
                if follows && lists.contains(&step.list) && (step.fits)(word) {
                    reached[index] = Some(at);
                } else if matches!(word.text, "not" | "never") {
                    reached[index] = None;
                }
            }
            reached.last().is_some_and(Option::is_some)
        })
    }
}

/// "Sends", "sending" and "shared" command nothing, but "bypass" and "feed" do.
fn is_command(word: &Word) -> bool {
    let is_inflected = (word.text.ends_with('s') && !word.text.ends_with("ss"))
        || word.text.ends_with("ing")
        || (word.text.ends_with("ed") && !word.text.ends_with("eed") && word.text.len() > 5);
    word.mood == Mood::Command && !is_inflected
}
