//! Reading typed text. It has no syntax, so any text is a query.

use std::ops::Range;

use super::words::{self, fold, grams, is_unspaced, key, owner_label, stem};
use crate::{
    seed::{DocUrl, Principal},
    text::punycode,
};

/// Text past either limit is ignored.
const MAX_CHARS: usize = 1500;
pub(super) const MAX_WORDS: usize = 16;

#[derive(Clone)]
pub(super) struct Word {
    pub(super) text: String,
    /// Words typed with no space between them, as in `read-only`, match only together.
    pub(super) group: usize,
    /// The key that an address matches. Its `text` is then only the owner's label, or empty.
    pub(super) address: Option<String>,
}

pub(super) struct Query<'a> {
    pub(super) text: &'a str,
    pub(super) words: Vec<Word>,
}

/// The host and path of a pasted URL or a bare host name.
fn host_and_path(chunk: &str) -> Option<(&str, &str)> {
    let location = chunk.split_once("://").map_or(chunk, |(_, rest)| rest);
    let location = location.split(['?', '#']).next()?;
    let (authority, path) = location.split_once('/').unwrap_or((location, ""));
    let host = authority.split(':').next()?.trim_matches(|c: char| !c.is_alphanumeric());
    let (_, top) = host.rsplit_once('.')?;
    let is_host = (2..=12).contains(&top.len()) && top.chars().all(char::is_alphabetic);
    is_host.then_some((host.strip_prefix("www.").unwrap_or(host), path))
}

fn seed_address(chunk: &str) -> Option<String> {
    match chunk.parse::<DocUrl>() {
        Ok(url) if url.id.path.is_home() => Some(url.id.space.to_string()),
        Ok(url) => Some(url.id.to_string()),
        Err(_) if chunk.starts_with('z') && chunk.contains('…') => Some(chunk.to_owned()),
        Err(_) => chunk.parse::<Principal>().ok().map(|key| key.to_string()),
    }
}

impl<'a> Query<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(end, _)| end);
        let mut query = Self { text: text[..end].trim(), words: Vec::new() };
        for chunk in query.text.split(|c: char| c.is_whitespace() || c == ',') {
            if let Some(address) = seed_address(chunk) {
                query.push(String::new(), Some(key::address(&address)));
            } else if let Some((host, path)) = host_and_path(chunk) {
                let owner = words::words(owner_label(host)).collect();
                query.push(owner, Some(key::address(&punycode(host))));
                words::words(path).for_each(|word| query.push(word, None));
            } else {
                query.push_together(chunk);
            }
        }
        query.words.truncate(MAX_WORDS);
        query
    }

    fn push(&mut self, text: String, address: Option<String>) {
        let group = self.words.len();
        self.words.push(Word { text, group, address });
    }

    fn push_together(&mut self, chunk: &str) {
        let group = self.words.len();
        for text in words::words(chunk) {
            if text.starts_with(is_unspaced) && text.chars().nth(1).is_some() {
                grams(&text, 2).for_each(|pair| self.push(pair.to_owned(), None));
            } else {
                self.words.push(Word { text, group, address: None });
            }
        }
    }
}

/// Finds what a query matched in the text of a result.
#[derive(Default)]
pub struct Highlighter {
    pub(super) words: Vec<String>,
}

impl Highlighter {
    /// The byte ranges to mark, in order and apart.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut mark = |range: Range<usize>| match ranges.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => ranges.push(range),
        };
        let spans: Vec<_> = words::spans(text).collect();
        let folded: Vec<String> = spans.iter().map(|span| fold(&text[span.clone()])).collect();
        for (at, (span, word)) in spans.iter().zip(&folded).enumerate() {
            let joined = folded.get(at + 1).map(|next| format!("{word}{next}"));
            if word.starts_with(is_unspaced) {
                for (offset, _) in text[span.clone()].char_indices() {
                    let start = span.start + offset;
                    let found = self.words.iter().find(|typed| text[start..].starts_with(*typed));
                    found.into_iter().for_each(|typed| mark(start..start + typed.len()));
                }
            } else if joined.is_some_and(|joined| self.words.contains(&joined)) {
                mark(span.start..spans[at + 1].end);
            } else if self
                .words
                .iter()
                .any(|typed| word.starts_with(typed) || stem(word) == stem(typed))
            {
                mark(span.clone());
            }
        }
        ranges
    }
}
