//! Reading typed text. It has no syntax, so any text is a query.

use std::{net::Ipv4Addr, ops::Range};

use super::words::{self, fold, grams, is_unspaced, owner_label, stem};
use crate::{
    seed::{DocUrl, Principal},
    text::{owner_domain, punycode},
};

/// Text past either limit is ignored.
const MAX_CHARS: usize = 1500;
pub(super) const MAX_WORDS: usize = 64;

#[derive(Clone)]
pub(super) struct Word {
    pub(super) text: String,
    /// Words typed with no space between them, as in `read-only`, match only together.
    pub(super) group: usize,
    pub(super) role: Role,
}

#[derive(Clone, PartialEq)]
pub(super) enum Role {
    Plain,
    /// A host, a key or a template's id. The word's `text` is only the owner's label, or empty.
    Address(String),
    /// From a pasted URL's path or subdomain. It orders the results, and finds none.
    Hint,
}

pub(super) struct Query<'a> {
    pub(super) text: &'a str,
    pub(super) words: Vec<Word>,
    /// Set if the whole text is a URL or a host: that host, in punycode.
    pub(super) host: Option<String>,
}

/// The host and path of a pasted URL or a bare host name.
fn host_and_path(chunk: &str) -> Option<(&str, &str)> {
    let location = chunk.split_once("://").map_or(chunk, |(_, rest)| rest);
    let location = location.split(['?', '#']).next()?;
    let (authority, path) = location.split_once('/').unwrap_or((location, ""));
    let host =
        authority.split(':').next()?.trim_matches(|c: char| !c.is_alphanumeric() && c != '{');
    let (_, top) = host.rsplit_once('.')?;
    let is_name = (2..=12).contains(&top.len()) && top.chars().all(char::is_alphabetic);
    (is_name || host.parse::<Ipv4Addr>().is_ok())
        .then_some((host.strip_prefix("www.").unwrap_or(host), path))
}

/// A link without the quotes or brackets that it was pasted in.
pub(super) fn unquoted(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "\"'`<>“”‘’".contains(c))
}

fn seed_address(chunk: &str) -> Option<String> {
    match chunk.parse::<DocUrl>() {
        Ok(url) if url.id.path.is_home() => Some(url.id.space.to_string()),
        Ok(url) => Some(url.id.to_string()),
        Err(_) if chunk.starts_with('z') && chunk.contains('…') => Some(chunk.to_owned()),
        // A server's name in the MCP Registry.
        Err(_) if chunk.starts_with("hm.z") && chunk.contains('/') => Some(chunk.to_owned()),
        Err(_) => chunk.parse::<Principal>().ok().map(|key| key.to_string()),
    }
}

impl<'a> Query<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(end, _)| end);
        let mut query = Self { text: text[..end].trim(), words: Vec::new(), host: None };
        for chunk in query.text.split(|c: char| c.is_whitespace() || c == ',').map(unquoted) {
            if let Some(address) = seed_address(chunk) {
                query.push(String::new(), Role::Address(address));
            } else if let Some((host, path)) = host_and_path(chunk) {
                let host = host.to_lowercase();
                let (owner, ascii) = (words::words(owner_label(&host)).collect(), punycode(&host));
                query.host = (chunk == unquoted(query.text)).then(|| ascii.to_string());
                query.push(owner, Role::Address(ascii.into_owned()));
                let subdomain = host.strip_suffix(owner_domain(&host)).unwrap_or_default();
                words::words(subdomain)
                    .chain(words::words(path))
                    .for_each(|word| query.push(word, Role::Hint));
            } else {
                query.push_together(chunk);
            }
        }
        query.words.truncate(MAX_WORDS);
        query
    }

    fn push(&mut self, text: String, role: Role) {
        let group = self.words.len();
        self.words.push(Word { text, group, role });
    }

    fn push_together(&mut self, chunk: &str) {
        let group = self.words.len();
        for text in words::words(chunk) {
            if text.starts_with(is_unspaced) && text.chars().nth(1).is_some() {
                grams(&text, 2).for_each(|pair| self.push(pair.to_owned(), Role::Plain));
            } else {
                self.words.push(Word { text, group, role: Role::Plain });
            }
        }
    }
}

/// Finds what a query matched in the text of a result.
#[derive(Clone, Default)]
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
