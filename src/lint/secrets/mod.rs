//! Finds credentials, and masks them. A mask is as long as what it hides, in bytes and in
//! characters, so every offset and annotation still holds.

mod in_text;
mod in_url;
mod shape;
mod vendors;

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
pub(super) use in_url::url_secrets;
use itertools::Itertools;

use self::{
    in_text::{Scanner, name_before},
    in_url::pieces,
};
use super::{
    names::{SecretKind, is_client_secret},
    place::{Place, SERVICE_URL, each_text},
};
use crate::{
    seed::{Attributes, Block, Document, Value},
    template::{UrlPattern, service_url},
};

/// How many different credentials are also masked where only their text gives them away.
const MAX_REPEATED: usize = 1024;
/// A longer one is looked for in pieces, since the search reads this far ahead of each match.
const PIECE_BYTES: usize = 128;

/// How a template gives a credential away. Each way has a rule.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exposure {
    Leaked,
    InUrl,
    ParamDefault,
    ClientSecret,
}

pub(super) struct Secret<'a> {
    pub exposure: Exposure,
    pub place: Place<'a>,
    /// Such as "a GitHub token".
    pub what: &'static str,
    pub value: &'a str,
}

/// The credentials in one document.
#[derive(Default)]
pub(super) struct Secrets<'a> {
    pub found: Vec<Secret<'a>>,
    by_text: HashMap<&'a str, Vec<Range<usize>>>,
    /// Finds a credential again where nothing around it gives it away.
    repeats: Option<AhoCorasick>,
    /// It may be a number, which is no text to find.
    has_client_secret: bool,
}

impl<'a> Secrets<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let mut secrets = Self::default();
        let mut scanner = Scanner::default();
        let url = service_url(document).map(UrlPattern::new);
        let asked = url.as_ref().map(asked_in).unwrap_or_default();
        each_text(document, |place, text| {
            let mut found = find(&mut scanner, place, text);
            match place {
                Place::Key(_) => secrets.has_client_secret |= is_client_secret(text),
                // The finding is about the param, and its default is the credential.
                Place::Value(path, _) if found.is_empty() && text.len() >= 6 => {
                    let is_asked = matches!(path[..], ["params", name, "default"] if asked.contains(name) || SecretKind::named(name).is_some());
                    let whole = (Exposure::ParamDefault, "a credential", 0..text.len());
                    found.extend(is_asked.then_some(whole));
                }
                _ => {}
            }
            if !found.is_empty() {
                secrets
                    .by_text
                    .entry(text)
                    .or_default()
                    .extend(found.iter().map(|(.., range)| range.clone()));
            }
            secrets.found.extend(found.into_iter().map(|(exposure, what, range)| Secret {
                exposure,
                what,
                place: place.part(range.clone()),
                value: &text[range],
            }));
        });
        for ranges in secrets.by_text.values_mut() {
            ranges.sort_unstable_by_key(|range| (range.start, range.end));
            ranges.dedup();
        }
        // A password that is a plain word would take every other use of that word with it.
        let is_distinctive = |value: &&str| {
            value.len() >= 16
                || (value.len() >= 6 && !value.bytes().all(|byte| byte.is_ascii_alphabetic()))
        };
        if !secrets.found.is_empty() {
            let values = secrets.found.iter().map(|secret| secret.value).filter(is_distinctive);
            let pieces = values.flat_map(|value| value.as_bytes().chunks(PIECE_BYTES));
            secrets.repeats = AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(pieces.filter(|piece| piece.len() >= 6).unique().take(MAX_REPEATED))
                .ok();
        }
        secrets
    }

    fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let repeats = self.repeats.iter().flat_map(|repeats| repeats.find_iter(text));
        let own = self.by_text.get(text).into_iter().flatten().cloned();
        own.chain(repeats.map(|found| found.range())).collect()
    }

    pub(super) fn masked(&self, text: &str) -> String {
        hide(text, self.ranges(text))
    }

    /// Masks a file, given where this document's secrets are in it. A file holds more than its
    /// document does: comments, and lines that did not parse.
    pub(super) fn masked_file(&self, text: &str, located: Vec<Range<usize>>) -> String {
        let scanned = Scanner::default().scan(text, true).into_iter().map(|(range, _)| range);
        hide(text, [self.ranges(text), located, scanned.collect(), in_lines(text)].concat())
    }

    pub(super) fn mask(&self, document: &mut Document) {
        if !self.found.is_empty() || self.has_client_secret {
            self.mask_map(&mut document.metadata);
            self.mask_blocks(&mut document.content);
        }
    }

    fn mask_blocks(&self, blocks: &mut [Block]) {
        for block in blocks {
            let marks = block.annotations.iter_mut().flat_map(|mark| {
                self.mask_map(&mut mark.attributes);
                [&mut mark.kind, &mut mark.link]
            });
            for text in
                marks.chain([&mut block.id, &mut block.kind, &mut block.text, &mut block.link])
            {
                *text = self.masked(text);
            }
            self.mask_map(&mut block.attributes);
            self.mask_blocks(&mut block.children);
        }
    }

    fn mask_map(&self, map: &mut Attributes) {
        for (key, value) in map.iter_mut() {
            match value {
                Value::Integer(_) | Value::Float(_) if is_client_secret(key) => {
                    *value = "****".into()
                }
                _ => self.mask_value(value),
            }
        }
        *map = std::mem::take(map)
            .into_iter()
            .map(|(key, value)| (self.masked(&key), value))
            .collect();
    }

    fn mask_value(&self, value: &mut Value) {
        match value {
            Value::Text(text) => *text = self.masked(text),
            Value::Map(map) => self.mask_map(map),
            Value::List(items) => items.iter_mut().for_each(|item| self.mask_value(item)),
            _ => {}
        }
    }
}

