//! BERT's WordPiece tokens for uncased text.

use std::collections::HashMap;

use serde::Deserialize;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::text::is_unprintable;

const UNKNOWN: i32 = 100;
const START: i32 = 101;
const END: i32 = 102;
/// It bounds what one text can cost.
const MAX_TOKENS: usize = 128;
const MAX_WORD_BYTES: usize = 100;

pub(super) struct Tokenizer(HashMap<Box<str>, i32>);

impl Tokenizer {
    /// From a `tokenizer.json`.
    pub(super) fn read(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: WordPiece,
        }
        #[derive(Deserialize)]
        struct WordPiece {
            vocab: HashMap<Box<str>, i32>,
        }
        Ok(Self(serde_json::from_slice::<File>(json)?.model.vocab))
    }

    pub(super) fn tokens(&self, text: &str) -> Vec<i32> {
        let mut spaced = String::new();
        let plain = text.nfd().filter(|&c| !is_combining_mark(c) && !is_unprintable(c));
        for c in plain.flat_map(char::to_lowercase) {
            match c.is_alphanumeric() {
                true => spaced.push(c),
                false => spaced.extend([' ', c, ' ']),
            }
        }
        let pieces = spaced
            .split_whitespace()
            .flat_map(|word| self.pieces(word).unwrap_or_else(|| vec![UNKNOWN]));
        [START].into_iter().chain(pieces.take(MAX_TOKENS - 2)).chain([END]).collect()
    }

    /// The longest known piece, again and again.
    fn pieces(&self, word: &str) -> Option<Vec<i32>> {
        let (mut rest, mut pieces) = ((word.len() <= MAX_WORD_BYTES).then_some(word)?, Vec::new());
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let mut ends = (1..=rest.len()).rev().filter(|&end| rest.is_char_boundary(end));
            let (end, piece) =
                ends.find_map(|end| Some((end, *self.0.get(&*[mark, &rest[..end]].concat())?)))?;
            pieces.push(piece);
            rest = &rest[end..];
        }
        Some(pieces)
    }

    /// Whether a lower-case word is English that the model knows: whole, or as two long pieces.
    pub(super) fn knows(&self, word: &str) -> bool {
        let has = |piece: &str| self.0.contains_key(piece);
        let is_compound = || {
            (4..word.len().saturating_sub(2))
                .any(|cut| has(&word[..cut]) && has(&["##", &word[cut..]].concat()))
        };
        word.len() > 2
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
            && (has(word)
                || word.strip_suffix('s').is_some_and(|one| one.len() > 3 && has(one))
                || is_compound())
    }
}
