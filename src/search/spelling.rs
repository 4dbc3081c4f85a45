//! Finding the indexed words that a mistyped one may stand for.
//!
//! Building a Levenshtein automaton costs more than all the rest of a query. Comparing sets of
//! letters rules out nearly every word in a few instructions, and leaves a handful to measure.

use std::ops::RangeInclusive;

const LENGTHS: RangeInclusive<usize> = 3..=32;

/// One segment's words, grouped by their length in characters.
pub(super) struct Vocabulary(Vec<SameLength>);

/// Sorted.
#[derive(Clone, Default)]
struct SameLength {
    initials: Vec<char>,
    letters: Vec<u32>,
    ends: Vec<u32>,
    text: String,
}

/// How far from the typed word to look.
#[derive(Clone, Copy)]
pub(super) enum Typo {
    One,
    Two,
    /// One, in a word that is still being typed.
    Unfinished,
}

fn letters(word: &str) -> u32 {
    word.chars().fold(0, |set, c| set | 1 << (u32::from(c) % 32))
}

/// Numbers and keys that differ by a character are different things, not misspellings.
fn is_spelled(word: &str) -> bool {
    word.bytes().filter(u8::is_ascii_digit).count() <= 2
}

impl Vocabulary {
    pub(super) fn new() -> Self {
        Self(vec![SameLength::default(); LENGTHS.end() + 1])
    }

    /// Words come in order.
    pub(super) fn add(&mut self, word: &str) {
        let length = word.chars().count();
        if LENGTHS.contains(&length) && is_spelled(word) {
            let group = &mut self.0[length];
            group.initials.extend(word.chars().next());
            group.letters.push(letters(word));
            group.text.push_str(word);
            group.ends.push(group.text.len() as u32);
        }
    }

    /// Adds the words that `typed` may be a typo for, each with its likelihood.
    pub(super) fn correct<'a>(&'a self, typed: &str, typo: Typo, found: &mut Vec<(&'a str, f32)>) {
        let length = typed.chars().count();
        let lengths = match typo {
            _ if !is_spelled(typed) => return,
            Typo::One if length >= 4 => length - 1..=length + 1,
            Typo::Two if length >= 7 => length - 2..=length + 2,
            Typo::Unfinished if length >= 5 => length + 1..=*LENGTHS.end(),
            _ => return,
        };
        let (initial, own) = (typed.chars().next(), letters(typed));
        let but_one = |set: u32| set & set.wrapping_sub(1);
        for group in lengths.filter_map(|length| self.0.get(length)) {
            // Only a single slip may be in the first letter.
            let places = match typo {
                Typo::One => 0..group.initials.len(),
                Typo::Two | Typo::Unfinished => {
                    group.initials.partition_point(|&it| Some(it) < initial)
                        ..group.initials.partition_point(|&it| Some(it) <= initial)
                }
            };
            for (at, &word) in places.clone().zip(&group.letters[places]) {
                let (lacks, adds) = (but_one(own & !word), but_one(word & !own));
                let excess = match typo {
                    Typo::One => lacks | adds,
                    Typo::Two => but_one(lacks) | but_one(adds),
                    Typo::Unfinished => lacks,
                };
                if excess == 0 {
                    let start = at.checked_sub(1).map_or(0, |before| group.ends[before]);
                    let word = &group.text[start as usize..group.ends[at] as usize];
                    found
                        .extend(Some((word, typo.likelihood(typed, word))).filter(|it| it.1 > 0.0));
                }
            }
        }
    }
}

impl Typo {
    /// How likely `typed` is this typo for `word`, from 0 for not at all to 1.
    fn likelihood(self, typed: &str, word: &str) -> f32 {
        let same_start = typed.chars().next() == word.chars().next();
        let likelihood = match self {
            Self::One if strsim::osa_distance(typed, word) > 1 => 0.0,
            // Swapped, dropped and doubled letters bring in no new one, and are the commonest.
            Self::One if letters(typed) & !letters(word) == 0 => 0.7,
            Self::One => 0.6,
            Self::Two if strsim::osa_distance(typed, word) <= 2 => 0.5,
            Self::Unfinished => {
                let length = typed.chars().count();
                let mut starts = word.char_indices().skip(length).take(2);
                let fits = starts.any(|(end, _)| {
                    (letters(typed) ^ letters(&word[..end])).count_ones() <= 2
                        && strsim::osa_distance(typed, &word[..end]) <= 1
                });
                0.45 * f32::from(fits)
            }
            Self::Two => 0.0,
        };
        if same_start { likelihood } else { likelihood * 0.85 }
    }
}