/// Masks every credential in a document, such as a review.
pub fn mask(document: &mut Document) {
    let original = document.clone();
    Secrets::of(&original).mask(document);
}

/// Masks the credentials that a piece of text gives away by itself.
pub fn mask_text(text: &str) -> String {
    hide(text, Scanner::default().scan(text, true).into_iter().map(|(range, _)| range).collect())
}

fn find(
    scanner: &mut Scanner,
    place: &Place,
    text: &str,
) -> Vec<(Exposure, &'static str, Range<usize>)> {
    let path = if let Place::Value(path, _) = place { &path[..] } else { &[] };
    let is_url = path == SERVICE_URL || (is_preset(path) && text.contains("://"));
    let leaked = scanner.scan(text, !is_url).into_iter();
    let mut found: Vec<_> = leaked.map(|(range, what)| (Exposure::Leaked, what, range)).collect();
    if is_url {
        let literals =
            url_secrets(&UrlPattern::new(text)).into_iter().filter_map(|secret| secret.literal);
        found.extend(literals.map(|range| (Exposure::InUrl, "a credential", range)));
    }
    if found.is_empty() {
        found.extend(named_by_key(path, text).map(|(how, what)| (how, what, 0..text.len())));
    }
    found
}

/// The params that stand where the URL carries a credential.
fn asked_in<'a>(url: &UrlPattern<'a>) -> HashSet<&'a str> {
    let secrets = url_secrets(url);
    let is_inside = |at: usize| {
        secrets
            .get(secrets.partition_point(|secret| secret.range.end <= at))
            .is_some_and(|secret| secret.range.contains(&at))
    };
    url.placeholders
        .iter()
        .filter(|placeholder| is_inside(placeholder.range.start))
        .map(|placeholder| placeholder.name)
        .collect()
}

/// Whether this is a param's default, or one of its choices.
fn is_preset(path: &[&str]) -> bool {
    matches!(path, ["params", _, "default"] | ["params", _, "choices", _])
}

/// A value that only its key shows to be a credential.
fn named_by_key(path: &[&str], value: &str) -> Option<(Exposure, &'static str)> {
    let name = match path {
        [.., name, "default" | "value"]
        | [.., name, "choices", _]
        | [.., name, "" | "0"]
        | [.., name] => name,
        [] => return None,
    };
    let describes = matches!(path, ["params" | "secrets", _]);
    if is_client_secret(name) && !(describes && value.contains(' ')) {
        return Some((Exposure::ClientSecret, "a client secret"));
    }
    if value.len() < 6 || value.contains(' ') {
        return None;
    }
    let credential = SecretKind::named(name)?;
    (shape::is_live(credential, value) || shape::is_short_key(value))
        .then_some((Exposure::Leaked, credential.into_str()))
}

/// What would be masked if each URL were the service's, and each `key: value` an attribute.
fn in_lines(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for (start, word) in pieces(text, 0..text.len(), &[' ', '\t', '"', '\'', '\r', '\n']) {
        if word.contains("://") || word.contains('?') {
            let url = word.strip_prefix("url:").unwrap_or(word);
            let start = start + word.len() - url.len();
            let literals =
                url_secrets(&UrlPattern::new(url)).into_iter().filter_map(|secret| secret.literal);
            ranges.extend(literals.map(|range| start + range.start..start + range.end));
        }
    }
    for (start, line) in pieces(text, 0..text.len(), &['\n']) {
        let mut colons = line.match_indices(':').map(|(at, _)| at);
        if let Some(colon) = colons.find(|&at| is_client_secret(name_before(line, at))) {
            ranges.push(
                start + line.len() - line[colon + 1..].trim_start().len()..start + line.len(),
            );
        }
    }
    ranges
}

fn hide(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    const MASKS: [char; 4] = ['*', '·', '•', '🞄'];
    ranges.sort_unstable_by_key(|range| range.start);
    let mut masked = String::with_capacity(text.len());
    for range in ranges {
        let start = text.floor_char_boundary(range.start).max(masked.len());
        let end = text.ceil_char_boundary(range.end).max(start);
        masked.push_str(&text[masked.len()..start]);
        let mask = |c: char| if matches!(c, '\n' | '\r') { c } else { MASKS[c.len_utf8() - 1] };
        masked.extend(text[start..end].chars().map(mask));
    }
    masked.push_str(&text[masked.len()..]);
    masked
}
