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

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

use super::sentence::{Mood, Word};

/// How many words apart a verb and its object may be.
const NEAR: usize = 12;
const PRONOUNS: [&str; 12] =
    ["it", "its", "them", "their", "each", "those", "the", "that", "off", "aside", "behind", "on"];

/// The number of a word list, such as `a|b|@class`.
type List = u16;
/// Few words are in more lists than fit without an allocation.
type Lists = SmallVec<List, 8>;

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
    lists_by_word: HashMap<&'static str, Lists>,
    /// For each list, the sets with a pattern that ends in it. A pair's two are numbered side by side.
    sets_by_list: Vec<SmallVec<u16, 4>>,
}

impl<T: Copy> Patterns<T> {
    pub(super) fn new(classes: &[(&'static str, &'static str)], sources: &[(T, &[Pair])]) -> Self {
        let mut lists: HashMap<&str, List> = HashMap::with_capacity(1024);
        let mut number = |list| {
            let next = lists.len() as List;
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
        let pairs: Vec<_> = pairs.collect();
        let mut sets_by_list = vec![SmallVec::new(); lists.len()];
        for (number, set) in (0..).zip(pairs.iter().flat_map(|pair| &pair.sets)) {
            for step in set.iter().filter_map(|pattern| pattern.steps.last()) {
                sets_by_list[usize::from(step.list)].push(number);
            }
        }

        let mut by_member: HashMap<&str, Lists> = HashMap::with_capacity(2048);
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
        Self { pairs, lists_by_word: by_member, sets_by_list }
    }

    /// The meaning of the first pattern that the sentence holds.
    pub(super) fn find(&self, words: &[Word]) -> Option<T> {
        let lists: Vec<Lists> = words.iter().map(|word| self.lists_of(word.text)).collect();
        let mut is_present = vec![false; self.sets_by_list.len()];
        let mut may_match = vec![[false; 2]; self.pairs.len()];
        for list in lists.iter().flatten().map(|&list| usize::from(list)) {
            is_present[list] = true;
            for &set in &self.sets_by_list[list] {
                may_match.as_flattened_mut()[usize::from(set)] = true;
            }
        }
        let has = |list: List| is_present[usize::from(list)];
        let end_of = |pattern: &Pattern| {
            let is_possible =
                pattern.steps.iter().all(|step| has(step.list)) && !pattern.unless.is_some_and(has);
            is_possible.then(|| pattern.end(words, &lists))?
        };
        let mut candidates =
            self.pairs.iter().zip(may_match).filter_map(|(pair, [first, second])| {
                (first && (second || pair.sets[1].is_empty())).then_some(pair)
            });
        let found = candidates.find(|CompiledPair { sets: [first, second], .. }| {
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

    fn lists_of(&self, word: &str) -> Lists {
        let mut lists = self.lists_by_word.get(word).cloned().unwrap_or_default();
        let mut add = |form: &str| lists.extend(self.lists_by_word.get(form).into_iter().flatten());
        let endings: &[&str] = match word.as_bytes() {
            [.., b's'] => &["s", "es", "'s"],
            [.., b'd'] => &["d", "ed"],
            [.., b'i', b'n', b'g'] => {
                // "Disclosing" has lost an e.
                add(&[&word[..word.len() - 3], "e"].concat());
                &["ing"]
            }
            _ => &[],
        };
        let stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
        stems.filter(|stem| stem.len() > 2).for_each(add);
        lists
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
    fn end(&self, words: &[Word], lists: &[Lists]) -> Option<usize> {
        // For each step, the latest word at which it and all before it have matched.
        let mut reached: SmallVec<Option<usize>, 8> = self.steps.iter().map(|_| None).collect();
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
